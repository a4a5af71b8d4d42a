/* Finding homes. They live side by side in $XDG_DATA_HOME/krog, or wherever the user says. */
#pragma once

#include "wallet/home/wallet.h"

enum {
    HOME_NAME_SIZE = 256
};

/* What a list of homes shows of one. */
struct home {
    char *folder;
    char name[HOME_NAME_SIZE]; /* the folder's own, safe to show */
    bool has_key;
    bool can_sign;
    struct key key;
    bool has_circle;
    struct pin pin;
    char circle_name[HOME_NAME_SIZE]; /* empty until block 1 is verified */
    struct currency currency;         /* likewise */
    struct error problem;             /* why it can't be opened, or ERROR_NONE */
};

struct home_list {
    struct home *items;
    size_t count;
};

void home_list_clear(struct home_list *list);

/* Fills an empty list with the homes in the data folder, by name. */
void homes_list(struct home_list *list);

/* Adds a home that is kept elsewhere, unless it is listed, empty or NULL. */
void homes_include(struct home_list *list, const char *folder);

/* What the user said; either may be NULL. */
struct home_choice {
    const char *folder; /* --home */
    const char *circle; /* --circle: a home's name, or part of its circle's */
};

/*
 * The chosen folder, which need not exist. With no choice it is KROG_HOME, else the home called
 * "default", else the only one; among several others it fails with ERROR_USAGE. With HOME_CREATE,
 * a circle that matches nothing names a new home.
 */
MUST_USE char *homes_choose(struct home_choice choice, enum home_access access,
                            struct error *error);

/* A folder beside the others that doesn't exist yet, for one more circle. */
MUST_USE char *homes_unused(struct error *error);

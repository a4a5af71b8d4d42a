/* A command: its row in a group's table, and the call that it is run with. */
#pragma once

#include "base/command_line.h"
#include "base/json_write.h"
#include "wallet/home/screens.h"

/* For naming a row that several commands have. */
#define OPTION(name, value, help) \
    {                             \
        name, value, help         \
    }

enum {
    DEFAULT_TIMEOUT_S = 30
};

/* What is set up before a command runs. */
enum command_needs {
    NEEDS_NOTHING,  /* call->wallet is NULL */
    NEEDS_HOME,     /* which may be empty, or not exist */
    NEEDS_NEW_HOME, /* it is made if it doesn't exist */
    NEEDS_CIRCLE,
    NEEDS_MEMBER, /* a circle and a key */
};

struct call;

struct command {
    struct syntax syntax;
    enum command_needs needs;
    bool uses_network; /* otherwise, and with --offline, the wallet has no net */
    bool is_endless;   /* it has no time-out by default; nor has any command given --wait */

    /* False is a failure, shown with the error's outcome. Otherwise it ends with call->outcome. */
    bool (*run)(struct call *call, struct error *error);
};

/* One file's commands. Each group is listed in commands.c. */
struct command_group {
    const char *title;
    const struct command *commands;
    size_t count;
};

struct call {
    const struct command *command;
    struct command_line line; /* its arguments are those after the command's name */

    screen_runner *screens;
    struct directory directory;
    struct net *net; /* or NULL */
    struct wallet *wallet;
    struct patience patience; /* --timeout and signals; time at a prompt doesn't count */

    bool json;
    struct buf out;       /* an open JSON object, to be filled whether or not it will be printed */
    bool has_printed;     /* the command wrote its own output, so `out` is left out */
    bool may_have_note;   /* one may be on disk, so a failure of the home is no certain failure */
    enum outcome outcome; /* starts as OUTCOME_DONE */
};

/* The value of a global option or of the command's own, or NULL if it wasn't given. */
const char *call_option(const struct call *call, const char *name);
bool call_flag(const struct call *call, const char *name);

/*
 * The first `count` arguments as one text, since a name or a message may be given without quotes.
 */
MUST_USE char *call_joined_arguments(const struct call *call, size_t count);

/* Opens the net unless the call is --offline, and the home that its options choose. */
MUST_USE bool call_open_net(struct call *call, struct error *error);
MUST_USE bool call_open_home(struct call *call, enum home_access access, struct error *error);

/* Unless --timeout was given, starts the default one anew: for each stage of a long command. */
void call_renew_patience(struct call *call);

/* What the global options ask of the screens, to be added to. */
struct screen_request call_screen_request(const struct call *call);

/* Runs the screens in the place of the call's output. It fails with --json. */
MUST_USE bool call_screens(struct call *call, const struct screen_request *request,
                           struct error *error);

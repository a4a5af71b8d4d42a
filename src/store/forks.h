/* Forks on record: the alarm and its evidence. */
#pragma once

#include "core/wire/statement.h"
#include "store/evidence.h"

enum alarm_state {
    ALARM_NONE,
    ALARM_DISMISSED,
    ALARM_RAISED
};

/* Of each pair, the first is the block that was verified first, and the second its rival. */
struct fork {
    struct statement blocks;
    struct event *events[2];
    int64_t found_at;
    bool dismissed;
    bool published;
};

void fork_clear(struct fork *fork);

enum alarm_state forks_alarm(struct evidence *evidence);

/* The lowest fork that stands, or else the lowest that was dismissed. */
MUST_USE bool forks_first(struct evidence *evidence, struct fork *fork);

/* Fails with ERROR_FORK, naming both blocks, while an alarm stands. */
MUST_USE bool forks_check(struct evidence *evidence, struct error *error);

/* From then on the branch that was verified first is followed, and its rivals are ignored. */
void forks_dismiss(struct evidence *evidence);

/* Records a fork, unless its rival is on record. */
void forks_record(struct evidence *evidence, const struct fork *fork);

/* Whether the fork that a statement names is on record. */
bool forks_include(struct evidence *evidence, const struct statement *statement);

/* The lowest height that any fork on record puts in doubt, or 0. */
int64_t forks_lowest_height(struct evidence *evidence);

void forks_mark_published(struct evidence *evidence, const struct fork *fork);

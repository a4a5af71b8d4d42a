/* A command of krog-node: its row in the table, and the task that it is run with. */
#pragma once

#include "base/command_line.h"
#include "base/json_write.h"
#include "node/home/policy.h"
#include "node/serve/instruction.h"
#include "node/serve/node.h"

enum task_needs {
    TASK_NEEDS_NOTHING,
    TASK_NEEDS_HOME,   /* which may not exist: `home`, `policy` and `setup` */
    TASK_NEEDS_CIRCLE, /* and `db` and `office` */
};

struct task;

struct task_kind {
    struct syntax syntax;
    enum task_needs needs;

    /* False is a failure, shown with the error's outcome. Otherwise it ends with task->outcome. */
    bool (*run)(struct task *task, struct error *error);
};

struct task {
    const struct task_kind *kind;
    struct command_line line; /* its arguments are those after the command's name */

    struct cancel *cancel; /* raised by a signal */
    struct node_home *home;
    struct policy policy;
    struct node_setup setup;
    struct db *db;
    struct office *office;

    bool json;
    struct buf out;       /* an open JSON object, to be filled whether or not it will be printed */
    bool has_printed;     /* so `out` is left out */
    enum outcome outcome; /* starts as OUTCOME_DONE */
};

/* The last value given for an option, or NULL. */
const char *task_option(const struct task *task, const char *name);
bool task_flag(const struct task *task, const char *name);

/* A line on standard output, unless it is --json. Others' text must be safe already. */
void task_say(const struct task *task, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes a file's text to standard output, in the place of the JSON. */
void task_write(struct task *task, const struct buf *text);

/* Prints the JSON now, for a command that goes on running. False if nobody reads it. */
bool task_print(struct task *task);

/* Writes a link into the JSON, and gives its text for the caller to free. */
MUST_USE char *task_put_link(struct task *task, const char *key, const struct link *link);

/* Writes a partner's members into an object that is open. */
void task_put_partner(struct task *task, const struct partner *partner);

/* Sets `db` and `office`, for a command that has only just made them. */
MUST_USE bool task_open_circle(struct task *task, struct error *error);

/* Takes the home's lock, waiting a moment for another command to finish. */
MUST_USE bool task_lock(struct task *task, struct error *error);

/* Has it booked, by the running node or by one that starts for it, and writes its height. */
MUST_USE bool task_instruct(struct task *task, const struct instruction *instruction,
                            struct error *error);

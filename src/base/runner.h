/* From a program's command line to its exit status. */
#pragma once

#include "base/command_line.h"

/* A program, and the members of its call that the runner shares with the commands. */
struct runner {
    void *call;
    struct command_line *line;
    bool json;
    struct buf *out;
    const bool *has_printed;
    enum outcome *outcome;
    enum outcome unwritten; /* of a command that is done, if its output can't be written */

    /* For --help or "help", once that word is taken away. */
    void (*help)(void *call);
    bool (*run)(void *call, struct error *error);

    /* May change the outcome and the output before a failure is added to them. May be NULL. */
    void (*amend_failure)(void *call, const struct error *error);
};

int runner_main(const struct runner *runner, int count, char **words);

/* Rows of --help, whose names take `width` columns. */
void help_command(int width, const struct syntax *syntax);
void help_options(int width, const struct option_spec *options, size_t most);

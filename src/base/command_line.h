/* Reading a command line by a program's table. Options may stand anywhere, up to a "--". */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum {
    COMMAND_OPTIONS_MAX = 12,
    COMMAND_WORDS_MAX = 64
};

/* Texts in these tables are marked with N_(). */
struct option_spec {
    const char *name;  /* "once", for --once */
    const char *value; /* "TOKEN", or NULL if it takes none; a name means the same everywhere */
    const char *help;
};

/* How one command is typed. */
struct syntax {
    const char *name;      /* "balance", "key new"; or "pay --batch", if that option is given */
    const char *arguments; /* for the usage line: "TO [AMOUNT]"; or NULL */
    const char *help;
    size_t least; /* arguments */
    size_t most;
    struct option_spec options[COMMAND_OPTIONS_MAX]; /* of which the last have no name */
};

struct grammar {
    const char *program;
    const struct option_spec *options;               /* of every command; the last has no name */
    const struct syntax *(*syntax_at)(size_t index); /* from 0; NULL past the last */
};

/* NULL unless every command takes an option of this name. */
const struct option_spec *grammar_common_option(const struct grammar *grammar, const char *name);

/* Writes `commands` and `options`, for completions and manuals to be compared with. */
void json_put_grammar(struct buf *out, const struct grammar *grammar);

/* "pay TO [AMOUNT]". */
MUST_USE char *syntax_usage(const struct syntax *syntax);

/* Whether the command's name starts with this word, which may be NULL. */
bool syntax_starts_with(const struct syntax *syntax, const char *word);

struct given_option {
    const char *name;
    const char *value; /* "" if it takes none */
};

/* Set `grammar`, and zero the rest. */
struct command_line {
    const struct grammar *grammar;
    const char *arguments[COMMAND_WORDS_MAX]; /* NULL past the count */
    size_t argument_count;
    struct given_option options[COMMAND_WORDS_MAX];
    size_t option_count;
};

/* Whether main()'s words ask for JSON, which matters even if they can't be read. */
bool command_line_wants_json(int count, char **words);

/* Sorts main()'s words into options and arguments. */
MUST_USE bool command_line_split(struct command_line *line, int count, char **words,
                                 struct error *error);

/* Finds the command that the first arguments name, and takes those away. There must be one. */
MUST_USE bool command_line_find(struct command_line *line, size_t *index, struct error *error);

/* Whether the command can take what is left. No command, a NULL, takes any arguments. */
MUST_USE bool command_line_check(const struct command_line *line, const struct syntax *syntax,
                                 struct error *error);

/* The last value given for an option, or NULL. */
const char *command_line_option(const struct command_line *line, const char *name);

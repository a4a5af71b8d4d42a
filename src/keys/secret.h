/* Passphrases, dice rolls and pasted keys, in guarded memory that only this folder reads. */
#pragma once

#include "base/error.h"

enum {
    SECRET_LENGTH_MAX = 1024 /* bytes */
};

struct secret;

/* An empty one. From the first on, other processes can't read this one's memory. */
MUST_USE struct secret *secret_new(void);
MUST_USE struct secret *secret_copy(const struct secret *secret);
void secret_free(struct secret *secret);
DEFINE_OWNED(secret)

/* The first line, without a byte order mark or its line end. Nothing past that line is read. */
MUST_USE struct secret *secret_read(int fd, struct error *error);

/* The same from a file, or from standard input for "-". */
MUST_USE struct secret *secret_read_file(const char *path, struct error *error);

/* For prompts: adds a Unicode character, or gives false if it is none or there is no room. */
bool secret_append(struct secret *secret, int32_t character);
void secret_erase_last(struct secret *secret);
void secret_erase_all(struct secret *secret);

/* How many characters it has. */
size_t secret_length(const struct secret *secret);
bool secret_equal(const struct secret *a, const struct secret *b);

/* Whole files, read within a limit and written so that a crash leaves the old or the new. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

bool file_exists(const char *path);

/* Appends the file, or standard input for "-", to `out`. Refuses more than `limit` bytes. */
MUST_USE bool file_read(const char *path, size_t limit, struct buf *out, struct error *error);

/* Writes a file that only its owner can read. Fails with ERROR_EXISTS if there is one. */
MUST_USE bool file_create(const char *path, const void *bytes, size_t length, struct error *error);

/* The same, in the place of any file that is there. */
MUST_USE bool file_replace(const char *path, const void *bytes, size_t length, struct error *error);

/* The same without waiting for the disk, for a file that a power cut may as well lose. */
MUST_USE bool file_jot(const char *path, const void *bytes, size_t length, struct error *error);

/* Moves a file or a folder within one disk, for good once it returns. */
MUST_USE bool file_move(const char *from, const char *to, struct error *error);

/* Makes a folder that only its owner can enter, and its parents. One that exists is fine. */
MUST_USE bool folder_create(const char *path, struct error *error);

/* Removes a folder and all that is in it, following no symbolic link. */
void folder_remove(const char *path);

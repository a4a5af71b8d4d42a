/* Text for people and JSON for scripts. A command gives both, and the call shows one. */
#pragma once

#include "cli/command.h"
#include "wallet/phrase.h"

/* A line on standard output, unless it is --json. Others' text must be safe already. */
void say(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
void say_lines(const struct call *call, const struct phrases *lines);

/* A line on standard error, also with --json: reviews, warnings and progress. */
void remark(const char *format, ...) PRINTF_LIKE(1, 2);

/* Sends what has been said on its way. It fails if any of it couldn't be written. */
MUST_USE bool output_flush(struct error *error);

/* Writes bytes to standard output as they are and at once, in the place of the call's JSON. */
MUST_USE bool output_write(struct call *call, const char *bytes, size_t length,
                           struct error *error);

/* These write members into an object that is open. */
void json_put_error(struct buf *out, const struct error *error);
void json_put_payment(struct buf *out, const struct payment *payment);
void json_put_posting(struct buf *out, const struct posting *posting);

/* The members of a payment that was refused before any note was signed. */
void json_put_refusal(struct buf *out, const struct error *error);

/* A height, or null for 0. */
void json_put_height(struct buf *out, const char *key, int64_t height);

/* A number, or null unless it is known. */
void json_put_count(struct buf *out, const char *key, size_t count, bool is_known);

/* A text, or null for an empty one. */
void json_put_optional(struct buf *out, const char *key, const char *text);

/* A key, or null for NULL. */
void json_put_key(struct buf *out, const char *name, const struct key *key);
void json_put_digest(struct buf *out, const char *name, const struct digest *digest);

/* One line of a statement or of `watch`. */
struct phrase posting_line(const struct posting *posting, const struct currency *currency);

/* Prints the call's JSON, or the failure if `error` isn't NULL, and gives the exit status. */
enum outcome output_finish(struct call *call, const struct error *error);

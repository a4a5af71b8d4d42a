/* Why a call failed: a stable code for scripts, and words for people. */
#pragma once

#include "base/lang.h"

/* How a command ends. The values are its exit statuses. */
enum outcome {
    OUTCOME_DONE = 0,
    OUTCOME_FAILED = 1,
    OUTCOME_USAGE = 2,
    OUTCOME_UNKNOWN = 3,
    OUTCOME_FORK = 4,
};

enum error_code {
    ERROR_NONE,

    /* Input */
    ERROR_USAGE,
    ERROR_BAD_LINK,
    ERROR_BAD_AMOUNT,
    ERROR_BAD_KEY,
    ERROR_BAD_NAME,
    ERROR_BAD_TIME,
    ERROR_BAD_FILE,
    ERROR_UNREADABLE,
    ERROR_TOO_LARGE,
    ERROR_NEWER_FORMAT,
    ERROR_NOT_FOUND,
    ERROR_EXISTS,
    ERROR_NEEDS_TERMINAL,
    ERROR_OFFLINE,

    /* The home and its key */
    ERROR_NO_KEY,
    ERROR_KEY_EXISTS,
    ERROR_WATCH_ONLY,
    ERROR_WRONG_PASSPHRASE,
    ERROR_NO_CIRCLE,
    ERROR_OTHER_CIRCLE,
    ERROR_STORAGE,
    ERROR_SYSTEM,
    ERROR_IN_USE,

    /* The network */
    ERROR_ADDRESS_REFUSED,
    ERROR_UNREACHABLE,
    ERROR_TOO_FEW_ANSWERS,
    ERROR_RATE_LIMITED,
    ERROR_TIMEOUT,
    ERROR_CANCELLED,
    ERROR_NOT_PUBLISHED,
    ERROR_BAD_ANSWER,

    /* The ledger */
    ERROR_BAD_EVENT,
    ERROR_CIRCLE_NOT_FOUND,
    ERROR_WRONG_GENESIS,
    ERROR_BROKEN,
    ERROR_FORK,
    ERROR_BAD_PROOF,
    ERROR_INCOMPLETE,
    ERROR_NOT_FINAL,

    /* The wallet's own refusals */
    ERROR_REPEAT,
    ERROR_TOKEN_REUSED,
    ERROR_OVER_MAX,
    ERROR_OVER_CAP,
    ERROR_OVER_REFUND,
    ERROR_REQUEST_EXPIRED,
    ERROR_DECLINED,
    ERROR_BAD_EVIDENCE,

    /* A node's refusals, whose names are on the wire */
    ERROR_BAD_REQUEST,
    ERROR_BAD_NOTE,
    ERROR_WRONG_CIRCLE,
    ERROR_NOT_MEMBER,
    ERROR_UNKNOWN_RECEIVER,
    ERROR_NO_COVER,
    ERROR_NO_PARTNER,
    ERROR_CLOCK,
    ERROR_EXPIRED,
    ERROR_DUPLICATE,
    ERROR_BAD_QUOTE,
    ERROR_STALE_QUOTE,
    ERROR_NO_RATE,
    ERROR_TOO_OLD,
    ERROR_BUSY,

    ERROR_CODE_COUNT
};

enum {
    ERROR_MESSAGE_SIZE = 512
};

struct error {
    enum error_code code;
    char message[ERROR_MESSAGE_SIZE]; /* translated and safe to show: the cause, the next step */
};

/* Fills `error`, which may be NULL, with the code's usual text. */
void error_set(struct error *error, enum error_code code);

/* The same with a more exact text, whose arguments may include the old message. */
void error_setf(struct error *error, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Fills the error and gives false, as in `return fail(error, ERROR_NO_KEY);`. */
#define fail(error, code) (error_set(error, code), failed())
#define failf(error, code, ...) (error_setf(error, code, __VA_ARGS__), failed())

/* Passes on an error that was caught in another. */
#define fail_as(error, why) failf(error, (why)->code, "%s", (why)->message)

static inline bool failed(void)
{
    return false;
}

/* The code as JSON spells it. */
const char *error_name(enum error_code code);

/* ERROR_NONE if no code has that name. */
enum error_code error_from_name(const char *name);

/* The code's usual text, translated. */
const char *error_text(enum error_code code);

/* How a command ends that fails with this code before any note is stored. */
enum outcome error_outcome(enum error_code code);

/* Whether the code is one that a node may answer with. */
bool error_is_refusal(enum error_code code);

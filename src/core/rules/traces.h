/*
 * What entries leave behind besides lines, as named runs of bytes. Whoever stores them need not
 * know what they mean. Their bytes are a stored format: a field is only ever appended to one.
 */
#pragma once

#include "base/buf.h"
#include "core/nostr/values.h"

/* These values are stored: only append. */
enum trace_kind {
    TRACE_SALT = 1,   /* a pay or xout has this payer and salt */
    TRACE_ANSWER,     /* an xin or rej has this note */
    TRACE_SETTLEMENT, /* an xdone or xundo has */
    TRACE_OPEN_LEG,   /* an xout has, and neither of those yet */
    TRACE_TRADE,      /* with a circle */
    TRACE_TENURE,     /* of a key */
    TRACE_SERVICE,    /* a key's projects */
    TRACE_ACT,        /* is booked */
    TRACE_INVITATION,
    TRACE_PARTNER,
    TRACE_PROPOSAL,
    TRACE_AGENDA, /* the proposals that aren't over */
    TRACE_PROJECT,
    TRACE_PROJECT_SALT,
    TRACE_LAST_ACT, /* of a steward */
    TRACE_GRANTS,   /* by a steward, of late */
    TRACE_FEES,     /* of late */
    TRACE_SEAT,     /* of a witness */
    TRACE_LEADER,   /* the author of the last block */
    TRACE_DEPUTY,   /* when one last took over */
};

enum {
    TRACE_NAME_SIZE = 21
};

/* The kind, and then a hash. So those of one kind sort side by side. */
struct trace_name {
    uint8_t bytes[TRACE_NAME_SIZE];
};

/* `subject` is a key or a digest, or NULL for a kind that has one trace. `salt` may be NULL. */
struct trace_name trace_name(enum trace_kind kind, const uint8_t subject[DIGEST_SIZE],
                             const struct salt *salt);

struct trace {
    struct trace_name name;
    uint32_t size; /* 0 if it is erased */
    uint8_t *bytes;
};

/* `{0}` is an empty one. */
struct trace_set {
    struct trace *slots;
    size_t capacity;
    size_t count;
};

void trace_set_clear(struct trace_set *set);

/* Copies the bytes, in the place of any that the name had. */
void trace_set_put(struct trace_set *set, const struct trace_name *name, const void *bytes,
                   size_t size);

/* NULL if the set knows nothing of it. It lasts until the set changes. */
const struct trace *trace_set_get(const struct trace_set *set, const struct trace_name *name);

/* Every trace, sorted by name. The caller frees the array, and the set owns the traces. */
MUST_USE const struct trace **trace_set_sorted(const struct trace_set *set);

/*
 * Writes a trace's fields or reads them, so that one function describes both. What is read past the
 * end is zeros.
 */
struct codec {
    struct buf bytes;
    bool is_reading;
    size_t position;
};

void codec_clear(struct codec *codec);
bool codec_has_more(const struct codec *codec);

void codec_bytes(struct codec *codec, void *bytes, size_t size);
void codec_int(struct codec *codec, int64_t *value);
void codec_bool(struct codec *codec, bool *value);

/* A count or an enum's value, which is read as at most `most`. */
size_t codec_small(struct codec *codec, size_t value, size_t most);

/* A text of any length. To read one, `text` must be empty. */
void codec_text(struct codec *codec, struct buf *text);

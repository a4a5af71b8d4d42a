#include "net/client/frame.h"

#include "base/character.h"
#include "base/text.h"

enum {
    CHALLENGE_MAX = 512,
    REASON_SIZE = 160 /* of a relay's words, no more is read */
};

/* NIP-01's prefixes, and the words of well-known relays where the prefix says too little. */
static const struct {
    const char *words;
    enum fault fault;
} reasons[] = {
    {"rate-limited", FAULT_RATE_LIMITED},
    {"rate limited", FAULT_RATE_LIMITED},
    {"too many", FAULT_TOO_MANY},
    {"too late", FAULT_AHEAD},
    {"in the future", FAULT_AHEAD},
    {"too early", FAULT_TOO_OLD},
    {"too old", FAULT_TOO_OLD},
    {"in the past", FAULT_TOO_OLD},
    {"ephemeral event expired", FAULT_TOO_OLD},
    {"blocked:", FAULT_RESTRICTED},
    {"restricted:", FAULT_RESTRICTED},
    {"auth-required:", FAULT_RESTRICTED},
    {"pow:", FAULT_RESTRICTED},
    {"invalid:", FAULT_INVALID},
};

/* The part of a frame that is still unread. */
struct unread {
    const char *start;
    const char *end;
};

static void trim(struct unread *span)
{
    while (span->start < span->end && is_json_space(*span->start))
        span->start++;
    while (span->start < span->end && is_json_space(span->end[-1]))
        span->end--;
}

static size_t span_length(const struct unread *span)
{
    return (size_t)(span->end - span->start);
}

static bool take(struct unread *span, const char *word)
{
    size_t length = strlen(word);
    trim(span);
    if (span_length(span) < length || memcmp(span->start, word, length) != 0)
        return false;
    span->start += length;
    return true;
}

/* Escapes stay as they are: none of the strings that we look for has one. */
static bool take_string(struct unread *span, struct hex_text *string)
{
    if (!take(span, "\""))
        return false;
    const char *quote = memchr(span->start, '"', min_size(span_length(span), sizeof string->text));
    if (!quote)
        return false;
    size_t length = (size_t)(quote - span->start);
    memcpy(string->text, span->start, length);
    string->text[length] = '\0';
    span->start = quote + 1;
    return strlen(string->text) == length;
}

static bool take_brackets(struct unread *span)
{
    if (!take(span, "[") || span_length(span) == 0 || span->end[-1] != ']')
        return false;
    span->end--;
    return true;
}

static enum fault read_reason(const struct unread *span, enum fault otherwise)
{
    char reason[REASON_SIZE] = {0};
    for (size_t i = 0; i < min_size(span_length(span), sizeof reason - 1); i++)
        reason[i] = to_lower_case(span->start[i]);
    for (size_t i = 0; i < ARRAY_LEN(reasons); i++)
        if (strstr(reason, reasons[i].words))
            return reasons[i].fault;
    return otherwise;
}

static bool ends_item(struct unread *span)
{
    return take(span, ",") || span_length(span) == 0;
}

static enum frame_type read_verdict(struct frame *frame, const char *id, struct unread *rest)
{
    if (!digest_from_hex(&frame->id, id) || !take(rest, ","))
        return FRAME_OTHER;
    frame->accepted = take(rest, "true");
    if ((!frame->accepted && !take(rest, "false")) || !ends_item(rest))
        return FRAME_OTHER;
    frame->accepted = frame->accepted || take(rest, "\"mute:");
    frame->refusal = frame->accepted ? FAULT_NONE : read_reason(rest, FAULT_CLOSED);
    return FRAME_OK;
}

static enum frame_type read_event(struct frame *frame, struct unread *rest)
{
    if (!take(rest, ","))
        return FRAME_OTHER;
    frame->event = rest->start;
    frame->event_length = span_length(rest);
    return FRAME_EVENT;
}

static enum frame_type read_ranges(struct frame *frame, struct unread *rest)
{
    if (!take(rest, ",") || !take(rest, "\"") || rest->start == rest->end || rest->end[-1] != '"')
        return FRAME_OTHER;
    frame->event = rest->start;
    frame->event_length = (size_t)(rest->end - rest->start) - 1;
    return FRAME_RANGES;
}

static enum frame_type read_challenge(struct frame *frame, struct unread *rest)
{
    if (!take(rest, "\"") || span_length(rest) > CHALLENGE_MAX)
        return FRAME_OTHER;
    const char *end = rest->start;
    while (end < rest->end && *end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (end + 1 != rest->end || *end != '"')
        return FRAME_OTHER;
    frame->event = rest->start;
    frame->event_length = (size_t)(end - rest->start);
    return FRAME_AUTH;
}

static enum frame_type read_frame(struct frame *frame, struct unread *rest)
{
    struct hex_text type;
    struct hex_text subject;
    if (!take_brackets(rest) || !take_string(rest, &type) || !take(rest, ","))
        return FRAME_OTHER;
    if (text_equal(type.text, "NOTICE")) {
        frame->refusal = read_reason(rest, FAULT_NOTICE);
        return FRAME_NOTICE;
    }
    if (text_equal(type.text, "AUTH"))
        return read_challenge(frame, rest);
    if (!take_string(rest, &subject))
        return FRAME_OTHER;
    if (text_equal(type.text, "OK"))
        return read_verdict(frame, subject.text, rest);
    if (!text_to_int(subject.text, JSON_INT_MAX, &frame->subscription))
        return FRAME_OTHER;
    if (text_equal(type.text, "EVENT"))
        return read_event(frame, rest);
    if (text_equal(type.text, "NEG-MSG"))
        return read_ranges(frame, rest);
    if (!ends_item(rest))
        return FRAME_OTHER;
    if (text_equal(type.text, "EOSE"))
        return FRAME_EOSE;
    frame->refusal = read_reason(rest, FAULT_CLOSED);
    return text_equal(type.text, "CLOSED") || text_equal(type.text, "NEG-ERR") ? FRAME_CLOSED
                                                                               : FRAME_OTHER;
}

struct frame frame_parse(const char *text, size_t length)
{
    struct frame frame = {0};
    frame.type = read_frame(&frame, &(struct unread){text, text + length});
    return frame;
}

#include "tui/term/input.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "tui/term/sequence.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 4096,
    SEQUENCE_MAX = 64,
    SEQUENCE_WAIT_MS = 25,  /* after which Esc is a key of its own */
    BURST_GAP_MS = 25,      /* what follows a paste this soon is more of it */
    BRACKET_WAIT_MS = 2000, /* after which a paste's end is taken as lost */
    TYPED_AT_ONCE_MAX = 3,  /* a quick typist on a slow line */
};

struct input {
    enum input_source source;
    bool in_brackets;
    bool is_paste;    /* this chunk */
    bool is_one_line; /* and nothing follows it */
    bool after_return;
    int64_t read_at;
    size_t length;
    size_t taken;
    char bytes[CHUNK_SIZE + SEQUENCE_MAX];
};

struct input *input_new(enum input_source source)
{
    struct input *input = sodium_malloc(sizeof *input);
    if (!input)
        fatal(error_text(ERROR_SYSTEM));
    *input = (struct input){.source = source};
    return input;
}

void input_free(struct input *input)
{
    sodium_free(input);
}

static struct sequence sequence_at(const struct input *input, size_t offset)
{
    return sequence_decode(input->bytes + offset, input->length - offset);
}

/* Waits a moment for the rest of a sequence that the chunk ends in. */
static void complete_chunk(struct input *input)
{
    int64_t wait_ms = input->in_brackets ? BRACKET_WAIT_MS : SEQUENCE_WAIT_MS;
    for (size_t offset = 0; offset < input->length;) {
        struct sequence sequence = sequence_at(input, offset);
        if (sequence.is_cut && input->length < sizeof input->bytes &&
            patience_wait(patience_for(wait_ms, NULL), STDIN_FILENO) &&
            read(STDIN_FILENO, input->bytes + input->length, 1) == 1)
            input->length++;
        else
            offset += sequence.length;
    }
}

struct chunk_census {
    size_t characters;
    size_t breaks;
    bool is_one_key; /* held down */
    bool ends_in_break;
    bool has_bracket;
};

static struct chunk_census take_census(const struct input *input)
{
    struct chunk_census census = {.is_one_key = true};
    for (size_t offset = 0; offset < input->length;) {
        struct sequence sequence = sequence_at(input, offset);
        bool is_second_half =
            offset > 0 && input->bytes[offset - 1] == '\r' && input->bytes[offset] == '\n';
        census.ends_in_break = sequence.code == PRESS_ENTER;
        census.breaks += census.ends_in_break && !is_second_half;
        census.characters += press_is_text(sequence.code);
        census.is_one_key &= sequence.code == sequence_at(input, 0).code;
        census.has_bracket |= sequence.code == SEQUENCE_PASTE_START;
        offset += sequence.length;
    }
    return census;
}

static bool looks_pasted(const struct input *input)
{
    struct chunk_census census = take_census(input);
    if (census.has_bracket || census.breaks > 1)
        return true;
    if (census.breaks == 1)
        return census.characters > 0 && !(input->source == INPUT_LINES && census.ends_in_break);
    return census.characters > TYPED_AT_ONCE_MAX && !census.is_one_key;
}

/* On a slow connection, what is typed arrives together with its Enter. */
static bool is_one_line(const struct input *input)
{
    struct chunk_census census = take_census(input);
    return census.breaks == 1 && census.ends_in_break &&
           !patience_wait(patience_for(BURST_GAP_MS, NULL), STDIN_FILENO);
}

bool input_fill(struct input *input)
{
    ssize_t length = read(STDIN_FILENO, input->bytes, CHUNK_SIZE);
    if (length <= 0)
        return length < 0 && (errno == EINTR || errno == EAGAIN);
    int64_t silence_ms = clock_ms() - input->read_at;
    input->length = (size_t)length;
    input->taken = 0;
    input->in_brackets &= silence_ms < BRACKET_WAIT_MS;
    complete_chunk(input);
    bool goes_on = input->in_brackets || (input->is_paste && silence_ms < BURST_GAP_MS);
    input->is_paste = input->source != INPUT_SCRIPT && (goes_on || looks_pasted(input));
    input->is_one_line = input->is_paste && input->source == INPUT_KEYS && is_one_line(input);
    input->read_at = clock_ms();
    return true;
}

bool input_is_empty(const struct input *input)
{
    return input->taken == input->length;
}

/* CR LF is one line break. */
static int32_t take_code(struct input *input)
{
    struct sequence sequence = sequence_at(input, input->taken);
    char first = input->bytes[input->taken];
    bool is_second_half = input->after_return && first == '\n';
    input->after_return = first == '\r';
    sodium_memzero(input->bytes + input->taken, sequence.length);
    input->taken += sequence.length;
    return is_second_half ? PRESS_NONE : sequence.code;
}

struct press input_take(struct input *input)
{
    int32_t code = take_code(input);
    if (code == SEQUENCE_PASTE_START || code == SEQUENCE_PASTE_END)
        input->in_brackets = code == SEQUENCE_PASTE_START;
    bool can_be_pasted = press_is_text(code) || code == PRESS_ENTER || code == PRESS_TAB;
    bool may_be_typed = code == PRESS_ENTER && input->is_one_line && !input->in_brackets;
    if (input->is_paste && can_be_pasted)
        return (struct press){.code = code, .pasted = true, .may_be_typed = may_be_typed};
    bool is_dropped = input->in_brackets || code == SEQUENCE_PASTE_END;
    return (struct press){.code = is_dropped ? PRESS_NONE : code};
}

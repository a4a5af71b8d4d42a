#include "tui/view/field.h"

#include "base/memory.h"
#include "base/text.h"
#include "keys/secret.h"
#include "tui/term/glyphs.h"

#include <glob.h>
#include <utf8proc.h>

enum {
    CHARACTER_BYTES_MAX = 4,
    CONTINUATION_MASK = 0xc0,
    CONTINUATION = 0x80,
    CHOICES_MAX = 12,
};

void field_clear(struct field *field)
{
    buf_clear(&field->text);
    buf_clear(&field->killed);
    if (field->secret)
        secret_free(TAKE(field->secret));
    field->cursor = 0;
    field->after_break = field->after_kill = false;
}

const char *field_text(const struct field *field)
{
    return buf_text(&field->text);
}

const char *field_text_if_any(const struct field *field)
{
    return field_is_empty(field) ? NULL : field_text(field);
}

void field_set(struct field *field, const char *text)
{
    buf_truncate(&field->text, 0);
    buf_add_text(&field->text, text);
    field->cursor = field->text.length;
}

const struct secret *field_secret(struct field *field)
{
    if (!field->secret)
        field->secret = secret_new();
    return field->secret;
}

bool field_is_empty(const struct field *field)
{
    return field->text.length == 0 && (!field->secret || secret_length(field->secret) == 0);
}

static size_t previous_character(const struct field *field, size_t at)
{
    while (at > 0 && ((uint8_t)field->text.data[--at] & CONTINUATION_MASK) == CONTINUATION)
        continue;
    return at;
}

static size_t next_character(const struct field *field, size_t at)
{
    const char *cursor = field_text(field) + at;
    text_next(&cursor);
    return (size_t)(cursor - field_text(field));
}

static size_t previous_word(const struct field *field, size_t at)
{
    while (at > 0 && field->text.data[at - 1] == ' ')
        at--;
    while (at > 0 && field->text.data[at - 1] != ' ')
        at--;
    return at;
}

static size_t next_word(const struct field *field, size_t at)
{
    at += strspn(field_text(field) + at, " ");
    return at + strcspn(field_text(field) + at, " ");
}

static void replace(struct field *field, size_t start, size_t end, const char *text)
{
    AUTO_FREE char *rest = xstrdup(field_text(field) + end);
    buf_truncate(&field->text, start);
    buf_add_text(&field->text, text);
    field->cursor = field->text.length;
    buf_add_text(&field->text, rest);
}

static enum edit insert(struct field *field, const char *text)
{
    if (field->text.length + strlen(text) > (field->limit ? field->limit : FIELD_LIMIT))
        return EDIT_FULL;
    replace(field, field->cursor, field->cursor, text);
    return EDIT_CHANGED;
}

static enum edit insert_character(struct field *field, int32_t c)
{
    if (field->is_secret) {
        field_secret(field);
        return secret_append(field->secret, c) ? EDIT_CHANGED : EDIT_FULL;
    }
    uint8_t bytes[CHARACTER_BYTES_MAX + 1] = {0};
    utf8proc_encode_char(c, bytes);
    return insert(field, (const char *)bytes);
}

/* A break becomes a space only once more follows, since a copied line mostly ends in one. */
static enum edit paste(struct field *field, int32_t c)
{
    bool is_break = c == PRESS_ENTER && !field->keeps_lines;
    bool owes_space = field->after_break && !field_is_empty(field);
    field->after_break = is_break;
    if (is_break)
        return EDIT_MOVED;
    if (owes_space)
        insert_character(field, ' ');
    return insert_character(field, c);
}

static enum edit move_to(struct field *field, size_t cursor)
{
    field->cursor = cursor;
    return EDIT_MOVED;
}

static enum edit erase(struct field *field, size_t start, size_t end)
{
    replace(field, start, end, "");
    return start < end ? EDIT_CHANGED : EDIT_MOVED;
}

/* What is killed, Ctrl-Y brings back: all of it, after several kills in a row. */
static enum edit kill_text(struct field *field, size_t start, size_t end, bool goes_on)
{
    field->after_kill = goes_on || start < end;
    if (start == end)
        return EDIT_MOVED;
    AUTO_FREE char *earlier = xstrdup(goes_on ? buf_text(&field->killed) : "");
    bool is_backward = start < field->cursor;
    buf_truncate(&field->killed, 0);
    buf_addf(&field->killed, "%s%.*s%s", is_backward ? "" : earlier, (int)(end - start),
             field_text(field) + start, is_backward ? earlier : "");
    return erase(field, start, end);
}

/* The characters around the cursor, or the last two at the end. */
static enum edit transpose(struct field *field)
{
    size_t end = next_character(field, field->cursor);
    size_t middle = previous_character(field, end);
    size_t start = previous_character(field, middle);
    if (start == middle)
        return EDIT_MOVED;
    const char *text = field_text(field);
    AUTO_FREE char *swapped = xasprintf("%.*s%.*s", (int)(end - middle), text + middle,
                                        (int)(middle - start), text + start);
    replace(field, start, end, swapped);
    return EDIT_CHANGED;
}

static enum edit edit_text(struct field *field, int32_t code, bool after_kill)
{
    size_t cursor = field->cursor;
    switch (code) {
    case PRESS_LEFT:
    case PRESS_CONTROL('b'):
        return move_to(field, previous_character(field, cursor));
    case PRESS_RIGHT:
    case PRESS_CONTROL('f'):
        return move_to(field, next_character(field, cursor));
    case PRESS_WORD_LEFT:
        return move_to(field, previous_word(field, cursor));
    case PRESS_WORD_RIGHT:
        return move_to(field, next_word(field, cursor));
    case PRESS_HOME:
    case PRESS_CONTROL('a'):
        return move_to(field, 0);
    case PRESS_END:
    case PRESS_CONTROL('e'):
        return move_to(field, field->text.length);
    case PRESS_BACKSPACE:
        return erase(field, previous_character(field, cursor), cursor);
    case PRESS_DELETE:
    case PRESS_CONTROL('d'):
        return erase(field, cursor, next_character(field, cursor));
    case PRESS_WORD_BACKSPACE:
    case PRESS_CONTROL('w'):
        return kill_text(field, previous_word(field, cursor), cursor, after_kill);
    case PRESS_WORD_DELETE:
        return kill_text(field, cursor, next_word(field, cursor), after_kill);
    case PRESS_CONTROL('u'):
        return kill_text(field, 0, cursor, after_kill);
    case PRESS_CONTROL('k'):
        return kill_text(field, cursor, field->text.length, after_kill);
    case PRESS_CONTROL('t'):
        return transpose(field);
    case PRESS_CONTROL('y'):
        return insert(field, buf_text(&field->killed));
    default:
        return EDIT_IGNORED;
    }
}

/* What can't be seen is edited at its end only. */
static enum edit edit_secret(struct field *field, int32_t code)
{
    field_secret(field);
    if (code == PRESS_BACKSPACE)
        secret_erase_last(field->secret);
    else if (code == PRESS_CONTROL('u') || code == PRESS_CONTROL('w'))
        secret_erase_all(field->secret);
    else
        return EDIT_IGNORED;
    return EDIT_CHANGED;
}

enum edit field_edit(struct field *field, struct press press)
{
    bool after_kill = field->after_kill;
    field->after_kill = false;
    if (press.pasted)
        return paste(field, press.code);
    field->after_break = false;
    if (press_is_text(press.code))
        return insert_character(field, press.code);
    return field->is_secret ? edit_secret(field, press.code)
                            : edit_text(field, press.code, after_kill);
}

static char *pattern_of(const char *start)
{
    struct buf pattern = {0};
    for (; *start; start++)
        buf_addf(&pattern, "%s%c", strchr("*?[\\", *start) ? "\\" : "", *start);
    buf_add_char(&pattern, '*');
    return buf_take(&pattern);
}

/* A folder's name keeps the slash at its end. */
static const char *last_part(const char *path)
{
    const char *slash = memrchr(path, '/', strlen(path) - 1);
    return slash ? slash + 1 : path;
}

bool field_complete_path(struct field *field, struct buf *choices)
{
    const char *text = field_text(field);
    AUTO_FREE char *pattern = pattern_of(text);
    glob_t found;
    if (!*text || text_equal(text, "~") ||
        glob(pattern, GLOB_TILDE_CHECK | GLOB_MARK, NULL, &found) != 0)
        return false;
    const char *first = last_part(found.gl_pathv[0]);
    size_t common = strlen(first);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = last_part(found.gl_pathv[i]);
        while (strncmp(first, name, common) != 0 || !text_is_utf8(first, common))
            common--;
        if (found.gl_pathc > 1 && i <= CHOICES_MAX)
            buf_addf(choices, "%s  ", i < CHOICES_MAX ? name : "…");
    }
    const char *slash = strrchr(text, '/');
    size_t typed = min_size(strlen(slash ? slash + 1 : text), common);
    AUTO_FREE char *rest = xstrndup(first + typed, common - typed);
    globfree(&found);
    replace(field, field->text.length, field->text.length, rest);
    return *rest || choices->length > 0;
}

static char *shown_between(const struct field *field, size_t start, size_t end)
{
    AUTO_FREE char *text = xstrndup(field_text(field) + start, end - start);
    return glyphs_adapted(text);
}

char *field_shown(const struct field *field, size_t width, size_t *cursor_column)
{
    if (field->is_secret) {
        *cursor_column = field->secret ? min_size(secret_length(field->secret), width - 1) : 0;
        return glyphs_repeated("*", *cursor_column);
    }
    size_t start = field->cursor;
    for (size_t i = 1; i < width; i++)
        start = previous_character(field, start);
    AUTO_FREE char *before = shown_between(field, start, field->cursor);
    const char *visible = before;
    while (text_width(visible) >= width)
        text_next(&visible);
    size_t end = field->cursor;
    for (size_t i = 0; i <= width; i++)
        end = next_character(field, end);
    AUTO_FREE char *after = shown_between(field, field->cursor, end);
    AUTO_FREE char *whole = xasprintf("%s%s", visible, after);
    *cursor_column = text_width(visible);
    return glyphs_fitted(whole, width);
}

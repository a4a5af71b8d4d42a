#include "core/ledger/parameters.h"

#include "base/character.h"
#include "base/hex.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    ESCAPE_LENGTH = 3
};

void parameters_clear(struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) {
        free(parameters->items[i].name);
        free(parameters->items[i].value);
    }
    free(parameters->items);
    *parameters = (struct parameters){0};
}

/* The byte that an escape at `text` stands for, or 0. */
static char escaped_byte(const char *text)
{
    if (text[0] != '%' || hex_digit(text[1]) < 0 || hex_digit(text[2]) < 0)
        return '\0';
    return (char)(hex_digit(text[1]) * 16 + hex_digit(text[2]));
}

static char *decoded(const char *text)
{
    struct buf out = {0};
    while (*text) {
        char byte = escaped_byte(text);
        buf_add(&out, byte ? &byte : text, 1);
        text += byte ? ESCAPE_LENGTH : 1;
    }
    return buf_take(&out);
}

void parameters_parse(struct parameters *parameters, const char *text, size_t length)
{
    AUTO_FREE char *copy = xstrndup(text, length);
    for (char *rest = copy, *pair; (pair = strsep(&rest, "&"));) {
        if (text_starts_with(pair, "amp;"))
            pair += strlen("amp;");
        if (!*pair)
            continue;
        const char *name = strsep(&pair, "=");
        struct parameter parameter = {xstrdup(name), decoded(pair ? pair : "")};
        ARRAY_PUSH(parameters->items, parameters->count, parameter);
    }
}

size_t parameters_count(const struct parameters *parameters, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < parameters->count; i++)
        count += text_equal(parameters->items[i].name, name);
    return count;
}

const char *parameters_get(const struct parameters *parameters, const char *name)
{
    for (size_t i = 0; i < parameters->count; i++)
        if (text_equal(parameters->items[i].name, name))
            return parameters->items[i].value;
    return NULL;
}

/* At the end of a link, a dot or a colon would be taken for part of the sentence. */
static bool needs_escape(char c, bool is_last)
{
    bool alphanumeric = is_letter(c) || is_digit(c);
    return !alphanumeric && !strchr(is_last ? "-_~/" : "-_~/.:", c);
}

void parameter_put(struct buf *out, const char *name, const char *value)
{
    buf_addf(out, "%s%s=", out->data[out->length - 1] == '?' ? "" : "&", name);
    for (; *value; value++) {
        if (needs_escape(value[0], !value[1]))
            buf_addf(out, "%%%02X", (uint8_t)*value);
        else
            buf_add_char(out, *value);
    }
}

#include "core/nostr/words.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/text.h"

#include <utf8proc.h>

enum {
    CHARACTER_BYTES_MAX = 4
};

bool words_have(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_equal(words->items[i], word))
            return true;
    return false;
}

static void end_word(struct words *words, struct buf *word)
{
    if (word->length > 0 && word->length < WORD_SIZE && words->count < WORDS_MAX &&
        !words_have(words, word->data))
        text_copy(words->items[words->count++], WORD_SIZE, word->data);
    buf_truncate(word, 0);
}

static bool is_letter_or_number(int32_t c)
{
    char major_category = utf8proc_category_string(c)[0];
    return major_category == 'L' || major_category == 'N';
}

void words_add(struct words *words, const char *text)
{
    AUTO_FREE uint8_t *bare = NULL;
    utf8proc_option_t options =
        UTF8PROC_NULLTERM | UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK;
    if (!text || utf8proc_map((const uint8_t *)text, 0, &bare, options) < 0)
        return;
    SCOPED(buf) word = {0};
    for (const char *cursor = (const char *)bare; *cursor;) {
        int32_t c = utf8proc_tolower(text_next(&cursor));
        uint8_t bytes[CHARACTER_BYTES_MAX];
        if (is_letter_or_number(c))
            buf_add(&word, bytes, (size_t)utf8proc_encode_char(c, bytes));
        else
            end_word(words, &word);
    }
    end_word(words, &word);
}

bool words_are_in(const char *typed, const char *name)
{
    struct words sought = {0};
    struct words held = {0};
    words_add(&sought, typed);
    words_add(&held, name);
    for (size_t i = 0; i < sought.count; i++)
        if (!words_have(&held, sought.items[i]))
            return false;
    return true;
}

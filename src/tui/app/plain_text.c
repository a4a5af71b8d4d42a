#include "tui/app/plain_text.h"

#include "base/memory.h"
#include "base/text.h"

void transcript_clear(struct transcript *transcript)
{
    for (size_t i = 0; i < transcript->count; i++) {
        free(transcript->sentences[i].text);
        free(transcript->sentences[i].gist);
    }
    free(transcript->sentences);
    *transcript = (struct transcript){0};
}

/* Columns are parted by commas, which are heard, in place of blanks, which aren't. */
static char *row_text(const char *opening, const struct row *row, bool at_right, bool with_clocks)
{
    SCOPED(buf) text = {0};
    const struct span *last = NULL;
    for (size_t i = 0; i < row->count; i++) {
        const struct span *span = &row->spans[i];
        if (span->at_right != at_right || !span->text[0] || span->style == STYLE_ORNAMENT ||
            (span->style == STYLE_CLOCK && !with_clocks))
            continue;
        if (last && last->width)
            buf_add_text(&text, ", ");
        buf_add_text(&text, span->text);
        last = span;
    }
    AUTO_FREE char *trimmed = text_trimmed(buf_text(&text));
    return xasprintf("%s%s", opening, trimmed);
}

static void add_part(struct transcript *transcript, const char *opening, const struct row *row,
                     bool at_right, bool is_of_frame)
{
    struct sentence sentence = {
        .text = row_text(opening, row, at_right, true),
        .gist = row_text(opening, row, at_right, false),
        .is_of_frame = is_of_frame,
        .is_complaint = !is_of_frame && row->count > 0 && row->spans[0].style == STYLE_BAD,
    };
    ARRAY_PUSH(transcript->sentences, transcript->count, sentence);
}

/* What stands at the right is a sentence of its own, and changes by itself. */
static void add_sentence(struct transcript *transcript, const char *opening, const struct row *row,
                         bool is_of_frame)
{
    add_part(transcript, opening, row, false, is_of_frame);
    add_part(transcript, "", row, true, is_of_frame);
}

struct transcript transcript_of(const struct view *view)
{
    struct transcript transcript = {0};
    add_sentence(&transcript, "", &view->header, true);
    add_sentence(&transcript, "", &view->banner, true);
    for (size_t i = 0; i < view->part_count; i++) {
        const struct part *part = view->parts[i];
        bool has_label = part->label && part->label[0];
        AUTO_FREE char *opening = has_label ? xasprintf("%s: ", part->label) : xstrdup("");
        if (part->row.count > 0)
            add_sentence(&transcript, opening, &part->row, false);
    }
    add_sentence(&transcript, "", &view->status, false);
    add_part(&transcript, "", &view->notice, false, false);
    transcript.sentences[transcript.count - 1].is_complaint = true;
    return transcript;
}

struct transcript transcript_of_menu(const struct menu *menu)
{
    struct transcript transcript = {0};
    for (size_t i = 0; i < menu->count; i++) {
        const struct pick *pick = &menu->picks[i];
        AUTO_FREE char *opening =
            pick->number < 0 ? xstrdup("") : xasprintf("%lld. ", (long long)pick->number);
        AUTO_FREE char *left = row_text(opening, &pick->label, false, false);
        AUTO_FREE char *right = row_text("", &pick->label, true, false);
        SCOPED(row) line = {0};
        row_add(&line, STYLE_PLAIN, right[0] ? "%s, %s" : "%s%s", left, right);
        add_part(&transcript, "", &line, false, false);
    }
    return transcript;
}

bool transcript_equal(const struct transcript *a, const struct transcript *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = text_equal(a->sentences[i].gist, b->sentences[i].gist);
    return equal;
}

static void forget(struct sentence *sentence)
{
    free(TAKE(sentence->gist));
}

/* Each that was said stands for one sentence only, since two payments may read alike. */
static bool tick_off(struct transcript *said, const struct sentence *sentence)
{
    for (size_t i = 0; i < said->count; i++) {
        if (said->sentences[i].text[0] && text_equal(said->sentences[i].gist, sentence->gist)) {
            forget(&said->sentences[i]);
            return true;
        }
    }
    return false;
}

void transcript_say_new(struct transcript *said, struct transcript *now,
                        void (*say)(const char *text))
{
    for (size_t i = 0; i < now->count; i++)
        if (now->sentences[i].text[0] && !tick_off(said, &now->sentences[i]))
            say(now->sentences[i].text);
    transcript_clear(said);
    *said = *now;
    *now = (struct transcript){0};
}

void transcript_forget_body(struct transcript *said)
{
    for (size_t i = 0; i < said->count; i++)
        if (!said->sentences[i].is_of_frame)
            forget(&said->sentences[i]);
}

void transcript_forget_errors(struct transcript *said)
{
    for (size_t i = 0; i < said->count; i++)
        if (said->sentences[i].is_complaint)
            forget(&said->sentences[i]);
}

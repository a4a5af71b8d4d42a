#include "tui/inbound.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/carried.h"
#include "tui/dialog.h"
#include "tui/field.h"
#include "tui/screen.h"
#include "wallet/transport.h"

struct inbound {
    const struct inbound_type *type;
    struct field input;
    struct bbqr series; /* the frames so far */
    void *result;
    struct error error;
};

static void inbound_free(void *state)
{
    struct inbound *inbound = state;
    field_clear(&inbound->input);
    bbqr_clear(&inbound->series);
    if (inbound->result)
        inbound->type->free(inbound->result);
    free(inbound);
}

static bool is_pasted(const char *typed)
{
    AUTO_FREE char *trimmed = text_trimmed(typed);
    return *trimmed == '{' || *trimmed == '[';
}

static bool fetch(const struct inbound *inbound, struct buf *file, struct error *error)
{
    const char *typed = field_text(&inbound->input);
    if (!*typed)
        return bbqr_join(&inbound->series, file, error);
    if (is_pasted(typed))
        return transport_decode(file, typed, strlen(typed), error);
    AUTO_FREE char *path = dialog_path(typed);
    return transport_read(file, path, error);
}

static bool read_file(void *state, struct job *job, struct error *error)
{
    struct inbound *inbound = state;
    SCOPED(buf) file = {0};
    inbound->result = xcalloc(1, inbound->type->result_size);
    return fetch(inbound, &file, error) && inbound->type->read(inbound->result, &file, job, error);
}

static void forget_frames(void *state)
{
    struct inbound *inbound = state;
    bbqr_clear(&inbound->series);
    inbound->series = (struct bbqr){0};
}

static void was_read(void *state, const struct error *error)
{
    struct inbound *inbound = state;
    job_keep_error(&inbound->error, error);
    if (!error) {
        screen_close();
        inbound->type->show(TAKE(inbound->result));
        return;
    }
    inbound->type->free(TAKE(inbound->result));
    forget_frames(inbound);
    if (is_pasted(field_text(&inbound->input)))
        field_clear(&inbound->input);
}

/* True once no frame is missing. */
static bool take_frames(struct inbound *inbound)
{
    bool taken =
        transport_add_frames(&inbound->series, field_text(&inbound->input), &inbound->error);
    field_clear(&inbound->input);
    return taken && inbound->series.count > 0 && inbound->series.missing == 0;
}

static void submit(void *state)
{
    static const struct job_type type = {.work = read_file, .done = was_read};
    struct inbound *inbound = state;
    inbound->error.code = ERROR_NONE;
    if (field_is_empty(&inbound->input))
        return;
    if (!bbqr_is_meant(field_text(&inbound->input)) || take_frames(inbound))
        job_run(&type, _("Checking the file…"));
}

/* A scanner types so fast that its Enter may be taken for part of a paste. */
static void changed(void *state)
{
    struct inbound *inbound = state;
    const struct buf *text = &inbound->input.text;
    if (text->length > 0 && text->data[text->length - 1] == '\n' && bbqr_is_meant(text->data))
        submit(inbound);
}

static void describe(void *state, struct view *view)
{
    struct inbound *inbound = state;
    const struct bbqr *series = &inbound->series;
    view_title(view, "%s", _(inbound->type->title));
    view_text(view, STYLE_PLAIN, "%s", _(inbound->type->text));
    view_gap(view);
    view_field(view, _("File"), &inbound->input);
    if (series->count > 0) {
        view_text(view, STYLE_PLAIN, _("Frames: %zu of %zu"), series->count - series->missing,
                  series->count);
        view_action(view, PRESS_CONTROL('x'), _("forget the frames"), forget_frames);
    }
    view_error(view, &inbound->error);
    view_action(view, PRESS_ENTER, _("check it"), submit);
}

void inbound_open(const struct inbound_type *type)
{
    static const struct screen_type screen = {.describe = describe, .free = inbound_free};
    struct inbound *inbound = xcalloc(1, sizeof *inbound);
    inbound->type = type;
    inbound->input = (struct field){
        .keeps_lines = true,
        .limit = CARRIED_SIZE_MAX,
        .hint = _("type its name, paste its text, or scan its frames"),
        .changed = changed,
    };
    screen_open(&screen, inbound);
}

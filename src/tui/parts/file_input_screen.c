#include "tui/parts/file_input_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/carried.h"
#include "tui/app/screen.h"
#include "tui/parts/dialog.h"
#include "tui/view/field.h"
#include "wallet/airgap/transport.h"

struct file_input {
    const struct file_input_type *type;
    struct field input;
    struct bbqr series; /* the frames so far */
    void *result;
    struct error error;
};

static void file_input_free(void *state)
{
    struct file_input *file_input = state;
    field_clear(&file_input->input);
    bbqr_clear(&file_input->series);
    if (file_input->result)
        file_input->type->free(file_input->result);
    free(file_input);
}

static bool is_pasted(const char *typed)
{
    AUTO_FREE char *trimmed = text_trimmed(typed);
    return *trimmed == '{' || *trimmed == '[';
}

static bool fetch(const struct file_input *file_input, struct buf *file, struct error *error)
{
    const char *typed = field_text(&file_input->input);
    if (!*typed)
        return bbqr_join(&file_input->series, file, error);
    if (is_pasted(typed))
        return transport_decode(file, typed, strlen(typed), error);
    AUTO_FREE char *path = dialog_path(typed);
    return transport_read(file, path, error);
}

static bool read_file(void *state, struct job *job, struct error *error)
{
    struct file_input *file_input = state;
    SCOPED(buf) file = {0};
    file_input->result = xcalloc(1, file_input->type->result_size);
    return fetch(file_input, &file, error) &&
           file_input->type->read(file_input->result, &file, job, error);
}

static void forget_frames(void *state)
{
    struct file_input *file_input = state;
    bbqr_clear(&file_input->series);
}

static void was_read(void *state, const struct error *error)
{
    struct file_input *file_input = state;
    job_keep_error(&file_input->error, error);
    if (!error) {
        screen_close();
        file_input->type->show(TAKE(file_input->result));
        return;
    }
    file_input->type->free(TAKE(file_input->result));
    forget_frames(file_input);
    if (is_pasted(field_text(&file_input->input)))
        field_clear(&file_input->input);
}

/* True once no frame is missing. */
static bool take_frames(struct file_input *file_input)
{
    bool taken = transport_add_frames(&file_input->series, field_text(&file_input->input),
                                      &file_input->error);
    field_clear(&file_input->input);
    return taken && file_input->series.count > 0 && file_input->series.missing == 0;
}

static void submit(void *state)
{
    static const struct job_type type = {.work = read_file, .done = was_read};
    struct file_input *file_input = state;
    file_input->error.code = ERROR_NONE;
    if (field_is_empty(&file_input->input))
        return;
    if (!bbqr_is_meant(field_text(&file_input->input)) || take_frames(file_input))
        job_run(&type, _("Checking the file…"));
}

/* A scanner types so fast that its Enter may be taken for part of a paste. */
static void changed(void *state)
{
    struct file_input *file_input = state;
    const struct buf *text = &file_input->input.text;
    if (text->length > 0 && text->data[text->length - 1] == '\n' && bbqr_is_meant(text->data))
        submit(file_input);
}

static void describe(void *state, struct view *view)
{
    struct file_input *file_input = state;
    const struct bbqr *series = &file_input->series;
    view_title(view, "%s", _(file_input->type->title));
    view_text(view, STYLE_PLAIN, "%s", _(file_input->type->text));
    view_gap(view);
    view_field(view, _("File"), &file_input->input);
    if (series->count > 0) {
        view_text(view, STYLE_PLAIN, _("Frames: %zu of %zu"), series->count - series->missing,
                  series->count);
        view_action(view, PRESS_CONTROL('x'), _("forget the frames"), forget_frames);
    }
    view_error(view, &file_input->error);
    /* A pasted file may come line by line, and part of a payroll must not pass for all of it. */
    if (is_pasted(field_text(&file_input->input)))
        view_action(view, PRESS_ENTER, _("check it"), submit);
    else
        view_onward(view, _("check it"), submit);
}

void file_input_open(const struct file_input_type *type)
{
    static const struct screen_type screen = {.describe = describe, .free = file_input_free};
    struct file_input *file_input = xcalloc(1, sizeof *file_input);
    file_input->type = type;
    file_input->input = (struct field){
        .keeps_lines = true,
        .is_path = true,
        .limit = CARRIED_SIZE_MAX,
        .hint = _("type its name, paste its text, or scan its frames"),
        .changed = changed,
    };
    screen_open(&screen, file_input);
}

#include "tui/parts/file_output_screen.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/screen.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/frames_screen.h"
#include "tui/view/field.h"

struct file_output {
    struct summary summary;
    struct buf file;
    struct buf page; /* the same to read, or empty */
    struct field name;
    struct error error;
};

static void file_output_free(void *state)
{
    struct file_output *file_output = state;
    summary_clear(&file_output->summary);
    buf_clear(&file_output->file);
    buf_clear(&file_output->page);
    field_clear(&file_output->name);
    free(file_output);
}

static void show_frames(void *state)
{
    const struct file_output *file_output = state;
    frames_open(&file_output->file);
}

static void copy(void *state)
{
    struct file_output *file_output = state;
    screen_copy(buf_text(&file_output->file));
    screen_notice(STYLE_PLAIN, _("Copied, if this terminal has a clipboard."));
}

static bool write_file(struct file_output *file_output, bool replaces)
{
    AUTO_FREE char *path = dialog_path(field_text(&file_output->name));
    bool is_page = file_output->page.length > 0 && text_equal(strrchr(path, '.'), ".html");
    const struct buf *file = is_page ? &file_output->page : &file_output->file;
    if (!(replaces ? file_replace : file_create)(path, file->data, file->length,
                                                 &file_output->error))
        return false;
    file_output->error.code = ERROR_NONE;
    AUTO_FREE char *whole = realpath(path, NULL);
    screen_notice(STYLE_GOOD, _("Saved as %s"), whole ? whole : path);
    return true;
}

static void replace(void *state)
{
    write_file(state, true);
}

static void save(void *state)
{
    struct file_output *file_output = state;
    if (write_file(file_output, false) || file_output->error.code != ERROR_EXISTS)
        return;
    file_output->error.code = ERROR_NONE;
    dialog_confirm(_("Replace the file?"), _("There is a file of that name already."),
                   _("replace it"), replace);
}

static void describe(void *state, struct view *view)
{
    struct file_output *file_output = state;
    summary_describe(view, &file_output->summary);
    view_gap(view);
    view_field(view, _("Save as"), &file_output->name);
    view_error(view, &file_output->error);
    view_action(view, PRESS_ENTER, _("save"), save);
    view_action(view, PRESS_CONTROL('g'), _("QR frames"), show_frames);
    view_action(view, PRESS_CONTROL('o'), _("copy"), copy);
    view_action(view, PRESS_ESCAPE, _("done"), screen_back);
}

void file_output_open_with_page(struct summary *summary, struct buf *file, struct buf *page,
                                const char *name)
{
    static const struct screen_type type = {.describe = describe, .free = file_output_free};
    struct file_output *file_output = xcalloc(1, sizeof *file_output);
    file_output->summary = *summary;
    file_output->file = *file;
    file_output->page = *page;
    *summary = (struct summary){0};
    *file = *page = (struct buf){0};
    file_output->name.is_path = true;
    field_set(&file_output->name, name);
    screen_open(&type, file_output);
}

void file_output_open(struct summary *summary, struct buf *file, const char *name)
{
    file_output_open_with_page(summary, file, &(struct buf){0}, name);
}

#include "tui/screens/market/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "keys/signer.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/market/unseal_screen.h"
#include "wallet/market/bills.h"

struct billing_screen {
    struct postman *postman;
    struct field path;
    struct field round;
    struct billings billings; /* none until the file is read */
    struct list list;
    struct field passphrase;
    struct error error;
};

static void billing_screen_free(void *state)
{
    struct billing_screen *screen = state;
    postman_give_back(screen->postman);
    field_clear(&screen->path);
    field_clear(&screen->round);
    field_clear(&screen->passphrase);
    billings_clear(&screen->billings);
    free(screen);
}

static bool read_file(void *state, struct job *job, struct error *error)
{
    struct billing_screen *screen = state;
    AUTO_FREE char *path = dialog_path(field_text(&screen->path));
    struct wallet *wallet = job_wallet(job, error);
    if (wallet &&
        billings_read(&screen->billings, wallet, path, NULL, field_text(&screen->round), error))
        return true;
    billings_clear(&screen->billings);
    return false;
}

static void was_read(void *state, const struct error *error)
{
    job_keep_error(&((struct billing_screen *)state)->error, error);
}

static void review(void *state)
{
    (void)state;
    static const struct job_type type = {.work = read_file, .done = was_read};
    job_run(&type, _("Reading the file…"));
}

static bool write_bills(void *state, struct job *job, struct error *error)
{
    struct billing_screen *screen = state;
    OWNED(signer) *signer = postman_signer(screen->postman, job, &screen->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    return wallet &&
           billings_write(screen->billings.items, screen->billings.count, wallet, signer, error);
}

static void written(void *state, const struct error *error)
{
    struct billing_screen *screen = state;
    job_keep_error(&screen->error, error);
    if (error)
        return;
    postman_nudge(screen->postman);
    screen_close();
    screen_notice(STYLE_GOOD, _("The bills are on their way. Your requests show who has paid."));
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = write_bills, .done = written};
    job_run(&type, _("Sealing it…"));
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct billing_screen *screen = state;
    row_add(row, STYLE_PLAIN, "%s",
            billing_phrase(&screen->billings.items[index], session_wallet()).text);
}

static void describe(void *state, struct view *view)
{
    struct billing_screen *screen = state;
    if (screen->billings.count == 0) {
        view_title(view, _("Bill many"));
        view_text(view, STYLE_PLAIN, _("Give a CSV with the columns to, amount and memo."));
        view_field(view, _("File"), &screen->path);
        view_field(view, _("Round"), &screen->round);
        view_text(view, STYLE_PLAIN,
                  _("A row is billed once. To bill it anew, name a new round, like 2027-01."));
        view_onward(view, _("review"), review);
    } else {
        view_title(view, _("Send these bills?"));
        if (*billings_repeats(&screen->billings).text)
            view_text(view, STYLE_PLAIN, "%s", billings_repeats(&screen->billings).text);
        view_list(view, &screen->list, screen->billings.count);
        postman_describe_unlock(screen->postman, view, &screen->passphrase);
        view_action(view, PRESS_ENTER, _("send"), submit);
    }
    view_error(view, &screen->error);
}

void billing_open(void)
{
    static const struct screen_type type = {.describe = describe, .free = billing_screen_free};
    struct billing_screen *screen = xcalloc(1, sizeof *screen);
    screen->postman = postman_borrow();
    screen->path.is_path = true;
    screen->list = (struct list){.describe = describe_row, .is_aside = true};
    screen_open(&type, screen);
}

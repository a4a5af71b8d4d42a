#include "tui/screens/market/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "formats/amount_typed.h"
#include "keys/signer.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/file_output_screen.h"
#include "tui/parts/unlock.h"
#include "wallet/airgap/prepare.h"
#include "wallet/airgap/signable_market.h"
#include "wallet/market/offering.h"

enum {
    TITLE,
    TEXT,
    PRICE,
    PER,
    CATEGORIES,
    PLACE,
    LIFE,
    FIELD_COUNT
};

struct listing_form {
    enum listing_change change;
    struct listing old;
    struct field fields[FIELD_COUNT];
    struct field passphrase;
    struct carried carried; /* in a home that only watches its key */
    struct error error;
};

static void form_free(void *state)
{
    struct listing_form *form = state;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        field_clear(&form->fields[i]);
    field_clear(&form->passphrase);
    carried_clear(&form->carried);
    free(form);
}

static struct event *draft(const struct listing_form *form, struct wallet *wallet,
                           struct patience patience, struct error *error)
{
    const struct field *fields = form->fields;
    struct listing listing;
    if (form->change <= CHANGE_WANT
            ? !offering_begin(&listing, wallet, form->change == CHANGE_WANT, patience, error)
            : !offering_recall(&listing, wallet, form->old.id, patience, error))
        return NULL;
    if (form->change == CHANGE_REMOVE)
        return listing_deletion(&listing.author, listing.id, listing.created_at);
    struct offering_terms terms = {.life = field_text(&fields[LIFE])};
    if (form->change != CHANGE_RENEW)
        terms = (struct offering_terms){
            field_text(&fields[TITLE]),      field_text(&fields[TEXT]),
            field_text(&fields[PRICE]),      field_text(&fields[PER]),
            field_text(&fields[PLACE]),      field_text(&fields[CATEGORIES]),
            field_text_if_any(&fields[LIFE])};
    return offering_draft(&listing, wallet, &terms, error);
}

static bool publish(void *state, struct job *job, struct error *error)
{
    struct listing_form *form = state;
    struct wallet *wallet = job_wallet(job, error);
    OWNED(event) *event = wallet ? draft(form, wallet, job_patience(job), error) : NULL;
    if (!event)
        return false;
    carried_clear(&form->carried);
    if (!wallet->can_sign)
        return prepare_listing(&form->carried, event, wallet, error);
    OWNED(signer) *signer = unlock_signer(job, &form->passphrase, error);
    if (!signer)
        return false;
    signer_sign_event(signer, event);
    return offering_publish(wallet, event, job_patience(job), error);
}

static void published(void *state, const struct error *error)
{
    struct listing_form *form = state;
    job_keep_error(&form->error, error);
    if (error)
        return;
    screen_close();
    if (form->carried.unsigned_events.count > 0) {
        SCOPED(summary) summary = {0};
        SCOPED(buf) file = {0};
        summary_of_prepared(&summary, &form->carried, NULL);
        carried_write(&file, &form->carried);
        file_output_open(&summary, &file, "listing.json");
        return;
    }
    if (form->change == CHANGE_REMOVE)
        screen_close();
    screen_notice(STYLE_GOOD, _("The market shows your change."));
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = publish, .done = published};
    job_run(&type, _("Asking the relays…"));
}

static void describe(void *state, struct view *view)
{
    static const char *const titles[] = {
        [CHANGE_OFFER] = N_("What do you offer?"),    [CHANGE_WANT] = N_("What do you look for?"),
        [CHANGE_EDIT] = N_("Change your listing"),    [CHANGE_RENEW] = N_("Renew your listing"),
        [CHANGE_REMOVE] = N_("Remove your listing?"),
    };
    static const char *const labels[FIELD_COUNT] = {N_("Title"), N_("Description"), N_("Price"),
                                                    N_("Per"),   N_("Categories"),  N_("Place"),
                                                    N_("Lasts")};
    struct listing_form *form = state;
    view_title(view, "%s", _(titles[form->change]));
    view_text(view, STYLE_QUIET, "%s",
              form->change < CHANGE_RENEW ? _("A listing is public: anyone can read it.")
                                          : form->old.title);
    view_gap(view);
    for (size_t i = form->change == CHANGE_RENEW ? LIFE : 0;
         form->change != CHANGE_REMOVE && i < FIELD_COUNT; i++)
        view_field(view, _(labels[i]), &form->fields[i]);
    bool can_sign = session_wallet()->can_sign;
    if (can_sign)
        unlock_describe(view, &form->passphrase);
    view_error(view, &form->error);
    const char *verb = form->change == CHANGE_REMOVE ? _("remove") : _("publish");
    view_action(view, PRESS_ENTER, can_sign ? verb : _("prepare"), submit);
}

static void fill(struct field *fields, const struct listing *listing)
{
    const char *unit = price_unit_name(listing->per);
    field_set(&fields[TITLE], listing->title);
    field_set(&fields[TEXT], listing->text);
    if (listing->has_price)
        field_set(&fields[PRICE], amount_decimal(listing->price).text);
    if (listing->has_price && unit)
        field_set(&fields[PER], unit);
    field_set(&fields[CATEGORIES], listing_categories(listing).text);
    field_set(&fields[PLACE], listing->place);
}

void listing_form_open(enum listing_change change, const struct advert *advert)
{
    static const struct screen_type type = {.describe = describe, .free = form_free};
    struct listing_form *form = xcalloc(1, sizeof *form);
    struct field *fields = form->fields;
    form->change = change;
    fields[TEXT] = (struct field){.keeps_lines = true, .hint = _("optional")};
    fields[PRICE].hint = _("optional");
    fields[PER] = (struct field){.is_optional = true, .hint = "hour, day, week, month"};
    fields[CATEGORIES] = (struct field){.is_optional = true, .hint = _("with commas between")};
    fields[PLACE] = (struct field){.is_optional = true, .hint = _("optional")};
    fields[LIFE] = (struct field){.is_optional = true,
                                  .hint = change == CHANGE_EDIT ? _("as before") : "180d"};
    if (advert) {
        form->old = advert->listing;
        fill(fields, &form->old);
    }
    screen_open(&type, form);
}

#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/request_code.h"
#include "wallet/pay/payment.h"

struct request_form {
    struct field amount;
    struct field memo;
    struct field life;
    struct error error;
};

static void form_free(void *state)
{
    struct request_form *form = state;
    field_clear(&form->amount);
    field_clear(&form->memo);
    field_clear(&form->life);
    free(form);
}

static void submit(void *state)
{
    struct request_form *form = state;
    struct currency currency = session_currency();
    struct request_terms terms = {0};
    struct payment_request request;
    if (request_set_amount(&terms, field_text(&form->amount), &currency, &form->error) &&
        memo_from_typed(terms.memo, field_text(&form->memo), &form->error) &&
        request_set_expiry(&terms, field_text(&form->life), clock_now(), &form->error) &&
        request_issue(&request, &terms, &form->error)) {
        screen_close();
        request_open(&request);
    }
}

static void open_list(void *state)
{
    (void)state;
    requests_open();
}

static void describe_form(void *state, struct view *view)
{
    struct request_form *form = state;
    view_title(view, _("Ask for a payment"));
    view_field(view, phrase_format(_("Amount in %s"), session_currency().code).text, &form->amount);
    view_field(view, _("Memo"), &form->memo);
    view_field(view, _("Good for"), &form->life);
    view_error(view, &form->error);
    view_onward(view, _("make the request"), submit);
    view_action(view, PRESS_CONTROL('o'), _("earlier requests"), open_list);
}

void request_form_open(void)
{
    static const struct screen_type type = {.describe = describe_form, .free = form_free};
    struct request_form *form = xcalloc(1, sizeof *form);
    form->amount.hint = _("leave it empty for any amount");
    form->memo = (struct field){.is_optional = true,
                                .hint = _("optional: the payer sees it, the ledger doesn't")};
    form->life = (struct field){.is_optional = true, .hint = _("optional: 15m, 2h or 7d")};
    screen_open(&type, form);
}

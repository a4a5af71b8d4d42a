#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"

enum {
    SOUGHT_MAX = 2000 /* of the newest requests */
};

struct matching {
    struct posting payment;
    struct numbers open;
    struct list list;
    struct error error;
};

static void matching_free(void *state)
{
    struct matching *matching = state;
    numbers_clear(&matching->open);
    free(matching);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct matching *matching = state;
    struct payment_request request;
    if (request_load(session_wallet(), matching->open.items[index], &request))
        request_describe_row(row, &request);
}

static void choose_row(void *state, size_t index)
{
    struct matching *matching = state;
    struct currency currency = session_currency();
    struct payment_request request = {.number = matching->open.items[index]};
    if (!request_match(session_wallet(), &request, matching->payment.seq, &matching->error))
        return;
    screen_close();
    screen_notice(style_of_request(&request), "%s", request_phrase(&request, &currency).text);
}

static void describe(void *state, struct view *view)
{
    struct matching *matching = state;
    const struct posting *payment = &matching->payment;
    struct currency currency = session_currency();
    view_title(view, _("Which sale is %s from %s for?"),
               phrase_money(payment->amount, &currency).text,
               phrase_party(&payment->other, payment->name).text);
    if (matching->open.count == 0)
        view_text(view, STYLE_QUIET, _("None is open. Ring the sale up first, then match it."));
    view_list(view, &matching->list, matching->open.count);
    view_error(view, &matching->error);
}

/* The list is read once, so that no row moves under the user's finger. */
void match_open(int64_t seq)
{
    static const struct screen_type type = {.describe = describe, .free = matching_free};
    struct matching *matching = xcalloc(1, sizeof *matching);
    if (!history_posting(session_wallet(), seq, &matching->payment)) {
        free(matching);
        return;
    }
    SCOPED(numbers) all = {0};
    struct payment_request request;
    requests_list(session_wallet(), SOUGHT_MAX, &all);
    for (size_t i = 0; i < all.count && request_load(session_wallet(), all.items[i], &request); i++)
        if (!request_has_ended(&request) || request.status == REQUEST_EXPIRED)
            ARRAY_PUSH(matching->open.items, matching->open.count, request.number);
    matching->list =
        (struct list){.describe = describe_row, .choose = choose_row, .verb = _("match")};
    screen_open(&type, matching);
}

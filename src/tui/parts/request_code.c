#include "tui/parts/request_code.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"

void request_code_clear(struct request_code *code)
{
    free(code->link);
    qr_clear(&code->qr);
    qr_clear(&code->small);
    free(code->picture);
    *code = (struct request_code){0};
}

void request_code_update(struct request_code *code, const struct payment_request *request)
{
    AUTO_FREE char *link =
        request_has_ended(request) ? NULL : request_link(session_wallet(), request);
    if (text_equal(link, code->link))
        return;
    request_code_clear(code);
    if (!link)
        return;
    if (qr_encode(&code->qr, link, NULL))
        code->picture = request_picture(session_wallet(), &code->qr);
    code->link = TAKE(link);
    code->typed = request_pay_code(session_wallet(), request);
    AUTO_FREE char *short_link = request_short_link(session_wallet(), request);
    if (short_link && !qr_encode(&code->small, short_link, NULL))
        qr_clear(&code->small);
}

void request_code_describe_typed(struct view *view, const struct request_code *code)
{
    struct wallet *wallet = session_wallet();
    struct account own = account_of_key(&wallet->key);
    if (!*code->typed.text)
        return;
    view_pair(view, _("Pay"), STYLE_PLAIN, "%s",
              phrase_party(&own, person_name(wallet, &wallet->link.pin.id, &own).text).text);
    view_pair(view, _("Code"), STYLE_KEY, "%s", code->typed.text);
}

static bool fits(const struct view *view, const struct qr *qr)
{
    return qr->size > 0 && qr->size <= view_qr_room(view) && !view_is_plain(view);
}

void request_code_describe(struct view *view, const struct request_code *code)
{
    if (!code->link)
        return;
    view_gap(view);
    bool is_whole = fits(view, &code->qr) || code->small.size == 0 || view_is_plain(view);
    view_qr(view, is_whole ? &code->qr : &code->small);
    if (fits(view, &code->qr))
        return;
    if (fits(view, &code->small)) {
        view_text(view, STYLE_QUIET, _("A wallet that is new to this circle needs the link."));
        return;
    }
    if (code->picture)
        view_text(view, STYLE_QUIET, _("The code is also in %s"), code->picture);
    view_link(view, code->link);
}

bool request_issue(struct payment_request *request, const struct request_terms *terms,
                   struct error *error)
{
    struct payment_request draft = request_draft(terms);
    if (!request_store(session_wallet(), &draft, error))
        return false;
    *request = draft;
    const struct demo *demo = session_request()->demo;
    AUTO_FREE char *link = demo ? request_link(session_wallet(), request) : NULL;
    if (link)
        demo_pay_request(demo, link);
    return true;
}

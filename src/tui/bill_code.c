#include "tui/bill_code.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "tui/session.h"

void bill_code_clear(struct bill_code *code)
{
    free(code->link);
    free(code->picture);
    *code = (struct bill_code){0};
}

void bill_code_update(struct bill_code *code, const struct bill *bill)
{
    AUTO_FREE char *link = bill_has_ended(bill) ? NULL : bill_link(session_wallet(), bill);
    if (text_equal(link, code->link))
        return;
    bill_code_clear(code);
    if (!link)
        return;
    SCOPED(qr) qr = {0};
    code->size = qr_encode(&qr, link, NULL) ? qr.size : SIZE_MAX;
    code->picture = bill_picture(session_wallet(), link);
    code->link = TAKE(link);
}

void bill_code_describe(struct view *view, const struct bill_code *code)
{
    if (!code->link)
        return;
    view_gap(view);
    view_qr(view, code->link);
    if (code->size <= view_qr_room(view) && !view_is_plain(view))
        return;
    if (code->picture)
        view_text(view, STYLE_QUIET, _("The code is also in %s"), code->picture);
    view_link(view, code->link);
}

bool bill_issue(struct bill *bill, const struct bill_terms *terms, struct error *error)
{
    struct bill draft = bill_draft(terms);
    if (!bill_store(session_wallet(), &draft, error))
        return false;
    *bill = draft;
    const struct demo *demo = session_request()->demo;
    AUTO_FREE char *link = demo ? bill_link(session_wallet(), bill) : NULL;
    if (link)
        demo_pay_request(demo, link);
    return true;
}

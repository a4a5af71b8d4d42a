#include "wallet/text/phrase_audit.h"

#include "base/i18n.h"

struct phrase phrase_audit_progress(const struct audit_progress *progress)
{
    return phrase_format(_("Block %lld of %lld · %s left"), (long long)progress->height,
                         (long long)progress->tip, phrase_countdown(progress->seconds_left).text);
}

static struct phrase verdict(const struct audit *audit)
{
    switch (audit->status) {
    case AUDIT_OK:
        return phrase_format(_("The ledger is sound, from block 1 to block %lld."),
                             (long long)audit->height);
    case AUDIT_BROKEN:
        return phrase_format(_("The ledger is broken at block %lld. Tell the circle's stewards."),
                             (long long)audit->height);
    case AUDIT_FORK:
        return phrase_format(_("The ledger has forked at block %lld."), (long long)audit->height);
    default:
        return phrase_format(_("The audit stopped at block %lld, and will go on from there."),
                             (long long)audit->height);
    }
}

struct phrases phrase_audit(const struct audit *audit)
{
    struct phrases out = {{verdict(audit)}, 1};
    if (audit->status != AUDIT_OK)
        out.lines[out.count++] = phrase_of(audit->why.message);
    out.lines[out.count++] =
        phrase_format(_("Checked: blocks %lld · entries %lld · daily seals %lld"),
                      (long long)audit->blocks, (long long)audit->entries, (long long)audit->seals);
    if (audit->resumed > 0)
        out.lines[out.count++] = phrase_format(_("An earlier audit had checked up to block %lld."),
                                               (long long)audit->resumed);
    return out;
}

struct phrases phrase_audit_warnings(const struct audit *audit)
{
    struct phrases out = {0};
    if (audit->thin.count > 0)
        out.lines[out.count++] = phrase_format(
            ngettext("%lld block was seen on too few relays to be final: block %lld.",
                     "%lld blocks were seen on too few relays to be final, the first at %lld.",
                     (unsigned long)audit->thin.count),
            (long long)audit->thin.count, (long long)audit->thin.first);
    if (audit->unsealed_days > 0)
        out.lines[out.count++] = phrase_format(
            ngettext("%lld day has no seal: %s.", "%lld days have no seal, the first of them %s.",
                     (unsigned long)audit->unsealed_days),
            (long long)audit->unsealed_days, day_text(audit->first_unsealed).text);
    return out;
}

struct phrase phrase_audit_relay(const struct audit *audit, const struct audit_relay *relay)
{
    if (relay->lacking.count > 0)
        return phrase_format(ngettext("lacks %lld block: %lld",
                                      "lacks %lld blocks, the first at %lld",
                                      (unsigned long)relay->lacking.count),
                             (long long)relay->lacking.count, (long long)relay->lacking.first);
    if (relay->held == audit->blocks)
        return phrase_of(_("holds every block"));
    return phrase_format(_("showed %lld of %lld; the rest is unknown"), (long long)relay->held,
                         (long long)audit->blocks);
}

/* The backup on paper. */
#include "wallet/home/backup.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "core/nostr/key_text.h"
#include "wallet/home/circle.h"
#include "wallet/home/keyring.h"
#include "wallet/text/phrase.h"

#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n"
    "<style>body { font: 11pt sans-serif; max-width: 18cm; margin: 1cm auto }\n"
    "h2 { clear: both; padding-top: 4mm } svg { float: right; width: 6cm; height: 6cm }\n"
    "pre { font-size: 12pt; white-space: pre-wrap; word-break: break-all }</style>\n";

static void add_element(struct buf *out, const char *name, const char *text)
{
    buf_addf(out, "<%s>", name);
    for (; *text; text++) {
        if (strchr("<>&", *text))
            buf_addf(out, "&#%d;", *text);
        else
            buf_add_char(out, *text);
    }
    buf_addf(out, "</%s>\n", name);
}

static bool add_section(struct buf *out, const char *title, const char *text, const char *use,
                        struct error *error)
{
    SCOPED(qr) qr = {0};
    if (!qr_encode(&qr, text, error))
        return false;
    add_element(out, "h2", title);
    qr_add_svg(out, &qr);
    add_element(out, "pre", text);
    add_element(out, "p", use);
    return true;
}

static bool add_circle(struct buf *out, struct wallet *wallet, struct error *error)
{
    const struct office *office = wallet_office(wallet);
    struct link link = circle_link(wallet);
    AUTO_FREE char *text = link_text(&link);
    return add_section(out, office ? office->name : _("The circle"), text,
                       _("Then give this link to \"krog add\"."), error);
}

bool backup_sheet(struct buf *out, struct wallet *wallet, struct error *error)
{
    struct ncryptsec locked;
    if (!keyring_export(wallet, &locked, error))
        return false;
    buf_add_text(out, head);
    add_element(out, "title", _("Krog backup sheet"));
    add_element(out, "h1", _("Krog backup sheet"));
    add_element(out, "p",
                phrase_format(_("Made on %s. The key opens only with the passphrase that it had "
                                "then. Keep the two in different places."),
                              phrase_date(clock_now()).text)
                    .text);
    add_element(out, "pre", key_npub(&wallet->key).text);
    return add_section(out, _("The encrypted key"), locked.text,
                       _("To recover, scan or type this into \"krog key import\"."), error) &&
           (!wallet->has_circle || add_circle(out, wallet, error));
}

#include "wallet/pay/signing_log.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "wallet/people/people.h"

static const char cap_setting[] = "daily_cap";

static struct phrase money(struct wallet *wallet, struct amount amount)
{
    struct currency currency = wallet_currency(wallet);
    return phrase_money(amount, &currency);
}

struct amount signing_log_cap(struct wallet *wallet)
{
    AUTO_FREE char *text = wallet_setting(wallet, cap_setting);
    struct amount cap;
    return amount_from_wire(&cap, text) ? cap : (struct amount){0};
}

bool signing_log_read_cap(struct amount *cap, struct wallet *wallet, const char *typed,
                          struct error *error)
{
    struct currency currency = wallet_currency(wallet);
    AUTO_FREE char *word = text_trimmed(typed);
    cap->minor = 0;
    return strcasecmp(word, "off") == 0 ||
           amount_from_typed(cap, typed, &currency, AMOUNT_POSITIVE, error);
}

bool signing_log_cap_needs_key(struct wallet *wallet, struct amount cap)
{
    struct amount old = signing_log_cap(wallet);
    return wallet->can_sign && old.minor > 0 && (cap.minor == 0 || cap.minor > old.minor);
}

bool signing_log_set_cap(struct wallet *wallet, struct amount cap, const struct signer *signer,
                         struct error *error)
{
    db_begin(wallet->db, DB_DURABLE);
    if (!signer && signing_log_cap_needs_key(wallet, cap)) {
        db_rollback(wallet->db);
        return failf(error, ERROR_USAGE,
                     _("The cap was lowered meanwhile, and raising it takes the passphrase. Set it "
                       "again."));
    }
    wallet_set_setting(wallet, cap_setting, amount_wire(cap).text);
    return db_commit(wallet->db, error);
}

/* By this machine's clock, and not by the notes' times, which another one may choose. */
struct amount signing_log_used(struct wallet *wallet)
{
    int64_t used = db_number(wallet->db,
                             "SELECT CAST(min(total(most), ?3) AS INTEGER) FROM"
                             " (SELECT max(amount) AS most FROM logbook"
                             "  WHERE abs(signed_at - ?1) < ?2 GROUP BY salt)",
                             db_int(clock_now()), db_int(SECONDS_PER_DAY), db_int(AMOUNT_MAX));
    return (struct amount){used};
}

struct phrase signing_log_cap_phrase(struct wallet *wallet)
{
    struct amount cap = signing_log_cap(wallet);
    struct phrase used = money(wallet, signing_log_used(wallet));
    if (cap.minor == 0)
        return phrase_format(_("Signed in the last 24 hours: %s. There is no cap."), used.text);
    return phrase_format(_("Signed in the last 24 hours: %s. The cap is %s."), used.text,
                         money(wallet, cap).text);
}

/* Either time may be wrong, so a like note counts if it is near by one of them. */
enum repeat signing_log_repeat(struct wallet *wallet, const struct note *note)
{
    if (db_number(wallet->db, "SELECT 1 FROM logbook WHERE salt = ?1",
                  db_blob(note->salt.bytes, SALT_SIZE)))
        return REPEAT_SAME_SALT;
    bool has_like =
        db_number(wallet->db,
                  "SELECT 1 FROM logbook WHERE receiver = ?1 AND amount = ?2"
                  " AND min(abs(signed_at - ?3), abs(starts - ?4)) < ?5",
                  db_key(&note->receiver), db_amount(note->amount), db_int(clock_now()),
                  db_int(note->created_at), db_int((int64_t)LOOK_ALIKE_DAYS * SECONDS_PER_DAY));
    return has_like ? REPEAT_LOOK_ALIKE : REPEAT_NONE;
}

void signing_log_add(struct wallet *wallet, const struct event *event)
{
    struct note note;
    bool pays = note_from_event(&note, event, NULL);
    struct act act;
    if (act_from_event(&act, event) && act.type == ACT_PROJECT_PAY) {
        pays = true;
        note = (struct note){.salt = act.salt,
                             .receiver = act.member,
                             .to_circle.id = act.circle,
                             .amount = act.amount};
    }
    db_run(
        wallet->db, "INSERT OR IGNORE INTO logbook VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        db_digest(&event->id), db_int(event->kind), db_int(clock_now()), db_int(event->created_at),
        db_blob(pays ? note.salt.bytes : NULL, SALT_SIZE), db_key(pays ? &note.receiver : NULL),
        db_digest(pays ? &note.to_circle.id : NULL), db_int(pays ? note.amount.minor : 0));
}

struct allowance signing_log_begin(struct wallet *wallet)
{
    db_begin(wallet->db, DB_DURABLE);
    struct allowance allowance = {.cap = signing_log_cap(wallet)};
    if (allowance.cap.minor > 0)
        allowance.used = signing_log_used(wallet);
    return allowance;
}

/* What is past a lowered cap already may be signed again, since that adds nothing. */
static bool check_cap(struct wallet *wallet, struct allowance before, struct amount *used,
                      struct error *error)
{
    *used = before.cap.minor > 0 ? signing_log_used(wallet) : (struct amount){0};
    if (!db_check(wallet->db, error))
        return false;
    return used->minor <= max_int64(before.cap.minor, before.used.minor) ||
           failf(error, ERROR_OVER_CAP,
                 _("That would make %s within 24 hours, and the cap is %s, so nothing was signed. "
                   "Wait, or raise it with \"krog cap\"."),
                 money(wallet, *used).text, money(wallet, before.cap).text);
}

bool signing_log_commit(struct wallet *wallet, struct allowance allowance, struct error *error)
{
    if (check_cap(wallet, allowance, &(struct amount){0}, error))
        return db_commit(wallet->db, error);
    db_rollback(wallet->db);
    return false;
}

bool signing_log_try(struct wallet *wallet, const struct event_list *events, struct amount *used,
                     struct error *error)
{
    struct allowance allowance = signing_log_begin(wallet);
    for (size_t i = 0; i < events->count; i++)
        signing_log_add(wallet, events->items[i]);
    bool fits = check_cap(wallet, allowance, used, error);
    db_rollback(wallet->db);
    return fits;
}

size_t signing_log_count(struct wallet *wallet)
{
    return (size_t)db_number(wallet->db, "SELECT max(entry) FROM logbook");
}

bool signing_log_entry(struct wallet *wallet, size_t number, struct signing_log_entry *entry)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT id, kind, signed_at, starts, receiver, circle, amount"
                                 " FROM logbook WHERE entry = ?1",
                                 db_int((int64_t)number));
    if (!rows_next(&rows))
        return false;
    *entry = (struct signing_log_entry){
        .id = rows_digest(&rows, 0),
        .kind = (enum kind)rows_int(&rows, 1),
        .signed_at = rows_int(&rows, 2),
        .starts = rows_int(&rows, 3),
        .receiver = rows_key(&rows, 4),
        .circle = rows_digest(&rows, 5),
        .amount = rows_amount(&rows, 6),
    };
    return true;
}

static struct phrase what_was_signed(struct wallet *wallet, const struct signing_log_entry *entry)
{
    if (entry->kind == KIND_ACT && entry->amount.minor == 0)
        return phrase_of(_("a request to join, or another act"));
    if (entry->kind == KIND_APPLICATION_DATA)
        return phrase_of(_("a project's title"));
    if (entry->amount.minor == 0)
        return phrase_of(entry->kind == KIND_HOME ? _("a name") : _("a profile"));
    struct person person = person_recall(wallet, &entry->circle, &entry->receiver);
    return phrase_format(_("%s to %s"), money(wallet, entry->amount).text,
                         person_label(&person).text);
}

struct phrase signing_log_line(struct wallet *wallet, const struct signing_log_entry *entry)
{
    return phrase_format("%11s %s  %.8s  %s", phrase_date(entry->signed_at).text,
                         phrase_time(entry->signed_at).text, digest_hex(&entry->id).text,
                         what_was_signed(wallet, entry).text);
}

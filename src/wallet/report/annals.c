#include "wallet/report/annals.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/query.h"
#include "wallet/people/members.h"

bool annals_open(struct annals *annals, struct wallet *wallet, struct annals_wait wait,
                 struct error *error)
{
    annals->wallet = wallet;
    struct reader *reader = wallet_reader(wallet, error);
    struct audit_setup setup = {wallet->folder, false, wait.report, wait.context};
    if (!reader || !audit_run(reader, &setup, wait.patience, &annals->audit, error))
        return false;
    if (annals->audit.status != AUDIT_OK)
        return failf(error, annals->audit.why.code, _("The ledger's audit didn't pass. %s"),
                     annals->audit.why.message);
    annals->file = audit_file_open(wallet->folder, error);
    if (!annals->file ||
        !audit_file_load(annals->file, &wallet->link.pin, false, &annals->state, error))
        return false;
    if (annals->state.tip.height != annals->audit.height)
        return failf(error, ERROR_IN_USE, _("Another audit came in between. Try again."));

    annals->state.office = office_share(reader_office_at(reader, annals->state.tip.height + 1));
    AUTO_FREE const struct line **lines = tree_lines(annals->state.tree, &annals->count);
    annals->holders = xcalloc(annals->count, sizeof *annals->holders);
    for (size_t i = 0; i < annals->count; i++)
        annals->holders[i].account = lines[i]->account;
    return calendar_load(&annals->calendar, wallet, error);
}

void annals_clear(struct annals *annals)
{
    for (size_t i = 0; i < annals->count; i++)
        free(annals->holders[i].name);
    free(annals->holders);
    calendar_clear(&annals->calendar);
    state_clear(&annals->state);
    if (annals->file)
        audit_file_free(annals->file);
}

static int compare_with_holder(const void *account, const void *holder)
{
    return strcmp(((const struct account *)account)->name,
                  ((const struct holder *)holder)->account.name);
}

struct holder *annals_holder(const struct annals *annals, const struct account *account)
{
    if (!*account->name)
        return NULL;
    return bsearch(account, annals->holders, annals->count, sizeof *annals->holders,
                   compare_with_holder);
}

static void pass_row(struct annals *annals, const struct journal_row *row)
{
    struct holder *source = annals_holder(annals, &row->move.from);
    struct holder *target = annals_holder(annals, &row->move.to);
    if (source && target) {
        source->balance.minor -= row->move.amount.minor;
        target->balance.minor += row->move.amount.minor;
        if (row->type == ENTRY_PAY || row->type == ENTRY_XOUT || row->type == ENTRY_XIN ||
            row->type == ENTRY_PROJECT_PAY)
            source->paid_at = target->paid_at = row->at;
    }
    struct holder *named = annals_holder(annals, &row->key);
    struct key key;
    if (!named || !account_key(&named->account, &key))
        return;
    if (row->type == ENTRY_JOIN)
        named->joined_at = row->at;
    if (row->type != ENTRY_REKEY)
        return;
    struct tenure tenure = state_tenure(&annals->state, &key);
    struct account successor = account_of_key(&tenure.successor);
    struct holder *heir = annals_holder(annals, &successor);
    if (heir) {
        heir->joined_at = named->joined_at;
        heir->paid_at = named->paid_at;
    }
}

bool annals_pass(struct annals *annals, int64_t until,
                 void (*visit)(void *context, const struct journal_row *row), void *context,
                 struct error *error)
{
    struct db *db = audit_file_db(annals->file);
    SCOPED(rows) rows = journal_rows(db, 0, until);
    for (struct journal_row row; journal_next(&rows, &row);) {
        pass_row(annals, &row);
        if (visit)
            visit(context, &row);
    }
    SCOPED(rows) terms = journal_terms(db, until);
    for (struct line line; journal_next_terms(&terms, &line);) {
        struct holder *holder = annals_holder(annals, &line.account);
        if (holder) {
            holder->limit = line.limit;
            holder->is_member = !line.left;
        }
    }
    return db_check(db, error);
}

void annals_name(struct annals *annals, struct patience patience)
{
    struct wallet *wallet = annals->wallet;
    struct reader *reader = wallet_reader(wallet, NULL);
    for (size_t next = 0; next < annals->count;) {
        struct key keys[QUERY_VALUES_MAX];
        struct holder *holders[QUERY_VALUES_MAX];
        size_t count = 0;
        for (; next < annals->count && count < QUERY_VALUES_MAX; next++) {
            struct holder *holder = &annals->holders[next];
            if (holder->is_wanted && account_key(&holder->account, &keys[count]))
                holders[count++] = holder;
            holder->is_wanted = false;
        }
        SCOPED(event_list) events = {0};
        if (count > 0 && !annals->lacks_names)
            annals->lacks_names =
                !members_fetch_events(reader, keys, count, patience_within(patience, STEP_MS),
                                      &events, NULL) ||
                !members_store(wallet, reader, keys, count, &events, NULL);
        for (size_t i = 0; i < count; i++) {
            struct person person = person_recall(wallet, &wallet->link.pin.id, &keys[i]);
            free(holders[i]->name);
            holders[i]->name = *person.attested ? xstrdup(person.attested) : NULL;
        }
    }
}

struct provenance annals_provenance(const struct annals *annals)
{
    const struct chain_tip *tip = &annals->state.tip;
    return (struct provenance){
        .height = tip->height,
        .digest = tip->digest,
        .day = calendar_day(&annals->calendar, max_int64(clock_now(), tip->at)),
        .not_final = annals->audit.thin.count,
        .lacks_names = annals->lacks_names,
    };
}

struct phrases provenance_phrases(const struct provenance *provenance)
{
    struct phrases out = {
        {phrase_format(_("Proven on %s by an audit of blocks 1 to %lld."),
                       day_text(provenance->day).text, (long long)provenance->height)},
        1};
    if (provenance->not_final > 0)
        out.lines[out.count++] =
            phrase_of(_("Some blocks were seen on too few relays to be final. See the audit."));
    if (provenance->lacks_names)
        out.lines[out.count++] = phrase_of(_("Some names could not be fetched."));
    return out;
}

void member_list_clear(struct member_list *list)
{
    free(list->items);
    *list = (struct member_list){0};
}

void member_list_add(struct member_list *list, const struct annals *annals,
                     const struct holder *holder)
{
    struct listed_member member = {
        .balance = holder->balance,
        .limit = holder->limit,
        .joined = calendar_day(&annals->calendar, holder->joined_at),
        .has_paid = holder->paid_at > 0,
        .last_payment = calendar_day(&annals->calendar, holder->paid_at),
    };
    text_copy(member.name, sizeof member.name, holder->name ? holder->name : "");
    if (account_key(&holder->account, &member.key))
        ARRAY_PUSH(list->items, list->count, member);
}

struct phrase listed_member_label(const struct listed_member *member, size_t columns)
{
    struct account account = account_of_key(&member->key);
    return phrase_party_within(&account, member->name, columns);
}

static int compare_names(const void *left, const void *right)
{
    const struct listed_member *a = left;
    const struct listed_member *b = right;
    int order = *a->name && *b->name ? strcoll(a->name, b->name) : !*a->name - !*b->name;
    return order ? order : memcmp(&a->key, &b->key, sizeof a->key);
}

bool census_take(struct census *census, struct wallet *wallet, struct period period,
                 struct annals_wait wait, struct error *error)
{
    SCOPED(annals) annals = {0};
    if (!annals_open(&annals, wallet, wait, error) ||
        !annals_pass(&annals, calendar_interval(&annals.calendar, period).until, NULL, NULL, error))
        return false;
    for (size_t i = 0; i < annals.count; i++)
        annals.holders[i].is_wanted = annals.holders[i].is_member;
    annals_name(&annals, wait.patience);
    for (size_t i = 0; i < annals.count; i++)
        if (annals.holders[i].is_member)
            member_list_add(&census->members, &annals, &annals.holders[i]);
    array_sort(census->members.items, census->members.count, sizeof *census->members.items,
               compare_names);
    census->provenance = annals_provenance(&annals);
    census->day = census->provenance.day;
    if (period.has_last && period.last.number < census->day.number)
        census->day = period.last;
    return true;
}

void census_clear(struct census *census)
{
    member_list_clear(&census->members);
}

struct phrase census_phrase(const struct census *census)
{
    size_t count = census->members.count;
    return phrase_format(ngettext("%zu member on %s", "%zu members on %s", count), count,
                         day_text(census->day).text);
}

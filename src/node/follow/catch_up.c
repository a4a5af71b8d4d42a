#include "node/follow/catch_up.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "core/wire/query.h"
#include "node/follow/replay.h"
#include "node/ledger/sealer.h"
#include "node/members/register.h"

#include <unistd.h>

#define DOUBT_FILE "behind"

enum {
    ANSWER_MS = 6000,
    STRAGGLERS_MS = 500,
    NEWEST_ASKED = 5,
    HEIGHTS_LIMIT = 20
};

/* What the relays have shown beside our own tip. */
struct relay_view {
    relay_set answered;
    enum fault faults[RELAYS_MAX];
    int64_t highest; /* that a block or a seal with a quorum shows to be signed */
    int64_t rival;   /* a height at which they hold another block than ours, or 0 */
    bool had_news;   /* for the register, which has taken it */
};

int64_t catch_up_foreign_height(struct db *db, const struct office *office,
                                const struct event *event)
{
    int64_t height = block_claimed_height(event, &office->pin.id);
    struct digest digest = block_digest(event);
    struct chain_tip ours = books_tip(db, height);
    if (height == 0 || (ours.height == height && digest_equal(&ours.digest, &digest)))
        return 0;

    /* Only a block that the present witnesses have signed can come from a copy of this node. */
    struct digest message = witness_message(KIND_BLOCK, &digest);
    bool has_quorum = witness_wrote(event, office) && witness_quorum(event, office, &message);
    return has_quorum ? height : 0;
}

/* A head shows that its blocks were signed even if every relay has lost them. */
static void weigh(struct relay_view *view, const struct desk *desk, const struct keyset *keyset,
                  const struct event *event)
{
    const struct ledger *ledger = desk->ledger;
    struct seal seal;
    view->had_news |= keyset->clearing && register_take(ledger->db, keyset, &desk->pin.id, event);
    if (event->kind == KIND_HEAD) {
        if (seal_verify(&seal, event, ledger->state.office))
            view->highest = max_int64(view->highest, seal.last_height);
        return;
    }
    int64_t height = catch_up_foreign_height(ledger->db, ledger->state.office, event);
    if (height > ledger->state.tip.height)
        view->highest = max_int64(view->highest, height);
    else if (height > 0)
        view->rival = height;
}

/* `limit` alone can miss the tip among blocks of one second, so the heights are named too. */
static void ask_all(struct mailbox *mailbox, const struct desk *desk, const struct keyset *keyset,
                    net_ticket *tickets)
{
    const struct ledger *ledger = desk->ledger;
    const struct office *office = ledger->state.office;
    int64_t heights[] = {ledger->state.tip.height, ledger->state.tip.height + 1};
    struct filter filters[] = {
        register_filter(ledger->db, keyset, &office->pin.id),
        query_tip(&office->pin.id, NEWEST_ASKED),
        query_heights(&office->pin.id, heights, ARRAY_LEN(heights), HEIGHTS_LIMIT),
        query_heads(&office->pin.id, NEWEST_ASKED),
    };
    for (size_t i = 1; i < ARRAY_LEN(filters); i++)
        for (size_t signer = 0; signer < office->signer_count; signer++)
            filter_add_author(&filters[i], &office->signers[signer]);
    for (size_t i = 0; i < office->relay_count; i++)
        tickets[i] = net_query(mailbox, &office->relays[i].url, filters, ARRAY_LEN(filters));
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
}

static relay_set relays_needed(const struct desk *desk)
{
    const struct office *office = desk->ledger->state.office;
    relay_set needed = 0;
    for (size_t i = 0; i < office->relay_count; i++)
        if (!desk->setup->excused || !url_equal(desk->setup->excused, &office->relays[i].url))
            needed |= 1U << i;
    return needed;
}

bool catch_up_doubt(const struct node_home *home, struct error *error)
{
    AUTO_FREE char *path = node_home_file(home, DOUBT_FILE);
    return file_exists(path) || file_replace(path, "", 0, error);
}

bool catch_up_is_in_doubt(const struct node_home *home)
{
    AUTO_FREE char *path = node_home_file(home, DOUBT_FILE);
    return file_exists(path);
}

void catch_up_end_doubt(const struct node_home *home)
{
    AUTO_FREE char *path = node_home_file(home, DOUBT_FILE);
    unlink(path);
}

/* They meet every final block, and can make the next one final. */
static bool are_enough(const struct office *office, relay_set answered)
{
    return relay_set_count(answered) >= office_answers_needed(office) &&
           office_copies_suffice(office, answered);
}

static struct relay_view ask_relays(const struct desk *desk, const struct keyset *keyset,
                                    bool needs_all)
{
    const struct ledger *ledger = desk->ledger;
    OWNED(mailbox) *mailbox = mailbox_new(desk->setup->net, desk->setup->allow_local);
    net_ticket tickets[RELAYS_MAX] = {0};
    ask_all(mailbox, desk, keyset, tickets);

    struct relay_view view = {.highest = sealer_sealed_height(ledger->db)};
    struct patience patience = desk_patience(desk, ANSWER_MS);
    for (relay_set owing = relays_needed(desk); owing;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        if (message.type == MESSAGE_EVENT)
            weigh(&view, desk, keyset, message.event);
        for (size_t i = 0; i < RELAYS_MAX && message.type != MESSAGE_EVENT; i++) {
            if (tickets[i] != message.ticket)
                continue;
            owing &= ~(1U << i);
            view.faults[i] = message.fault;
            view.answered |= (relay_set)(message.type == MESSAGE_EOSE) << i;
        }
        if (!needs_all && are_enough(ledger->state.office, view.answered))
            patience = patience_within(patience, STRAGGLERS_MS);
    }
    return view;
}

static bool check_answers(const struct desk *desk, const struct relay_view *view, bool needs_all,
                          struct error *error)
{
    const struct office *office = desk->ledger->state.office;
    relay_set missing = relays_needed(desk) & ~view->answered;
    bool meet_final_blocks = relay_set_count(view->answered) >= office_answers_needed(office);
    if (!missing || (desk->setup->force && meet_final_blocks) ||
        (!needs_all && are_enough(office, view->answered)))
        return true;

    size_t first = (size_t)__builtin_ctz(missing);
    const char *relay = office->relays[first].url.text;
    const char *why = fault_text(view->faults[first] ? view->faults[first] : FAULT_SILENT);
    if (!are_enough(office, view->answered))
        return failf(error, ERROR_TOO_FEW_ANSWERS,
                     _("Too few relays answer, among them %s. %s Check the connection."), relay,
                     why);
    return failf(error, ERROR_TOO_FEW_ANSWERS,
                 _("%s hasn't shown what it holds. %s This home was behind, so wait for it, or "
                   "use --force if it can't hold a newer block."),
                 relay, why);
}

static bool check_reached(const struct ledger *ledger, int64_t height, struct error *error)
{
    return ledger->state.tip.height >= height ||
           failf(error, ERROR_INCOMPLETE,
                 _("Block %lld is missing from the relays that answered. Wait for the others."),
                 (long long)ledger->state.tip.height + 1);
}

static bool replay_beyond_tip(struct desk *desk, const struct keyset *keyset, int64_t highest,
                              struct error *error)
{
    struct link link = link_of_office(desk->ledger->state.office, LINK_HINTS_MAX);
    struct replay replay = {desk->setup, keyset, desk->ledger, desk->stop};
    setup_log(desk->setup, _("The relays hold block %lld, and this home only %lld: catching up."),
              (long long)highest, (long long)desk->ledger->state.tip.height);
    return replay_from_relays(&replay, &link, error) && check_reached(desk->ledger, highest, error);
}

bool catch_up_and_confirm(struct desk *desk, const struct keyset *keyset, relay_set *reached,
                          struct error *error)
{
    while (keyset_signs_alone(keyset, desk->ledger->state.office)) {
        bool needs_all = catch_up_is_in_doubt(desk->setup->home) && !desk->setup->force;
        struct relay_view view = ask_relays(desk, keyset, needs_all);
        bool is_behind = view.highest > desk->ledger->state.tip.height;
        if ((is_behind || view.rival > 0) && !catch_up_doubt(desk->setup->home, error))
            return false;
        if (view.rival > 0)
            return failf(error, ERROR_FORK,
                         _("The relays hold another block %lld than this home does, so its keys "
                           "have signed elsewhere. Stop the other node, and restore this one."),
                         (long long)view.rival);
        if (view.had_news)
            continue;
        if (!is_behind) {
            if (!db_check(desk->ledger->db, error) || !check_answers(desk, &view, needs_all, error))
                return false;
            *reached = view.answered;
            catch_up_end_doubt(desk->setup->home);
            return true;
        }
        if (!replay_beyond_tip(desk, keyset, view.highest, error))
            return false;
    }
    return true;
}

bool catch_up_restore(const struct node_setup *setup, const struct link *link,
                      struct cancel *cancel, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    if (!keyset_load(&keyset, setup->home, error))
        return false;
    struct db *db = node_home_ledger(setup->home, error);
    OWNED(ledger) *ledger = db ? ledger_open(db, error) : NULL;
    if (!ledger)
        return false;
    if (ledger->state.office && !pin_equal(&ledger->state.office->pin, &link->pin))
        return fail(error, ERROR_OTHER_CIRCLE);
    struct replay replay = {setup, &keyset, ledger, cancel};
    return catch_up_doubt(setup->home, error) && replay_from_relays(&replay, link, error) &&
           check_reached(ledger, sealer_sealed_height(db), error);
}

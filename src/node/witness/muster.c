#include "node/witness/muster.h"

#include "base/memory.h"
#include "base/text.h"
#include "node/booking/booker.h"
#include "node/witness/channel.h"
#include "node/witness/journal.h"
#include "node/witness/vetting.h"

#include <stdlib.h>

enum {
    TICK_MS = 500,
    PING_MS = 60000,
    EAGER_PING_MS =
        1000, /* while a change of witnesses waits for it, and in answer to a newcomer */
    PRESENT_MS = 150000,
    SILENT_MS = 600000, /* before a deputy takes over */
    READY_MS = 5000,
    READY_LAG_S = 5
};

/* A witness in office, or one that a decision has named. */
struct fellow_witness {
    struct key key;
    int64_t heard_at; /* by clock_ms(), or 0 */
    int64_t dated;    /* its last ping */
    int64_t height;
    struct digest digest;
};

struct muster {
    struct desk *desk;
    const struct signer *signer;
    struct db *db;

    struct chain_tip tip;
    struct office *office;
    struct heart_proposal *changes; /* of witnesses, that have passed */
    size_t change_count;
    struct fellow_witness *peers;
    size_t peer_count;
    struct witness_channel *channel; /* NULL while there is nobody to talk to */

    int64_t pinged_at;
    bool owes_ping;
    int64_t in_company_since; /* with enough others for a quorum */
};

static void muster_clear(struct muster *muster)
{
    witness_channel_release(&muster->channel);
    office_release(&muster->office);
    free(muster->changes);
    free(muster->peers);
}

static struct fellow_witness *find_peer(const struct muster *muster, const struct key *key)
{
    for (size_t i = 0; i < muster->peer_count; i++)
        if (key_equal(&muster->peers[i].key, key))
            return &muster->peers[i];
    return NULL;
}

static void read_changes(struct muster *muster)
{
    struct state state = books_state(muster->db);
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&state, &count);
    muster->change_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal proposal;
        if (agenda[i].type == ACT_WITNESSES && agenda[i].due > 0 &&
            heart_proposal(&proposal, &state, &agenda[i].id))
            ARRAY_PUSH(muster->changes, muster->change_count, proposal);
    }
}

/* True if the key is new to the list that was there `before`. */
static bool enlist(struct muster *muster, const struct muster *before, const struct key *key)
{
    const struct fellow_witness *known = find_peer(before, key);
    if (!find_peer(muster, key))
        ARRAY_PUSH(muster->peers, muster->peer_count,
                   known ? *known : (struct fellow_witness){.key = *key});
    return !known;
}

static void follow_ledger(struct muster *muster)
{
    struct chain_tip tip = books_tip(muster->db, NEWEST);
    OWNED(office) *office = ledger_share_office(muster->desk->ledger);
    bool has_news = office != muster->office;
    if (tip.height == muster->tip.height && !has_news)
        return;
    muster->tip = tip;
    office_release(&muster->office);
    muster->office = office_share(office);
    read_changes(muster);

    struct muster before = *muster;
    muster->peers = NULL;
    muster->peer_count = 0;
    for (size_t i = 0; i < office->signer_count; i++)
        has_news |= enlist(muster, &before, &office->signers[i]);
    for (size_t i = 0; i < muster->change_count; i++)
        for (size_t seat = 0; seat < muster->changes[i].act.seat_count; seat++)
            has_news |= enlist(muster, &before, &muster->changes[i].act.seats[seat].key);
    free(before.peers);
    if (!has_news && before.peer_count == muster->peer_count)
        return;

    witness_channel_release(&muster->channel);
    muster->channel = NULL;
    if (muster->peer_count == 1 || !find_peer(muster, signer_key(muster->signer)))
        return;
    struct filter pings = {0};
    filter_add_kind(&pings, KIND_WITNESS_MESSAGE);
    filter_add_tag(&pings, 't', "ping");
    for (size_t i = 0; i < muster->peer_count; i++)
        filter_add_author(&pings, &muster->peers[i].key);
    SCOPED(filter_list) filters = {0};
    ARRAY_PUSH(filters.items, filters.count, pings);
    muster->channel = witness_channel_new(muster->desk->setup, office, muster->signer, &filters);
    muster->owes_ping = true;
}

static bool is_present(const struct fellow_witness *peer, int64_t within_ms)
{
    return peer->heard_at > 0 && clock_ms() <= peer->heard_at + within_ms;
}

/* A ping counts once, and only while it is fresh, so that no relay can replay one. */
static void hear(struct muster *muster, const struct event *event)
{
    const struct tag *step = tags_one(event_tags(event), "step");
    struct fellow_witness *peer = find_peer(muster, &event->author);
    struct fellow_witness now = {event->author, clock_ms(), .dated = event->created_at};
    if (!peer || event->kind != KIND_WITNESS_MESSAGE || !text_equal(tag_value(step, 1), "ping") ||
        !tag_int(step, 2, &now.height) || !digest_from_hex(&now.digest, tag_value(step, 3)) ||
        !tags_name_digest(event_tags(event), "c", &muster->desk->pin.id) ||
        now.dated <= peer->dated || llabs(now.dated - clock_now()) > CLOCK_TOLERANCE_S ||
        !event_is_authentic(event))
        return;
    muster->owes_ping |= !is_present(peer, PRESENT_MS) || text_equal(tag_value(step, 4), "new");
    *peer = now;
    journal_note_ping(muster->db, &peer->key, peer->height, clock_now());
}

static void ping(struct muster *muster, bool is_awaited)
{
    int64_t every = muster->owes_ping || is_awaited ? EAGER_PING_MS : PING_MS;
    if (muster->pinged_at > 0 && clock_ms() < muster->pinged_at + every)
        return;
    SCOPED(draft) draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = clock_now()};
    draft_tag(&draft, "step", "ping", tag_number(muster->tip.height).text,
              digest_hex(&muster->tip.digest).text, muster->pinged_at == 0 ? "new" : NULL, NULL);
    draft_tag(&draft, "c", digest_hex(&muster->desk->pin.id).text, NULL);
    draft_tag(&draft, "t", "ping", NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    witness_channel_say(muster->channel, &draft);
    muster->pinged_at = clock_ms();
    muster->owes_ping = false;
}

/* In a busy circle the tip has moved on by the time that a ping names it. */
static bool holds_tip(const struct muster *muster, const struct key *key)
{
    const struct fellow_witness *peer = find_peer(muster, key);
    if (key_equal(key, signer_key(muster->signer)))
        return true;
    if (!is_present(peer, READY_MS))
        return false;
    struct chain_tip named = books_tip(muster->db, peer->height);
    return named.height == peer->height && digest_equal(&named.digest, &peer->digest) &&
           (peer->height >= muster->tip.height ||
            books_tip(muster->db, peer->height + 1).at >= clock_now() - READY_LAG_S);
}

/* Gives whether a change waits for this witness's ping. */
static bool see_to_changes(const struct muster *muster)
{
    bool is_awaited = false;
    for (size_t i = 0; i < muster->change_count; i++) {
        const struct act *act = &muster->changes[i].act;
        size_t ready = 0;
        if (muster->changes[i].due > clock_now())
            continue;
        for (const struct seat *seat = act->seats; seat < act->seats + act->seat_count; seat++) {
            ready += holds_tip(muster, &seat->key);
            is_awaited |= key_equal(&seat->key, signer_key(muster->signer));
        }
        if (3 * ready > 2 * act->seat_count) {
            struct errand *errand = errand_new(ERRAND_SEATING);
            errand->proposal = act->id;
            queue_put(muster->desk->errands, errand);
        }
    }
    return is_awaited;
}

/* Silence counts only while others are heard, since else it may be this witness that is deaf. */
static void see_to_proposer(struct muster *muster)
{
    const struct office *office = muster->office;
    const struct key *me = signer_key(muster->signer);
    struct state state = books_state(muster->db);
    state.office = muster->office;
    const struct key *deputy = NULL;
    size_t company = 0;
    int64_t now = clock_ms();
    bool is_silent = now > muster->in_company_since + SILENT_MS &&
                     !is_present(find_peer(muster, &office->proposer), SILENT_MS);
    for (const struct key *key = office->signers; key < office->signers + office->signer_count;
         key++) {
        struct url api;
        if (!key_equal(key, me) && !is_present(find_peer(muster, key), PRESENT_MS))
            continue;
        company++;
        if (is_silent && !deputy && heart_witness_api(&api, &state, key))
            deputy = key;
    }
    if (company < office->quorum || !office_has_signer(office, me) ||
        key_equal(me, &office->proposer)) {
        muster->in_company_since = now;
    } else if (deputy) {
        struct errand *errand = errand_new(ERRAND_DEPUTY);
        errand->key = *deputy;
        queue_put(muster->desk->errands, errand);
    }
}

void *muster_run(void *argument)
{
    const struct booker_setup *parts = argument;
    struct desk *desk = parts->desk;
    OWNED(db) *db = setup_connect(desk->setup);
    SCOPED(muster) muster = {desk, keyset_proposer(parts->keyset), db,
                             .in_company_since = clock_ms()};
    while (db && !cancel_is_raised(desk->stop)) {
        follow_ledger(&muster);
        bool is_awaited = see_to_changes(&muster);
        struct patience tick = desk_patience(desk, TICK_MS);
        if (!muster.channel) {
            muster.in_company_since = clock_ms();
            patience_wait(tick, -1);
            continue;
        }
        ping(&muster, is_awaited);
        see_to_proposer(&muster);
        while (!patience_is_over(tick)) {
            SCOPED(heard) heard = {0};
            if (witness_channel_hear(muster.channel, tick, &heard) && heard.event)
                hear(&muster, heard.event);
        }
        if (!db_check(db, NULL))
            muster.tip.height = 0;
    }
    return NULL;
}

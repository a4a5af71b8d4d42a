#include "support/big_circle.h"

#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/ledger/builder.h"
#include "core/ledger/mirror.h"
#include "net/client/net.h"
#include "practice/local_relay.h"

#include <secp256k1_schnorrsig.h>
#include <sodium.h>

enum {
    WITNESSES = 4,
    RELAYS = 4,
    FOUNDER = WITNESSES,
    CIRCLE_KEY,
    FIRST_MEMBER,
    LIMIT = 50000,
    LIFE_S = 600,
    BLOCKS_A_SECOND = 20,
    UNANSWERED_MAX = 200,
    RECEIVER_STRIDE = 7919
};

/* Keys are kept in plain memory: a guarded page for each of 100,000 would be too many. */
struct big_circle {
    secp256k1_context *curve;
    secp256k1_keypair *pairs;
    struct key *keys;
    size_t members;

    struct local_relay *relays[RELAYS];
    struct net *net;
    struct mailbox *mailbox;
    size_t unanswered;

    struct office *office;
    struct chain_tip tip;
    struct tree *tree;
    int64_t founded_at;
    size_t payments;
    size_t signatures;
};

static void insist(bool condition)
{
    if (!condition)
        fatal("the big circle could not be built");
}

static void make_keys(struct big_circle *circle, size_t count)
{
    circle->curve = secp256k1_context_create(SECP256K1_CONTEXT_NONE);
    circle->pairs = xcalloc(count, sizeof *circle->pairs);
    circle->keys = xcalloc(count, sizeof *circle->keys);
    for (size_t i = 0; i < count; i++) {
        struct digest secret = digest_of(&i, sizeof i);
        secp256k1_xonly_pubkey key;
        insist(secp256k1_keypair_create(circle->curve, &circle->pairs[i], secret.bytes) &&
               secp256k1_keypair_xonly_pub(circle->curve, &key, NULL, &circle->pairs[i]) &&
               secp256k1_xonly_pubkey_serialize(circle->curve, circle->keys[i].bytes, &key));
    }
}

static struct signature sign(struct big_circle *circle, size_t who, const struct digest *message)
{
    struct signature signature;
    insist(secp256k1_schnorrsig_sign32(circle->curve, signature.bytes, message->bytes,
                                       &circle->pairs[who], NULL));
    return signature;
}

static void await_relays(struct big_circle *circle, size_t unanswered)
{
    for (; circle->unanswered > unanswered; circle->unanswered--) {
        SCOPED(message) message = {0};
        insist(net_wait(circle->mailbox, (struct patience){NEVER, NULL}, &message) &&
               message.accepted);
    }
}

static void publish(struct big_circle *circle, const struct builder *builder)
{
    SCOPED(proposal) proposal = builder_close_by(builder, &circle->keys[0]);
    for (size_t i = 0; i < WITNESSES; i++) {
        struct signature signature = sign(circle, i, &proposal.to_sign);
        witness_add(&proposal.draft, &circle->keys[i], &signature);
    }
    OWNED(event) *event = draft_event(&proposal.draft, &proposal.author);
    event->signature = sign(circle, 0, &event->id);
    circle->signatures += circle->office->quorum + 1;
    for (size_t i = 0; i < RELAYS; i++, circle->unanswered++)
        net_publish(circle->mailbox, local_relay_url(circle->relays[i]), event);
    await_relays(circle, UNANSWERED_MAX);

    circle->tip = proposal.tip;
    tree_free(circle->tree);
    circle->tree = TAKE(proposal.tree);
    if (circle->tip.height == 1) {
        struct pin pin = {circle->office->pin.id, circle->tip.digest};
        SCOPED(judgement) first = block_verify_first(&pin, event);
        insist(first.verdict == BLOCK_VALID);
        office_free(circle->office);
        circle->office = office_share(first.block->office);
    }
}

static int64_t next_time(const struct big_circle *circle)
{
    return circle->founded_at + circle->tip.height / BLOCKS_A_SECOND;
}

static struct day next_day(const struct big_circle *circle)
{
    return (struct day){next_time(circle) / SECONDS_PER_DAY};
}

static void found(struct big_circle *circle)
{
    static const char *const operators[] = {"north", "east", "south", "west"};
    struct charter charter = {
        .code = "big",
        .name = "Big Circle",
        .currency = {"EUR"},
        .tz = "UTC",
        .tzdata = "2026a",
        .circle_key = circle->keys[CIRCLE_KEY],
        .rate_source = "none",
        .rate_description = "None",
        .roster = {
            .signer_count = WITNESSES,
            .proposer = circle->keys[0],
            .relay_count = RELAYS,
            .api = "https://node.invalid",
            .params = {.note_ttl_s = LIFE_S, .quote_ttl_s = LIFE_S, .xcheck_s = SECONDS_PER_DAY}}};
    for (size_t i = 0; i < ARRAY_LEN(operators); i++) {
        charter.roster.signers[i] = (struct roster_signer){circle->keys[i], operators[i]};
        charter.roster.relays[i] =
            (struct roster_relay){local_relay_url(circle->relays[i])->text, operators[i]};
    }
    OWNED(event) *act = act_found(&circle->keys[FOUNDER], &circle->keys[0], circle->founded_at);
    act->signature = sign(circle, FOUNDER, &act->id);
    circle->office = mirror_found(act, &charter, NULL);
    insist(circle->office != NULL);
    OWNED(builder) *builder =
        builder_new_first(circle->office, act, next_time(circle), next_day(circle));
    publish(circle, builder);
}

static struct builder *next_builder(const struct big_circle *circle)
{
    return builder_new(circle->office, &circle->tip, circle->tree, next_time(circle),
                       next_day(circle));
}

static void admit(struct big_circle *circle)
{
    for (size_t admitted = 0; admitted < circle->members;) {
        OWNED(builder) *builder = next_builder(circle);
        for (; admitted < circle->members; admitted++) {
            struct entry join = {
                .type = ENTRY_JOIN, .key = circle->keys[FIRST_MEMBER + admitted], .limit = {LIMIT}};
            if (builder_put(builder, &join, 1, EVENT_WRITTEN_MAX) != BUILDER_ADDED)
                break;
        }
        publish(circle, builder);
    }
}

struct big_circle *big_circle_new(size_t members)
{
    struct big_circle *circle = xcalloc(1, sizeof *circle);
    circle->members = members;
    circle->founded_at = clock_now() - SECONDS_PER_DAY;
    make_keys(circle, FIRST_MEMBER + members);
    for (size_t i = 0; i < RELAYS; i++)
        insist((circle->relays[i] = local_relay_new(NULL)) != NULL);
    insist((circle->net = net_new(NULL)) != NULL);
    circle->mailbox = mailbox_new(circle->net, true);
    found(circle);
    admit(circle);
    return circle;
}

void big_circle_free(struct big_circle *circle)
{
    mailbox_free(circle->mailbox);
    net_free(circle->net);
    for (size_t i = 0; i < RELAYS; i++)
        local_relay_free(circle->relays[i]);
    tree_free(circle->tree);
    office_free(circle->office);
    secp256k1_context_destroy(circle->curve);
    free(circle->pairs);
    free(circle->keys);
    free(circle);
}

static bool add_payment(struct big_circle *circle, struct builder *builder)
{
    size_t payer = circle->payments % circle->members;
    size_t receiver =
        (payer + 1 + circle->payments * RECEIVER_STRIDE % (circle->members - 1)) % circle->members;
    struct note note = {.payer = circle->keys[FIRST_MEMBER + payer],
                        .receiver = circle->keys[FIRST_MEMBER + receiver],
                        .from_circle = circle->office->pin.id,
                        .to_circle.id = circle->office->pin.id,
                        .amount = {1},
                        .to_amount = {1},
                        .created_at = next_time(circle),
                        .expires = next_time(circle) + LIFE_S};
    randombytes_buf(&note.salt, sizeof note.salt);
    OWNED(event) *event = note_to_event(&note);
    event->signature = sign(circle, FIRST_MEMBER + payer, &event->id);
    note.id = event->id;
    struct move move;
    struct entry pay = {ENTRY_PAY, .moves = &move, .note = &note, .note_event = event};
    pay.move_count = entry_move(&move, &pay);
    return builder_put(builder, &pay, 1, EVENT_WRITTEN_MAX) == BUILDER_ADDED;
}

void big_circle_pay(struct big_circle *circle, size_t payments, size_t a_block)
{
    for (size_t end = circle->payments + payments; circle->payments < end;) {
        OWNED(builder) *builder = next_builder(circle);
        for (size_t i = 0; i < a_block && circle->payments < end && add_payment(circle, builder);
             i++) {
            circle->payments++;
            circle->signatures++;
        }
        publish(circle, builder);
    }
}

struct link big_circle_link(struct big_circle *circle)
{
    await_relays(circle, 0);
    struct link link = {.pin = circle->office->pin, .hint_count = RELAYS};
    for (size_t i = 0; i < RELAYS; i++)
        link.hints[i] = *local_relay_url(circle->relays[i]);
    return link;
}

struct key big_circle_member(const struct big_circle *circle, size_t index)
{
    return circle->keys[FIRST_MEMBER + index];
}

int64_t big_circle_height(const struct big_circle *circle)
{
    return circle->tip.height;
}

size_t big_circle_signatures(const struct big_circle *circle)
{
    return circle->signatures;
}

/*
 * Four real boxes, each a witness and a relay, under load:
 *
 *     bench/witnesses PATH/TO/krog-node MEMBERS PAYMENTS DELAY_MS
 *
 * With a delay, all that a relay sends comes so much later, and so each message between witnesses
 * does. The boxes share the cores with the payers in this process. A payment counts when a box
 * answers 200. It prints one JSON object.
 */
#include "base/file.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "core/rules/rules.h"
#include "node/follow/commit.h"
#include "node/home/bell.h"
#include "node/serve/box.h"
#include "node/sync/progress.h"
#include "practice/local.h"
#include "support/load.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sodium.h>
#include <unistd.h>

enum {
    WITNESSES = 4,
    LONE_PAYMENTS = 40,
    NUMBER_MAX = 10000000,
    NOTE_TTL_S = 900,
    SETTLE_MS = 3000,
    IDLE_CPU_US = 60000, /* in that time */
    PIECE_SIZE = 1 << 16
};

/* Stands before a box's relay. */
struct detour {
    int listener;
    uint16_t port;
    uint16_t box_port;
    int64_t delay_ms;
};

struct bench {
    char *program;
    struct node_home *homes[WITNESSES];
    struct process boxes[WITNESSES];
    struct detour detours[WITNESSES];
    char **bodies;
    struct error error;
};

static void need(const struct bench *bench, bool holds)
{
    if (!holds)
        fatal(bench->error.code ? bench->error.message : "the benchmark failed");
}

struct piece {
    int64_t due_us;
    struct buf bytes;
};

struct passage {
    struct pollfd ends[2]; /* the client's, and the relay's */
    int64_t delay_ms;
};

static bool send_whole(int socket, const char *bytes, size_t length)
{
    return send(socket, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static void *carry(void *argument)
{
    AUTO_FREE struct passage *passage = argument;
    struct pollfd *ends = passage->ends;
    AUTO_FREE char *bytes = xmalloc(PIECE_SIZE);
    AUTO_FREE struct piece *pieces = NULL;
    size_t count = 0;
    size_t sent = 0;
    for (bool is_open = true; is_open;) {
        int64_t wait_us = sent < count ? pieces[sent].due_us - clock_us_of(CLOCK_MONOTONIC) : NEVER;
        if (wait_us <= 0) {
            is_open = send_whole(ends[0].fd, pieces[sent].bytes.data, pieces[sent].bytes.length);
            buf_clear(&pieces[sent++].bytes);
            continue;
        }
        poll(ends, 2, sent < count ? (int)(wait_us / US_PER_MS) + 1 : -1);
        for (size_t end = 0; end < 2 && is_open; end++) {
            if (!ends[end].revents)
                continue;
            ssize_t length = read(ends[end].fd, bytes, PIECE_SIZE);
            is_open = length > 0 && (end == 1 || send_whole(ends[1].fd, bytes, (size_t)length));
            if (!is_open || end == 0)
                continue;
            struct piece piece = {.due_us =
                                      clock_us_of(CLOCK_MONOTONIC) + passage->delay_ms * US_PER_MS};
            buf_add(&piece.bytes, bytes, (size_t)length);
            ARRAY_PUSH(pieces, count, piece);
        }
    }
    while (sent < count)
        buf_clear(&pieces[sent++].bytes);
    close(ends[0].fd);
    close(ends[1].fd);
    return NULL;
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void *serve_detour(void *argument)
{
    const struct detour *detour = argument;
    for (int client; (client = accept4(detour->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct sockaddr_in place = loopback(detour->box_port);
        int relay = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(relay, (struct sockaddr *)&place, sizeof place) != 0) {
            close(client);
            close(relay);
            continue;
        }
        setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        setsockopt(relay, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        struct passage *passage = xmalloc(sizeof *passage);
        *passage = (struct passage){{{client, POLLIN, 0}, {relay, POLLIN, 0}}, detour->delay_ms};
        pthread_detach(thread_start(carry, passage));
    }
    return NULL;
}

static void open_detour(const struct bench *bench, struct detour *detour)
{
    struct sockaddr_in place = loopback(0);
    socklen_t size = sizeof place;
    detour->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    need(bench, bind(detour->listener, (struct sockaddr *)&place, size) == 0 &&
                    listen(detour->listener, SOMAXCONN) == 0 &&
                    getsockname(detour->listener, (struct sockaddr *)&place, &size) == 0);
    detour->port = ntohs(place.sin_port);
    pthread_detach(thread_start(serve_detour, detour));
}

/* Each box is started once while it is empty, for a port. Its relay has its witness's operator. */
static void found(struct bench *bench, const char *folder, int64_t delay_ms)
{
    static const char *const operators[] = {"load-1", "load-2", "load-3", "load-4"};
    struct founding founding = {
        .name = "Load",
        .currency = {"EUR"},
        .tz = "UTC",
        .rate_source = "sample",
        .rate_description = "Sample rates",
        .roster = {.signer_count = WITNESSES,
                   .api = bench->boxes[0].api.text,
                   .params = PARAMS_DEFAULT},
    };
    founding.roster.params.note_ttl_s = NOTE_TTL_S;
    char urls[WITNESSES][URL_SIZE];
    for (size_t i = 0; i < WITNESSES; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", folder, operators[i]);
        bench->homes[i] = node_home_new(path, &bench->error);
        need(bench, bench->homes[i] && folder_create(path, &bench->error));
        bench->boxes[i] = start_box(bench->program, bench->homes[i], 0);
        kill_node(&bench->boxes[i]);
        uint16_t port = bench->boxes[i].api.port;
        bench->detours[i] = (struct detour){.port = port, .box_port = port, .delay_ms = delay_ms};
        if (delay_ms > 0)
            open_detour(bench, &bench->detours[i]);
        snprintf(urls[i], URL_SIZE, "ws://127.0.0.1:%d", bench->detours[i].port);
        founding.roster.relays[founding.roster.relay_count++] =
            (struct roster_relay){urls[i], operators[i]};
    }
    need(bench, founding_carry_out(&founding, &(struct policy){.allow_local = true},
                                   bench->homes[0], &bench->error));
}

/* Before the keys are shared out, the first home signs by itself. */
struct founder {
    struct keyset keyset;
    struct ledger *ledger;
    struct trial *trial;
};

static void close_block(struct bench *bench, struct founder *founder)
{
    const struct office *office = founder->ledger->state.office;
    OWNED(trial) *trial = TAKE(founder->trial);
    SCOPED(effect) effect = {0};
    SCOPED(proposal) proposal = trial_close(trial, &office->proposer, &effect);
    OWNED(event) *event = keyset_witness(&founder->keyset, office, &proposal.author,
                                         &proposal.draft, &proposal.to_sign, &bench->error);
    need(bench, event && commit_block(founder->ledger, &founder->keyset,
                                      &(struct commit){event, &effect, NULL, DB_REPEATABLE},
                                      &bench->error));
}

static void book(struct bench *bench, struct founder *founder, const struct entry *entry)
{
    enum refusal refusal =
        founder->trial ? rules_book(founder->trial, entry, NULL) : REFUSAL_NEXT_BLOCK;
    if (refusal == REFUSAL_NEXT_BLOCK) {
        if (founder->trial)
            close_block(bench, founder);
        int64_t now = clock_now();
        founder->trial = trial_new(&founder->ledger->state, now, ledger_day(founder->ledger, now));
        refusal = rules_book(founder->trial, entry, NULL);
    }
    need(bench, refusal_check(refusal, &bench->error));
}

/* The last members each sign one payment to someone before them, and the first are the stewards. */
static struct link populate(struct bench *bench, size_t members, size_t payers)
{
    struct founder founder = {0};
    struct db *db = node_home_open(bench->homes[0], &bench->error);
    OWNED(ledger) *ledger = founder.ledger = db ? ledger_open(db, &bench->error) : NULL;
    if (!ledger || !keyset_load(&founder.keyset, bench->homes[0], &bench->error))
        fatal(bench->error.message);
    OWNED(office) *office = ledger_share_office(ledger);
    struct roster roster = mirror_roster(office);
    roster.stewards = (struct stewards){.count = WITNESSES, .required = WITNESSES - 1};
    roster.params = params_governed(roster.params, (struct amount){LOAD_PAYMENT_MAX}, false);
    AUTO_FREE struct key *keys = xcalloc(members, sizeof *keys);
    bench->bodies = xcalloc(payers, sizeof *bench->bodies);
    for (size_t i = 0; i < members; i++) {
        size_t left = members - 1 - i;
        randombytes_buf(keys[i].bytes, KEY_SIZE);
        if (left < payers) {
            OWNED(signer) *signer = signer_generate(NULL);
            keys[i] = *signer_key(signer);
            bench->bodies[left] =
                signed_payment(signer, &keys[randombytes_uniform((uint32_t)i)], office);
        }
        if (i < WITNESSES)
            roster.stewards.keys[i] = keys[i];
        book(bench, &founder,
             &(struct entry){ENTRY_JOIN, .key = keys[i], .limit = {LOAD_PAYMENT_MAX}});
    }
    close_block(bench, &founder);
    OWNED(office) *governed =
        mirror_amend(office, &roster, ledger->state.tip.height + 1, &bench->error);
    need(bench, governed);
    book(bench, &founder, &(struct entry){ENTRY_ROLES, .office = governed});
    close_block(bench, &founder);
    keyset_clear(&founder.keyset);

    /* Each relay is filled from its own box's ledger. */
    struct relay_progress filled = {.held = {ledger->state.tip.height}};
    for (size_t i = 0; i < WITNESSES; i++)
        progress_store(db, &office->relays[i].url, &filled);
    return link_of_office(office, LINK_HINTS_MAX);
}

static void start_boxes(struct bench *bench, const struct link *link)
{
    need(bench, local_circle_share_out(bench->homes, WITNESSES, &bench->error));
    for (size_t i = 0; i < WITNESSES; i++) {
        const struct node_home *home = bench->homes[i];
        OWNED(db) *hosts = box_open(home, &bench->error);
        struct hosted_circle circle;
        need(bench, hosts &&
                        policy_save(&(struct policy){.allow_local = true}, home, &bench->error) &&
                        box_pin(hosts, link, true, HOSTING_FILLING, &circle, &bench->error) &&
                        box_fill(&(struct node_setup){.home = home}, &circle, NULL, &bench->error));
    }
    for (size_t i = 0; i < WITNESSES; i++)
        bench->boxes[i] = start_box(bench->program, bench->homes[i], bench->boxes[i].api.port);

    /* After a start each relay compares itself with the others, which isn't what is measured. */
    for (bool is_busy = true; is_busy;) {
        int64_t before = clock_us_of(bench->boxes[0].cpu);
        patience_sleep(patience_for(NEVER, NULL), SETTLE_MS);
        is_busy = clock_us_of(bench->boxes[0].cpu) - before > IDLE_CPU_US;
        for (size_t i = 0; i < WITNESSES; i++)
            is_busy |= !bell_ring(bench->homes[i]).signs;
    }
}

static void measure(struct bench *bench, int64_t payments, struct buf *out)
{
    const struct process *leader = &bench->boxes[0];
    const struct process *other = &bench->boxes[1];
    char **bodies = bench->bodies + payments;
    int64_t lone_cpu = clock_us_of(leader->cpu);
    json_put_int(out, "lone_payment_us", median_lone_us(leader, bodies, LONE_PAYMENTS));
    json_put_int(out, "leader_cpu_us_per_lone_payment",
                 (clock_us_of(leader->cpu) - lone_cpu) / LONE_PAYMENTS);
    bodies += LONE_PAYMENTS;
    json_put_int(out, "lone_payment_passed_on_us", median_lone_us(other, bodies, LONE_PAYMENTS));
    bodies += LONE_PAYMENTS;

    int64_t leader_cpu = clock_us_of(leader->cpu);
    int64_t other_cpu = clock_us_of(other->cpu);
    json_put_int(out, "final_payments_per_s",
                 payments * US_PER_SECOND / pay_all(leader, bench->bodies, (size_t)payments));
    json_put_int(out, "leader_cpu_us_per_payment",
                 (clock_us_of(leader->cpu) - leader_cpu) / payments);
    json_put_int(out, "other_cpu_us_per_payment", (clock_us_of(other->cpu) - other_cpu) / payments);
    json_put_int(out, "leader_peak_mb", peak_mb(leader));
    json_put_int(out, "other_peak_mb", peak_mb(other));

    patience_sleep(patience_for(NEVER, NULL), SETTLE_MS);
    kill_node(leader);
    json_put_int(out, "killed_leader_to_final_payment_ms", pay_all(other, bodies, 1) / US_PER_MS);
}

int main(int count, char **words)
{
    process_init();
    int64_t members;
    int64_t payments;
    int64_t delay_ms;
    int64_t others = 2 * LONE_PAYMENTS + 1;
    if (count != 5 || !text_to_int(words[2], NUMBER_MAX, &members) ||
        !text_to_int(words[3], NUMBER_MAX, &payments) ||
        !text_to_int(words[4], MS_PER_SECOND, &delay_ms) || payments < 1 ||
        payments + others + WITNESSES > members)
        fatal(
            "usage: witnesses PATH/TO/krog-node MEMBERS PAYMENTS DELAY_MS, with more members than "
            "payments");

    /* Not in TMPDIR, which may be memory: commits must reach a disk. */
    char folder[] = "witnesses-bench-XXXXXX";
    static struct bench bench;
    bench.program = words[1];
    need(&bench, mkdtemp(folder));
    found(&bench, folder, delay_ms);
    struct link link = populate(&bench, (size_t)members, (size_t)(payments + others));
    start_boxes(&bench, &link);

    SCOPED(buf) out = {0};
    json_open_object(&out, NULL);
    json_put_int(&out, "members", members);
    json_put_int(&out, "payments", payments);
    json_put_int(&out, "delay_ms", delay_ms);
    measure(&bench, payments, &out);
    json_close_object(&out);
    puts(out.data);
    for (size_t i = 1; i < WITNESSES; i++)
        kill_node(&bench.boxes[i]);
    folder_remove(folder);
    return 0;
}

/*
 * A real krog-node under load:
 *
 *     bench/node PATH/TO/krog-node [MEMBERS [PAYMENTS [governed]]]
 *
 * It is one of four boxes, which share the cores with the payers in this process. Each payment
 * comes from another member, over one of 256 connections that stay open as a reverse proxy's do,
 * and counts when the node answers 200. A governed circle then collects a fee from every member,
 * while lone payments go on. It prints one JSON object.
 */
#include "node/serve/node.h"
#include "base/file.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "core/rules/heart.h"
#include "node/admin/founding.h"
#include "node/home/policy.h"
#include "node/serve/box.h"
#include "support/load.h"

#include <sodium.h>

enum {
    USUAL_MEMBERS = 100000,
    USUAL_PAYMENTS = 60000, /* enough to fill every height that proofs are kept for */
    MEMBERS_MAX = 10000000,
    LONE_PAYMENTS = 200,
    FEE_PAYMENTS = 1200,
    FEE_PAYMENT_EVERY_MS = 50,
    FEE = 100,
    JOINS_AT_ONCE = 2000,
    OTHER_BOXES = 3,
    LIMIT = LOAD_PAYMENT_MAX + FEE
};

struct bench {
    char *program;
    size_t member_count;
    size_t payment_count; /* of the rush; the lone ones, one after the restart and those of the fee
                             follow */
    bool is_governed;
    char *fee_body; /* the proposal of its one steward */
    struct digest fee;
    struct node_home *home;
    struct net *net;
    uint16_t port;
    struct node_home *other_homes[OTHER_BOXES];
    struct process others[OTHER_BOXES];
    char **bodies;
    struct error error;
};

static void need(const struct bench *bench, bool holds)
{
    if (!holds)
        fatal(bench->error.code ? bench->error.message : "the benchmark failed");
}

static void appoint_steward(struct bench *bench, struct desk *desk)
{
    OWNED(signer) *steward = signer_generate(NULL);
    need(bench, policy_save(&(struct policy){.allow_local = true, .limit = {LIMIT}}, bench->home,
                            &bench->error));
    struct errand *errand = errand_new(ERRAND_ADMIT);
    errand->key = *signer_key(steward);
    queue_put(desk->errands, errand);
    errand = errand_new(ERRAND_APPOINT);
    errand->appointment = xmalloc(sizeof *errand->appointment);
    *errand->appointment = (struct appointment){{{*signer_key(steward)}, 1, 1}, .notice_s = 1};
    bench->error = desk_ask(desk, errand).error;
    need(bench, !bench->error.code);

    OWNED(event) *fee =
        act_to_event(&(struct act){ACT_FEE, .circle = desk->pin.id, .author = *signer_key(steward),
                                   .created_at = clock_now(), .amount = {FEE}});
    signer_sign_event(steward, fee);
    bench->fee = fee->id;
    bench->fee_body = api_request_body(&(struct api_request){.call = API_ACT, .event = fee});
}

/* The last members each sign one payment to someone who came before them. */
static void admit_members(struct bench *bench, size_t payers)
{
    struct node_setup setup = {.home = bench->home, .net = bench->net, .allow_local = true};
    OWNED(db) *db = node_home_open(bench->home, &bench->error);
    OWNED(office) *office = db ? books_office(db, &bench->error) : NULL;
    need(bench, office);
    OWNED(node) *node = NULL;
    OWNED(box) *box = box_new(&setup, office, "127.0.0.1", bench->port, &bench->error);
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    for (size_t i = 0; i < OTHER_BOXES; i++) {
        OWNED(db) *hosts = box_open(bench->other_homes[i], &bench->error);
        struct hosted_circle circle;
        need(bench,
             box && hosts && box_pin(hosts, &link, true, HOSTING_FILLING, &circle, &bench->error));
    }
    node = node_start(&setup, &bench->error);
    if (!node || !desk_await_signing(node->desk))
        fatal(bench->error.message);
    AUTO_FREE struct key *keys = xcalloc(bench->member_count, sizeof *keys);
    bench->bodies = xcalloc(payers, sizeof *bench->bodies);
    for (size_t i = 0; i < bench->member_count; i++) {
        size_t left = bench->member_count - 1 - i;
        randombytes_buf(keys[i].bytes, KEY_SIZE);
        if (left < payers) {
            OWNED(signer) *signer = signer_generate(NULL);
            keys[i] = *signer_key(signer);
            bench->bodies[left] =
                signed_payment(signer, &keys[randombytes_uniform((uint32_t)i)], office);
        }
        struct errand *errand = errand_new(ERRAND_ADMIT);
        errand->key = keys[i];
        errand->has_limit = true;
        errand->limit.minor = LIMIT;
        if (left % JOINS_AT_ONCE == 0)
            need(bench, !desk_ask(node->desk, errand).error.code);
        else
            queue_put(node->desk->errands, errand);
    }
    if (bench->is_governed)
        appoint_steward(bench, node->desk);
}

/* The first box is started once while it is empty, for a port. */
static void found_on_boxes(struct bench *bench)
{
    static const char *const operators[] = {"a", "b", "c", "d"};
    struct process first = start_box(bench->program, bench->home, 0);
    kill_node(&first);
    bench->port = first.api.port;
    struct founding founding = {
        .name = "Load",
        .currency = {"EUR"},
        .tz = "UTC",
        .rate_source = "sample",
        .rate_description = "Sample rates",
        .roster = {.signer_count = 1, .api = first.api.text, .params = PARAMS_DEFAULT},
    };
    char urls[1 + OTHER_BOXES][URL_SIZE];
    for (size_t i = 0; i <= OTHER_BOXES; i++) {
        if (i < OTHER_BOXES) {
            AUTO_FREE char *path = node_home_file(bench->home, operators[i]);
            bench->other_homes[i] = node_home_new(path, &bench->error);
            if (!bench->other_homes[i] || !folder_create(path, &bench->error))
                fatal(bench->error.message);
            bench->others[i] = start_box(bench->program, bench->other_homes[i], 0);
        }
        snprintf(urls[i], URL_SIZE, "ws://127.0.0.1:%d",
                 i < OTHER_BOXES ? bench->others[i].api.port : bench->port);
        founding.roster.relays[founding.roster.relay_count++] =
            (struct roster_relay){urls[i], operators[i]};
    }
    need(bench, founding_carry_out(&founding, &(struct policy){.allow_local = true}, bench->home,
                                   &bench->error));
}

/* From its proposal, and so with its notice of a second, until a payment after it is final. */
static void measure_fee(struct bench *bench, const struct process *process, struct buf *out)
{
    OWNED(db) *db = node_home_open(bench->home, &bench->error);
    need(bench, db);
    struct state state = books_state(db);
    int64_t start = clock_ms();
    int64_t start_cpu = clock_us_of(process->cpu);
    struct pollfd line = {.fd = -1};
    post(process, &line, "/act", bench->fee_body);
    receive_final(process, &line);

    int64_t times[FEE_PAYMENTS];
    size_t count = 0;
    for (bool is_done = false; !is_done; count++) {
        struct heart_proposal fee;
        if (count == FEE_PAYMENTS || !heart_proposal(&fee, &state, &bench->fee))
            give_up(process, "the fee takes too long");
        is_done = fee.status == PROPOSAL_DONE;
        times[count] =
            pay_all(process, bench->bodies + bench->payment_count + LONE_PAYMENTS + 1 + count, 1);
        patience_sleep(patience_for(NEVER, NULL), FEE_PAYMENT_EVERY_MS);
    }
    array_sort(times, count, sizeof *times, compare_times);
    json_put_int(out, "fee_ms", clock_ms() - start);
    json_put_int(out, "fee_cpu_ms", (clock_us_of(process->cpu) - start_cpu) / US_PER_MS);
    json_put_int(out, "payment_during_fee_us", times[count / 2]);
    json_put_int(out, "slowest_payment_during_fee_us", times[count - 1]);
}

static void measure(struct bench *bench, struct buf *out)
{
    int64_t payments = (int64_t)bench->payment_count;
    struct process process = start_box(bench->program, bench->home, bench->port);
    json_put_int(out, "lone_payment_us",
                 median_lone_us(&process, bench->bodies + payments, LONE_PAYMENTS));
    int64_t own_cpu = clock_us_of(CLOCK_PROCESS_CPUTIME_ID);
    int64_t node_cpu = clock_us_of(process.cpu);
    int64_t box_cpu = clock_us_of(bench->others[0].cpu);
    json_put_int(out, "final_payments_per_s",
                 payments * US_PER_SECOND / pay_all(&process, bench->bodies, bench->payment_count));
    json_put_int(out, "node_cpu_us_per_payment", (clock_us_of(process.cpu) - node_cpu) / payments);
    json_put_int(out, "other_box_cpu_us_per_payment",
                 (clock_us_of(bench->others[0].cpu) - box_cpu) / payments);
    json_put_int(out, "payers_cpu_us_per_payment",
                 (clock_us_of(CLOCK_PROCESS_CPUTIME_ID) - own_cpu) / payments);
    json_put_int(out, "peak_mb", peak_mb(&process));
    kill_node(&process);

    int64_t start = clock_us_of(CLOCK_MONOTONIC);
    process = start_box(bench->program, bench->home, bench->port);
    pay_all(&process, bench->bodies + bench->payment_count + LONE_PAYMENTS, 1);
    json_put_int(out, "sigkill_to_final_payment_ms",
                 (clock_us_of(CLOCK_MONOTONIC) - start) / US_PER_MS);
    json_put_int(out, "restart_cpu_ms", clock_us_of(process.cpu) / US_PER_MS);
    json_put_int(out, "peak_mb_after_restart", peak_mb(&process));
    if (bench->is_governed)
        measure_fee(bench, &process, out);
    kill_node(&process);
}

int main(int count, char **words)
{
    process_init();
    int64_t members = USUAL_MEMBERS;
    int64_t payments = USUAL_PAYMENTS;
    bool is_governed = count == 5 && text_equal(words[4], "governed");
    int64_t others = LONE_PAYMENTS + 1 + (is_governed ? FEE_PAYMENTS : 0);
    if (count < 2 || (count > 2 && !text_to_int(words[2], MEMBERS_MAX, &members)) ||
        (count > 3 && !text_to_int(words[3], MEMBERS_MAX, &payments)) || payments < 1 ||
        payments + others >= members || (count > 4 && !is_governed))
        fatal("usage: node PATH/TO/krog-node [MEMBERS [PAYMENTS [governed]]], with more members "
              "than payments");

    /* Not in TMPDIR, which may be memory: commits must reach a disk. */
    char folder[] = "node-bench-XXXXXX";
    struct bench bench = {words[1], (size_t)members, (size_t)payments, is_governed, .error = {0}};
    need(&bench, mkdtemp(folder));
    bench.home = node_home_new(folder, &bench.error);
    bench.net = net_new(&bench.error);
    need(&bench, bench.home && bench.net);
    found_on_boxes(&bench);
    admit_members(&bench, (size_t)(payments + others));

    SCOPED(buf) out = {0};
    json_open_object(&out, NULL);
    json_put_int(&out, "members", members);
    json_put_int(&out, "payments", payments);
    measure(&bench, &out);
    json_close_object(&out);
    puts(out.data);
    for (size_t i = 0; i < OTHER_BOXES; i++)
        kill_node(&bench.others[i]);
    folder_remove(folder);
    return 0;
}

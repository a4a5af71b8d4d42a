/*
 * Runs `krog audit --full` on one core and on two, beside libsecp256k1 alone:
 *
 *     audit KROG PAYMENTS MEMBERS PAYMENTS_A_BLOCK [--two-cores-only | --history]
 *
 * Then it runs `krog report` in a home that has audited nothing, and once more.
 * The circle has four witnesses, so a block needs four signatures besides those of its notes: its
 * author's and a quorum. --history runs a first `krog history` instead, and needs 2 MEMBERS.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "keys/signer.h"
#include "support/big_circle.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FLOOR_SAMPLE = 20000,
    FLOOR_MESSAGES = 1000
};

struct served {
    struct link link;
    int64_t blocks;
    size_t signatures;
    struct key member;
};

struct cost {
    double wall_s;
    double cpu_s;
    double memory_mb;
};

static size_t number(const char *text)
{
    int64_t value;
    if (!text_to_int(text, INT32_MAX, &value) || value == 0)
        fatal("each size must be a number above 0");
    return (size_t)value;
}

/* In a process of its own, since a child's peak memory starts at its parent's. */
static struct served serve_circle(size_t payments, size_t members, size_t a_block)
{
    int ends[2];
    struct served served;
    if (pipe(ends) != 0)
        fatal("no pipe");
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        struct big_circle *circle = big_circle_new(members);
        big_circle_pay(circle, payments, a_block);
        served = (struct served){big_circle_link(circle), big_circle_height(circle),
                                 big_circle_signatures(circle), big_circle_member(circle, 0)};
        if (write(ends[1], &served, sizeof served) == sizeof served)
            pause();
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    FILE *from_child = fdopen(ends[0], "r");
    if (fread(&served, sizeof served, 1, from_child) != 1)
        fatal("the circle wasn't served");
    fclose(from_child);
    return served;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double cpu_seconds(const struct rusage *usage)
{
    return seconds(usage->ru_utime) + seconds(usage->ru_stime);
}

static void keep_to_cores(int count)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (size_t core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > count; core--)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

/* The command must succeed, which for an audit means that the ledger is sound. */
static struct cost run(char *const command[], int cores)
{
    fflush(stdout);
    int64_t started = clock_ms();
    pid_t child = fork();
    if (child == 0) {
        keep_to_cores(cores);
        if (freopen("/dev/null", "w", stdout))
            execv(command[0], command);
        _exit(EXIT_FAILURE);
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) != child || status != 0)
        fatal("krog failed");
    return (struct cost){(double)(clock_ms() - started) / MS_PER_SECOND, cpu_seconds(&usage),
                         (double)usage.ru_maxrss / 1024};
}

/* What libsecp256k1 needs by itself. */
struct floor {
    double signature_s; /* of CPU, by a key that is parsed already */
    double key_s;       /* to parse one */
    double two_core_gain;
};

struct sample {
    struct key key;
    struct digest messages[FLOOR_MESSAGES];
    struct signature signatures[FLOOR_MESSAGES];
};

static void *check_signatures(void *argument)
{
    const struct sample *sample = argument;
    struct verifier verifier = verifier_of(&sample->key);
    for (size_t i = 0; i < FLOOR_SAMPLE; i++)
        if (!verifier_accepts(&verifier, &sample->signatures[i % FLOOR_MESSAGES],
                              &sample->messages[i % FLOOR_MESSAGES]))
            fatal("a signature failed");
    return NULL;
}

static void *check_on_two_threads(void *sample)
{
    pthread_t other = thread_start(check_signatures, sample);
    check_signatures(sample);
    pthread_join(other, NULL);
    return NULL;
}

static void *parse_keys(void *argument)
{
    const struct sample *sample = argument;
    for (size_t i = 0; i < FLOOR_SAMPLE; i++)
        if (!verifier_of(&sample->key).valid)
            fatal("a key failed");
    return NULL;
}

static struct cost cost_of(void *(*work)(void *), struct sample *sample)
{
    struct rusage before;
    struct rusage after;
    int64_t started = clock_ms();
    getrusage(RUSAGE_SELF, &before);
    work(sample);
    getrusage(RUSAGE_SELF, &after);
    return (struct cost){.wall_s = (double)(clock_ms() - started) / MS_PER_SECOND,
                         .cpu_s = cpu_seconds(&after) - cpu_seconds(&before)};
}

static struct floor measure_floor(void)
{
    OWNED(signer) *signer = signer_generate(NULL);
    static struct sample sample;
    sample.key = *signer_key(signer);
    for (size_t i = 0; i < FLOOR_MESSAGES; i++) {
        sample.messages[i] = digest_of(&i, sizeof i);
        sample.signatures[i] = signer_sign(signer, &sample.messages[i]);
    }
    struct cost one = cost_of(check_signatures, &sample);
    return (struct floor){.signature_s = one.cpu_s / FLOOR_SAMPLE,
                          .key_s = cost_of(parse_keys, &sample).cpu_s / FLOOR_SAMPLE,
                          .two_core_gain =
                              2 * one.wall_s / cost_of(check_on_two_threads, &sample).wall_s};
}

static void show(const char *name, struct cost cost, double floor_s)
{
    printf("%-10s %7.2f s wall %7.2f s CPU %6.1f MB   %3.0f%% of the floor's speed\n", name,
           cost.wall_s, cost.cpu_s, cost.memory_mb, 100 * floor_s / cost.cpu_s);
}

/* The floor is every signature once, and every payer's key parsed once. Gives two cores' cost. */
static struct cost compare(char *const command[], const struct served *served, size_t payers,
                           bool on_both)
{
    struct floor floor = measure_floor();
    double floor_s = floor.signature_s * (double)served->signatures + floor.key_s * (double)payers;
    printf("%zu signatures and %zu payers' keys: a floor of %.2f s CPU\n", served->signatures,
           payers, floor_s);
    struct cost two = run(command, 2);
    show("two cores", two, floor_s);
    if (!on_both)
        return two;
    struct cost one = run(command, 1);
    show("one core", one, floor_s);
    printf("two cores are %.2f times as fast; for libsecp256k1 alone %.2f\n",
           one.wall_s / two.wall_s, floor.two_core_gain);
    return two;
}

/* The first report includes its audit, and may take 2 s longer than one. */
static void time_reports(char *program, char *home, struct cost audit)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        AUTO_FREE char *path = xasprintf("%s/audit.db%s", home, endings[i]);
        unlink(path);
    }
    struct cost first = run((char *[]){program, "--home", home, "report", NULL}, 2);
    printf("a first report: %.2f s wall, %.2f s CPU; %+.2f s and %+.2f s beside the audit\n",
           first.wall_s, first.cpu_s, first.wall_s - audit.wall_s, first.cpu_s - audit.cpu_s);
    char *const later[][3] = {{"report", "--format", "html"},
                              {"report", "--format", "csv"},
                              {"members", "--format", "csv"}};
    for (size_t i = 0; i < ARRAY_LEN(later); i++) {
        char *const *words = later[i];
        struct cost cost =
            run((char *[]){program, "--home", home, words[0], words[1], words[2], NULL}, 2);
        printf("then %s as %s: %.2f s wall, %.2f s CPU, %.1f MB\n", words[0], words[2], cost.wall_s,
               cost.cpu_s, cost.memory_mb);
    }
}

int main(int count, char **arguments)
{
    process_init();
    bool is_history = text_equal(arguments[count - 1], "--history");
    bool on_both = !is_history && !text_equal(arguments[count - 1], "--two-cores-only");
    if (count - !on_both != 5 || number(arguments[3]) < 2 ||
        (is_history && number(arguments[3]) > 2))
        fatal("usage: audit KROG PAYMENTS MEMBERS PAYMENTS_A_BLOCK [--two-cores-only | --history]");
    size_t payments = number(arguments[2]);
    size_t members = number(arguments[3]);
    struct served served = serve_circle(payments, members, number(arguments[4]));
    printf("%zu payments among %zu members, in %lld blocks\n", payments, members,
           (long long)served.blocks);

    char home[] = "/tmp/krog-bench-XXXXXX";
    AUTO_FREE char *link = link_text(&served.link);
    if (!mkdtemp(home))
        fatal("no folder");
    run((char *[]){arguments[1], "--home", home, "add", link, "--allow-local", NULL}, 2);
    if (is_history) {
        struct hex_text key = key_hex(&served.member);
        run((char *[]){arguments[1], "--home", home, "key", "watch", key.text, NULL}, 2);
        run((char *[]){arguments[1], "--home", home, "balance", NULL}, 2);
        compare((char *[]){arguments[1], "--home", home, "history", NULL}, &served, members, false);
    } else {
        char *audit[] = {arguments[1], "--home", home, "audit", "--full", NULL};
        time_reports(arguments[1], home,
                     compare(audit, &served, min_size(payments, members), on_both));
    }
    folder_remove(home);
    return 0;
}

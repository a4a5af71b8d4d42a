/*
 * Runs `krog audit --full` on one core and on two, beside libsecp256k1 alone:
 *
 *     audit KROG PAYMENTS MEMBERS PAYMENTS_A_BLOCK
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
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
    FLOOR_SAMPLE = 40000,
    FLOOR_MESSAGES = 1000
};

struct served {
    struct link link;
    int64_t blocks;
    size_t signatures;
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
                                 big_circle_signatures(circle)};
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

/* The CPU seconds for one signature, by a key that is parsed already. */
static double time_a_signature(void)
{
    OWNED(signer) *signer = signer_generate(NULL);
    struct verifier verifier = verifier_of(signer_key(signer));
    static struct digest messages[FLOOR_MESSAGES];
    static struct signature signatures[FLOOR_MESSAGES];
    for (size_t i = 0; i < FLOOR_MESSAGES; i++) {
        messages[i] = digest_of(&i, sizeof i);
        signatures[i] = signer_sign(signer, &messages[i]);
    }
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    for (size_t i = 0; i < FLOOR_SAMPLE; i++)
        if (!verifier_accepts(&verifier, &signatures[i % FLOOR_MESSAGES],
                              &messages[i % FLOOR_MESSAGES]))
            fatal("a signature failed");
    getrusage(RUSAGE_SELF, &after);
    return (cpu_seconds(&after) - cpu_seconds(&before)) / FLOOR_SAMPLE;
}

static void show(const char *name, struct cost cost, double floor_s)
{
    printf("%-10s %7.2f s wall %7.2f s CPU %6.1f MB   %3.0f%% of the floor's speed\n", name,
           cost.wall_s, cost.cpu_s, cost.memory_mb, 100 * floor_s / cost.cpu_s);
}

int main(int count, char **arguments)
{
    process_init();
    if (count != 5 || number(arguments[3]) < 2)
        fatal("usage: audit KROG PAYMENTS MEMBERS PAYMENTS_A_BLOCK");
    struct served served =
        serve_circle(number(arguments[2]), number(arguments[3]), number(arguments[4]));
    char home[] = "/tmp/krog-bench-XXXXXX";
    AUTO_FREE char *link = link_text(&served.link);
    if (!mkdtemp(home))
        fatal("no folder");
    run((char *[]){arguments[1], "--home", home, "add", link, "--allow-local", NULL}, 2);

    char *audit[] = {arguments[1], "--home", home, "audit", "--full", NULL};
    struct cost one = run(audit, 1);
    double floor_s = time_a_signature() * (double)served.signatures;
    struct cost two = run(audit, 2);
    folder_remove(home);

    printf("%s payments among %s members: %lld blocks, %zu signatures, a floor of %.2f s CPU\n",
           arguments[2], arguments[3], (long long)served.blocks, served.signatures, floor_s);
    show("one core", one, floor_s);
    show("two cores", two, floor_s);
    printf("two cores are %.2f times as fast\n", one.wall_s / two.wall_s);
    return 0;
}

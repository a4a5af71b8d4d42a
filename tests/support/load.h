/* For benchmarks: real boxes as processes, and payers that keep them busy. A failure is fatal. */
#pragma once

#include "core/ledger/office.h"
#include "keys/signer.h"
#include "node/home/home.h"

#include <poll.h>
#include <sys/types.h>
#include <time.h>

enum {
    LOAD_PAYMENT_MAX = 49900,
    US_PER_MS = 1000,
    US_PER_SECOND = 1000000
};

struct process {
    pid_t id;
    clockid_t cpu;
    struct url api;
};

int64_t clock_us_of(clockid_t clock);
int compare_times(const void *a, const void *b);

/* It listens when this returns, and logs into its home. */
struct process start_box(char *program, const struct node_home *home, uint16_t port);
int64_t peak_mb(const struct process *process);
void kill_node(const struct process *process);
_Noreturn void give_up(const struct process *process, const char *cause);

/* The body of a call that pays a random amount. */
MUST_USE char *signed_payment(const struct signer *payer, const struct key *receiver,
                              const struct office *office);

/* One call on a connection that stays open, or is opened if its `fd` is -1; and its answer. */
void post(const struct process *process, struct pollfd *line, const char *path, const char *body);
void receive_final(const struct process *process, struct pollfd *line);

/* The microseconds until all are final, over 256 connections; and the median of one at a time. */
int64_t pay_all(const struct process *process, char *const *bodies, size_t count);
int64_t median_lone_us(const struct process *process, char *const *bodies, size_t count);

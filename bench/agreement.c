/* The witnesses' simulation at length. Usage: agreement [HEIGHTS [SEED]] */
#include "support/simulation.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HEIGHTS_A_RUN = 200
};

int main(int argc, char **argv)
{
    int64_t heights = argc > 1 ? strtoll(argv[1], NULL, 10) : 20000;
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    struct findings all = {0};
    for (; all.heights < heights; seed++) {
        struct scenario scenario = {.seed = seed,
                                    .witnesses = seed % 4 == 0 ? 7 : 4,
                                    .liars = (enum liars)(seed % LIARS_COUNT),
                                    .heights = HEIGHTS_A_RUN};
        struct findings run = simulate(&scenario);
        all.heights += run.heights;
        if (run.broken) {
            printf("Seed %" PRIu64 ", after %" PRId64 " heights in all: %s\n", seed, all.heights,
                   run.broken);
            return 1;
        }
        all.highest_round = max_int64(all.highest_round, run.highest_round);
        all.payments += run.payments;
        all.crashes += run.crashes;
        all.waits_for_author += run.waits_for_author;
        all.recoveries += run.recoveries;
        all.double_votes += run.double_votes;
    }
    printf("%" PRId64 " heights, %zu payments, %zu crashes, %zu double votes, %zu waits for an "
           "author, %zu recoveries, rounds up to %" PRId64 ": every promise held\n",
           all.heights, all.payments, all.crashes, all.double_votes, all.waits_for_author,
           all.recoveries, all.highest_round);
    return 0;
}

#include "support/simulation.h"

#include "base/memory.h"
#include "consensus/agreement.h"
#include "support/seeded.h"
#include "support/village.h"

#include <stdlib.h>

enum {
    MACHINES_MAX = 9, /* seven witnesses and two twins */
    CLOCK_TOLERANCE_S = 120,
    RECOVERIES_MAX = 2, /* at one height */
    LAG_MAX = 32,       /* heights, before a witness catches up whatever the weather */
};

#define SECOND INT64_C(1000)
#define PATIENCE (1800 * SECOND) /* of a calm: the longest skew, and some thirty rounds */

enum happening_type {
    DELIVERY,
    TIME_OUT,
    CHECKED,
    NEWS_OF_BLOCK,
    TICK,
    RESTART,
};

struct happening {
    int64_t time;
    enum happening_type type;
    size_t machine;
    int64_t height;
    size_t attempt; /* how many recoveries have opened that height afresh */
    unsigned life;  /* a timer dies with the process that set it */
    struct witness_vote vote;
};

struct machine {
    size_t signer;
    bool lies;
    bool is_up;
    unsigned life;
    int64_t skew;
    int side; /* of a partition */
    int64_t height;
    size_t attempt;
    struct votes lapsed[RECOVERIES_MAX]; /* what it knew when it gave each lost block up */
    struct agreement *agreement;
    struct votes disk;
    size_t synced;     /* how much of the disk outlasts a crash */
    struct votes said; /* the judge's record of this height, which no crash clears */
};

/* What the judge knows of one height. */
struct outcome_at {
    struct digest decided[RECOVERIES_MAX + 1]; /* in each attempt, by any honest witness; or NIL */
    uint32_t barred[RECOVERIES_MAX + 1];
    size_t attempt; /* the last that the stewards have voted for */
    size_t author;  /* of the block that was published */
};

struct weather {
    bool is_storm;
    int64_t until; /* of a storm, a time; of a calm, a height */
    int64_t loss;  /* in thousandths, as are crashes */
    int64_t crashes;
    int64_t delay;
    bool is_spiteful;
};

struct world {
    const struct scenario *scenario;
    struct findings findings;
    uint64_t seed;
    int64_t now;
    int64_t progressed_at;
    struct weather weather;
    struct village *village;
    struct machine machines[MACHINES_MAX];
    size_t machine_count;
    struct outcome_at outcomes[2 * LAG_MAX];
    struct happening *queue; /* a heap */
    size_t queued;
};

static int64_t below(struct world *world, int64_t bound)
{
    return seeded_below(&world->seed, bound);
}

static void insist(struct world *world, bool holds, const char *broken)
{
    if (!holds && !world->findings.broken)
        world->findings.broken = broken;
}

static struct outcome_at *outcome_at(struct world *world, int64_t height)
{
    return &world->outcomes[(size_t)height % ARRAY_LEN(world->outcomes)];
}

static int64_t clock_of(const struct world *world, int64_t skew)
{
    return village_founded_at(world->village) + (world->now + skew) / SECOND;
}

static void later(struct world *world, const struct machine *machine, int64_t ms,
                  struct happening happening)
{
    happening.time = world->now + ms;
    happening.machine = (size_t)(machine - world->machines);
    happening.life = machine->life;
    ARRAY_PUSH(world->queue, world->queued, happening);
    size_t i = world->queued - 1;
    for (; i > 0 && world->queue[(i - 1) / 2].time > happening.time; i = (i - 1) / 2)
        world->queue[i] = world->queue[(i - 1) / 2];
    world->queue[i] = happening;
}

static struct happening take_next(struct world *world)
{
    struct happening next = world->queue[0];
    struct happening last = world->queue[--world->queued];
    size_t i = 0;
    for (size_t child = 1; child < world->queued; i = child, child = 2 * i + 1) {
        child +=
            child + 1 < world->queued && world->queue[child + 1].time < world->queue[child].time;
        if (world->queue[child].time >= last.time)
            break;
        world->queue[i] = world->queue[child];
    }
    world->queue[i] = last;
    return next;
}

static void transmit(struct world *world, const struct machine *from, const struct machine *to,
                     struct happening happening)
{
    bool is_cut = from->side != to->side && !from->lies;
    if (to == from || is_cut || below(world, 1000) < world->weather.loss)
        return;
    do
        later(world, to, 1 + below(world, 1 + below(world, world->weather.delay)), happening);
    while (world->weather.is_storm && below(world, 20) == 0);
}

static bool is_scripted(const struct world *world, const struct machine *machine)
{
    return machine->lies && world->scenario->liars == LIARS_SCRIPTED;
}

/*
 * Chance alone seldom tries a lock, since gossip soon brings a decision to all. Spite hides whoever
 * has decided, and lets an early round's block reach few enough that it is decided by one alone.
 */
static bool spite_drops(const struct world *world, const struct machine *from, size_t to,
                        const struct witness_vote *vote)
{
    if (!world->weather.is_spiteful)
        return false;
    uint64_t grudge =
        (uint64_t)(from->height * 1000 + vote->round * 100 + (int64_t)vote->step * 10) + to;
    bool is_spared = seeded_below(&grudge, 3) > 0 || vote->round % 2 == 1 || vote_is_nil(vote);
    return agreement_decision(from->agreement) ||
           (!is_spared && vote->signer % 2 == (size_t)from->height % 2);
}

/* A twin reaches one side only. A scripted liar tells each witness what it likes. */
static void send_vote(struct world *world, const struct machine *from, size_t attempt,
                      struct witness_vote vote)
{
    for (size_t i = 0; i < world->machine_count; i++) {
        struct witness_vote told = vote;
        if (is_scripted(world, from) && vote.signer == from->signer && below(world, 2)) {
            const struct village_block *other =
                village_pick(world->village, from->height, (size_t)below(world, 1000));
            bool needs_block = vote.step == STEP_PROPOSE || vote.step == STEP_SIGN;
            told.digest = other && (needs_block || below(world, 2)) ? other->digest : NIL;
        } else if (from->lies && from->side != world->machines[i].side) {
            continue;
        }
        /* Most gossip is news to nobody, and a sample of that tries repeats well enough. */
        const struct machine *to = &world->machines[i];
        bool is_heard = to->is_up && to->height == from->height && to->attempt == attempt;
        bool is_news = is_heard ? agreement_wants(to->agreement, &told)
                                : to->height < from->height || to->attempt != attempt;
        if ((is_news || below(world, 16) == 0) && !spite_drops(world, from, i, &told))
            transmit(
                world, from, to,
                (struct happening){
                    .type = DELIVERY, .height = from->height, .attempt = attempt, .vote = told});
    }
}

static void crash(struct world *world, struct machine *machine, int64_t down_for)
{
    world->findings.crashes++;
    agreement_free(TAKE(machine->agreement));
    machine->disk.count =
        machine->synced +
        (size_t)below(world, (int64_t)(machine->disk.count - machine->synced) + 1);
    machine->is_up = false;
    machine->life++;
    if (down_for)
        later(world, machine, down_for, (struct happening){.type = RESTART});
}

/* Holds what an honest witness lets out against all that it, and the others, have let out. */
static void judge(struct world *world, struct machine *machine, const struct witness_vote *vote)
{
    if (machine->lies || vote->signer != machine->signer)
        return;
    const struct witness_vote *earlier =
        votes_of(&machine->said, vote->signer, vote->step, vote->round);
    if (earlier) {
        insist(world, digest_equal(&earlier->digest, &vote->digest), "an honest double vote");
        return;
    }
    ARRAY_PUSH(machine->said.items, machine->said.count, *vote);
    world->findings.highest_round = max_int64(world->findings.highest_round, vote->round);
    if (vote->step != STEP_SIGN)
        return;
    struct digest *decided = &outcome_at(world, machine->height)->decided[machine->attempt];
    insist(world, digest_equal(decided, &NIL) || digest_equal(decided, &vote->digest),
           "two digests at one height");
    insist(world, village_find(world->village, machine->height, &vote->digest)->is_valid,
           "a wrong block");
    *decided = vote->digest;
}

static void publish(struct world *world, struct machine *machine, const struct digest *digest)
{
    const struct village_block *block = village_find(world->village, machine->height, digest);
    bool withholds = machine->lies && world->weather.is_storm && below(world, 4) == 0;
    struct outcome_at *outcome = outcome_at(world, machine->height);

    /* Whoever votes a recovery takes it on trust that the lost block never appears. */
    if (block->author != machine->signer || withholds || machine->attempt < outcome->attempt)
        return;
    insist(world, digest_equal(&outcome->decided[machine->attempt], digest),
           "two digests at one height");
    if (machine->height <= village_height(world->village))
        return;
    village_publish(world->village, block);
    insist(world, village_books_hold(world->village), "a confirmed payment was lost");
    outcome->author = block->author;
    *outcome_at(world, machine->height + 1) = (struct outcome_at){0};
    world->progressed_at = world->now;
    world->findings.heights++;
    later(world, machine, 1, (struct happening){.type = NEWS_OF_BLOCK});
    for (size_t i = 0; i < world->machine_count; i++)
        transmit(world, machine, &world->machines[i], (struct happening){.type = NEWS_OF_BLOCK});
}

static void build(struct world *world, struct machine *machine, int64_t round)
{
    int64_t now = clock_of(world, machine->skew);
    if (round == 0 && machine->attempt == 0 && !village_has_bookable(world->village, now))
        return;
    const struct village_block *block = NULL;
    for (int i = is_scripted(world, machine) ? 3 : 1; i > 0; i--)
        block =
            village_build(world->village, machine->height, machine->signer, now - i + 1, i == 3);
    agreement_propose(machine->agreement, round, &block->digest);
}

static bool crashes_at(struct world *world, const struct chore *chore)
{
    world->findings.writes += chore->type == CHORE_WRITE;
    return below(world, 1000) < world->weather.crashes ||
           (chore->type == CHORE_WRITE &&
            (int64_t)world->findings.writes == world->scenario->crash_at_write);
}

static void carry_out(struct world *world, struct machine *machine)
{
    struct chore chore;
    while (machine->is_up && agreement_next(machine->agreement, &chore)) {
        struct happening answer = {
            .height = machine->height, .attempt = machine->attempt, .vote = chore.vote};
        if (crashes_at(world, &chore)) {
            crash(world, machine, 1 + below(world, below(world, 4) ? 200 : 20 * SECOND));
            return;
        }
        switch (chore.type) {
        case CHORE_WRITE:
            ARRAY_PUSH(machine->disk.items, machine->disk.count, chore.vote);
            break;
        case CHORE_SEND:
            machine->synced = machine->disk.count;
            judge(world, machine, &chore.vote);
            send_vote(world, machine, machine->attempt, chore.vote);
            break;
        case CHORE_TIMER:
            answer.type = TIME_OUT;
            later(world, machine, chore.ms + below(world, chore.ms / 10), answer);
            break;
        case CHORE_CHECK:
            answer.type = CHECKED;
            later(world, machine, below(world, 1 + world->weather.delay / 4), answer);
            break;
        case CHORE_BUILD:
            build(world, machine, chore.vote.round);
            break;
        case CHORE_FINISH:
            publish(world, machine, &chore.vote.digest);
            break;
        case CHORE_EVIDENCE:
            world->findings.double_votes += !machine->lies;
            break;
        }
    }
}

/* Nobody in the simulation forges a vote, so none needs a signature. */
static struct signature no_signature(void *context, const struct witness_vote *vote)
{
    (void)context, (void)vote;
    return (struct signature){0};
}

static struct seating seating_of(struct world *world, const struct machine *machine)
{
    return (struct seating){.signer_count = world->scenario->witnesses,
                            .me = machine->signer,
                            .first_leader = outcome_at(world, machine->height - 1)->author,
                            .barred = outcome_at(world, machine->height)->barred[machine->attempt]};
}

/* Starts the process, or lets it go on above the newest block. */
static void begin(struct world *world, struct machine *machine)
{
    if (machine->agreement)
        agreement_free(machine->agreement);
    struct seating seating = seating_of(world, machine);
    machine->is_up = true;
    machine->synced = machine->disk.count;
    machine->agreement =
        agreement_new(&seating, machine->disk.items, machine->disk.count, no_signature, NULL);
}

static void catch_up(struct world *world, struct machine *machine)
{
    if (machine->height > village_height(world->village))
        return;
    machine->height = village_height(world->village) + 1;
    machine->attempt = machine->disk.count = machine->said.count = machine->synced = 0;
    if (machine->is_up)
        begin(world, machine);
}

/* As node/witness/height.c does: only one who has decided the lost block goes on without it. */
static void heed_recovery(struct world *world, struct machine *machine)
{
    for (size_t attempt = 0; attempt < machine->attempt; attempt++) {
        FOR_EACH_VOTE (vote, &machine->lapsed[attempt]) {
            if (vote->step != STEP_SIGN)
                send_vote(world, machine, attempt, *vote);
        }
    }
    if (machine->attempt < outcome_at(world, machine->height)->attempt &&
        agreement_decision(machine->agreement) && below(world, 1000) >= world->weather.loss) {
        votes_clear(&machine->lapsed[machine->attempt]);
        machine->lapsed[machine->attempt++] = agreement_gossip(machine->agreement);
        machine->disk.count = machine->said.count = machine->synced = 0;
        begin(world, machine);
    }
    if (machine->attempt > 0)
        agreement_wake(machine->agreement);
}

/* Votes for any block in any round near its own, whether or not it has voted there already. */
static void lie(struct world *world, const struct machine *liar)
{
    int64_t round = max_int64(0, agreement_round(liar->agreement) - 1 + below(world, 3));
    const struct village_block *block =
        village_pick(world->village, liar->height, (size_t)below(world, 1000));
    for (enum step step = STEP_PROPOSE; block && step <= STEP_SIGN; step++) {
        struct witness_vote vote = {.step = step,
                                    .round = step == STEP_SIGN ? 0 : round,
                                    .digest = block->digest,
                                    .signer = liar->signer,
                                    .valid_round = NO_ROUND};
        if (step == STEP_PROPOSE)
            vote.valid_round += below(world, round + 1);
        if (below(world, 50) == 0 && step != STEP_SIGN)
            vote.round = below(world, ROUND_MAX);
        send_vote(world, liar, liar->attempt, vote);
    }
}

static void tick(struct world *world, struct machine *machine)
{
    if (below(world, 1000) >= world->weather.loss && machine->side == 0)
        catch_up(world, machine);
    heed_recovery(world, machine);
    SCOPED(votes) gossip = agreement_gossip(machine->agreement);
    machine->synced = machine->disk.count;
    FOR_EACH_VOTE (vote, &gossip) {
        judge(world, machine, vote);
        send_vote(world, machine, machine->attempt, *vote);
    }
    if (is_scripted(world, machine))
        lie(world, machine);
    if (below(world, 2 * (int64_t)world->machine_count) < 3)
        village_pay(world->village, clock_of(world, 0));
    if (village_has_bookable(world->village, clock_of(world, machine->skew)))
        agreement_wake(machine->agreement);
}

static void deliver(struct world *world, struct machine *machine, struct witness_vote vote)
{
    if (vote.step == STEP_PROPOSE) {
        const struct village_block *block =
            village_find(world->village, machine->height, &vote.digest);
        if (!block)
            return;
        vote.is_valid = block->is_valid;
    }
    agreement_hear(machine->agreement, &vote);
}

static void check(struct world *world, struct machine *machine, const struct witness_vote *proposal)
{
    const struct village_block *block =
        village_find(world->village, machine->height, &proposal->digest);
    bool is_timely = llabs(block->at - clock_of(world, machine->skew)) <= CLOCK_TOLERANCE_S;
    agreement_checked(machine->agreement, proposal, is_timely && block->author == proposal->signer);
}

static void let_happen(struct world *world, const struct happening *happening)
{
    struct machine *machine = &world->machines[happening->machine];
    bool is_current =
        happening->height == machine->height && happening->attempt == machine->attempt;
    bool is_mine = is_current && happening->life == machine->life;
    if (happening->type == TICK)
        later(world, machine, SECOND, *happening);
    if (happening->type == RESTART && happening->life == machine->life && !machine->is_up)
        begin(world, machine);
    if (!machine->is_up)
        return;
    if (happening->type == DELIVERY && is_current)
        deliver(world, machine, happening->vote);
    else if (happening->type == TIME_OUT && is_mine)
        agreement_time_out(machine->agreement, happening->vote.step, happening->vote.round);
    else if (happening->type == CHECKED && is_mine)
        check(world, machine, &happening->vote);
    else if (happening->type == NEWS_OF_BLOCK)
        catch_up(world, machine);
    else if (happening->type == TICK)
        tick(world, machine);
    carry_out(world, machine);
}

static void change_weather(struct world *world, bool is_storm)
{
    static const int64_t delays[] = {50, 2 * SECOND, 6 * SECOND, 20 * SECOND};
    world->weather = (struct weather){.until = village_height(world->village) + 2, .delay = 100};
    if (is_storm)
        world->weather = (struct weather){.is_storm = true,
                                          .until = world->now + below(world, 30 * SECOND),
                                          .loss = below(world, 3) * below(world, 450),
                                          .crashes = below(world, 2) * below(world, 100),
                                          .delay = delays[below(world, ARRAY_LEN(delays))]};
    if (is_storm && below(world, 4) == 0)
        world->weather = (struct weather){
            .is_storm = true, .until = world->now + 30 * SECOND, .delay = 100, .is_spiteful = true};
    bool is_split = is_storm && !world->weather.is_spiteful && below(world, 2);
    int64_t skew = is_storm && below(world, 4) == 0 ? 200 * SECOND : 30 * SECOND;
    for (size_t i = 0; i < world->machine_count; i++) {
        struct machine *machine = &world->machines[i];
        machine->side = is_split ? (int)below(world, 2) : 0;
        machine->skew = below(world, 2 * skew) - skew;
        /* A liar that starts again may come to publish what it has withheld. */
        if (!machine->is_up || (machine->lies && !is_storm))
            begin(world, machine);
    }
    size_t faulty = (world->scenario->witnesses - 1) / 3;
    for (size_t i = 0; !is_storm && world->scenario->liars == LIARS_NONE && i < faulty; i++) {
        struct machine *machine = &world->machines[below(world, (int64_t)(3 * faulty + 1))];
        if (machine->is_up)
            crash(world, machine, 0);
    }
    world->progressed_at = world->now;
}

/* False if no block is decided and unpublished. Its author may be only slow, or cut off. */
static bool vote_recovery(struct world *world)
{
    int64_t height = village_height(world->village) + 1;
    struct outcome_at *outcome = outcome_at(world, height);
    size_t attempt = outcome->attempt;
    const struct village_block *lost =
        village_find(world->village, height, &outcome->decided[attempt]);
    if (!lost || attempt == RECOVERIES_MAX)
        return false;
    outcome->attempt++;
    outcome->barred[attempt + 1] = outcome->barred[attempt] | 1U << lost->author;
    world->findings.recoveries++;
    world->progressed_at = world->now;
    return true;
}

/*
 * A calm may stand still for one reason only: the author of the decided block doesn't publish it.
 */
static void watch_progress(struct world *world)
{
    int64_t height = village_height(world->village) + 1;
    const struct outcome_at *outcome = outcome_at(world, height);
    const struct village_block *decided =
        village_find(world->village, height, &outcome->decided[outcome->attempt]);
    struct machine *author = decided ? &world->machines[decided->author] : NULL;
    if (author && !author->is_up && world->now > world->progressed_at + 20 * SECOND &&
        (below(world, 2) || !vote_recovery(world))) {
        world->findings.waits_for_author++;
        begin(world, author);
    }
    insist(world, world->now < world->progressed_at + PATIENCE, "no progress in a calm");
}

static void watch(struct world *world)
{
    int64_t tip = village_height(world->village);
    int64_t lowest = tip + 1;
    for (size_t i = 0; i < world->machine_count; i++) {
        if (world->machines[i].height < tip - LAG_MAX)
            catch_up(world, &world->machines[i]);
        lowest = min_int64(lowest, world->machines[i].height);
    }
    village_forget(world->village, lowest);
    if (!world->weather.is_storm)
        watch_progress(world);
    else if (below(world, 100) == 0)
        vote_recovery(world);
    if ((world->weather.is_storm ? world->now : tip) >= world->weather.until)
        change_weather(world, !world->weather.is_storm || below(world, 4));
}

struct findings simulate(const struct scenario *scenario)
{
    OWNED(village) *village = village_new(scenario->witnesses, scenario->seed);
    struct world world = {.scenario = scenario, .seed = scenario->seed, .village = village};
    size_t faulty = scenario->liars == LIARS_NONE ? 0 : (scenario->witnesses - 1) / 3;
    world.machine_count = scenario->witnesses + (scenario->liars == LIARS_TWINS ? faulty : 0);
    size_t first_liar = (size_t)below(&world, (int64_t)(scenario->witnesses - faulty) + 1);
    for (size_t i = 0; i < world.machine_count; i++) {
        size_t signer = i < scenario->witnesses ? i : first_liar + i - scenario->witnesses;
        world.machines[i] = (struct machine){
            .signer = signer,
            .lies = signer >= first_liar && signer < first_liar + faulty,
            .height = village_height(village) + 1,
        };
        later(&world, &world.machines[i], below(&world, SECOND), (struct happening){.type = TICK});
    }
    change_weather(&world, scenario->crash_at_write == 0);

    while (world.findings.heights < scenario->heights && !world.findings.broken) {
        struct happening happening = take_next(&world);
        world.now = happening.time;
        let_happen(&world, &happening);
        if (happening.type == TICK || happening.type == NEWS_OF_BLOCK)
            watch(&world);
    }

    for (size_t i = 0; i < world.machine_count; i++) {
        if (world.machines[i].agreement)
            agreement_free(world.machines[i].agreement);
        votes_clear(&world.machines[i].disk);
        votes_clear(&world.machines[i].said);
        for (size_t attempt = 0; attempt < RECOVERIES_MAX; attempt++)
            votes_clear(&world.machines[i].lapsed[attempt]);
    }
    free(world.queue);
    world.findings.payments = village_confirmed(village);
    return world.findings;
}

#include "node/follow/clock_watch.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "node/ledger/sealer.h"
#include "node/sync/clock_check.h"

#include <stdlib.h>

#define CLOCK_FILE "clock"

enum {
    CLOCK_FILE_MAX = 32,
    JUMP_S = 30,
    UNCHECKED_JUMP_MAX_S = 900,
    DOWNTIME_DAYS_MAX = 30
};

static int64_t clock_offset(int64_t now)
{
    return now - clock_ms() / MS_PER_SECOND;
}

/* No block may be earlier than the tip, or fall into a day that is sealed. */
static int64_t earliest_time(const struct ledger *ledger)
{
    return max_int64(ledger->state.tip.at, sealer_sealed_until(ledger->db));
}

/* An idle circle's tip is old, so a restart is told from a clock that is ahead by this. */
static void note_running(struct clock_watch *watch, int64_t now)
{
    if (llabs(now - watch->noted) < SECONDS_PER_MINUTE)
        return;
    AUTO_FREE char *path = node_home_file(watch->home, CLOCK_FILE);
    AUTO_FREE char *text = xasprintf("%lld", (long long)now);
    if (file_jot(path, text, strlen(text), NULL))
        watch->noted = now;
}

static int64_t last_running(const struct desk *desk)
{
    AUTO_FREE char *path = node_home_file(desk->setup->home, CLOCK_FILE);
    SCOPED(buf) text = {0};
    int64_t noted;
    if (!file_read(path, CLOCK_FILE_MAX, &text, NULL) ||
        !text_to_int(buf_text(&text), INT64_MAX, &noted))
        noted = 0;
    return max_int64(noted, earliest_time(desk->ledger));
}

/* With no relay that shows its clock, a long step ahead needs someone else's word. */
static bool check_unproven_clock(const struct clock_watch *watch, const struct desk *desk,
                                 const struct clock_check *check, struct error *error)
{
    if (desk->setup->force && !watch->has_believed)
        return true;
    if ((check->now - earliest_time(desk->ledger)) / SECONDS_PER_DAY > DOWNTIME_DAYS_MAX)
        return failf(error, ERROR_CLOCK,
                     _("By this machine's clock the circle has stood still for over %d days. If "
                       "that is true, start again with --force."),
                     DOWNTIME_DAYS_MAX);
    int64_t step = watch->has_believed ? clock_offset(check->now) - watch->offset
                                       : check->now - last_running(desk);
    return step <= UNCHECKED_JUMP_MAX_S ||
           llabs(check->now - queue_last_date(desk->errands)) <= UNCHECKED_JUMP_MAX_S ||
           clock_check_others_agree(check) ||
           failf(error, ERROR_CLOCK,
                 _("This machine's clock is far past the node's last run, and no relay can confirm "
                   "it. A member's next payment will. Set the clock, or use --force if it is "
                   "right."));
}

bool clock_watch_confirm(struct clock_watch *watch, const struct desk *desk,
                         const struct signer *signer, relay_set reached, struct error *error)
{
    const struct ledger *ledger = desk->ledger;
    const struct url *relays[RELAYS_MAX];
    struct clock_check check = {
        .net = desk->setup->net,
        .allow_local = desk->setup->allow_local,
        .cancel = desk->stop,
        .signer = signer,
        .relays = relays,
        .api = &ledger->state.office->api,
        .now = clock_now(),
        .past = ledger->state.tip.at,
    };
    int64_t offset = clock_offset(check.now);
    if (earliest_time(ledger) - check.now > NOTE_EARLY_S)
        return failf(error, ERROR_CLOCK,
                     _("This machine's clock is behind the circle's last block. Set the clock."));
    for (size_t i = 0; i < ledger->state.office->relay_count; i++)
        if (reached & (1U << i))
            relays[check.relay_count++] = &ledger->state.office->relays[i].url;

    /* The operator may overrule one relay, whose own clock may be wrong. */
    struct clock_votes votes = clock_check_ask(&check);
    if (votes.ahead > votes.right &&
        !(desk->setup->force && votes.ahead == 1 && votes.takers >= FINAL_COPIES))
        return clock_check_fail(error);
    if (votes.takers == 0)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("No relay takes an event, so the clock can't be checked. Run \"krog-node "
                       "doctor\"."));
    if (votes.right == 0 && !check_unproven_clock(watch, desk, &check, error))
        return false;
    watch->has_believed = true;
    watch->offset = offset;
    watch->home = desk->setup->home;
    return true;
}

bool clock_watch_read(struct clock_watch *watch, const struct ledger *ledger, int64_t *at)
{
    int64_t now = clock_now();
    if (llabs(clock_offset(now) - watch->offset) > JUMP_S)
        return false;
    watch->offset = clock_offset(now);
    note_running(watch, now);
    *at = max_int64(now, earliest_time(ledger));
    return true;
}

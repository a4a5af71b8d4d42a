#include "node/sync/clock_check.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/office.h"
#include "core/nostr/draft.h"

enum {
    ANSWER_MS = 6000,
    DATE_MS = 2000,
    DATE_ERROR_MAX_S = 60,
    KIND_EPHEMERAL = 24391,
    KIND_POST = 1,
    LATELY_S = 900,
    RECENT_ASKED = 5
};

/*
 * strfry takes an ephemeral event from 60 s ago to 900 s ahead, so where that window lies shows an
 * error of a minute. The last two trials are stored, and go only to a relay that refuses NOW: they
 * tell a clock that is far ahead from one that is behind, and from a relay that takes few kinds.
 */
enum trial {
    NOW,
    SOON,
    TOMORROW,
    LATELY,
    EARLIER,
    STORED_NOW,
    STORED_PAST,
    TRIAL_COUNT
};

static const int64_t offsets[TRIAL_COUNT] = {
    [SOON] = 840, [TOMORROW] = SECONDS_PER_DAY, [LATELY] = -120, [EARLIER] = -1100};

struct trials {
    net_ticket tickets[TRIAL_COUNT];
    bool taken[TRIAL_COUNT];
    bool refused[TRIAL_COUNT];
    bool says_ahead;
};

/* A relay at the API's host shares this clock. On loopback all do, so there the port tells. */
static bool is_outside(const struct clock_check *check, size_t index)
{
    const struct url *relay = check->relays[index];
    return !check->api || !text_equal(relay->host, check->api->host) ||
           (check->allow_local && relay->port != check->api->port);
}

static struct event *trial_event(const struct clock_check *check, enum trial trial)
{
    SCOPED(draft) draft = {
        .kind = trial < STORED_NOW ? (enum kind)KIND_EPHEMERAL : KIND_HOME,
        .created_at = trial == STORED_PAST ? check->past : check->now + offsets[trial],
    };
    /* Its own name keeps it from being refused as replaced. */
    AUTO_FREE char *name = xasprintf("krog-clock-%lld", (long long)draft.created_at);
    draft_tag(&draft, "d", name, NULL);
    struct event *event = draft_event(&draft, signer_key(check->signer));
    signer_sign_event(check->signer, event);
    return event;
}

/* Puts one trial to each relay that has refused `after`, or to all if that is TRIAL_COUNT. */
static size_t put_trial(const struct clock_check *check, struct mailbox *mailbox,
                        struct trials *relays, enum trial trial, enum trial after)
{
    OWNED(event) *event = trial_event(check, trial);
    size_t sent = 0;
    for (size_t i = 0; i < check->relay_count; i++) {
        if (after == TRIAL_COUNT || relays[i].refused[after]) {
            relays[i].tickets[trial] = net_publish(mailbox, check->relays[i], event);
            sent++;
        }
    }
    return sent;
}

static void take_answers(const struct clock_check *check, struct mailbox *mailbox,
                         struct trials *relays, size_t owed)
{
    struct patience patience = patience_for(ANSWER_MS, check->cancel);
    while (owed > 0) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            return;
        for (size_t i = 0; i < check->relay_count; i++) {
            for (enum trial trial = 0; trial < TRIAL_COUNT; trial++) {
                if (relays[i].tickets[trial] != message.ticket)
                    continue;
                relays[i].taken[trial] = message.type == MESSAGE_OK && message.accepted;
                relays[i].refused[trial] = message.type == MESSAGE_OK && !message.accepted &&
                                           message.fault != FAULT_RATE_LIMITED;
                relays[i].says_ahead |= trial == NOW && message.fault == FAULT_AHEAD;
                owed--;
            }
        }
    }
}

/* The Date of an HTTP answer, for relays that judge no dates. Each that gives one gets its vote. */
static void ask_dates(const struct clock_check *check, struct clock_votes *votes)
{
    OWNED(mailbox) *mailbox = mailbox_new(check->net, check->allow_local);
    size_t owed = 0;
    for (size_t i = 0; i < check->relay_count; i++)
        owed += is_outside(check, i) && net_describe(mailbox, check->relays[i]);
    for (struct patience patience = patience_for(DATE_MS, check->cancel); owed > 0; owed--) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            return;
        int64_t lead = clock_now() - (message.epoch_ms + clock_ms()) / MS_PER_SECOND;
        if (message.epoch_ms != 0 && lead > DATE_ERROR_MAX_S)
            votes->ahead++;
        else if (message.epoch_ms != 0)
            votes->right++;
    }
}

struct clock_votes clock_check_ask(const struct clock_check *check)
{
    OWNED(mailbox) *mailbox = mailbox_new(check->net, check->allow_local);
    struct trials relays[RELAYS_MAX] = {0};
    size_t owed = 0;
    for (enum trial trial = NOW; trial < STORED_NOW; trial++)
        owed += put_trial(check, mailbox, relays, trial, TRIAL_COUNT);
    take_answers(check, mailbox, relays, owed);
    take_answers(check, mailbox, relays, put_trial(check, mailbox, relays, STORED_NOW, NOW));
    take_answers(check, mailbox, relays,
                 put_trial(check, mailbox, relays, STORED_PAST, STORED_NOW));

    struct clock_votes votes = {0};
    for (size_t i = 0; i < check->relay_count; i++) {
        const bool *taken = relays[i].taken;
        const bool *refused = relays[i].refused;
        bool is_window_early = taken[NOW] && refused[SOON] && taken[LATELY] && refused[EARLIER];
        votes.takers += taken[NOW] || taken[STORED_NOW];
        if (!is_outside(check, i))
            continue;
        if (relays[i].says_ahead || taken[STORED_PAST] || is_window_early)
            votes.ahead++;
        else if (taken[NOW] && refused[TOMORROW])
            votes.right++;
    }
    if (votes.ahead + votes.right == 0)
        ask_dates(check, &votes);
    return votes;
}

bool clock_check_others_agree(const struct clock_check *check)
{
    static const int kinds[] = {KIND_NOTE, KIND_ACT, KIND_BLOCK, KIND_PROFILE, KIND_POST};
    SCOPED(filter) filter = {
        .since = check->now - LATELY_S, .until = check->now + LATELY_S, .limit = RECENT_ASKED};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        filter_add_kind(&filter, kinds[i]);
    OWNED(mailbox) *mailbox = mailbox_new(check->net, check->allow_local);
    size_t owed = 0;
    for (size_t i = 0; i < check->relay_count; i++)
        owed += net_query(mailbox, check->relays[i], &filter, 1) != 0;
    for (struct patience patience = patience_for(ANSWER_MS, check->cancel); owed > 0;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        if (message.type != MESSAGE_EVENT)
            owed--;
        else if (filter_matches(&filter, message.event) && event_is_authentic(message.event))
            return true;
    }
    return false;
}

bool clock_check_fail(struct error *error)
{
    return failf(error, ERROR_CLOCK,
                 _("This machine's clock is ahead of the relays' clocks. Set it, or run "
                   "\"timedatectl set-ntp true\"."));
}

#include "tui/screens/heart/watch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/screens/heart/screens.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/phrases.h"
#include "wallet/home/witnesses.h"

#include <string.h>

enum {
    NOTICES_MAX = 3,
    REST_MS = 1000, /* between readings, however busy the circle */
    LOOK_MS = 60000 /* then it listens anew, in case a relay has dropped it */
};

struct watch {
    pthread_mutex_t lock; /* of the next four */
    bool has_read;
    struct error trouble;
    size_t present; /* witnesses that were heard, or 0 */
    int64_t heard_office;
    struct cancel *nudge;

    bool hears_acts;
    bool is_listening; /* to the witnesses */
    size_t awaited;
    size_t touching;
    struct heart_proposal notices[NOTICES_MAX];
    struct phrase phrases[NOTICES_MAX];
};

static struct watch *current;

static void report(struct watch *watch, const struct error *trouble)
{
    LOCKED(&watch->lock);
    watch->has_read = true;
    watch->trouble = *trouble;
}

/* It sleeps until the circle is seen to have a Heart. */
static bool follow(void *state, struct job *job, struct error *error)
{
    struct watch *watch = state;
    struct patience patience = job_patience(job);
    int64_t labelled = 0;
    patience_wait(patience, cancel_fd(watch->nudge));
    while (!patience_is_over(patience)) {
        cancel_lower(watch->nudge);
        struct wallet *wallet = job_wallet(job, error);
        if (!wallet)
            return false;
        SCOPED(heart) heart = heart_read(wallet, patience_within(patience, PROOF_STEP_MS));
        if (heart.is_complete && heart.state.tip.height != labelled) {
            labels_update(wallet, &heart, patience);
            labelled = heart.state.tip.height;
        }
        report(watch, &heart.why);
        screen_wake();
        if (patience_sleep(patience, REST_MS))
            patience_wait(patience_within(patience, LOOK_MS), cancel_fd(watch->nudge));
    }
    return true;
}

static bool listen_for_acts(void *state, struct job *job, struct error *error)
{
    struct watch *watch = state;
    do {
        struct wallet *wallet = job_wallet(job, error);
        if (!wallet || !wallet_reload(wallet, error)) /* for the newest office */
            return false;
        heart_listen(wallet, watch->nudge, patience_within(job_patience(job), LOOK_MS));
    } while (patience_sleep(job_patience(job), REST_MS));
    return true;
}

static bool listen_to_witnesses(void *state, struct job *job, struct error *error)
{
    struct watch *watch = state;
    do {
        struct wallet *wallet = job_wallet(job, error);
        if (!wallet || !wallet_reload(wallet, error) || !wallet_office(wallet))
            return false;
        int64_t office = wallet_office(wallet)->height;
        size_t present = witnesses_count_present(wallet->own_reader, job_patience(job));
        LOCKED(&watch->lock);
        watch->present = present;
        watch->heard_office = office;
        screen_wake();
    } while (patience_sleep(job_patience(job), REST_MS));
    return true;
}

static void describe_witnesses(struct view *view, const struct office *office)
{
    LOCKED(&current->lock);
    size_t present = current->heard_office == office->height ? current->present : 0;
    if (present > 0 && present <= office->quorum && office->signer_count > 1)
        view_text(view, STYLE_WARNING,
                  present < office->quorum
                      ? _("Only %zu of %zu witnesses are heard, too few to book anything.")
                      : _("Only %zu of %zu witnesses are heard: one more loss stops the circle."),
                  present, office->signer_count);
}

static void ended(void *watch, const struct error *error)
{
    if (error)
        report(watch, error);
}

struct watch *watch_start(void)
{
    static const struct job_type type = {follow, ended, .endless = true};
    current = xcalloc(1, sizeof *current);
    pthread_mutex_init(&current->lock, NULL);
    current->nudge = cancel_new();
    if (session_net()) {
        job_start_on(&type, current);
    } else {
        current->has_read = true;
        error_setf(&current->trouble, ERROR_OFFLINE,
                   _("The relays haven't been asked, so this may be out of date."));
    }
    watch_refresh();
    return current;
}

void watch_free(struct watch *watch)
{
    if (current == watch)
        current = NULL;
    cancel_free(watch->nudge);
    free(watch);
}

bool heart_applies(void)
{
    const struct office *office = wallet_office(session_wallet());
    return office && office_is_governed(office);
}

/* What takes the account itself comes first, so that no number of other proposals can hide it. */
static void keep_notice(struct watch *watch, const struct heart_proposal *proposal)
{
    size_t place = min_size(watch->touching++, NOTICES_MAX);
    bool is_grave = proposal->act.type == ACT_REKEY || proposal->act.type == ACT_CLOSE;
    if (is_grave) {
        memmove(&watch->notices[1], watch->notices, (NOTICES_MAX - 1) * sizeof *watch->notices);
        place = 0;
    }
    if (place < NOTICES_MAX)
        watch->notices[place] = *proposal;
}

void watch_refresh(void)
{
    struct wallet *wallet = session_wallet();
    if (!current || !heart_applies())
        return;
    static const struct job_type hearing = {.work = listen_for_acts, .endless = true};
    if (session_net() && !current->hears_acts) {
        current->hears_acts = true;
        job_start_on(&hearing, current);
        cancel_raise(current->nudge);
    }
    static const struct job_type listening = {.work = listen_to_witnesses, .endless = true};
    if (session_net() && !current->is_listening && wallet_office(wallet)->signer_count > 1) {
        current->is_listening = true;
        job_start_on(&listening, current);
    }
    SCOPED(heart) heart = heart_recall(wallet);

    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&heart.state, &count);
    current->awaited = current->touching = 0;
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal proposal;
        if (!heart_proposal(&proposal, &heart.state, &agenda[i].id))
            continue;
        current->awaited += proposal_awaits(&proposal, &heart, &wallet->key, clock_now());
        if (proposal_touches(&proposal, &heart, &wallet->key))
            keep_notice(current, &proposal);
    }
    for (size_t i = 0; i < min_size(current->touching, NOTICES_MAX); i++)
        current->phrases[i] = act_phrase(wallet, &current->notices[i].act);
}

void watch_describe_notices(struct view *view)
{
    if (!current || !heart_applies())
        return;
    const struct office *office = wallet_office(session_wallet());
    describe_witnesses(view, office);
    for (size_t i = 0; i < min_size(current->touching, NOTICES_MAX); i++) {
        struct row *row = view_text(view, STYLE_WARNING, "%s · ", current->phrases[i].text);
        row_add(row, STYLE_CLOCK, "%s",
                proposal_standing(&current->notices[i], office, clock_now()).text);
        if (current->notices[i].act.type == ACT_REKEY &&
            key_equal(&current->notices[i].act.member, &session_wallet()->key))
            view_text(view, STYLE_BAD, _("If you didn't ask for that, object to it under Heart."));
    }
    if (current->touching > NOTICES_MAX)
        view_text(view, STYLE_WARNING, _("More proposals touch your account: see the Heart."));
    if (current->awaited > 0)
        view_text(view, STYLE_STRONG,
                  ngettext("%zu proposal awaits your vote, under Heart.",
                           "%zu proposals await your vote, under Heart.", current->awaited),
                  current->awaited);
    if (current->touching > 0)
        view_tick(view, MS_PER_SECOND);
}

void watch_describe_trouble(struct view *view)
{
    if (!current)
        return;
    LOCKED(&current->lock);
    if (!current->has_read) {
        view_hold_script(view);
        view_text(view, STYLE_QUIET, _("Asking the relays…"));
    } else if (current->trouble.code != ERROR_NONE) {
        view_text(view, STYLE_WARNING, _("Incomplete. %s"), current->trouble.message);
    }
}

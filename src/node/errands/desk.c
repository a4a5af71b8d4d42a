#include "node/errands/desk.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <semaphore.h>

enum {
    ERRANDS_MAX = 4096,
    SIGNING_POLL_MS = 10,
    FOLLOWING_POLL_MS = 200
};

struct desk *desk_new(const struct node_setup *setup, struct ledger *ledger)
{
    struct desk *desk = xcalloc(1, sizeof *desk);
    desk->setup = setup;
    desk->pin = ledger->state.office->pin;
    desk->ledger = ledger;
    desk->errands = queue_new(ERRANDS_MAX);
    desk->stop = cancel_new();
    pthread_mutex_init(&desk->lock, NULL);
    return desk;
}

void desk_free(struct desk *desk)
{
    queue_free(desk->errands);
    ledger_free(desk->ledger);
    cancel_free(desk->stop);
    pthread_mutex_destroy(&desk->lock);
    free(desk);
}

struct promise {
    sem_t kept;
    struct answer answer;
};

static void keep_promise(void *context, const struct errand *errand)
{
    struct promise *promise = context;
    promise->answer = errand->answer;
    sem_post(&promise->kept);
}

struct answer desk_ask(struct desk *desk, struct errand *errand)
{
    struct promise promise;
    sem_init(&promise.kept, 0, 0);
    errand->report = keep_promise;
    errand->context = &promise;
    queue_put(desk->errands, errand);
    while (sem_wait(&promise.kept) != 0)
        continue;
    sem_destroy(&promise.kept);
    return promise.answer;
}

bool desk_pay(struct desk *desk, const struct signer *payer, const struct link *request,
              const struct salt *salt, struct error *error)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    struct note note = {
        .payer = *signer_key(payer),
        .receiver = request->receiver,
        .from_circle = desk->pin.id,
        .amount = request->amount,
        .to_amount = request->amount,
        .created_at = clock_now(),
        .ref = request->ref,
        .salt = *salt,
    };
    note.expires = note.created_at + office->params.note_ttl_s;
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(payer, event);
    struct errand *errand = errand_of_note(ERRAND_NOTE, event, error);
    if (!errand)
        return false;
    *error = desk_ask(desk, errand).error;
    return !error->code;
}

bool desk_is_signing(struct desk *desk, struct error *trouble)
{
    LOCKED(&desk->lock);
    if (trouble)
        *trouble = desk->trouble;
    return desk->signing;
}

bool desk_await_signing(struct desk *desk)
{
    while (!desk_is_signing(desk, NULL))
        if (!patience_sleep(desk_patience(desk, NEVER),
                            desk->is_following ? FOLLOWING_POLL_MS : SIGNING_POLL_MS))
            return false;
    return !cancel_is_raised(desk->stop);
}

void desk_set_trouble(struct desk *desk, const struct error *trouble)
{
    LOCKED(&desk->lock);
    if (!trouble && !desk->signing)
        setup_log(desk->setup, _("Signing from block %lld on."),
                  (long long)desk->ledger->state.tip.height + 1);
    if (trouble && !text_equal(trouble->message, desk->trouble.message))
        setup_log(desk->setup, _("Not signing: %s"), trouble->message);
    desk->signing = !trouble;
    desk->is_following = false;
    desk->trouble = trouble ? *trouble : (struct error){0};
}

void desk_set_following(struct desk *desk)
{
    LOCKED(&desk->lock);
    if (!desk->is_following)
        setup_log(desk->setup, _("Following from block %lld on. This key isn't in office."),
                  (long long)desk->ledger->state.tip.height + 1);
    desk->is_following = true;
    desk->signing = false;
    desk->trouble = (struct error){0};
}

struct patience desk_patience(const struct desk *desk, int64_t ms)
{
    return patience_for(ms, desk->stop);
}

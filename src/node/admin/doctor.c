#include "node/admin/doctor.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/api.h"
#include "node/admin/health.h"
#include "node/ledger/books.h"
#include "node/sync/clock_check.h"
#include "node/sync/probe.h"
#include "node/sync/repair.h"
#include "node/sync/roster.h"
#include "node/trade/rates.h"
#include "node/witness/enlist.h"

#include <stdarg.h>
#include <sys/timex.h>

enum {
    CALL_MS = 10000
};

/* One check in progress. */
struct check {
    const struct doctor *doctor;
    const char *name;
    const char *subject;
};

PRINTF_LIKE(3, 4)
static void conclude(struct check check, enum diagnosis_level level, const char *format, ...)
{
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct diagnosis diagnosis = {check.name, check.subject, level, message};
    check.doctor->report(check.doctor->context, &diagnosis);
}

static void check_limits(const struct doctor *doctor, const struct relay_probe *probe,
                         const struct signer *signer)
{
    struct check check = {doctor, N_("limits"), probe->relay->text};
    struct error why;
    enum fitness fitness = probe_rules(probe, signer, &why);
    if (fitness == RELAY_FIT)
        conclude(check, LEVEL_OK, _("It takes full blocks and old events."));
    else
        conclude(check, fitness == RELAY_UNFIT ? LEVEL_PROBLEM : LEVEL_WARNING, "%s", why.message);
}

static void check_copies(const struct doctor *doctor, const struct relay_probe *probe)
{
    struct check check = {doctor, N_("copies"), probe->relay->text};
    struct repair repair = {
        .db = doctor->db,
        .mailbox = probe->mailbox,
        .relay = probe->relay,
        .cancel = doctor->cancel,
        .repairs = doctor->repairs,
        .last = {track_end(doctor->db, TRACK_BLOCKS), track_end(doctor->db, TRACK_NOTICES)},
    };
    struct repair_result result = repair_relay(&repair);
    if (result.fault)
        conclude(check, LEVEL_PROBLEM, _("They can't be counted: %s"), fault_text(result.fault));
    else if (result.blocks_lacking > 0 && doctor->repairs)
        conclude(check, LEVEL_PROBLEM,
                 _("It won't keep block %lld. %s Ask its operator, or replace it."),
                 (long long)result.first_lacking, fault_text(result.refusal));
    else if (result.refusal)
        conclude(check, LEVEL_PROBLEM,
                 _("It won't keep every seal, snapshot and quote. %s Ask its operator, or replace "
                   "it."),
                 fault_text(result.refusal));
    else if (result.blocks_lacking > 0)
        conclude(check, LEVEL_PROBLEM,
                 ngettext("It lacks %zu block, at height %lld. Run \"krog-node doctor --repair\".",
                          "It lacks %zu blocks, from %lld on. Run \"krog-node doctor --repair\".",
                          result.blocks_lacking),
                 result.blocks_lacking, (long long)result.first_lacking);
    else if (result.missing > 0 && !doctor->repairs)
        conclude(check, LEVEL_WARNING,
                 _("It holds every block, but not every seal, quote and name. Run \"krog-node "
                   "doctor --repair\"."));
    else
        conclude(check, LEVEL_OK, _("It holds every block up to %lld."),
                 (long long)repair.last[TRACK_BLOCKS]);
}

static void check_relay(const struct doctor *doctor, const struct url *relay,
                        const struct signer *signer)
{
    OWNED(mailbox) *mailbox = mailbox_new(doctor->setup->net, doctor->setup->allow_local);
    struct relay_probe probe = {mailbox, relay, doctor->cancel};
    struct check check = {doctor, N_("reach"), relay->text};
    int64_t round_trip_ms;
    enum fault fault = probe_reach(&probe, &round_trip_ms);
    if (fault) {
        conclude(check, LEVEL_PROBLEM, _("%s Ask its operator, or replace it."), fault_text(fault));
        return;
    }
    conclude(check, LEVEL_OK, _("It answers in %lld ms."), (long long)round_trip_ms);
    check_copies(doctor, &probe);
    if (signer)
        check_limits(doctor, &probe, signer);
}

static bool proves_tip(const struct doctor *doctor, const struct api_request *request,
                       const struct message *message)
{
    SCOPED(api_answer) answer = api_answer_parse(API_PROOF, message->status,
                                                 buf_text(&message->body), message->body.length);
    SCOPED(rows) rows =
        db_query(doctor->db, "SELECT root FROM blocks WHERE height = ?1", db_int(request->height));
    if (answer.type != ANSWER_PROOF || !rows_next(&rows))
        return false;
    struct digest root = rows_digest(&rows, 0);
    return proof_check(answer.proof, &request->account, &root) == PROOF_PRESENT;
}

/* This home's own, which is the only one that its keeper can mend. A witness may have none. */
static void check_api(const struct doctor *doctor)
{
    struct url api = doctor->office->api;
    if (!witness_own_api(&api, doctor->setup->home, doctor->office) &&
        office_is_governed(doctor->office))
        return;
    struct check check = {doctor, N_("api"), api.text};
    struct api_request request = {
        .call = API_PROOF, .account = {"reserve"}, .height = books_tip(doctor->db, NEWEST).height};
    AUTO_FREE char *path = api_request_path(&request);
    OWNED(mailbox) *mailbox = mailbox_new(doctor->setup->net, doctor->setup->allow_local);
    net_call(mailbox, &api, path, NULL);
    SCOPED(message) message = {0};
    if (!net_wait(mailbox, patience_for(CALL_MS, doctor->cancel), &message))
        message.fault = FAULT_SILENT;

    if (message.fault)
        conclude(check, LEVEL_PROBLEM, _("%s Start \"krog-node run\", and check the proxy."),
                 fault_text(message.fault));
    else if (!proves_tip(doctor, &request, &message))
        conclude(check, LEVEL_PROBLEM,
                 _("It answers with status %d, and no proof of this circle. Check that the node "
                   "runs, and where the proxy sends its requests."),
                 message.status);
    else
        conclude(check, LEVEL_OK, _("It proves block %lld."), (long long)request.height);
}

static bool clock_is_ahead(const struct doctor *doctor, const struct signer *signer,
                           struct error *error)
{
    const struct url *relays[RELAYS_MAX];
    struct clock_check check = {
        .net = doctor->setup->net,
        .allow_local = doctor->setup->allow_local,
        .cancel = doctor->cancel,
        .signer = signer,
        .relays = relays,
        .relay_count = doctor->office->relay_count,
        .now = clock_now(),
        .past = books_tip(doctor->db, NEWEST).at,
    };
    for (size_t i = 0; i < check.relay_count; i++)
        relays[i] = &doctor->office->relays[i].url;
    struct clock_votes votes = clock_check_ask(&check);
    return votes.ahead > votes.right && !clock_check_fail(error);
}

static void check_clock(const struct doctor *doctor, const struct signer *signer)
{
    struct error error;
    struct check check = {doctor, N_("clock"), NULL};
    int64_t behind = books_tip(doctor->db, NEWEST).at - clock_now();
    struct timex state = {0};
    if (behind > NOTE_EARLY_S)
        conclude(check, LEVEL_PROBLEM, _("It is %lld s behind the last block. Set the clock."),
                 (long long)behind);
    else if (signer && clock_is_ahead(doctor, signer, &error))
        conclude(check, LEVEL_PROBLEM, "%s", error.message);
    else if (adjtimex(&state) == TIME_ERROR)
        conclude(check, LEVEL_WARNING,
                 _("Nothing keeps it right. Turn that on with \"timedatectl set-ntp true\"."));
    else
        conclude(check, LEVEL_OK, _("It isn't behind the last block."));
}

static void check_rates(const struct doctor *doctor)
{
    struct check check = {doctor, N_("rates"), NULL};
    const struct currency *ours = &doctor->office->currency;
    struct quote rates = {0};
    struct exchange exchange;
    rates_recall(doctor->db, &rates);
    struct day_text day = day_text(rates_day(&rates));
    if (rates.rate_count == 0)
        conclude(check, LEVEL_WARNING,
                 _("There are none, so circles with other currencies can't pay this one. Give "
                   "\"krog-node run\" --rates if they should."));
    else if (!quote_exchange(&exchange, &rates, ours, ours))
        conclude(check, LEVEL_WARNING,
                 _("They don't list %s, so circles with other currencies can't pay this one."),
                 ours->code);
    else if (!rates_may_be_quoted(&rates, doctor->office, clock_now()))
        conclude(check, LEVEL_PROBLEM,
                 _("They are of %s, and so aren't quoted. Check --rates, and the node's log."),
                 day.text);
    else if (clock_now() - rates.source_at > QUOTE_SOURCE_OLD_S)
        conclude(check, LEVEL_WARNING, _("They are of %s. Check --rates, and the node's log."),
                 day.text);
    else
        conclude(check, LEVEL_OK, _("They are of %s."), day.text);
}

/* What the running node has found. Of one that has stopped, only the disk is still news. */
static void check_health(const struct doctor *doctor)
{
    struct health health;
    health_read(&health, doctor->setup->home, doctor->db, doctor->office);
    for (size_t i = 0; i < health.trouble_count; i++) {
        const struct trouble *trouble = &health.troubles[i];
        if (health.process.runs || !trouble->relay)
            conclude((struct check){doctor, trouble->check, trouble->relay}, LEVEL_PROBLEM, "%s",
                     trouble->message);
    }
}

void doctor_examine(const struct doctor *doctor)
{
    struct check check = {doctor, N_("keys"), NULL};
    SCOPED(keyset) keyset = {0};
    struct error error;
    if (!keyset_load(&keyset, doctor->setup->home, &error) ||
        !keyset_serves(&keyset, doctor->office, &error))
        conclude(check, LEVEL_PROBLEM, "%s", error.message);
    else if (keyset.was_exposed)
        conclude(check, LEVEL_PROBLEM, "%s", keyset_exposure_text());
    else
        conclude(check, LEVEL_OK, _("They are this circle's."));

    check_health(doctor);
    check_clock(doctor, keyset.witness_count ? keyset_proposer(&keyset) : NULL);
    check_rates(doctor);
    check_api(doctor);
    roster_gather_names(doctor->setup, doctor->db, doctor->office, doctor->cancel);
    for (size_t i = 0; i < doctor->office->relay_count && !cancel_is_raised(doctor->cancel); i++)
        check_relay(doctor, &doctor->office->relays[i].url, keyset_prober(&keyset));
    struct archives archives = archives_of(doctor->office);
    for (size_t i = 0; i < archives.count && !cancel_is_raised(doctor->cancel); i++)
        check_relay(doctor, &archives.urls[i], keyset_prober(&keyset));
}

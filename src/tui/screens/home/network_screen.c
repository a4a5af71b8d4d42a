#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/sample/sample.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/home/network.h"
#include "wallet/text/phrase.h"

enum {
    OPERATOR_WIDTH = -16,
    FINGERPRINT_WIDTH = -18,
    FIGURE_WIDTH = 10,
    FIXED_WIDTH = 52, /* of all columns but the address */
    ADDRESS_WIDTH_MIN = 12,
    ADDRESS_WIDTH_MAX = 48,
    RECORD_DAYS = 30,
};

struct network_screen {
    struct network_report report;
    struct relay_tally records[RELAYS_MAX]; /* of this home's samples */
    struct sample drawn;
    bool has_sample;
    bool is_probing;
    bool awaits_relay; /* the probe's own: it shows the others first, and then listens on */
    struct error error;
};

static void network_free(void *state)
{
    struct network_screen *screen = state;
    network_report_clear(&screen->report);
    free(screen);
}

static void refresh(void *state)
{
    struct network_screen *screen = state;
    struct balance balance = live_state().balance;
    network_report_clear(&screen->report);
    if (network_recall(session_wallet(), &balance, &screen->report, &screen->error))
        screen->error.code = ERROR_NONE;

    const struct office *office = screen->report.office;
    struct day today = {clock_now() / SECONDS_PER_DAY};
    for (size_t i = 0; office && i < office->relay_count; i++)
        screen->records[i] = tally_sum(session_wallet()->db, &office->relays[i].url,
                                       (struct day){today.number - RECORD_DAYS + 1}, today);
}

/* What it learns of the relays is stored, and read from there. */
static bool probe(void *state, struct job *job, struct error *error)
{
    struct network_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    SCOPED(network_report) report = {0};
    bool awaits_all = screen->awaits_relay;
    screen->awaits_relay = false;
    if (!wallet || !network_probe(wallet, awaits_all, job_patience(job), &report, error))
        return false;
    for (size_t i = 0; !awaits_all && i < report.office->relay_count; i++)
        screen->awaits_relay |= report.relays[i].is_awaited;
    return true;
}

static void start_probe(void *state);

static void probed(void *state, const struct error *error)
{
    struct network_screen *screen = state;
    screen->is_probing = false;
    refresh(screen);
    if (error)
        job_keep_error(&screen->error, error);
    else if (screen->awaits_relay)
        start_probe(screen);
}

static void start_probe(void *state)
{
    static const struct job_type type = {.work = probe, .done = probed};
    struct network_screen *screen = state;
    if (!screen->is_probing)
        job_start_on(&type, screen);
    screen->is_probing = true;
}

static bool take_sample(void *state, struct job *job, struct error *error)
{
    struct network_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    struct reader *reader = wallet ? wallet_reader(wallet, error) : NULL;
    return reader && sample_take(reader, SAMPLE_USUAL, job_patience(job), &screen->drawn, error);
}

static void sampled(void *state, const struct error *error)
{
    struct network_screen *screen = state;
    refresh(screen);
    screen->has_sample = !error;
    job_keep_error(&screen->error, error);
}

static void start_sample(void *state)
{
    static const struct job_type type = {.work = take_sample, .done = sampled};
    (void)state;
    job_run(&type, _("Checking the copies"));
}

static int address_width(const struct view *view)
{
    size_t width = max_size(view_width(view), FIXED_WIDTH + ADDRESS_WIDTH_MIN) - FIXED_WIDTH;
    return -(int)min_size(width, ADDRESS_WIDTH_MAX);
}

static void describe_relay(struct view *view, const struct network_report *report, size_t index)
{
    const struct office_relay *relay = &report->office->relays[index];
    const struct relay_health *health = &report->relays[index].health;
    int64_t newest = report->relays[index].newest_block;
    struct row *row = view_row(view);
    row_column(row, address_width(view), STYLE_PLAIN, "%s", relay->url.text);
    row_column(row, OPERATOR_WIDTH, STYLE_PLAIN, "%s", relay->operator_name);
    row_column(row, FIGURE_WIDTH, STYLE_PLAIN, health->round_trip_ms < 0 ? "–" : _("%lld ms"),
               (long long)health->round_trip_ms);
    row_column(row, FIGURE_WIDTH, STYLE_PLAIN, newest == 0 ? "–" : _("block %lld"),
               (long long)newest);
    if (health->failures > 0)
        row_add(row, STYLE_BAD, _("failing"));
    else if (live_state().relays >> index & 1)
        row_add(row, STYLE_GOOD, _("live"));
    if (health->fault != FAULT_NONE)
        row_add(view_pair(view, "", health->failures > 0 ? STYLE_WARNING : STYLE_QUIET,
                          _("Last fault: %s"), fault_text(health->fault)),
                STYLE_CLOCK, " · %s", phrase_ago(health->fault_at, clock_now()).text);
}

static void describe_copies(struct view *view, const struct network_screen *screen, size_t index)
{
    const struct sample *sample = &screen->drawn;
    for (size_t i = 0; screen->has_sample && i < sample->relay_count; i++) {
        const struct sampled_relay *relay = &sample->relays[i];
        AUTO_FREE char *verdict = sample_text(sample, relay);
        if (url_equal(&relay->url, &screen->report.office->relays[index].url))
            view_pair(view, "", relay->held < sample->asked ? STYLE_BAD : STYLE_GOOD,
                      _("Sample: %s"), verdict);
    }
    AUTO_FREE char *record = tally_text(&screen->records[index]);
    if (screen->records[index].calls > screen->has_sample)
        view_pair(view, "", STYLE_QUIET, _("Last %d days: %s"), RECORD_DAYS, record);
}

static void describe_witnesses(struct view *view, const struct network_report *report)
{
    const struct office *office = report->office;
    const struct shares *shares = &report->shares;
    struct row *title = view_text(view, STYLE_STRONG, _("Witnesses"));
    row_add(title, STYLE_QUIET, " · ");
    row_add(title, STYLE_QUIET, _("a block needs %zu of %zu"), office->quorum,
            office->signer_count);
    for (size_t i = 0; i < office->signer_count; i++) {
        struct row *row = view_row(view);
        row_column(row, FINGERPRINT_WIDTH, STYLE_PLAIN, "%s",
                   key_fingerprint(&office->signers[i]).text);
        row_column(row, address_width(view) + OPERATOR_WIDTH - FINGERPRINT_WIDTH, STYLE_PLAIN, "%s",
                   office->signer_operators[i]);
        if (office->signer_count > 1 && shares->blocks > 0)
            row_add(row, STYLE_CLOCK, _("in %zu of %zu recent blocks"), shares->signed_by[i],
                    shares->blocks);
    }
}

static void describe_report(struct view *view, const struct network_screen *screen)
{
    const struct network_report *report = &screen->report;
    view_text(view, STYLE_STRONG, _("Relays"));
    for (size_t i = 0; i < report->office->relay_count; i++) {
        describe_relay(view, report, i);
        describe_copies(view, screen, i);
    }
    if (phrase_bootstrap(report->office)[0])
        view_text(view, STYLE_WARNING, "%s", phrase_bootstrap(report->office));
    view_gap(view);
    describe_witnesses(view, report);
    view_gap(view);
    view_text(view, STYLE_STRONG, _("How the balance was proven"));
    struct phrases steps = phrase_proof_steps(report);
    for (size_t i = 0; i < steps.count; i++)
        view_pair(view, phrase_format("%zu", i + 1).text, STYLE_PLAIN, "%s", steps.lines[i].text);
}

static void describe(void *state, struct view *view)
{
    struct network_screen *screen = state;
    if (screen->report.office)
        describe_report(view, screen);
    view_error(view, &screen->error);
    if (screen->is_probing)
        row_add(view_status(view), STYLE_CLOCK, _("Asking the relays…"));
    live_describe(view_status(view));
    if (session_net()) {
        view_action(view, 'r', _("ask again"), start_probe);
        view_action(view, 'c', _("check the copies"), start_sample);
    }
}

void network_open(void)
{
    static const struct screen_type type = {describe, refresh, network_free};
    struct network_screen *screen = xcalloc(1, sizeof *screen);
    screen_open(&type, screen);
    if (session_net())
        start_probe(screen);
}

/* The command relays. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/period_typed.h"
#include "node/ledger/books.h"
#include "node/sync/roster.h"
#include "reader/sample/tally.h"

static void put_tally(struct buf *out, const struct relay_tally *tally)
{
    json_put_int(out, "samples", tally->calls);
    json_put_int(out, "answered", tally->answered);
    json_put_int(out, "asked", tally->asked);
    json_put_int(out, "held", tally->held);
    if (tally->answered > 0)
        json_put_int(out, "round_trip_ms", tally->round_trip_ms / tally->answered);
    else
        json_put_null(out, "round_trip_ms");
}

/* People are shown only the days on which it fell short. */
static void show_relay(struct task *task, const struct url *url, struct day first, struct day last)
{
    const struct office_relay *listed = roster_find_relay(task->office, url);
    struct relay_tally sum = tally_sum(task->db, url, first, last);
    AUTO_FREE char *operator_name = listed ? text_safe(listed->operator_name) : NULL;
    AUTO_FREE char *summary = tally_text(&sum);
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "url", url->text);
    json_put_text(&task->out, "operator", operator_name);
    put_tally(&task->out, &sum);
    task_say(task, "%s%s%s\n  %s", url->text, listed ? " · " : "", listed ? operator_name : "",
             summary);

    json_open_array(&task->out, "days");
    SCOPED(rows) days =
        db_query(task->db,
                 "SELECT day FROM relay_days WHERE url = ?1 AND day BETWEEN ?2 AND ?3 ORDER BY day",
                 db_text(url->text), db_int(first.number), db_int(last.number));
    while (rows_next(&days)) {
        struct day day = {rows_int(&days, 0)};
        struct relay_tally tally = tally_sum(task->db, url, day, day);
        json_open_object(&task->out, NULL);
        json_put_text(&task->out, "day", day_text(day).text);
        put_tally(&task->out, &tally);
        json_close_object(&task->out);
        AUTO_FREE char *text = tally_text(&tally);
        if (tally.answered < tally.calls || tally.held < tally.asked)
            task_say(task, "    %s: %s", day_text(day).text, text);
    }
    json_close_array(&task->out);
    json_close_object(&task->out);
}

bool task_relays(struct task *task, struct error *error)
{
    struct day today = {clock_now() / SECONDS_PER_DAY};
    struct period period = period_around(today, PERIOD_MONTH, 0);
    if (task->line.argument_count && !period_parse(&period, task->line.arguments[0], today, error))
        return false;
    struct day began = {books_tip(task->db, 1).at / SECONDS_PER_DAY};
    struct day last = period.has_last ? period.last : today;
    struct day first = period.has_first ? period.first : began;
    json_put_text(&task->out, "from", day_text(first).text);
    json_put_text(&task->out, "to", day_text(last).text);
    task_say(task, _("From %s to %s, by a sample each minute while the node ran:"),
             day_text(first).text, day_text(last).text);

    json_open_array(&task->out, "relays");
    for (size_t i = 0; i < task->office->relay_count; i++)
        show_relay(task, &task->office->relays[i].url, first, last);
    SCOPED(rows) rows =
        db_query(task->db, "SELECT DISTINCT url FROM relay_days WHERE day BETWEEN ?1 AND ?2",
                 db_int(first.number), db_int(last.number));
    for (struct url url; rows_next(&rows);)
        if (url_parse(&url, rows_text(&rows, 0), URL_RELAY, NULL) &&
            !roster_find_relay(task->office, &url))
            show_relay(task, &url, first, last);
    json_close_array(&task->out);
    return db_check(task->db, error);
}

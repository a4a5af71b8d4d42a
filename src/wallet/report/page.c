#include "wallet/report/page.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/report/outline.h"

#include <langinfo.h>
#include <time.h>

/* A chart's geometry is in whole units, since printf() writes fractions as the locale does. */
enum {
    CHART_WIDTH = 7000,
    PLOT_TOP = 170,
    PLOT_HEIGHT = 1100,
    CHART_HEIGHT = PLOT_TOP + PLOT_HEIGHT + 200,
    DIGIT_WIDTH = 68,
    TEXT_HEIGHT = 105,
    TEXT_HEIGHT_MIN = 65,
    BAR_WIDTH_MAX = 420,
    GRID_STEPS_MAX = 4,
    DECIMAL = 10
};

static const char style[] =
    "svg { display: block; width: 100%; margin: 2mm 0 }\n"
    "svg text { fill: #55605c; text-anchor: middle }\n"
    "svg .scale { text-anchor: end }\n"
    "svg .value { fill: #1c2321; stroke: #fff; stroke-width: 40; paint-order: stroke }\n"
    "line { stroke: #d9dedc; stroke-width: 7 } .zero { stroke: #55605c }\n"
    "rect { fill: #2f8570 } rect.below { fill: #c8703a }\n"
    ".decisions td:first-child { white-space: nowrap }\n";

struct bar {
    struct amount amount;
    struct day_text label; /* or empty */
};

/* From amounts to a chart's units. */
struct scale {
    int64_t step; /* between grid lines */
    int64_t top;
    int64_t bottom;
};

static struct scale scale_for(const struct bar *bars, size_t count)
{
    static const int64_t multiples[] = {1, 2, 5};
    int64_t most = 0;
    int64_t least = 0;
    for (size_t i = 0; i < count; i++) {
        most = max_int64(most, bars[i].amount.minor);
        least = min_int64(least, bars[i].amount.minor);
    }
    for (int64_t power = 1;; power *= DECIMAL) {
        for (size_t i = 0; i < ARRAY_LEN(multiples); i++) {
            int64_t step = multiples[i] * power;
            if (most - least <= GRID_STEPS_MAX * step)
                return (struct scale){step, (most + step - 1) / step * step,
                                      (least - step + 1) / step * step};
        }
    }
}

static int y_of(struct scale scale, int64_t minor)
{
    return PLOT_TOP +
           (int)(PLOT_HEIGHT * (double)(scale.top - minor) / (double)(scale.top - scale.bottom));
}

static void add_label(struct buf *out, const char *class_name, int x, int y, const char *text)
{
    buf_addf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class_name, x, y);
    html_text(out, text);
    buf_add_text(out, "</text>\n");
}

static int width_of(const char *text)
{
    return DIGIT_WIDTH * ((int)text_width(text) + 1);
}

/* Nothing if all the bars are 0. They show their amounts, and their labels, where those fit. */
static void add_chart(struct buf *out, const char *description, const struct bar *bars,
                      size_t count, const struct currency *currency)
{
    struct scale scale = scale_for(bars, count);
    if (scale.top == scale.bottom)
        return;
    buf_addf(out, "<svg viewBox=\"0 0 %d %d\" font-size=\"%d\" role=\"img\">\n", CHART_WIDTH,
             CHART_HEIGHT, TEXT_HEIGHT);
    html_element(out, "title", NULL, description);
    int left = width_of(
        phrase_amount((struct amount){-max_int64(scale.top, -scale.bottom)}, currency).text);
    for (int64_t minor = scale.bottom; minor <= scale.top; minor += scale.step) {
        int y = y_of(scale, minor);
        buf_addf(out, "<line class=\"%s\" x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>\n",
                 minor ? "grid" : "zero", left, CHART_WIDTH, y, y);
        add_label(out, "scale", left - DIGIT_WIDTH, y + TEXT_HEIGHT / 3,
                  phrase_amount((struct amount){minor}, currency).text);
    }

    int slot = (CHART_WIDTH - left) / (int)count;
    int width = (int)min_int64(slot * 3 / 4, BAR_WIDTH_MAX);
    int label_width = width_of(bars[0].label.text);
    int value_height = (int)min_int64(TEXT_HEIGHT * slot / (left - DIGIT_WIDTH), TEXT_HEIGHT);
    size_t label_every = (size_t)(label_width / slot) + 1;
    for (size_t i = 0; i < count; i++) {
        int64_t minor = bars[i].amount.minor;
        int middle = left + (CHART_WIDTH - left) * (2 * (int)i + 1) / (2 * (int)count);
        int top = y_of(scale, max_int64(minor, 0));
        struct phrase value = phrase_amount(bars[i].amount, currency);
        buf_addf(out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\">",
                 minor < 0 ? "below" : "above", middle - width / 2, top, width,
                 y_of(scale, min_int64(minor, 0)) - top);
        html_element(out, "title", NULL, value.text);
        buf_add_text(out, "</rect>\n");
        if (minor != 0 && value_height >= TEXT_HEIGHT_MIN) {
            buf_addf(out, "<g font-size=\"%d\">", value_height);
            add_label(out, "value", middle, top - TEXT_HEIGHT / 3, value.text);
            buf_add_text(out, "</g>\n");
        }
        if (*bars[i].label.text && i % label_every == 0 && middle + label_width / 2 <= CHART_WIDTH)
            add_label(out, "label", middle, CHART_HEIGHT - TEXT_HEIGHT / 3, bars[i].label.text);
    }
    buf_add_text(out, "</svg>\n");
}

static void add_heading(struct buf *out, const struct outline_section *section)
{
    html_element(out, "h2", NULL, section->title);
    if (*section->note.text)
        html_element(out, "p", "quiet", section->note.text);
}

static void add_section(struct buf *out, const struct outline *outline, enum outline_part part)
{
    const struct outline_section *section = &outline->sections[part];
    if (!section->title)
        return;
    buf_add_text(out, part == PART_DECISIONS ? "<section class=\"decisions\">\n" : "<section>\n");
    add_heading(out, section);
    if (section->row_count > 0) {
        struct html_table table = html_table_begin(out, section->columns, section->column_count);
        for (size_t i = 0; i < section->row_count; i++)
            html_table_row(&table, section->rows[i].is_total ? "total" : NULL,
                           (const char *const *)section->rows[i].cells);
        html_table_end(&table);
    }
    buf_add_text(out, "</section>\n");
}

static void add_pair(struct buf *out, const struct outline *outline, enum outline_part left,
                     enum outline_part right)
{
    buf_add_text(out, "<div class=\"columns\">\n");
    add_section(out, outline, left);
    add_section(out, outline, right);
    buf_add_text(out, "</div>\n");
}

/* On paper, a chart stands in the place of the table. */
static void add_turnover(struct buf *out, const struct outline *outline,
                         const struct report *report)
{
    AUTO_FREE struct bar *bars = xcalloc(report->span_count, sizeof *bars);
    for (size_t i = 0; i < report->span_count; i++) {
        const struct report_span *span = &report->spans[i];
        bars[i] = (struct bar){span->payments.amount, report_span_text(report, span)};
        struct tm date;
        if (report->unit == PERIOD_MONTH && report->span_count <= PERIOD_YEAR &&
            gmtime_r(&(time_t){span->first.number * SECONDS_PER_DAY}, &date))
            text_copy(bars[i].label.text, sizeof bars[i].label.text,
                      nl_langinfo(ABMON_1 + date.tm_mon));
    }
    buf_add_text(out, "<section>\n");
    add_heading(out, &outline->sections[PART_TURNOVER]);
    add_chart(out, _("Turnover"), bars, report->span_count, &report->office->currency);
    if (report->payments.count == 0)
        html_element(out, "p", NULL, _("There were no payments."));
    buf_add_text(out, "</section>\n");
}

static void add_spread(struct buf *out, const struct outline *outline, const struct report *report)
{
    struct bar bars[SPREAD_MAX];
    for (size_t i = 0; i < report->spread_count; i++)
        bars[i] = (struct bar){.amount = report->spread[i]};
    const char *caption = _("The members' balances, from the largest debt to the largest credit.");
    buf_add_text(out, "<section>\n");
    add_heading(out, &outline->sections[PART_MEMBERS]);
    if (report->debts.count + report->credits.count > 0) {
        html_element(out, "p", "quiet", caption);
        add_chart(out, caption, bars, report->spread_count, &report->office->currency);
    }
    buf_add_text(out, "</section>\n");
}

void report_page(struct buf *out, const struct report *report)
{
    SCOPED(outline) outline = {0};
    outline_make(&outline, report);
    html_begin(out, phrase_format("%s · %s", report->office->name, outline.subtitle.text).text,
               style);
    html_element(out, "h1", NULL, report->office->name);
    html_element(out, "p", "quiet", outline.subtitle.text);
    buf_add_text(out, "<dl class=\"figures\">\n");
    for (size_t i = 0; i < ARRAY_LEN(outline.figures); i++) {
        buf_add_text(out, "<div>");
        html_element(out, "dt", NULL, outline.figures[i].label);
        html_element(out, "dd", NULL, outline.figures[i].value.text);
        buf_add_text(out, "</div>\n");
    }
    buf_add_text(out, "</dl>\n");
    if (*outline.warning.text)
        html_element(out, "p", "warning", outline.warning.text);
    add_turnover(out, &outline, report);
    add_pair(out, &outline, PART_RESERVE, PART_ACCOUNTS);
    add_spread(out, &outline, report);
    add_pair(out, &outline, PART_DEBTS, PART_CREDITS);
    for (enum outline_part part = PART_PROJECTS; part < PART_COUNT; part++)
        add_section(out, &outline, part);

    buf_add_text(out, "<footer>\n");
    struct phrases proof = provenance_phrases(&report->provenance);
    for (size_t i = 0; i < proof.count; i++)
        html_element(out, "p", i == 0 ? NULL : "warning", proof.lines[i].text);
    html_element(out, "p", NULL,
                 phrase_format(_("Anyone with the circle's link can check these figures: krog "
                                 "report %s. The circle's id, and the last block's digest:"),
                               period_text(report->period).text)
                     .text);
    html_element(out, "div", "key", digest_hex(&report->office->pin.id).text);
    html_element(out, "div", "key", digest_hex(&report->provenance.digest).text);
    buf_add_text(out, "</footer>\n");
    html_end(out);
}

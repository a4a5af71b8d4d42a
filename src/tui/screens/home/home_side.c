#include "tui/screens/home/home_side.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/live.h"
#include "tui/app/session.h"
#include "wallet/market/news.h"
#include "wallet/shop/standing.h"
#include "wallet/shop/takings.h"

enum {
    OFFERS_MAX = 5,
    CHARTED_DAYS_MIN = 7,
    CHART_HEIGHT = 5,
    TALL_CHART_HEIGHT = 10
};

static void read_shop(struct home_side *side, struct wallet *wallet)
{
    SCOPED(calendar) calendar = {0};
    SCOPED(takings) today = {0};
    if (!calendar_load(&calendar, wallet, NULL))
        return;
    takings_read_open(
        &today, wallet,
        calendar_interval(&calendar,
                          period_around(calendar_day(&calendar, clock_now()), PERIOD_DAY, 0)));
    size_t open = today.open.count;
    if (open > 0)
        phrases_add(&side->awaiting, phrase_format(ngettext("%zu open request of today (R)",
                                                            "%zu open requests of today (R)", open),
                                                   open));
}

static void read_offers(struct home_side *side, struct wallet *wallet)
{
    AUTO_FREE struct advert *adverts = xcalloc(OFFERS_MAX, sizeof *adverts);
    size_t count = market_newest(wallet, adverts, OFFERS_MAX);
    for (size_t i = 0; i < count; i++) {
        struct phrase price = advert_price(&adverts[i]);
        phrases_add(&side->offers,
                    phrase_format("%s: %s%s%s", advert_type(&adverts[i]), adverts[i].listing.title,
                                  *price.text ? " · " : "", price.text));
    }
}

/* The days before the first entry say nothing, and are left out. */
static void read_chart(struct home_side *side, struct wallet *wallet)
{
    struct balance balance = live_state().balance;
    if (!history_plot(wallet, &balance, clock_now(), side->chart, CHART_DAYS))
        return;
    side->charted = CHART_DAYS;
    while (side->charted > 0 && side->chart[CHART_DAYS - side->charted] == 0)
        side->charted--;
    side->is_by_entry = side->charted < CHARTED_DAYS_MIN;
    if (!side->is_by_entry)
        return;
    AUTO_FREE struct posting *postings = xcalloc(CHART_DAYS, sizeof *postings);
    side->charted = postings_recent(wallet, postings, CHART_DAYS);
    for (size_t i = 0; i < side->charted; i++)
        side->chart[CHART_DAYS - 1 - i] = postings[i].balance.minor;
}

void home_side_read(struct home_side *side)
{
    struct wallet *wallet = session_wallet();
    *side = (struct home_side){0};
    read_chart(side, wallet);
    side->awaiting = market_news_phrases(market_news(wallet));
    size_t due = standing_count_due(wallet);
    if (due > 0)
        phrases_add(&side->awaiting, phrase_format(ngettext("%zu standing order due (S)",
                                                            "%zu standing orders due (S)", due),
                                                   due));
    read_shop(side, wallet);
    read_offers(side, wallet);
}

static void describe_chart(struct view *view, const struct home_side *side)
{
    struct currency currency = session_currency();
    size_t days = min_size(side->charted, view_width(view));
    const int64_t *shown = side->chart + CHART_DAYS - days;
    struct amount lowest = {shown[0]};
    struct amount highest = lowest;
    for (size_t i = 1; i < days; i++) {
        lowest.minor = min_int64(lowest.minor, shown[i]);
        highest.minor = max_int64(highest.minor, shown[i]);
    }
    view_title(view, "%s",
               side->is_by_entry ? _("Your balance, entry by entry")
                                 : phrase_format(_("Your balance over %zu days"), days).text);
    view_chart(view, shown, days, view_is_tall(view) ? TALL_CHART_HEIGHT : CHART_HEIGHT);
    view_text(view, STYLE_QUIET, _("Lowest %s, highest %s"), phrase_amount(lowest, &currency).text,
              phrase_amount(highest, &currency).text);
    view_gap(view);
}

bool home_side_describe(struct view *view, const struct home_side *side)
{
    bool has_any = side->charted > 1 || side->awaiting.count > 0 || side->offers.count > 0;
    struct view *beside = has_any ? view_beside(view) : NULL;
    if (!beside)
        return false;
    if (side->charted > 1)
        describe_chart(beside, side);
    if (side->awaiting.count > 0)
        view_text(beside, STYLE_STRONG, _("Awaiting you"));
    view_phrases(beside, STYLE_WARNING, side->awaiting);
    view_gap(beside);
    if (side->offers.count > 0)
        view_text(beside, STYLE_STRONG, _("New on the market"));
    for (size_t i = 0; i < side->offers.count; i++)
        row_add(view_row(beside), STYLE_PLAIN, "%s", side->offers.lines[i].text);
    return true;
}

void home_side_describe_briefly(struct view *view, const struct home_side *side)
{
    struct row *row = NULL;
    for (size_t i = 0; i < side->awaiting.count; i++) {
        if (row)
            row_add(row, STYLE_WARNING, " · %s", side->awaiting.lines[i].text);
        else
            row = view_text(view, STYLE_WARNING, "%s", side->awaiting.lines[i].text);
    }
}

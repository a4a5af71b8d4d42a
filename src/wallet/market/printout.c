#include "wallet/market/printout.h"

#include "base/html.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "core/ledger/day.h"
#include "formats/csv.h"

void printout_csv(struct buf *out, struct wallet *wallet, const struct catalogue *catalogue)
{
    static const char *const headings[] = {"id",       "type",   "title",      "text",  "price",
                                           "currency", "per",    "categories", "place", "key",
                                           "name",     "circle", "expires"};
    SCOPED(csv) csv = {0};
    for (size_t i = 0; i < ARRAY_LEN(headings); i++)
        csv_put_text(&csv, headings[i]);
    csv_end_row(&csv);
    struct advert advert;
    const struct listing *listing = &advert.listing;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (!advert_load(wallet, catalogue->found[i], &advert))
            continue;
        csv_put_text(&csv, listing->id);
        csv_put_text(&csv, listing->is_want ? "want" : "offer");
        csv_put_text(&csv, listing->title);
        csv_put_text(&csv, listing->text);
        if (listing->has_price)
            csv_put_amount(&csv, listing->price);
        else
            csv_put_text(&csv, NULL);
        csv_put_text(&csv, listing->currency.code);
        csv_put_text(&csv, listing->has_price ? price_unit_name(listing->per) : NULL);
        csv_put_text(&csv, listing_categories(listing).text);
        csv_put_text(&csv, listing->place);
        csv_put_text(&csv, key_hex(&listing->author).text);
        csv_put_text(&csv, advert.name.text);
        csv_put_text(&csv, digest_hex(&listing->circle).text);
        csv_put_text(&csv, day_text((struct day){listing->expires / SECONDS_PER_DAY}).text);
        csv_end_row(&csv);
    }
    buf_add(out, csv.text.data, csv.text.length);
}

/* Where a listing stands on the page. */
struct page_place {
    int64_t number;
    bool is_want;
    char *category; /* folded; empty ones come last */
    char *title;
};

static int compare_places(const void *first, const void *second)
{
    const struct page_place *a = first;
    const struct page_place *b = second;
    if (a->is_want != b->is_want)
        return a->is_want - b->is_want;
    if (!*a->category != !*b->category)
        return !*a->category - !*b->category;
    int order = strcmp(a->category, b->category);
    return order ? order : strcmp(a->title, b->title);
}

static void print_advert(struct buf *out, struct wallet *wallet, const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    buf_add_text(out, "<section class=\"listing\"><p>");
    html_element(out, "strong", NULL, listing->title);
    html_element(out, "span", "price", advert_price(advert).text);
    buf_add_text(out, "</p>");
    const char *rest = listing->text;
    for (char *line; (line = prose_next_line(&rest)); free(line))
        html_element(out, "p", NULL, line);
    SCOPED(buf) by = {0};
    buf_add_text(&by, advert_owner(advert).text);
    if (*listing->place)
        buf_addf(&by, " · %s", listing->place);
    if (advert->is_abroad)
        buf_addf(&by, " · %s", circle_label(wallet, &listing->circle).text);
    html_element(out, "p", "quiet", by.data);
    buf_add_text(out, "</section>\n");
}

void printout_html(struct buf *out, struct wallet *wallet, const struct catalogue *catalogue)
{
    AUTO_FREE struct page_place *places = NULL;
    size_t count = 0;
    struct advert advert;
    const struct listing *listing = &advert.listing;
    for (size_t i = 0; i < catalogue->count; i++)
        if (advert_load(wallet, catalogue->found[i], &advert))
            ARRAY_PUSH(places, count,
                       ((struct page_place){advert.number, listing->is_want,
                                            text_folded(listing->categories[0]),
                                            text_folded(listing->title)}));
    array_sort(places, count, sizeof *places, compare_places);

    struct phrase title =
        phrase_format(_("Offers and wants in %s"), circle_label(wallet, &wallet->link.pin.id).text);
    html_begin(out, title.text,
               ".listing{margin:0 0 .8em}.listing p{margin:0;overflow-wrap:anywhere}"
               ".price{float:right;margin-left:1em}");
    html_element(out, "h1", NULL, title.text);
    html_element(out, "p", "quiet", phrase_date(clock_now()).text);
    for (size_t i = 0; i < count; i++) {
        if (!advert_load(wallet, places[i].number, &advert))
            continue;
        bool starts_part = i == 0 || places[i].is_want != places[i - 1].is_want;
        if (starts_part)
            html_element(out, "h2", NULL, listing->is_want ? _("Wants") : _("Offers"));
        if (starts_part ? *places[i].category
                        : !text_equal(places[i].category, places[i - 1].category))
            html_element(out, "h3", NULL,
                         listing->category_count > 0 ? listing->categories[0] : _("Other"));
        print_advert(out, wallet, &advert);
    }
    html_end(out);
    for (size_t i = 0; i < count; i++) {
        free(places[i].category);
        free(places[i].title);
    }
}

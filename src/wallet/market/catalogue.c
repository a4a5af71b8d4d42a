/* Searching the listings in memory, quickly enough for each key. */
#include "wallet/market/adverts.h"

#include "base/memory.h"
#include "base/text.h"
#include "wallet/market/partners.h"

struct catalogue_item {
    int64_t number;
    size_t start; /* of its folded words, which end with a NUL */
};

void catalogue_clear(struct catalogue *catalogue)
{
    free(catalogue->items);
    free(catalogue->found);
    buf_clear(&catalogue->words);
    *catalogue = (struct catalogue){0};
}

static bool has_circle(const struct link_list *circles, const struct digest *circle)
{
    for (size_t i = 0; i < circles->count; i++)
        if (digest_equal(&circles->items[i].pin.id, circle))
            return true;
    return false;
}

void catalogue_load(struct catalogue *catalogue, struct wallet *wallet,
                    const struct advert_choice *choice)
{
    catalogue_clear(catalogue);
    SCOPED(link_list) circles = {0};
    ARRAY_PUSH(circles.items, circles.count, wallet->link);
    if (choice->with_partners)
        partners_list(wallet, &circles);
    struct hex_text author = choice->author ? key_hex(choice->author) : (struct hex_text){0};
    SCOPED(rows) rows = db_query(
        wallet->db,
        "WITH owners AS MATERIALIZED (SELECT circle, account,"
        " folded(coalesce(m.name, '') || ' ' || coalesce(c.name, '')) AS names FROM roll"
        " LEFT JOIN members m USING (circle, account) LEFT JOIN contacts c USING (circle, account)"
        " WHERE is_member AND ?3 IN ('', account))"
        " SELECT listing, l.circle, folded, names FROM listings l INDEXED BY listings_by_age"
        " CROSS JOIN owners o ON account = author AND o.circle = l.circle"
        " WHERE expires > ?1 AND is_want != ?2"
        " ORDER BY published_at DESC, listing DESC",
        db_int(clock_now()),
        db_int(choice->sort == OFFERS_AND_WANTS ? -1 : choice->sort == OFFERS_ONLY),
        db_text(author.text));
    while (rows_next(&rows)) {
        struct digest circle = rows_digest(&rows, 1);
        if (!has_circle(&circles, &circle))
            continue;
        struct catalogue_item item = {rows_int(&rows, 0), catalogue->words.length};
        ARRAY_PUSH(catalogue->items, catalogue->item_count, item);
        buf_addf(&catalogue->words, "%s %s", rows_text(&rows, 2), rows_text(&rows, 3));
        buf_add_char(&catalogue->words, '\0');
    }
}

void catalogue_search(struct catalogue *catalogue, const char *typed)
{
    AUTO_FREE char *folded = text_folded(typed);
    AUTO_FREE const char **sought = NULL;
    size_t sought_count = 0;
    for (char *rest = folded, *word; (word = strsep(&rest, " "));)
        if (*word)
            ARRAY_PUSH(sought, sought_count, word);
    catalogue->count = 0;
    for (size_t i = 0; i < catalogue->item_count; i++) {
        const char *words = catalogue->words.data + catalogue->items[i].start;
        size_t held = 0;
        while (held < sought_count && strstr(words, sought[held]))
            held++;
        if (held == sought_count)
            ARRAY_PUSH(catalogue->found, catalogue->count, catalogue->items[i].number);
    }
}

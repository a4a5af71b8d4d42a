#include "core/wire/listing.h"

#include "base/character.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "core/nostr/draft.h"

enum {
    MINOR_A_UNIT = 100,
    RADIX = 10
};

#define LAST_MOMENT INT64_C(253402214400) /* whose year has four digits in every zone */

static const char *const unit_names[PRICE_UNIT_COUNT] = {
    [PER_HOUR] = "hour", [PER_DAY] = "day", [PER_WEEK] = "week", [PER_MONTH] = "month"};

const char *price_unit_name(enum price_unit unit)
{
    return unit < PRICE_UNIT_COUNT ? unit_names[unit] : NULL;
}

enum price_unit price_unit_from_name(const char *name)
{
    enum price_unit unit = PER_MONTH;
    while (unit > PER_ITEM && !text_equal(unit_names[unit], name))
        unit--;
    return unit;
}

static void copy_line(char *out, size_t size, const char *text)
{
    AUTO_FREE char *safe = text_safe(text ? text : "");
    AUTO_FREE char *trimmed = text_trimmed(safe);
    text_copy(out, size, trimmed);
}

/* "3", "3.5" or "3.50". A finer price would have to be rounded, and so is none. */
static bool read_units(struct amount *amount, const char *text)
{
    if (!text)
        return false;
    AUTO_FREE char *whole = xstrndup(text, strcspn(text, "."));
    if (!text_to_int(whole, AMOUNT_MAX / MINOR_A_UNIT, &amount->minor))
        return false;
    amount->minor *= MINOR_A_UNIT;
    const char *rest = text + strlen(whole);
    rest += *rest == '.';
    for (int64_t worth = RADIX; *rest; rest++, worth /= RADIX) {
        if (!is_digit(*rest) || (worth == 0 && *rest != '0'))
            return false;
        amount->minor += worth * (*rest - '0');
    }
    return true;
}

static void read_price(struct listing *listing, const struct tag *price)
{
    const char *unit = tag_value(price, 3);
    listing->per = price_unit_from_name(unit);
    listing->has_price = read_units(&listing->price, tag_value(price, 1)) &&
                         currency_parse(&listing->currency, tag_value(price, 2)) &&
                         (!unit || !*unit || listing->per != PER_ITEM);
}

static void read_topic(struct listing *listing, const char *topic)
{
    if (text_equal(topic, "want")) {
        listing->is_want = true;
    } else if (!text_equal(topic, "offer") && listing->category_count < CATEGORIES_MAX) {
        char *category = listing->categories[listing->category_count];
        copy_line(category, CATEGORY_SIZE, topic);
        listing->category_count += *category != '\0';
    }
}

bool listing_from_event(struct listing *listing, const struct event *event)
{
    struct tags tags = event_tags(event);
    const char *id = tags_text(tags, "d");
    *listing = (struct listing){.author = event->author, .created_at = event->created_at};
    copy_line(listing->id, sizeof listing->id, id);
    copy_line(listing->title, sizeof listing->title, tags_text(tags, "title"));
    if (event->kind != KIND_LISTING || !*listing->id || !text_equal(id, listing->id) ||
        !*listing->title || !digest_from_hex(&listing->circle, tags_text(tags, "c")) ||
        event->created_at > LAST_MOMENT - LISTING_LIFE_S)
        return false;

    const char *summary = tags_text(tags, "summary");
    AUTO_FREE char *text = prose_safe(*event->content || !summary ? event->content : summary);
    text_copy(listing->text, sizeof listing->text, text);
    copy_line(listing->place, sizeof listing->place, tags_text(tags, "location"));
    read_price(listing, tags_one(tags, "price"));
    for (size_t i = 0; i < tags.count; i++)
        if (tag_is(&tags.items[i], "t"))
            read_topic(listing, tag_value(&tags.items[i], 1));
    listing->is_sold = text_equal(tags_text(tags, "status"), "sold");
    if (!tags_int(tags, "published_at", &listing->published_at) ||
        listing->published_at > event->created_at)
        listing->published_at = event->created_at;
    if (!tags_int(tags, "expiration", &listing->expires))
        listing->expires = event->created_at + LISTING_LIFE_S;
    listing->expires = min_int64(listing->expires, LAST_MOMENT);
    return true;
}

/*
 * Copies the tags of this name, or with NULL those that mean nothing here. Says if there were any.
 */
static bool carry_over(struct draft *draft, const struct event *old, const char *name)
{
    static const char *const own[] = {
        "d",     "c", "title",  "summary",   "location", "published_at",
        "price", "t", "status", "expiration"};
    size_t before = draft->tag_count;
    for (size_t i = 0; old && i < old->tag_count; i++) {
        const struct tag *tag = &old->tags[i];
        bool is_own = false;
        for (size_t k = 0; k < ARRAY_LEN(own); k++)
            is_own |= tag_is(tag, own[k]);
        if ((name ? tag_is(tag, name) : !is_own) && tags_are_plain((struct tags){tag, 1}))
            draft_copy_tag(draft, tag);
    }
    return draft->tag_count > before;
}

/* A price that couldn't be shown in the listing's currency was not taken away by its owner. */
static bool keeps_price(const struct listing *now, const struct listing *was)
{
    bool was_shown = was->has_price && currency_equal(&was->currency, &now->currency);
    return now->has_price
               ? was_shown && was->price.minor == now->price.minor && was->per == now->per
               : !was_shown;
}

static bool keeps_topics(const struct listing *now, const struct listing *was)
{
    bool is_same = now->is_want == was->is_want && now->category_count == was->category_count;
    for (size_t i = 0; is_same && i < now->category_count; i++)
        is_same = text_equal(now->categories[i], was->categories[i]);
    return is_same;
}

struct event *listing_to_event(const struct listing *listing)
{
    return listing_replacing(listing, NULL);
}

struct event *listing_replacing(const struct listing *listing, const struct event *old)
{
    struct listing was = {0};
    if (old && !listing_from_event(&was, old))
        old = NULL;
    SCOPED(draft) draft = {.kind = KIND_LISTING, .created_at = listing->created_at};
    buf_add_text(&draft.content, listing->text);
    draft_tag(&draft, "d", listing->id, NULL);
    draft_tag(&draft, "c", digest_hex(&listing->circle).text, NULL);
    draft_tag(&draft, "title", listing->title, NULL);
    if (!(text_equal(listing->text, was.text) && carry_over(&draft, old, "summary")) &&
        *listing->text) {
        AUTO_FREE char *first_line = xstrndup(listing->text, strcspn(listing->text, "\n"));
        char summary[LISTING_TITLE_SIZE];
        text_copy(summary, sizeof summary, first_line);
        draft_tag(&draft, "summary", summary, NULL);
    }
    if (*listing->place)
        draft_tag(&draft, "location", listing->place, NULL);
    draft_tag(&draft, "published_at", tag_number(listing->published_at).text, NULL);
    if (!(keeps_price(listing, &was) && carry_over(&draft, old, "price")) && listing->has_price) {
        AUTO_FREE char *units =
            xasprintf("%lld.%02lld", (long long)(listing->price.minor / MINOR_A_UNIT),
                      (long long)(listing->price.minor % MINOR_A_UNIT));
        draft_tag(&draft, "price", units, listing->currency.code, price_unit_name(listing->per),
                  NULL);
    }
    if (!(keeps_topics(listing, &was) && carry_over(&draft, old, "t"))) {
        draft_tag(&draft, "t", listing->is_want ? "want" : "offer", NULL);
        for (size_t i = 0; i < listing->category_count; i++)
            draft_tag(&draft, "t", listing->categories[i], NULL);
    }
    draft_tag(&draft, "status", listing->is_sold ? "sold" : "active", NULL);
    draft_tag(&draft, "expiration", tag_number(listing->expires).text, NULL);
    carry_over(&draft, old, NULL);
    return draft_event(&draft, &listing->author);
}

static char *address_of(const struct key *author, const char *id)
{
    return xasprintf("%d:%s:%s", KIND_LISTING, key_hex(author).text, id);
}

struct event *listing_deletion(const struct key *author, const char *id, int64_t now)
{
    AUTO_FREE char *address = address_of(author, id);
    SCOPED(draft) draft = {.kind = KIND_DELETION, .created_at = now};
    draft_tag(&draft, "a", address, NULL);
    draft_tag(&draft, "k", tag_number(KIND_LISTING).text, NULL);
    return draft_event(&draft, author);
}

const char *listing_named_by(const struct tag *tag, const struct key *author)
{
    AUTO_FREE char *start = address_of(author, "");
    const char *address = tag_is(tag, "a") ? tag_value(tag, 1) : NULL;
    return address && text_starts_with(address, start) ? address + strlen(start) : NULL;
}

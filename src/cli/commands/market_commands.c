#include "cli/commands/market_commands.h"
#include "base/console.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "keys/signer.h"
#include "wallet/airgap/signable_market.h"
#include "wallet/home/keyring.h"
#include "wallet/market/browse.h"
#include "wallet/market/news.h"
#include "wallet/market/offering.h"
#include "wallet/market/printout.h"

static void put_advert(struct buf *out, const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    json_put_text(out, "id", listing->id);
    json_put_text(out, "type", listing->is_want ? "want" : "offer");
    json_put_text(out, "title", listing->title);
    json_put_text(out, "text", listing->text);
    json_put_amount_if(out, "price", listing->price, listing->has_price);
    json_put_text(out, "currency", listing->currency.code);
    json_put_text(out, "per", listing->has_price ? price_unit_name(listing->per) : NULL);
    json_put_amount_if(out, "cost", advert->cost, advert->has_cost);
    json_open_array(out, "categories");
    for (size_t i = 0; i < listing->category_count; i++)
        json_put_text(out, NULL, listing->categories[i]);
    json_close_array(out);
    json_put_optional(out, "place", listing->place);
    json_put_key(out, "key", &listing->author);
    json_put_optional(out, "name", advert->name.text);
    json_put_digest(out, "circle", &listing->circle);
    json_put_int(out, "published", listing->published_at);
    json_put_int(out, "expires", listing->expires);
}

static void say_indented(const struct call *call, const char *prose)
{
    for (char *line; (line = prose_next_line(&prose)); free(line))
        say(call, "  %s", line);
}

static void say_advert(const struct call *call, const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    struct phrase price = advert_price(advert);
    say(call, "%s: %s%s%s", advert_type(advert), listing->title, *price.text ? " · " : "",
        price.text);
    say_indented(call, listing->text);
    SCOPED(buf) by = {0};
    buf_add_text(&by, *advert->name.text || advert->is_mine ? advert_owner(advert).text
                                                            : key_hex(&listing->author).text);
    if (advert->is_abroad)
        buf_addf(&by, " · %s", circle_label(call->wallet, &listing->circle).text);
    if (*listing->place)
        buf_addf(&by, " · %s", listing->place);
    if (listing->category_count > 0)
        buf_addf(&by, " · %s", listing_categories(listing).text);
    say(call, "  %s", by.data);
    if (advert->is_mine)
        say(call,
            advert_is_expiring(advert, clock_now()) ? _("  Id %s · renew it before %s")
                                                    : _("  Id %s · until %s"),
            listing->id, phrase_date(listing->expires).text);
}

void show_adverts(struct call *call, const struct catalogue *catalogue)
{
    json_open_array(&call->out, "listings");
    struct advert advert;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (!advert_load(call->wallet, catalogue->found[i], &advert))
            continue;
        if (!call->json) {
            say_advert(call, &advert);
            continue;
        }
        json_open_object(&call->out, NULL);
        put_advert(&call->out, &advert);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
}

bool show_haul(struct call *call, struct haul haul, const struct error *trouble,
               struct error *error)
{
    if (trouble->code == ERROR_FORK || trouble->code == ERROR_CANCELLED ||
        trouble->code == ERROR_STORAGE)
        return fail_as(error, trouble);
    const struct office *office = wallet_office(call->wallet);
    json_put_int(&call->out, "answered", (int64_t)relay_set_count(haul.answered));
    json_put_int(&call->out, "relays", office ? (int64_t)office->relay_count : 0);
    json_put_bool(&call->out, "complete", call->net && !trouble->code);
    if (trouble->code) {
        remark("%s", trouble->message);
        call->outcome = OUTCOME_UNKNOWN;
    }
    return true;
}

static bool read_choice(const struct call *call, struct advert_choice *choice, struct error *error)
{
    const char *format = call_option(call, "format");
    if (format && (call->json || (!text_equal(format, "csv") && !text_equal(format, "html"))))
        return failf(error, ERROR_USAGE, _("--format takes csv or html, and no --json."));
    if (call_flag(call, "offers") && call_flag(call, "wants"))
        return failf(error, ERROR_USAGE, _("Give --offers or --wants, or neither for both."));
    if (call_flag(call, "offers") || call_flag(call, "wants"))
        choice->sort = call_flag(call, "offers") ? OFFERS_ONLY : WANTS_ONLY;
    choice->with_partners = call_flag(call, "partners");
    choice->author = call_flag(call, "mine") ? &call->wallet->key : NULL;
    return !choice->author || wallet_is_ready(call->wallet, error);
}

static bool run_market(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    struct advert_choice choice = {0};
    if (!read_choice(call, &choice, error))
        return false;
    struct haul haul = {0};
    struct error trouble = {0};
    if (!call->net || market_read(wallet, choice.with_partners, call->patience, &haul, &trouble))
        trouble.code = ERROR_NONE;
    if (!show_haul(call, haul, &trouble, error))
        return false;
    AUTO_FREE char *typed = call_joined_arguments(call, call->line.argument_count);
    SCOPED(catalogue) catalogue = {0};
    catalogue_load(&catalogue, wallet, &choice);
    catalogue_search(&catalogue, typed);

    const char *format = call_option(call, "format");
    if (format) {
        SCOPED(buf) file = {0};
        (text_equal(format, "csv") ? printout_csv : printout_html)(&file, wallet, &catalogue);
        return db_check(wallet->db, error) && output_write(call, file.data, file.length, error);
    }
    show_adverts(call, &catalogue);
    if (catalogue.count == 0)
        say(call, "%s",
            _("No listing was found. Post yours with \"krog offer\" or \"krog want\"."));
    if (!call->json && market_news(wallet).expiring > 0)
        remark("%s", _("A listing of yours ends soon. Renew it with \"krog listing renew ID\"."));
    return db_check(wallet->db, error);
}

static bool is_prepared(const struct call *call)
{
    return syntax_starts_with(&call->command->syntax, "prepare");
}

static bool sign_and_publish(struct call *call, struct event *event, struct error *error)
{
    if (is_prepared(call)) {
        SCOPED(carried) carried = {0};
        return prepare_listing(&carried, event, call->wallet, error) &&
               print_carried(call, &carried, NULL, error);
    }
    OWNED(signer) *signer = prompt_signer(call, error);
    if (!signer)
        return false;
    signer_sign_event(signer, event);
    return offering_publish(call->wallet, event, call->patience, error);
}

static bool post(struct call *call, struct listing *listing, const char *title, const char *life,
                 struct error *error)
{
    SCOPED(buf) categories = {0};
    for (size_t i = 0; i < call->line.option_count; i++)
        if (text_equal(call->line.options[i].name, "category"))
            buf_addf(&categories, "%s,", call->line.options[i].value);
    struct offering_terms terms = {
        .title = title,
        .text = call_option(call, "text"),
        .price = call_option(call, "price"),
        .per = call_option(call, "per"),
        .place = call_option(call, "place"),
        .categories = categories.data,
        .life = call_flag(call, "expires") ? call_option(call, "expires") : life,
    };
    OWNED(event) *event = offering_draft(listing, call->wallet, &terms, error);
    if (!event || !sign_and_publish(call, event, error))
        return false;
    struct advert advert;
    if (is_prepared(call))
        return true;
    if (!advert_load(call->wallet, advert_find_own(call->wallet, listing->id), &advert))
        return fail(error, ERROR_STORAGE);
    put_advert(&call->out, &advert);
    say_advert(call, &advert);
    return true;
}

static bool may_sign(const struct call *call, struct error *error)
{
    return is_prepared(call) || keyring_can_sign(call->wallet, error);
}

static bool run_new(struct call *call, struct error *error)
{
    AUTO_FREE char *title = call_joined_arguments(call, call->line.argument_count);
    bool is_want = strstr(call->command->syntax.name, "want");
    struct listing listing;
    return may_sign(call, error) &&
           offering_begin(&listing, call->wallet, is_want, call->patience, error) &&
           post(call, &listing, title, NULL, error);
}

static bool recall(struct call *call, struct listing *listing, struct error *error)
{
    return may_sign(call, error) &&
           offering_recall(listing, call->wallet, call->line.arguments[0], call->patience, error);
}

static bool run_edit(struct call *call, struct error *error)
{
    struct listing listing;
    const char *title = call_flag(call, "title") ? call_option(call, "title") : NULL;
    return recall(call, &listing, error) &&
           post(call, &listing, title ? title : call->line.arguments[1], NULL, error);
}

static bool run_renew(struct call *call, struct error *error)
{
    struct listing listing;
    return recall(call, &listing, error) && post(call, &listing, NULL, "", error);
}

static bool run_remove(struct call *call, struct error *error)
{
    struct listing listing;
    struct advert advert;
    if (!recall(call, &listing, error) ||
        !advert_load(call->wallet, advert_find_own(call->wallet, listing.id), &advert))
        return false;
    OWNED(event) *deletion = listing_deletion(&listing.author, listing.id, listing.created_at);
    if (!sign_and_publish(call, deletion, error))
        return false;
    put_advert(&call->out, &advert);
    json_put_bool(&call->out, "removed", true);
    if (!is_prepared(call))
        say(call, _("\"%s\" is removed."), listing.title);
    return true;
}

#define LIFE_OPTION OPTION("expires", "TIME", N_("let it last 90d, say (default 180d)"))
#define TERMS_OPTIONS                                                                 \
    OPTION("price", "AMOUNT", N_("in your circle's currency")),                       \
        OPTION("per", "UNIT", N_("what the price is for: hour, day, week or month")), \
        OPTION("text", "TEXT", N_("describe it")),                                    \
        OPTION("category", "WORD", N_("file it under this; may be repeated")),        \
        OPTION("place", "TEXT", N_("where it is")), LIFE_OPTION
#define TITLE_OPTION OPTION("title", "TEXT", N_("change the title"))

/* A command that changes a listing. */
#define CHANGE(words, takes, at_most, does, runner, ...)                      \
    {                                                                         \
        .syntax = {words, takes, does, 1, at_most, .options = {__VA_ARGS__}}, \
        .needs = NEEDS_MEMBER, .uses_network = true, .run = (runner)          \
    }

static const struct command commands[] = {
    {
        .syntax.name = "market",
        .syntax.arguments = "[WORDS]",
        .syntax.help = N_("see what members offer and want"),
        .syntax.most = COMMAND_WORDS_MAX,
        .syntax.options =
            {
                {"offers", NULL, N_("only offers")},
                {"wants", NULL, N_("only wants")},
                {"mine", NULL, N_("only your own")},
                {"partners", NULL, N_("also those of partner circles")},
                {"format", "LAYOUT", N_("csv, or html for a directory to print")},
            },
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_market,
    },
    CHANGE("offer", "TITLE", COMMAND_WORDS_MAX, N_("publish what you offer"), run_new,
           TERMS_OPTIONS),
    CHANGE("want", "TITLE", COMMAND_WORDS_MAX, N_("publish what you look for"), run_new,
           TERMS_OPTIONS),
    CHANGE("listing edit", "ID [TITLE]", 2, N_("change a listing of yours"), run_edit, TITLE_OPTION,
           TERMS_OPTIONS),
    CHANGE("listing renew", "ID", 1, N_("let it last longer"), run_renew, LIFE_OPTION),
    CHANGE("listing remove", "ID", 1, N_("take it off the market"), run_remove, {0}),
    CHANGE("prepare offer", "TITLE", COMMAND_WORDS_MAX, N_("print an offer for the signing box"),
           run_new, TERMS_OPTIONS),
    CHANGE("prepare want", "TITLE", COMMAND_WORDS_MAX, N_("the same for a want"), run_new,
           TERMS_OPTIONS),
    CHANGE("prepare listing edit", "ID [TITLE]", 2, N_("the same for a change"), run_edit,
           TITLE_OPTION, TERMS_OPTIONS),
    CHANGE("prepare listing remove", "ID", 1, N_("the same for a removal"), run_remove, {0}),
};

const struct command_group market_commands = {N_("The market"), commands, ARRAY_LEN(commands)};

#include "wallet/pay/order_code.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

bool short_link_address(struct wallet *wallet, const char *text, struct link *to,
                        struct error *error)
{
    struct short_link link;
    if (!short_link_parse(&link, text, error))
        return false;
    struct digest circle = wallet->link.pin.id;
    if (!text_equal(scope_hex(&circle).text, link.scope.text)) {
        SCOPED(rows) rows =
            db_query(wallet->db,
                     "SELECT id, count(*) FROM (SELECT id FROM circles UNION SELECT"
                     " circle FROM contacts) WHERE lower(hex(substr(id, 1, 8))) = ?1",
                     db_text(link.scope.text));
        if (!rows_next(&rows) || rows_int(&rows, 1) != 1)
            return failf(error, ERROR_BAD_LINK,
                         _("That code is for wallets that know the shop's circle, and this one "
                           "doesn't. Ask for the full link."));
        circle = rows_digest(&rows, 0);
    }
    if (!person_address(wallet, &circle, &link.receiver, to, error))
        return false;
    to->expires = link.expires;
    return pay_code_read(to, link.code.text, error);
}

/*
 * Anyone can take a name, and make a key that passes another shop's codes. So among several members
 * only a whole name chooses, and only if the code fits none of the others.
 */
static const struct person *only_one_called(const struct person_list *people, const char *name,
                                            const struct link *circle, const char *code)
{
    AUTO_FREE char *wanted = text_folded(name);
    const struct person *found = NULL;
    for (size_t i = 0; i < people->count; i++) {
        const struct person *person = &people->items[i];
        AUTO_FREE char *folded = text_folded(person->attested);
        struct link request = link_to_member(circle, &person->key);
        bool is_called = people->count == 1 || text_equal(folded, wanted);
        if (is_called ? found != NULL : pay_code_read(&request, code, NULL))
            return NULL;
        if (is_called)
            found = person;
    }
    return people->count < PEOPLE_LISTED_MAX ? found : NULL;
}

bool order_address_shop(struct order *order, struct wallet *wallet, const char *shop,
                        const char *code, struct patience patience, struct error *error)
{
    if (order_address(order, wallet, shop, error))
        return true;
    AUTO_FREE char *name = text_trimmed(shop);
    struct link own = wallet->link;
    if (error->code != ERROR_BAD_KEY || !*name || !members_can_search(name) ||
        !members_search(wallet, &own, name, patience, error))
        return false;
    SCOPED(person_list) people = {0};
    people_match_members(wallet, &own.pin.id, name, &people);
    const struct person *person = only_one_called(&people, name, &own, code);
    if (person)
        return order_address(order, wallet, key_hex(&person->key).text, error);
    if (people.count == 0)
        return failf(error, ERROR_BAD_KEY,
                     _("No contact or member is called \"%.80s\". Check the shop's name."), name);
    return failf(error, ERROR_BAD_KEY,
                 _("Several members are called \"%.80s\". Type the whole name, or take the "
                   "shop's key from \"krog find\"."),
                 name);
}

bool order_set_code(struct order *order, const char *typed, struct error *error)
{
    if (!pay_code_read(&order->to, typed, error))
        return false;
    order->price = order->to.amount;
    return true;
}

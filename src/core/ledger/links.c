#include "core/ledger/links.h"

#include <string.h>

struct link link_to_circle(const struct link *link)
{
    struct link circle = {.pin = link->pin, .hint_count = link->hint_count};
    memcpy(circle.hints, link->hints, sizeof circle.hints);
    return circle;
}

struct link link_to_member(const struct link *circle, const struct key *receiver)
{
    struct link link = link_to_circle(circle);
    link.has_receiver = true;
    link.receiver = *receiver;
    return link;
}

struct link link_of_office(const struct office *office, size_t most)
{
    struct link link = {.pin = office->pin, .hint_count = min_size(office->relay_count, most)};
    for (size_t i = 0; i < link.hint_count; i++)
        link.hints[i] = office->relays[i].url;
    return link;
}

struct link link_of_note(const struct note *note)
{
    struct link link = {
        .pin = note->to_circle,
        .hint_count = note->hint_count,
        .has_receiver = true,
        .receiver = note->receiver,
        .ref = note->ref,
    };
    memcpy(link.hints, note->hints, sizeof note->hints);
    return link;
}

/* Links that are made of other links, offices and notes. */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/note.h"
#include "core/ledger/office.h"

/* The link's circle and hints alone. */
struct link link_to_circle(const struct link *link);

/* The same with a receiver: no request's amount or ref comes along. */
struct link link_to_member(const struct link *circle, const struct key *receiver);

/* The circle with the first `most` of this office's relays as its hints. */
struct link link_of_office(const struct office *office, size_t most);

/* The receiver that a note names. Within a circle it has neither hints nor a genesis. */
struct link link_of_note(const struct note *note);

/* A circle of any size on four built-in relays, for benchmarks. Any failure is fatal. */
#pragma once

#include "core/ledger/link.h"

struct big_circle;

/* Founds it a day ago with four witnesses, who all sign each block, and admits the members. */
MUST_USE struct big_circle *big_circle_new(size_t members);
void big_circle_free(struct big_circle *circle);
DEFINE_OWNED(big_circle)

/* Members in turn pay one another. A block holds `a_block` payments, or as many as fit. */
void big_circle_pay(struct big_circle *circle, size_t payments, size_t a_block);

/* Waits until every relay has every block. */
struct link big_circle_link(struct big_circle *circle);

struct key big_circle_member(const struct big_circle *circle, size_t index);
int64_t big_circle_height(const struct big_circle *circle);

/* In all its blocks. */
size_t big_circle_signatures(const struct big_circle *circle);

/*
 * A practice circle's made-up members. They pay each other now and then, welcome a newcomer with
 * 1.11, pay back what they are paid within their circle up to 5.00, and pay requests.
 */
#pragma once

#include "practice/actor.h"

struct cast;

MUST_USE struct cast *cast_new(struct desk *desk, const struct actor_part *parts, size_t count,
                               FILE *log, struct cancel *cancel, struct error *error);
void cast_free(struct cast *cast);
DEFINE_OWNED(cast)

const struct office *cast_office(const struct cast *cast);
const struct actor *cast_actors(const struct cast *cast, size_t *count);

/* From now on it acts as stewards.h says too. */
void cast_give_heart(struct cast *cast);

/* One without an amount gets 2.50. */
void cast_take_request(struct cast *cast, const struct link *request);

/* Reads the new blocks, and makes the payments that are due. */
void cast_tick(struct cast *cast);

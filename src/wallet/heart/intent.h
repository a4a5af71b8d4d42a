/*
 * Signing an act. It goes through these steps:
 *
 *   intent_read     what was typed, against the proven Heart: to review
 *   intent_sign     the act is signed and on disk, within the cap
 *   act_send        it is sent, and followed to its end                   sending.h
 */
#pragma once

#include "wallet/heart/forms.h"

struct signer;

void intent_clear(struct intent *intent);

/*
 * Fills an intent that has only `again`, and is to be cleared either way. If the same has been
 * signed before and is to be followed in its place, `earlier` gets that; else it stays empty.
 */
MUST_USE bool intent_read(struct intent *intent, struct event_list *earlier, struct wallet *wallet,
                          const struct form *form, const char *const *values,
                          struct patience patience, struct error *error);

/* Adds the unsigned act, and a project's title after it. `is_carried` gives it time for a walk. */
MUST_USE bool intent_write(struct event_list *events, const struct intent *intent,
                           struct wallet *wallet, bool is_carried, struct error *error);

/*
 * Fills an empty list with what act_send() takes. That is an earlier act if another process has
 * just stored one. It never waits for the network.
 */
MUST_USE bool intent_sign(struct event_list *events, const struct intent *intent,
                          struct wallet *wallet, const struct signer *signer, struct error *error);

/* The embedded relay on loopback, open to every circle, for practice and for benchmarks. */
#pragma once

#include "core/nostr/url.h"

struct local_relay;

/* Starts it on a free port of 127.0.0.1, with its events in a scratch folder. */
MUST_USE struct local_relay *local_relay_new(struct error *error);

/* Stops it, and removes its events. */
void local_relay_free(struct local_relay *local);
DEFINE_OWNED(local_relay)

/* Such as ws://127.0.0.1:40123. It lasts as long as the relay. */
const struct url *local_relay_url(const struct local_relay *local);

/* Makes a folder in TMPDIR, and gives its path for the caller to free; or NULL. */
MUST_USE char *scratch_folder_new(struct error *error);

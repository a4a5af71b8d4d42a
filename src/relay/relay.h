/*
 * The embedded relay: NIP-01, 09, 11, 40 and 77 on SQLite, under the write policy. It answers on a
 * server's thread, and writes on one of its own.
 */
#pragma once

#include "net/server/server.h"
#include "relay/writer.h"

struct relay;

/* Its `bell` is the relay's to set. */
MUST_USE struct relay *relay_new(const struct writer_setup *setup, struct error *error);

/* Free its server first. */
void relay_free(struct relay *relay);
DEFINE_OWNED(relay)

/* For the setup of one server. */
struct socket_handlers relay_handlers(struct relay *relay);

/* Answers with its NIP-11 document. */
void relay_describe(struct reply *reply);

/* Any thread may copy events into it with this. */
struct writer *relay_writer(struct relay *relay);

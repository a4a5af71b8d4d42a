/* The relays that a reader talks to, and their health. */
#pragma once

#include "reader/ask/state.h"

/* The listed relays, in the office's order. */
struct sources sources_listed(struct reader *reader);

/* The relays at these addresses, each once; and the same without those that are listed. */
struct sources sources_of(struct reader *reader, const struct url *urls, size_t count);
struct sources sources_unlisted(struct reader *reader, const struct url *urls, size_t count);

void source_answered(struct source *source, int64_t round_trip_ms);
void source_failed(struct source *source, enum fault fault);

/* Whether it was silent when last asked, not long ago: then it is asked, but not waited for. */
bool source_is_dormant(const struct source *source);

/* Stores the health that has changed. */
void sources_store_health(struct reader *reader);

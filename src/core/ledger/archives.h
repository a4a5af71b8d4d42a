/* A mirror's archive relays. They keep the ledger too, but never count towards finality. */
#pragma once

#include "core/ledger/office.h"

enum {
    ARCHIVES_MAX = 4
};

struct archives {
    struct url urls[ARCHIVES_MAX];
    size_t count;
};

/* The first few that are well formed and aren't listed relays too. */
struct archives archives_of(const struct office *office);

bool archives_have(const struct archives *archives, const struct url *url);

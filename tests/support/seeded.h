/* Numbers that look random and are the same on every run. */
#pragma once

#include "base/lang.h"

/* From 0 to `bound` - 1. The state starts as any seed. */
static inline int64_t seeded_below(uint64_t *state, int64_t bound)
{
    /* SplitMix64 */
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (int64_t)((mixed ^ mixed >> 31) % (uint64_t)bound);
}

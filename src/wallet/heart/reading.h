/*
 * The circle's Heart as this home has proven it. Only the blocks with a line of `origin` are read,
 * each once, so it costs what the acts cost.
 */
#pragma once

#include "core/nostr/event.h"
#include "core/rules/rules.h"
#include "wallet/home/wallet.h"

/* It reads through the wallet that gave it, and so belongs to that one's thread. */
struct heart {
    struct state state; /* for core/rules/heart.h; it has no office until block 1 is verified */
    int64_t height;     /* of a final block up to which nothing is missing, or 0 */
    int64_t at;         /* of that block */
    bool is_complete;   /* that block was the tip just now */
    struct error why;   /* unless it is */
};

void heart_clear(struct heart *heart);

/* What is stored, which is never complete. The home must have a circle. */
MUST_USE struct heart heart_recall(struct wallet *wallet);

/* Brings it up to the tip and keeps that. Offline or after trouble, it gives what is stored. */
MUST_USE struct heart heart_read(struct wallet *wallet, struct patience patience);

bool heart_governs(const struct heart *heart);
bool heart_has_steward(const struct heart *heart, const struct key *key);

/* How a command ends that shows it. */
enum outcome heart_outcome(const struct heart *heart);

/*
 * Until the patience is over or the office changes, raises `news` whenever the Heart should be read
 * again: as it starts to listen, and for each of its blocks and of the stewards' acts that a relay
 * gets.
 */
void heart_listen(struct wallet *wallet, struct cancel *news, struct patience patience);

/* Reads it if the stored history has entries that only a decision could account for. */
void heart_explain_entries(struct wallet *wallet, struct patience patience);

/* The act of this id in a stored block. */
MUST_USE bool booked_act(struct reader *reader, int64_t height, const struct digest *id,
                         struct act *act);

/*
 * Behind all screens: fetches wraps as they come, sends what waits, and reads the market once.
 * While a screen of messages is open and in use it may hold the key, and then opens the wraps too.
 */
#pragma once

#include "base/lang.h"

struct postman;
struct signer;

/* Starts jobs for the top screen, which is to free the result with its state. */
MUST_USE struct postman *postman_start(void);
void postman_free(struct postman *postman);

/* Says that there may be something to send or to open. Any thread may call it. */
void postman_nudge(struct postman *postman);

/* A screen of messages borrows the open home's. When the last gives it back, the key is locked. */
MUST_USE struct postman *postman_borrow(void);
void postman_give_back(struct postman *postman);

/* Whether there are wraps, or relays, that wait for the key. */
bool postman_needs_key(struct postman *postman);

/* Keeps a copy of the key, for five minutes from now. Any thread may call these. */
void postman_hold_key(struct postman *postman, const struct signer *signer);
bool postman_holds_key(struct postman *postman);

/* A copy of the key while it is held, or NULL. */
MUST_USE struct signer *postman_copy_key(struct postman *postman);

/* The home that the screens show, and how the program was started. For the main thread. */
#pragma once

#include "wallet/home/screens.h"

MUST_USE bool session_open(const struct screen_request *request, struct error *error);
void session_close(void);

/* It never changes, so workers may read it too. */
const struct screen_request *session_request(void);

/* NULL with --offline. Likewise. */
struct net *session_net(void);

/* A handle for a worker, on a home that is made if need be. */
MUST_USE struct wallet *session_open_wallet(const char *folder, struct error *error);

/* A handle without a net, so nothing asked of it waits. Don't keep it, or what it owns. */
struct wallet *session_wallet(void);

/* Of the home's circle; empty until that is verified. */
struct currency session_currency(void);

/*
 * Opens another home, or with NULL this one again, as after a job has set its key or its circle.
 * To show it, call start_over().
 */
MUST_USE bool session_switch(const char *folder, struct error *error);

/* The first step of paying: picking or pasting the receiver. */
#pragma once

#include "core/ledger/link.h"

/* With a link, a key or a contact's name in `text`, it goes straight on. `text` may be NULL. */
void payee_open(const char *text);

/*
 * For a paste that has begun. Unless that is a link or a key, the screen closes before it is
 * shown.
 */
void payee_open_for_paste(void);

/* The same choice for another purpose. The screen stays open below what `chosen` opens. */
void payee_choose(const char *title, void (*chosen)(const struct link *to));

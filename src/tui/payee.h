/* The first step of paying: picking or pasting the receiver. */
#pragma once

/* With a link, a key or a contact's name in `text`, it goes straight on. `text` may be NULL. */
void payee_open(const char *text);

/* Whom TLS trusts, and a client that touches no socket. */
#pragma once

#include "base/buf.h"

#include <openssl/ssl.h>

/* Trusts SSL_CERT_FILE and SSL_CERT_DIR if either is set, or else the system's CAs. May be NULL. */
MUST_USE SSL_CTX *tls_context_new(void);

/* A client that accepts only this name or address, and works on memory. NULL if it can't be made.
 */
MUST_USE SSL *tls_session_new(SSL_CTX *context, const char *host);

/* Hands it bytes from the server. */
MUST_USE bool tls_add_input(SSL *session, const char *bytes, size_t length);

/* Moves the handshake on, and reads: a length of 0 means that it needs input. False at the end. */
MUST_USE bool tls_read(SSL *session, char *plain, size_t size, size_t *length);

bool tls_has_output(const SSL *session);

/* Takes plain bytes, or none, and puts all that is to go to the server in their place. */
MUST_USE bool tls_exchange_output(SSL *session, struct buf *bytes);

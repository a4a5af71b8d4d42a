/* Whom TLS trusts. */
#pragma once

#include "base/lang.h"

#include <openssl/ssl.h>

/* Trusts SSL_CERT_FILE and SSL_CERT_DIR if either is set, or else the system's CAs. May be NULL. */
MUST_USE SSL_CTX *tls_context_new(void);

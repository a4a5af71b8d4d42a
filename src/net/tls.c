#include "net/tls.h"

#include "base/environment.h"

#include <dirent.h>
#include <fnmatch.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

static bool has_hashed_certificates(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && fnmatch("????????.0", entry->d_name, 0) != 0)
        entry = readdir(folder);
    bool found = entry != NULL;
    closedir(folder);
    return found;
}

/* A place that can't be read adds no CA, so that every certificate is then refused. */
static void load_authorities(SSL_CTX *context)
{
    const char *file = environment_value(X509_get_default_cert_file_env());
    const char *folder = environment_value(X509_get_default_cert_dir_env());
    /* From a hashed folder only the CA in use is parsed; a bundle takes ten times as long. */
    if (!file && !folder && has_hashed_certificates(X509_get_default_cert_dir()))
        folder = X509_get_default_cert_dir();
    else if (!file && !folder)
        file = X509_get_default_cert_file();

    if (file)
        SSL_CTX_load_verify_file(context, file);
    if (folder)
        SSL_CTX_load_verify_dir(context, folder);
    ERR_clear_error();
}

SSL_CTX *tls_context_new(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (!context)
        return NULL;
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    load_authorities(context);
    return context;
}

static bool expect_host(SSL *session, const char *host)
{
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host))
        return true;
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host);
}

SSL *tls_session_new(SSL_CTX *context, const char *host)
{
    static const unsigned char protocols[] = "\x08http/1.1";
    SSL *session = SSL_new(context);
    if (!session)
        return NULL;
    SSL_set_connect_state(session);
    SSL_set_bio(session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (SSL_get_rbio(session) && SSL_get_wbio(session) && expect_host(session, host) &&
        SSL_set_alpn_protos(session, protocols, sizeof protocols - 1) == 0)
        return session;
    SSL_free(session);
    return NULL;
}

bool tls_add_input(SSL *session, const char *bytes, size_t length)
{
    size_t written;
    return length == 0 || BIO_write_ex(SSL_get_rbio(session), bytes, length, &written);
}

bool tls_read(SSL *session, char *plain, size_t size, size_t *length)
{
    ERR_clear_error(); /* or another session's error would be taken for this one's */
    if (SSL_read_ex(session, plain, size, length))
        return true;
    *length = 0;
    bool needs_input = SSL_get_error(session, 0) == SSL_ERROR_WANT_READ;
    ERR_clear_error();
    return needs_input;
}

bool tls_has_output(const SSL *session)
{
    return BIO_ctrl_pending(SSL_get_wbio(session)) > 0;
}

bool tls_exchange_output(SSL *session, struct buf *bytes)
{
    size_t done;
    if (bytes->length > 0 && !SSL_write_ex(session, bytes->data, bytes->length, &done))
        return false;
    buf_truncate(bytes, 0);
    size_t length = BIO_ctrl_pending(SSL_get_wbio(session));
    return length == 0 ||
           BIO_read_ex(SSL_get_wbio(session), buf_extend(bytes, length), length, &done);
}

#include "net/socket/tls.h"

#include "base/environment.h"

#include <dirent.h>
#include <fnmatch.h>
#include <openssl/err.h>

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

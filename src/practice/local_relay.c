#include "practice/local_relay.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "node/serve/endpoint.h"
#include "relay/relay.h"

#include <errno.h>
#include <string.h>

struct local_relay {
    char *folder;
    struct relay *relay;
    struct endpoint *endpoint;
    struct url url;
};

char *scratch_folder_new(struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/krog-practice-XXXXXX", environment_temporary_folder());
    if (mkdtemp(path))
        return TAKE(path);
    error_setf(error, ERROR_STORAGE, _("Can't make a scratch folder: %s. Check TMPDIR."),
               strerror(errno));
    return NULL;
}

struct local_relay *local_relay_new(struct error *error)
{
    OWNED(local_relay) *local = xcalloc(1, sizeof *local);
    local->folder = scratch_folder_new(error);
    if (!local->folder)
        return NULL;
    AUTO_FREE char *path = xasprintf("%s/relay.db", local->folder);
    struct writer_setup setup = {.path = path, .takes_all = true, .durability = DB_REPEATABLE};
    local->relay = relay_new(&setup, error);
    local->endpoint = local->relay ? endpoint_new("127.0.0.1", 0, local->relay, error) : NULL;
    if (!local->endpoint)
        return NULL;
    AUTO_FREE char *url = xasprintf("ws://127.0.0.1:%d", endpoint_port(local->endpoint));
    return url_parse(&local->url, url, URL_RELAY, error) ? TAKE(local) : NULL;
}

void local_relay_free(struct local_relay *local)
{
    endpoint_release(&local->endpoint);
    relay_release(&local->relay);
    if (local->folder)
        folder_remove(local->folder);
    free(local->folder);
    free(local);
}

const struct url *local_relay_url(const struct local_relay *local)
{
    return &local->url;
}

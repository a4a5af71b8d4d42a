/* The commands run and rates. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "node/serve/box.h"
#include "node/sync/herald.h"
#include "node/trade/rates.h"
#include "operator/typed.h"

#include <arpa/inet.h>

enum {
    LOOK_EVERY_MS = 100
};

struct listen_address {
    char host[INET6_ADDRSTRLEN];
    uint16_t port;
};

/* "127.0.0.1:8080", "[::1]:8080" or "localhost:8080". */
static bool read_address(struct listen_address *address, const char *text, struct error *error)
{
    const char *colon = text ? strrchr(text, ':') : NULL;
    int64_t port;
    if (colon && text_to_int(colon + 1, UINT16_MAX, &port)) {
        bool has_brackets = text[0] == '[' && colon[-1] == ']';
        AUTO_FREE char *host =
            xstrndup(text + has_brackets, (size_t)(colon - text) - (has_brackets ? 2 : 0));
        text_copy(address->host, sizeof address->host,
                  text_equal(host, "localhost") ? "127.0.0.1" : host);
        address->port = (uint16_t)port;
        struct in6_addr parsed;
        if (inet_pton(has_brackets ? AF_INET6 : AF_INET, address->host, &parsed) == 1)
            return true;
    }
    return failf(error, ERROR_USAGE, _("Say where to listen, as in --listen 127.0.0.1:8471."));
}

static bool read_roots(struct root_relays *roots, const struct task *task, struct error *error)
{
    for (size_t i = 0; i < task->line.option_count; i++) {
        const struct given_option *option = &task->line.options[i];
        if (!text_equal(option->name, "root-relay"))
            continue;
        if (roots->count == ROOT_RELAYS_MAX)
            return failf(error, ERROR_USAGE, _("Name at most %d root relays."), ROOT_RELAYS_MAX);
        if (!typed_url(&roots->urls[roots->count++], task, option->value, URL_RELAY, error))
            return false;
    }
    return true;
}

/*
 * The first rates are in before the first request. A file that never gave any is a mistake of the
 * operator's, and a server that doesn't answer is not.
 */
static bool take_first_rates(struct task *task, struct error *error)
{
    struct quote rates = {0};
    rates_recall(task->db, &rates);
    bool has_rates = rates.rate_count > 0;
    if (!task->setup.rates || (has_rates && rates_come_by_url(task->setup.rates)))
        return true;
    if (rates_fetch(&rates, task->setup.rates, &task->setup, task->cancel, error))
        return rates_store(task->db, &rates, error);
    return has_rates || error->code == ERROR_UNREACHABLE;
}

/* A home that has neither keys nor a ledger is a box that only hosts. */
static bool open_run(struct task *task, struct error *error)
{
    if (!task_home_has_circle(task))
        return folder_create(task->home->path, error) && task_lock(task, error);
    return task_open_circle(task, error) && task_lock(task, error) && take_first_rates(task, error);
}

/* Until it is stopped, or until `witness` has brought a circle into a home that had none. */
static bool serve(struct task *task, struct listen_address *address,
                  const struct root_relays *roots, struct error *error)
{
    OWNED(node) *node = NULL;
    OWNED(box) *box = box_new(&task->setup, task->office, address->host, address->port, error);
    if (!box || (task->office && !(node = node_start(&task->setup, error))))
        return false;
    OWNED(herald) *herald =
        node && roots->count > 0 ? herald_new(&task->setup, &task->office->pin, roots) : NULL;
    struct endpoint *endpoint = box_endpoint(box);
    address->port = endpoint_port(endpoint);
    AUTO_FREE char *listening =
        xasprintf(strchr(address->host, ':') ? "[%s]:%d" : "%s:%d", address->host, address->port);
    json_put_text(&task->out, "listening", listening);
    if (node) {
        endpoint_serve(endpoint, node->desk->ledger, node->desk->errands, task->setup.allow_local);
        struct link link = link_of_office(task->office, LINK_HINTS_MAX);
        free(task_put_link(task, "link", &link));
        setup_log(&task->setup, _("Serving %s on %s."), task->office->name, listening);
    } else {
        setup_log(&task->setup, _("Serving only a relay on %s, since %s has no circle of its own."),
                  listening, task->home->path);
    }
    task_print(task);

    AUTO_FREE char *ledger = node_home_file(task->home, "ledger.db");
    struct patience patience = {.deadline = NEVER, .cancel = task->cancel};
    while (!node && !file_exists(ledger) && patience_sleep(patience, LOOK_EVERY_MS))
        continue;
    if (node) {
        patience_wait(patience, -1);
        node_stop(node);
    }
    return true;
}

bool task_run(struct task *task, struct error *error)
{
    struct listen_address address;
    struct root_relays roots = {0};
    task->setup.serves = true;
    task->setup.hands_over = true;
    task->setup.log = stderr;
    task->setup.rates = task_option(task, "rates");
    if (!read_address(&address, task_option(task, "listen"), error) ||
        !read_roots(&roots, task, error) || !open_run(task, error) ||
        !serve(task, &address, &roots, error))
        return false;
    if (!cancel_is_raised(task->cancel) &&
        !(task_open_circle(task, error) && take_first_rates(task, error) &&
          serve(task, &address, &roots, error)))
        return false;
    setup_log(&task->setup, _("Stopping."));
    return true;
}

bool task_rates(struct task *task, struct error *error)
{
    struct quote rates = {0};
    if (!rates_fetch(&rates, task->line.arguments[0], &task->setup, task->cancel, error))
        return false;
    json_put_text(&task->out, "day", day_text(rates_day(&rates)).text);
    task_say(task, _("On %s, 1 EUR was:"), day_text(rates_day(&rates)).text);
    json_open_object(&task->out, "ppm");
    for (size_t i = 0; i < rates.rate_count; i++) {
        const struct rate *rate = &rates.rates[i];
        json_put_int(&task->out, rate->currency.code, rate->ppm);
        task_say(task, "%9lld.%06lld %s", (long long)(rate->ppm / RATE_OF_EURO),
                 (long long)(rate->ppm % RATE_OF_EURO), rate->currency.code);
    }
    json_close_object(&task->out);
    return true;
}

/* Turns what a caller asks into a request, on the caller's thread. */
#include "base/json_write.h"
#include "base/memory.h"
#include "net/client/hub.h"

#include <string.h>

static struct request *request_new(enum request_type type, const struct url *url)
{
    struct request *request = xcalloc(1, sizeof *request);
    request->type = type;
    request->url = *url;
    return request;
}

void request_drop(struct request *request)
{
    if (atomic_fetch_sub(&request->holders, 1) > 1)
        return;
    buf_clear(&request->payload);
    free(request->target);
    free(request);
}

static struct request *reading_new(enum request_type type, const struct url *relay,
                                   const struct filter *filters, size_t count)
{
    struct request *request = request_new(type, relay);
    SCOPED(filter_list) parts = {0};
    for (size_t i = 0; i < count; i++)
        filter_split(&parts, &filters[i]);
    request->filter_count = parts.count;
    for (size_t i = 0; i < parts.count; i++) {
        json_put_filter(&request->payload, &parts.items[i]);
        request->expected += parts.items[i].limit;
    }
    /* Some relays send no EOSE when every limit is 0, so one filter asks for what can't exist. */
    struct digest no_id = {0};
    if (request->expected == 0)
        json_put_filter(&request->payload,
                        &(struct filter){.ids = &no_id, .id_count = 1, .limit = 1});
    return request;
}

net_ticket net_query(struct mailbox *mailbox, const struct url *relay, const struct filter *filters,
                     size_t count)
{
    return mailbox_submit(mailbox, reading_new(REQUEST_QUERY, relay, filters, count));
}

net_ticket net_subscribe(struct mailbox *mailbox, const struct url *relay,
                         const struct filter *filters, size_t count)
{
    return mailbox_submit(mailbox, reading_new(REQUEST_SUBSCRIPTION, relay, filters, count));
}

net_ticket net_reconcile(struct mailbox *mailbox, const struct url *relay,
                         const struct filter *filter, const char *hex)
{
    struct request *request = request_new(REQUEST_RECONCILIATION, relay);
    struct filter unlimited = *filter;
    unlimited.limit = FILTER_UNLIMITED;
    json_put_filter(&request->payload, &unlimited);
    json_put_text(&request->payload, NULL, hex);
    request->was_doubted = true; /* a NOTICE is how a relay says that it lacks NIP-77 */
    return mailbox_submit(mailbox, request);
}

void net_reconcile_on(struct mailbox *mailbox, const struct url *relay, net_ticket ticket,
                      const char *hex)
{
    struct request *request = request_new(REQUEST_RANGES, relay);
    request->continues = ticket;
    json_put_text(&request->payload, NULL, hex);
    net_close(mailbox, mailbox_submit(mailbox, request));
}

net_ticket net_publish(struct mailbox *mailbox, const struct url *relay, const struct event *event)
{
    struct request *request = request_new(REQUEST_PUBLICATION, relay);
    request->event_id = event->id;
    json_open_array(&request->payload, NULL);
    json_put_text(&request->payload, NULL, event->kind == KIND_AUTH ? "AUTH" : "EVENT");
    json_put_event(&request->payload, NULL, event);
    json_close_array(&request->payload);
    return mailbox_submit(mailbox, request);
}

static char *target_below(const struct url *api, const char *path)
{
    if (!*path)
        return xstrdup(api->path);
    size_t length = strcspn(api->path, "?");
    while (length > 0 && api->path[length - 1] == '/')
        length--;
    return xasprintf("%.*s%s", (int)length, api->path, path);
}

net_ticket net_call(struct mailbox *mailbox, const struct url *api, const char *path,
                    const char *json)
{
    struct request *request = request_new(REQUEST_CALL, api);
    request->target = target_below(api, path);
    request->accept = "*/*";
    request->posts = json != NULL;
    if (json)
        buf_add_text(&request->payload, json);
    return mailbox_submit(mailbox, request);
}

net_ticket net_describe(struct mailbox *mailbox, const struct url *relay)
{
    struct request *request = request_new(REQUEST_CALL, relay);
    request->target = xstrdup(relay->path);
    request->accept = "application/nostr+json";
    return mailbox_submit(mailbox, request);
}

void net_hang_up(struct mailbox *mailbox, const struct url *relay)
{
    net_close(mailbox, mailbox_submit(mailbox, request_new(REQUEST_HANG_UP, relay)));
}

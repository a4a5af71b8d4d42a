#include "reader/ask/call.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/ask/state.h"

struct node_call {
    struct reader *reader;
    struct mailbox *mailbox;
    enum api_call kind;
};

struct node_call *node_call_new(struct reader *reader, const struct api_request *request,
                                struct error *error)
{
    struct mailbox *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return NULL;
    AUTO_FREE char *path = api_request_path(request);
    AUTO_FREE char *body = api_request_body(request);
    net_call(mailbox, &reader_office(reader)->api, path, body);
    struct node_call *call = xmalloc(sizeof *call);
    *call = (struct node_call){reader, mailbox, request->call};
    return call;
}

void node_call_free(struct node_call *call)
{
    mailbox_free(call->mailbox);
    free(call);
}

bool node_call_wait(struct node_call *call, struct patience patience, struct api_answer *answer,
                    struct error *error)
{
    SCOPED(message) message = {0};
    if (!net_poll(call->mailbox, &message) && !net_wait(call->mailbox, patience, &message))
        return fail_to_wait(patience, error);
    if (message.type != MESSAGE_RESPONSE)
        return failf(error, ERROR_UNREACHABLE,
                     _("The circle's node doesn't answer (%s). Try again later."),
                     fault_text(message.fault));
    call->reader->node_epoch_ms = message.epoch_ms;
    *answer =
        api_answer_parse(call->kind, message.status, buf_text(&message.body), message.body.length);
    return true;
}

bool call_node(struct reader *reader, const struct api_request *request, struct patience patience,
               struct api_answer *answer, struct error *error)
{
    OWNED(node_call) *call = node_call_new(reader, request, error);
    return call && node_call_wait(call, patience, answer, error);
}

int64_t call_node_epoch(const struct reader *reader)
{
    return reader->node_epoch_ms;
}

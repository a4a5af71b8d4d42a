/* The command signpost. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "keys/signer.h"
#include "node/admin/signposting.h"

static bool read_name(struct signpost_name *named, const struct task *task, struct error *error)
{
    const char *typed = task->line.arguments[1];
    AUTO_FREE char *safe = text_safe(typed ? typed : "");
    AUTO_FREE char *name = text_trimmed(safe);
    if (strlen(name) >= sizeof named->name)
        return failf(error, ERROR_BAD_NAME, _("A name has at most %d bytes. Shorten it."),
                     PROFILE_NAME_SIZE - 1);
    text_copy(named->name, sizeof named->name, name);
    return key_from_typed(&named->key, task->line.arguments[0], error) &&
           text_keeps_secrets(name, NULL, error);
}

bool task_signpost(struct task *task, struct error *error)
{
    struct signpost_name named;
    bool is_naming = task->line.argument_count > 0;
    if ((is_naming && !read_name(&named, task, error)) ||
        !signposting_publish(&task->setup, task->office, &task->policy, is_naming ? &named : NULL,
                             task->cancel, error))
        return false;
    json_put_int(&task->out, "partners", (int64_t)task->policy.partner_count);
    json_put_text(&task->out, "name", is_naming && *named.name ? named.name : NULL);
    task_say(task, _("The signpost is published. Anyone can read it."));
    if (is_naming && *named.name)
        task_say(task, _("Wallets show %s as %s, until they publish a name of their own."),
                 key_fingerprint(&named.key).text, named.name);
    return true;
}

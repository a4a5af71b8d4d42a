#include "operator/typed.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"

bool typed_url(struct url *url, const struct task *task, const char *text, enum url_use use,
               struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    return (url_parse(url, trimmed, use, error) &&
            url_is_allowed(url, task->setup.allow_local, error)) ||
           failf(error, ERROR_USAGE, "%s", error->message);
}

bool typed_relay(struct typed_relay *relay, const struct task *task, const char *text,
                 const char *operator_name, struct error *error)
{
    const char *equals = operator_name ? NULL : strrchr(text, '=');
    AUTO_FREE char *url = xstrndup(text, equals ? (size_t)(equals - text) : strlen(text));
    AUTO_FREE char *name = text_trimmed(equals ? equals + 1 : operator_name ? operator_name : "");
    AUTO_FREE char *safe = text_safe(name);
    if (*name == '\0')
        return failf(error, ERROR_USAGE,
                     _("Say who operates the relay, as in %s=NAME. Copies count only with "
                       "different operators."),
                     url);
    if (strlen(name) >= OPERATOR_NAME_SIZE || !text_equal(name, safe))
        return failf(error, ERROR_USAGE,
                     _("An operator's name is one line of plain text, of at most %d bytes."),
                     OPERATOR_NAME_SIZE - 1);
    text_copy(relay->operator_name, sizeof relay->operator_name, name);
    return typed_url(&relay->url, task, url, URL_RELAY, error);
}

bool typed_limit(struct amount *limit, const char *text, const struct currency *currency,
                 struct error *error)
{
    return !text || amount_from_typed(limit, text, currency, AMOUNT_OR_ZERO, error);
}

bool typed_format(bool *as_csv, const struct task *task, struct error *error)
{
    const char *format = task_option(task, "format");
    *as_csv = task_flag(task, "csv") || text_equal(format, "csv");
    if (format && !*as_csv)
        return failf(error, ERROR_USAGE, _("The only --format is csv."));
    return !*as_csv || !task->json ||
           failf(error, ERROR_USAGE, _("Ask for CSV or --json, not both."));
}

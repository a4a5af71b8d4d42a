#include "core/ledger/archives.h"

struct archives archives_of(const struct office *office)
{
    struct archives archives = {0};
    for (size_t i = 0; i < office->mirror.count && archives.count < ARCHIVES_MAX; i++) {
        const struct tag *tag = &office->mirror.items[i];
        struct url url;
        if (!tag_is(tag, "archive") || !tag_value(tag, 1) ||
            !url_parse(&url, tag_value(tag, 1), URL_RELAY, NULL))
            continue;
        bool is_new = !archives_have(&archives, &url);
        for (size_t j = 0; j < office->relay_count; j++)
            is_new &= !url_equal(&office->relays[j].url, &url);
        if (is_new)
            archives.urls[archives.count++] = url;
    }
    return archives;
}

bool archives_have(const struct archives *archives, const struct url *url)
{
    for (size_t i = 0; i < archives->count; i++)
        if (url_equal(&archives->urls[i], url))
            return true;
    return false;
}

#include "node/admin/health.h"

#include "base/i18n.h"
#include "base/text.h"
#include "node/sync/progress.h"

#include <sys/statvfs.h>

enum {
    BYTES_PER_MB = 1 << 20,
    ROOM_MIN_MB = 64 /* more than the database's log grows to */
};

bool health_check_disk(const struct node_home *home, struct error *error)
{
    struct statvfs disk;
    if (statvfs(home->path, &disk) != 0 || disk.f_blocks == 0)
        return true;
    unsigned long long free_mb = (unsigned long long)disk.f_bavail * disk.f_frsize / BYTES_PER_MB;
    return free_mb >= ROOM_MIN_MB ||
           failf(error, ERROR_STORAGE,
                 _("The disk of %s has %llu MB left, and payments stop when it is full. Free some "
                   "space."),
                 home->path, free_mb);
}

static void add_trouble(struct health *health, const char *check, const char *relay,
                        const struct error *error)
{
    struct trouble *trouble = &health->troubles[health->trouble_count++];
    *trouble = (struct trouble){.check = check, .relay = relay};
    text_copy(trouble->message, sizeof trouble->message, error->message);
}

void health_read(struct health *health, const struct node_home *home, struct db *db,
                 const struct office *office)
{
    *health = (struct health){.process = bell_ring(home), .archives = archives_of(office)};
    if (health->process.trouble.code)
        add_trouble(health, N_("node"), NULL, &health->process.trouble);
    struct error error;
    if (!health_check_disk(home, &error))
        add_trouble(health, N_("disk"), NULL, &error);
    for (size_t i = 0; i < office->relay_count + health->archives.count; i++) {
        const struct url *relay = i < office->relay_count
                                      ? &office->relays[i].url
                                      : &health->archives.urls[i - office->relay_count];
        struct relay_progress progress = progress_recall(db, relay);
        if (!progress_is_sound(&progress, relay, &error))
            add_trouble(health, N_("relay"), relay->text, &error);
    }
}

#include "base/file.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 16384,
    OPEN_FOLDERS_MAX = 16
};

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static bool fail_to_read(const char *path, struct error *error)
{
    return failf(error, ERROR_UNREADABLE, _("Can't read %s: %s. Check its name and permissions."),
                 path, strerror(errno));
}

static bool fail_to_write(const char *path, struct error *error)
{
    return failf(error, ERROR_STORAGE,
                 _("Can't write %s: %s. Check its permissions and the free space."), path,
                 strerror(errno));
}

static bool read_all(int fd, const char *path, size_t limit, struct buf *out, struct error *error)
{
    char chunk[CHUNK_SIZE];
    for (size_t total = 0; total <= limit;) {
        ssize_t length = read(fd, chunk, sizeof chunk);
        if (length <= 0)
            return length == 0 || fail_to_read(path, error);
        buf_add(out, chunk, (size_t)length);
        total += (size_t)length;
    }
    return failf(error, ERROR_TOO_LARGE,
                 _("%s is over the limit of %zu bytes. Check that it is the right file."), path,
                 limit);
}

bool file_read(const char *path, size_t limit, struct buf *out, struct error *error)
{
    if (text_equal(path, "-"))
        return read_all(STDIN_FILENO, _("standard input"), limit, out, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_to_read(path, error);
    bool done = read_all(fd, path, limit, out, error);
    close(fd);
    return done;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, length));
        if (written < 0)
            return false;
        bytes += written;
        length -= (size_t)written;
    }
    return true;
}

/* Makes a new name durable. Some file systems can't, and the file is in place either way. */
static void sync_parent(const char *path)
{
    AUTO_FREE char *copy = xstrdup(path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
}

static int rename_unless_taken(const char *from, const char *to)
{
    int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result == 0 || (errno != EINVAL && errno != ENOSYS))
        return result;
    /* Network file systems lack that flag, and have links. */
    return link(from, to) == 0 ? unlink(from) : -1;
}

struct placing {
    int (*move)(const char *from, const char *to);
    bool is_durable;
};

static bool write_and_move(const char *path, const void *bytes, size_t length,
                           struct placing placing, struct error *error)
{
    AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return fail_to_write(path, error);
    bool done = write_all(fd, bytes, length) && (!placing.is_durable || fsync(fd) == 0) &&
                placing.move(draft, path) == 0;
    if (!done && errno == EEXIST)
        failf(error, ERROR_EXISTS, _("%s exists, and was left untouched. Choose another name."),
              path);
    else if (!done)
        fail_to_write(path, error);
    else if (placing.is_durable)
        sync_parent(path);
    close(fd);
    if (!done)
        unlink(draft);
    return done;
}

bool file_create(const char *path, const void *bytes, size_t length, struct error *error)
{
    struct placing placing = {rename_unless_taken, .is_durable = true};
    return write_and_move(path, bytes, length, placing, error);
}

bool file_replace(const char *path, const void *bytes, size_t length, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return failf(error, ERROR_USAGE, _("%s isn't an ordinary file. Choose another name."),
                     path);
    /* A symbolic link stays one, and the file behind it is replaced. */
    AUTO_FREE char *target = realpath(path, NULL);
    struct placing placing = {rename, .is_durable = true};
    return write_and_move(target ? target : path, bytes, length, placing, error);
}

bool file_jot(const char *path, const void *bytes, size_t length, struct error *error)
{
    return write_and_move(path, bytes, length, (struct placing){.move = rename}, error);
}

bool file_move(const char *from, const char *to, struct error *error)
{
    if (rename(from, to) != 0)
        return fail_to_write(to, error);
    sync_parent(to);
    return true;
}

bool folder_create(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    AUTO_FREE char *copy = xstrdup(path);
    const char *parent = dirname(copy);
    if (!text_equal(parent, path) && !folder_create(parent, error))
        return false;
    if (mkdir(path, S_IRWXU) != 0 &&
        (errno != EEXIST || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)))
        return fail_to_write(path, error);
    sync_parent(path);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

#include "keys/secret.h"

#include "base/encoding.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/guarded.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>
#include <utf8proc.h>

enum {
    CHARACTER_BYTES_MAX = 4
};

struct secret *secret_new(void)
{
    return guarded_new(sizeof(struct secret));
}

struct secret *secret_copy(const struct secret *secret)
{
    return memcpy(secret_new(), secret, sizeof *secret);
}

void secret_free(struct secret *secret)
{
    guarded_free(secret);
}

static void shorten(struct secret *secret, size_t length)
{
    sodium_memzero(secret->text + length, sizeof secret->text - length);
    secret->length = length;
}

/* A byte at a time and with no buffer, so that no copy stays and the next line is left unread. */
static bool read_line(struct secret *secret, int fd, struct error *error)
{
    for (;;) {
        ssize_t count = read(fd, secret->text + secret->length, 1);
        if (count < 0)
            return failf(error, ERROR_UNREADABLE, _("The passphrase or key can't be read: %s."),
                         strerror(errno));
        if (count == 0 || secret->text[secret->length] == '\n')
            return true;
        if (secret->length == SECRET_LENGTH_MAX)
            return failf(error, ERROR_TOO_LARGE,
                         _("That is too long for a passphrase or a key. Give one line of at most "
                           "%d bytes."),
                         SECRET_LENGTH_MAX);
        secret->length++;
        if (secret->length == strlen(BYTE_ORDER_MARK) && text_equal(secret->text, BYTE_ORDER_MARK))
            shorten(secret, 0);
    }
}

struct secret *secret_read(int fd, struct error *error)
{
    OWNED(secret) *secret = secret_new();
    if (!read_line(secret, fd, error))
        return NULL;
    bool has_return = secret->length > 0 && secret->text[secret->length - 1] == '\r';
    shorten(secret, secret->length - has_return);
    if (strlen(secret->text) == secret->length && text_is_utf8(secret->text, secret->length))
        return TAKE(secret);
    error_setf(error, ERROR_BAD_FILE, _("The passphrase or key isn't UTF-8. Save it as UTF-8."));
    return NULL;
}

struct secret *secret_read_file(const char *path, struct error *error)
{
    if (text_equal(path, "-"))
        return secret_read(STDIN_FILENO, error);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        const char *cause = strerror(errno);
        AUTO_FREE char *shown = text_safe(path);
        error_setf(error, ERROR_UNREADABLE,
                   _("%s can't be opened: %s. Check its name and permissions."), shown, cause);
        return NULL;
    }
    struct secret *secret = secret_read(fd, error);
    close(fd);
    return secret;
}

bool secret_append(struct secret *secret, int32_t character)
{
    if (character == 0 || !utf8proc_codepoint_valid(character))
        return false;
    uint8_t bytes[CHARACTER_BYTES_MAX];
    size_t size = (size_t)utf8proc_encode_char(character, bytes);
    bool fits = secret->length + size <= SECRET_LENGTH_MAX;
    if (fits) {
        memcpy(secret->text + secret->length, bytes, size);
        secret->length += size;
    }
    sodium_memzero(bytes, sizeof bytes);
    return fits;
}

static bool starts_character(char byte)
{
    return ((uint8_t)byte & 0xc0) != 0x80;
}

void secret_erase_last(struct secret *secret)
{
    size_t length = secret->length;
    while (length > 0 && !starts_character(secret->text[--length]))
        continue;
    shorten(secret, length);
}

void secret_erase_all(struct secret *secret)
{
    shorten(secret, 0);
}

size_t secret_length(const struct secret *secret)
{
    size_t count = 0;
    for (size_t i = 0; i < secret->length; i++)
        count += starts_character(secret->text[i]);
    return count;
}

bool secret_equal(const struct secret *a, const struct secret *b)
{
    return sodium_memcmp(a->text, b->text, sizeof a->text) == 0;
}

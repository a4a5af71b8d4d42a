#include "keys/key_file.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/envelope.h"
#include "keys/guarded.h"

static const struct envelope envelope = {.format = "krog-key", .version = 1};

enum {
    FILE_SIZE_MAX = 65536
};

bool key_file_lock(struct key_file *file, const struct signer *signer,
                   const struct secret *passphrase, struct error *error)
{
    struct key_file made = {.key = *signer_key(signer), .can_sign = true};
    if (!ncryptsec_lock(&made.locked, signer, passphrase, error))
        return false;
    *file = made;
    return true;
}

bool key_file_import(struct key_file *file, const struct secret *pasted,
                     const struct secret *passphrase, struct error *error)
{
    OWNED(signer) *signer = signer_import(pasted, passphrase, error);
    if (!signer)
        return false;
    if (!signer_import_is_locked(pasted))
        return key_file_lock(file, signer, passphrase, error);
    *file = (struct key_file){.key = *signer_key(signer), .can_sign = true};
    OWNED(secret) *bare = secret_bare_key(pasted);
    return ncryptsec_parse(&file->locked, bare->text, error);
}

struct signer *key_file_unlock(const struct key_file *file, const struct secret *passphrase,
                               struct error *error)
{
    if (!file->can_sign) {
        error_set(error, ERROR_WATCH_ONLY);
        return NULL;
    }
    OWNED(signer) *signer = ncryptsec_unlock(&file->locked, passphrase, error);
    if (!signer || key_equal(signer_key(signer), &file->key))
        return TAKE(signer);
    error_setf(error, ERROR_BAD_FILE,
               _("The key file's secret doesn't belong to its public key. Restore it from a "
                 "backup."));
    return NULL;
}

bool key_file_from_json(struct key_file *file, const cJSON *json, struct error *error)
{
    if (!envelope_check(json, envelope, error))
        return false;
    const cJSON *locked = json_get(json, "ncryptsec");
    *file = (struct key_file){.can_sign = !cJSON_IsNull(locked)};
    if (!key_from_hex(&file->key, json_text(json_get(json, "key"))))
        return fail(error, ERROR_BAD_FILE);
    struct error why;
    if (!file->can_sign || ncryptsec_parse(&file->locked, json_text(locked), &why))
        return true;
    return why.code == ERROR_TOO_LARGE ? fail_as(error, &why) : fail(error, ERROR_BAD_FILE);
}

void json_put_key_file(struct buf *out, const char *key, const struct key_file *file)
{
    json_open_object(out, key);
    json_put_text(out, "format", envelope.format);
    json_put_int(out, "version", envelope.version);
    json_put_hex(out, "key", file->key.bytes, KEY_SIZE);
    json_put_text(out, "ncryptsec", file->can_sign ? file->locked.text : NULL);
    json_close_object(out);
}

bool key_file_read(struct key_file *file, const char *path, struct error *error)
{
    if (!file_exists(path))
        return fail(error, ERROR_NO_KEY);
    SCOPED(buf) text = {0};
    if (!file_read(path, FILE_SIZE_MAX, &text, error))
        return false;
    OWNED(cJSON) *json = json_parse(buf_text(&text), text.length);
    if (key_file_from_json(file, json, error))
        return true;
    AUTO_FREE char *shown = text_safe(path);
    if (error && error->code == ERROR_BAD_FILE)
        error_setf(error, ERROR_BAD_FILE,
                   _("The key file %s is empty or damaged, and was left as it is. Restore it from "
                     "a backup."),
                   shown);
    return false;
}

static char *file_text(const struct key_file *file)
{
    struct buf text = {0};
    json_put_key_file(&text, NULL, file);
    buf_add_char(&text, '\n');
    return buf_take(&text);
}

bool key_file_create(const struct key_file *file, const char *path, struct error *error)
{
    AUTO_FREE char *text = file_text(file);
    if (file_create(path, text, strlen(text), error))
        return true;
    return error && error->code == ERROR_EXISTS ? fail(error, ERROR_KEY_EXISTS) : false;
}

bool key_file_replace(const struct key_file *file, const char *path, struct error *error)
{
    struct key_file old;
    if (!key_file_read(&old, path, error))
        return false;
    if (!key_equal(&old.key, &file->key) || (old.can_sign && !file->can_sign))
        return fail(error, ERROR_KEY_EXISTS);
    AUTO_FREE char *text = file_text(file);
    return file_replace(path, text, strlen(text), error);
}

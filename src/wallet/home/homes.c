#include "wallet/home/homes.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <sys/stat.h>

static const char default_name[] = "default";

static char *data_folder(struct error *error)
{
    char *folder = environment_data_folder("krog");
    if (!folder)
        error_setf(error, ERROR_USAGE,
                   _("HOME isn't set, so name the wallet's folder with --home."));
    return folder;
}

static char *folder_named(const char *name, struct error *error)
{
    AUTO_FREE char *data = data_folder(error);
    return data ? xasprintf("%s/%s", data, name) : NULL;
}

static void describe(struct home *home)
{
    OWNED(wallet) *wallet = wallet_open(home->folder, HOME_OPEN, NULL, &home->problem);
    if (!wallet)
        return;
    home->has_key = wallet->has_key;
    home->can_sign = wallet->can_sign;
    home->key = wallet->key;
    home->has_circle = wallet->has_circle;
    home->pin = wallet->link.pin;
    const struct office *office = wallet_office(wallet);
    if (office) {
        text_copy(home->circle_name, sizeof home->circle_name, office->name);
        home->currency = office->currency;
    }
}

static void add_home(struct home_list *list, const char *folder, const char *name)
{
    AUTO_FREE char *safe = text_safe(name);
    struct home home = {.folder = xstrdup(folder)};
    text_copy(home.name, sizeof home.name, safe);
    struct stat status;
    if (stat(home.folder, &status) == 0 && S_ISDIR(status.st_mode))
        describe(&home);
    if (home.has_key || home.has_circle || home.problem.code != ERROR_NONE)
        ARRAY_PUSH(list->items, list->count, home);
    else
        free(home.folder);
}

void homes_list(struct home_list *list)
{
    AUTO_FREE char *data = data_folder(NULL);
    AUTO_FREE struct dirent **entries = NULL;
    int count = data ? scandir(data, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *folder = xasprintf("%s/%s", data, entries[i]->d_name);
        if (entries[i]->d_name[0] != '.')
            add_home(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
}

void homes_include(struct home_list *list, const char *folder)
{
    AUTO_FREE char *real = folder ? realpath(folder, NULL) : NULL;
    for (size_t i = 0; real && i < list->count; i++) {
        AUTO_FREE char *listed = realpath(list->items[i].folder, NULL);
        if (text_equal(listed, real))
            return;
    }
    if (real)
        add_home(list, folder, strrchr(real, '/') + 1);
}

void home_list_clear(struct home_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].folder);
    free(list->items);
    *list = (struct home_list){0};
}

enum match {
    NO_MATCH,
    PART_OF_CIRCLE,
    SAME_CIRCLE,
    SAME_HOME
};

static enum match match_of(const struct home *home, const char *wanted)
{
    AUTO_FREE char *folded = text_folded(wanted);
    AUTO_FREE char *name = text_folded(home->name);
    AUTO_FREE char *circle = text_folded(home->circle_name);
    if (text_equal(name, folded))
        return SAME_HOME;
    if (text_equal(circle, folded) ||
        (home->has_circle && text_equal(digest_hex(&home->pin.id).text, folded)))
        return SAME_CIRCLE;
    return *folded && strstr(circle, folded) ? PART_OF_CIRCLE : NO_MATCH;
}

/* How many homes are most like the name; `found` is one of them. */
static size_t count_best_matches(const struct home_list *list, const char *wanted,
                                 const struct home **found)
{
    enum match best = PART_OF_CIRCLE;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        enum match match = match_of(&list->items[i], wanted);
        if (match < best)
            continue;
        count = match > best ? 1 : count + 1;
        best = match;
        *found = &list->items[i];
    }
    return count;
}

static bool can_name_home(const char *name)
{
    AUTO_FREE char *safe = text_safe(name);
    return *name && name[0] != '.' && !strchr(name, '/') && text_equal(name, safe) &&
           strlen(name) < HOME_NAME_SIZE;
}

static char *choose_by_name(const char *name, enum home_access access, struct error *error)
{
    SCOPED(home_list) list = {0};
    homes_list(&list);
    const struct home *found = NULL;
    size_t count = count_best_matches(&list, name, &found);
    if (count == 1)
        return xstrdup(found->folder);
    if (count > 1)
        error_setf(error, ERROR_USAGE,
                   _("Several homes match \"%s\". Use a name that \"krog circles\" lists."), name);
    else if (access == HOME_OPEN)
        error_setf(error, ERROR_NOT_FOUND,
                   _("No home is called \"%s\". Use a name that \"krog circles\" lists."), name);
    else if (!can_name_home(name))
        error_setf(error, ERROR_BAD_NAME,
                   _("\"%s\" can't name a home. Use letters, digits and dashes."), name);
    else
        return folder_named(name, error);
    return NULL;
}

static char *choose_unasked(struct error *error)
{
    AUTO_FREE char *usual = folder_named(default_name, error);
    AUTO_FREE char *key = usual ? wallet_key_path(usual) : NULL;
    if (!usual || file_exists(key))
        return TAKE(usual);
    SCOPED(home_list) list = {0};
    homes_list(&list);
    if (list.count == 1)
        return xstrdup(list.items[0].folder);
    const struct home *found = NULL;
    if (list.count == 0 || count_best_matches(&list, default_name, &found) == 1)
        return TAKE(usual);
    error_setf(error, ERROR_USAGE,
               _("There are several homes. Pick one with --circle; \"krog circles\" lists them."));
    return NULL;
}

char *homes_choose(struct home_choice choice, enum home_access access, struct error *error)
{
    if (choice.folder && choice.circle) {
        error_setf(error, ERROR_USAGE, _("Give --home or --circle, not both."));
        return NULL;
    }
    if ((choice.folder && !*choice.folder) || (choice.circle && !*choice.circle)) {
        error_setf(error, ERROR_USAGE, _("The home's name is empty. Check what you typed."));
        return NULL;
    }
    if (choice.folder)
        return xstrdup(choice.folder);
    if (choice.circle)
        return choose_by_name(choice.circle, access, error);
    const char *named = environment_value("KROG_HOME");
    return named ? xstrdup(named) : choose_unasked(error);
}

char *homes_unused(struct error *error)
{
    char *folder = folder_named(default_name, error);
    for (size_t number = 2; folder && file_exists(folder); number++) {
        AUTO_FREE char *name = xasprintf("circle-%zu", number);
        free(folder);
        folder = folder_named(name, error);
    }
    return folder;
}

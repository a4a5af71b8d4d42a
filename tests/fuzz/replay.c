/* Feeds a fuzz target every file of the folders given, with no need for libFuzzer. */
#include "base/file.h"
#include "fuzz/fuzz.h"

#include <dirent.h>

enum {
    INPUT_SIZE_MAX = 1 << 24
};

static void replay_file(const char *path)
{
    SCOPED(buf) file = {0};
    struct error error;
    if (!file_read(path, INPUT_SIZE_MAX, &file, &error))
        fatal(error.message);
    /* With no NUL behind it, so that a sanitizer sees a read past the end. */
    AUTO_FREE uint8_t *input = memcpy(xmalloc(file.length), buf_text(&file), file.length);
    LLVMFuzzerTestOneInput(input, file.length);
}

static size_t replay_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        fatal(path);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        AUTO_FREE char *file = xasprintf("%s/%s", path, entry->d_name);
        replay_file(file);
        count++;
    }
    closedir(folder);
    return count;
}

int main(int argc, char **argv)
{
    size_t count = 0;
    for (int i = 1; i < argc; i++)
        count += replay_folder(argv[i]);
    printf("%zu inputs\n", count);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

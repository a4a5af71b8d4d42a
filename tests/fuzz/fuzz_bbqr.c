/* Lines from a scanner, and a file that goes through frames and back. */
#include "formats/bbqr.h"
#include "fuzz/fuzz.h"

static void scan(char *lines)
{
    SCOPED(bbqr) series = {0};
    for (const char *line; (line = strsep(&lines, "\n"));)
        if (bbqr_add(&series, line, NULL))
            INSIST(bbqr_is_meant(line));
    SCOPED(buf) file = {0};
    if (bbqr_join(&series, &file, NULL))
        INSIST(series.missing == 0);
}

static void split_and_join(const char *bytes, size_t size)
{
    SCOPED(bbqr) shown = {0};
    if (!bbqr_split(&shown, bytes, size, BBQR_TEXT, BBQR_FRAME_MIN + size % 100, NULL))
        return;
    SCOPED(bbqr) scanned = {0};
    for (size_t i = shown.count; i-- > 0;)
        INSIST(bbqr_add(&scanned, shown.frames[i], NULL));
    SCOPED(buf) file = {0};
    INSIST(bbqr_join(&scanned, &file, NULL));
    INSIST(file.length == size && memcmp(buf_text(&file), bytes, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *lines = fuzz_text(data, size);
    scan(lines);
    split_and_join((const char *)data, size);
    return 0;
}

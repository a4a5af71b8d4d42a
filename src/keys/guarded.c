#include "keys/guarded.h"

#include "base/memory.h"

#include <sodium.h>
#include <string.h>
#include <sys/prctl.h>

void *guarded_new(size_t size)
{
    /* From here on no debugger of the same user attaches, and no crash handler gets a dump. */
    bool ready = prctl(PR_SET_DUMPABLE, 0) == 0 && sodium_init() >= 0;
    void *memory = ready ? sodium_malloc(size) : NULL;
    if (!memory)
        fatal(error_text(ERROR_SYSTEM));
    return memset(memory, 0, size);
}

void guarded_free(void *memory)
{
    sodium_free(memory);
}

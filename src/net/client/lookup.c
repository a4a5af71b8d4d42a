#include "net/client/lookup.h"

#include "base/memory.h"
#include "base/thread.h"

#include <netdb.h>

/* Freed by its owner or by its thread, whichever is done with it last. */
struct lookup {
    resolver *resolve;
    char *host;
    void (*done)(void *);
    void *context;

    pthread_mutex_t lock;
    bool finished;
    bool abandoned;
    struct address_list found;
};

void resolve_by_system(const char *host, struct address_list *found)
{
    struct addrinfo *answers;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &answers) != 0)
        return;
    for (struct addrinfo *each = answers; each && found->count < ADDRESSES_MAX;
         each = each->ai_next)
        if (address_of_socket(&found->items[found->count], each->ai_addr))
            found->count++;
    freeaddrinfo(answers);
}

static void destroy(struct lookup *lookup)
{
    pthread_mutex_destroy(&lookup->lock);
    free(lookup->host);
    free(lookup);
}

/* False if nobody wants the result any more. */
static bool hand_over(struct lookup *lookup)
{
    LOCKED(&lookup->lock);
    lookup->finished = true;
    if (!lookup->abandoned)
        lookup->done(lookup->context);
    return !lookup->abandoned;
}

static void *run(void *argument)
{
    struct lookup *lookup = argument;
    lookup->resolve(lookup->host, &lookup->found);
    if (!hand_over(lookup))
        destroy(lookup);
    return NULL;
}

struct lookup *lookup_new(resolver *resolve, const char *host, void (*done)(void *), void *context)
{
    struct lookup *lookup = xmalloc(sizeof *lookup);
    *lookup = (struct lookup){.resolve = resolve,
                              .host = xstrdup(host),
                              .done = done,
                              .context = context,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_detach(thread_start(run, lookup));
    return lookup;
}

/* False if the thread has finished, and so won't free it. */
static bool abandon(struct lookup *lookup)
{
    LOCKED(&lookup->lock);
    lookup->abandoned = true;
    return !lookup->finished;
}

void lookup_free(struct lookup *lookup)
{
    if (!abandon(lookup))
        destroy(lookup);
}

bool lookup_result(struct lookup *lookup, struct address_list *found)
{
    LOCKED(&lookup->lock);
    if (lookup->finished)
        *found = lookup->found;
    return lookup->finished;
}

/* What a net costs to make, and how many parked POSTs the server carries. Takes no arguments. */
#include "net/client/net.h"
#include "base/memory.h"
#include "base/process.h"
#include "net/server/server.h"
#include "support/puppet.h"

#include <stdio.h>
#include <unistd.h>

enum {
    NETS = 1000,
    CONNECTIONS = 400,
    ROUNDS = 100,
    BODY_SIZE = 800,
    STATUS_OK = 200
};

static void time_nets(void)
{
    int64_t started = clock_ms();
    for (size_t i = 0; i < NETS; i++)
        net_free(net_new(NULL));
    printf("net_new and net_free: %.2f ms\n", (double)(clock_ms() - started) / NETS);
}

static void park(void *pipe_end, const struct http_request *request, struct reply *reply)
{
    (void)request;
    if (write(*(int *)pipe_end, &reply, sizeof reply) != sizeof reply)
        fatal("can't park");
}

/* Every connection has a request parked before any is answered, as when a block is filled. */
static void run_round(struct talk *talks, int parked)
{
    struct reply *replies[CONNECTIONS];
    for (size_t i = 0; i < CONNECTIONS; i++)
        talk_say(&talks[i], "POST /note HTTP/1.1\r\nContent-Length: %d\r\n\r\n%*s", BODY_SIZE,
                 BODY_SIZE, "");
    for (size_t i = 0; i < CONNECTIONS; i++)
        if (read(parked, &replies[i], sizeof *replies) != sizeof *replies)
            fatal("a request was lost");
    for (size_t i = 0; i < CONNECTIONS; i++)
        reply_send(replies[i], STATUS_OK, "{}");
    for (size_t i = 0; i < CONNECTIONS; i++) {
        char answer[BODY_SIZE];
        if (read(talks[i].socket, answer, sizeof answer) <= 0)
            fatal("an answer was lost");
    }
}

static void time_parked_posts(void)
{
    int ends[2];
    struct server_setup setup = {.address = "127.0.0.1",
                                 .limits = server_usual_limits(),
                                 .request = park,
                                 .context = &ends[1]};
    OWNED(server) *server = pipe(ends) == 0 ? server_new(&setup, NULL) : NULL;
    if (!server)
        fatal("no server");
    static struct talk talks[CONNECTIONS];
    for (size_t i = 0; i < CONNECTIONS; i++)
        talks[i] = talk_connect(server_port(server));
    int64_t started = clock_ms();
    for (size_t i = 0; i < ROUNDS; i++)
        run_round(talks, ends[0]);
    printf("parked POSTs on %d connections: %.0f a second\n", CONNECTIONS,
           (double)CONNECTIONS * ROUNDS * MS_PER_SECOND / (double)(clock_ms() - started));
}

int main(void)
{
    process_init();
    time_nets();
    time_parked_posts();
    return 0;
}

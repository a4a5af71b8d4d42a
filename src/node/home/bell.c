#include "node/home/bell.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    ANSWER_MS = 10000,
    ANSWER_SIZE = 8 * ERROR_MESSAGE_SIZE,
    CROWDED_PAUSE_MS = 100
};

struct bell {
    int socket;
    struct cancel *stop;
    pthread_t thread;
    void (*answer)(void *context, struct bell_answer *answer);
    void *context;
};

/* An address has room for only 107 bytes, so the home is named by a descriptor. -1 on failure. */
static int open_socket(const struct node_home *home, bool listens)
{
    int folder = open(home->path, O_PATH | O_CLOEXEC);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/bell", folder);
    if (listens)
        unlink(address.sun_path);
    bool is_open = fd >= 0 && (listens ? bind(fd, (void *)&address, sizeof address) == 0 &&
                                             listen(fd, SOMAXCONN) == 0
                                       : connect(fd, (void *)&address, sizeof address) == 0);
    int cause = errno;
    if (folder >= 0)
        close(folder);
    if (fd >= 0 && !is_open)
        close(fd);
    errno = cause;
    return is_open ? fd : -1;
}

static void *answer_rings(void *argument)
{
    struct bell *bell = argument;
    struct patience patience = {.deadline = NEVER, .cancel = bell->stop};
    while (patience_wait(patience, bell->socket)) {
        int caller = accept4(bell->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (caller < 0) {
            patience_sleep(patience, CROWDED_PAUSE_MS);
            continue;
        }
        struct bell_answer answer = {0};
        bell->answer(bell->context, &answer);
        SCOPED(buf) text = {0};
        json_open_object(&text, NULL);
        json_put_bool(&text, "signs", answer.signs);
        json_put_text(&text, "error", error_name(answer.trouble.code));
        json_put_text(&text, "message", answer.trouble.message);
        json_close_object(&text);
        send(caller, text.data, text.length, MSG_NOSIGNAL);
        close(caller);
    }
    return NULL;
}

struct bell *bell_hang(const struct node_home *home,
                       void (*answer)(void *context, struct bell_answer *answer), void *context,
                       struct error *error)
{
    int fd = open_socket(home, true);
    if (fd < 0) {
        error_setf(error, ERROR_STORAGE,
                   _("Can't make %s/bell: %s. Commands won't see that the node runs."), home->path,
                   strerror(errno));
        return NULL;
    }
    struct bell *bell = xmalloc(sizeof *bell);
    *bell = (struct bell){.socket = fd, .stop = cancel_new(), .answer = answer, .context = context};
    bell->thread = thread_start(answer_rings, bell);
    return bell;
}

void bell_free(struct bell *bell)
{
    cancel_raise(bell->stop);
    pthread_join(bell->thread, NULL);
    cancel_free(bell->stop);
    close(bell->socket);
    free(bell);
}

struct bell_answer bell_ring(const struct node_home *home)
{
    struct bell_answer answer = {0};
    int fd = open_socket(home, false);
    if (fd < 0)
        return answer;
    char text[ANSWER_SIZE];
    bool is_stuck = !patience_wait(patience_for(ANSWER_MS, NULL), fd);
    ssize_t length = recv(fd, text, sizeof text, 0);
    close(fd);

    /* A node that hangs up unasked is stopping. */
    OWNED(cJSON) *json = length > 0 ? json_parse(text, (size_t)length) : NULL;
    const char *code = json_text(json_get(json, "error"));
    const char *message = json_text(json_get(json, "message"));
    answer.runs = json || is_stuck;
    answer.signs = cJSON_IsTrue(json_get(json, "signs"));
    if (code && message)
        error_setf(&answer.trouble, error_from_name(code), "%s", message);
    else if (is_stuck)
        error_setf(&answer.trouble, ERROR_TIMEOUT, _("The node doesn't answer. Restart it."));
    return answer;
}

#include "support/load.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/note.h"
#include "core/wire/api.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sodium.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAYERS_AT_ONCE = 256,
    PATIENCE_MS = 120000,
    KB_PER_MB = 1024
};

static void need(bool holds)
{
    if (!holds)
        fatal("a box can't be started or read");
}

int64_t clock_us_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * US_PER_SECOND + now.tv_nsec / US_PER_MS;
}

char *signed_payment(const struct signer *payer, const struct key *receiver,
                     const struct office *office)
{
    struct note note = {
        .payer = *signer_key(payer),
        .receiver = *receiver,
        .from_circle = office->pin.id,
        .amount = {1 + randombytes_uniform(LOAD_PAYMENT_MAX)},
        .created_at = clock_now(),
    };
    note.to_amount = note.amount;
    note.expires = note.created_at + office->params.note_ttl_s;
    randombytes_buf(note.salt.bytes, sizeof note.salt.bytes);
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(payer, event);
    return api_request_body(&(struct api_request){.call = API_NOTE, .event = event});
}

struct process start_box(char *program, const struct node_home *home, uint16_t port)
{
    int pipe_ends[2];
    need(pipe2(pipe_ends, O_CLOEXEC) == 0);
    AUTO_FREE char *log = node_home_file(home, "log");
    AUTO_FREE char *listen = xasprintf("--listen=127.0.0.1:%d", port);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, S_IRWXU);
    char *words[] = {program, "run", listen, "--json", "--home", home->path, NULL};
    struct process process;
    need(posix_spawn(&process.id, program, &actions, NULL, words, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe_ends[1]);
    need(clock_getcpuclockid(process.id, &process.cpu) == 0);

    char line[PIPE_BUF];
    ssize_t length = read(pipe_ends[0], line, sizeof line);
    close(pipe_ends[0]);
    OWNED(cJSON) *ready = json_parse(line, (size_t)max_int64(length, 0));
    const char *address = json_text(json_get(ready, "listening"));
    need(address);
    AUTO_FREE char *api = xasprintf("http://%s", address);
    need(url_parse(&process.api, api, URL_API, NULL));
    return process;
}

/* A spawned process inherits its parent's peak in getrusage(), but not here. */
int64_t peak_mb(const struct process *process)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/status", process->id);
    SCOPED(buf) status = {0};
    need(file_read(path, PIPE_BUF, &status, NULL));
    const char *peak = strstr(buf_text(&status), "VmHWM:");
    need(peak);
    return strtoll(peak + strlen("VmHWM:"), NULL, 0) / KB_PER_MB;
}

void kill_node(const struct process *process)
{
    kill(process->id, SIGKILL);
    waitpid(process->id, NULL, 0);
}

_Noreturn void give_up(const struct process *process, const char *cause)
{
    kill_node(process);
    fatal(cause);
}

static int connect_to(const struct process *process)
{
    struct sockaddr_in place = {AF_INET, htons(process->api.port), {htonl(INADDR_LOOPBACK)}, {0}};
    int line = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (line < 0 || connect(line, (struct sockaddr *)&place, sizeof place) != 0)
        give_up(process, "can't connect");
    return line;
}

void post(const struct process *process, struct pollfd *line, const char *path, const char *body)
{
    if (line->fd < 0)
        line->fd = connect_to(process);
    AUTO_FREE char *request =
        xasprintf("POST %s HTTP/1.1\r\nHost: node\r\nContent-Length: %zu\r\n\r\n%s", path,
                  strlen(body), body);
    if (write(line->fd, request, strlen(request)) != (ssize_t)strlen(request))
        give_up(process, "can't send");
}

/* An answer is written at once and is small, so on loopback it comes in one piece. */
void receive_final(const struct process *process, struct pollfd *line)
{
    char answer[PIPE_BUF];
    answer[max_int64(read(line->fd, answer, sizeof answer - 1), 0)] = '\0';
    if (!text_starts_with(answer, "HTTP/1.1 200") || !strstr(answer, "]}"))
        give_up(process, answer);
    if (strstr(answer, "Connection: close")) {
        close(line->fd);
        line->fd = -1;
    }
}

int64_t pay_all(const struct process *process, char *const *bodies, size_t count)
{
    struct pollfd lines[PAYERS_AT_ONCE];
    size_t line_count = min_size(count, PAYERS_AT_ONCE);
    int64_t start = clock_us_of(CLOCK_MONOTONIC);
    size_t sent = 0;
    for (; sent < line_count; sent++) {
        lines[sent] = (struct pollfd){.fd = -1, .events = POLLIN};
        post(process, &lines[sent], "/note", bodies[sent]);
    }
    for (size_t final = 0; final < count;) {
        if (poll(lines, line_count, PATIENCE_MS) <= 0)
            give_up(process, "no answer");
        for (size_t i = 0; i < line_count; i++) {
            if (!lines[i].revents)
                continue;
            receive_final(process, &lines[i]);
            final++;
            if (sent < count)
                post(process, &lines[i], "/note", bodies[sent++]);
            else if (lines[i].fd >= 0 && close(lines[i].fd) == 0)
                lines[i].fd = -1;
        }
    }
    return clock_us_of(CLOCK_MONOTONIC) - start;
}

int compare_times(const void *a, const void *b)
{
    int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
    return (difference > 0) - (difference < 0);
}

int64_t median_lone_us(const struct process *process, char *const *bodies, size_t count)
{
    AUTO_FREE int64_t *times = xcalloc(count, sizeof *times);
    for (size_t i = 0; i < count; i++)
        times[i] = pay_all(process, bodies + i, 1);
    array_sort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

#include "wallet/home/demo.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READY_LINE_MAX = 1024 * 1024,
    CHUNK_SIZE = 4096
};

static const char node_name[] = "krog-node";
static const char passphrase[] = "practice";

/* A name without a slash is sought in PATH. */
static char *find_node(void)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *beside = self ? xasprintf("%s/%s", dirname(self), node_name) : NULL;
    return beside && access(beside, X_OK) == 0 ? TAKE(beside) : xstrdup(node_name);
}

/* In a process group of its own, so that Ctrl-C and Ctrl-Z reach only the wallet. */
static int spawn_node(pid_t *node, int input, int output)
{
    AUTO_FREE char *path = find_node();
    char *arguments[] = {path, "practice", "--json", "--with-parent", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int result = posix_spawnp(node, path, &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

static bool start_node(struct demo *demo, struct error *error)
{
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        fatal(error_text(ERROR_SYSTEM));
    fcntl(input[1], F_SETFL, O_NONBLOCK);
    pid_t node = 0;
    int result = spawn_node(&node, input[0], output[1]);
    close(input[0]);
    close(output[1]);
    if (result != 0) {
        close(input[1]);
        close(output[0]);
        return failf(error, ERROR_SYSTEM,
                     _("Can't start krog-node: %s. Install it beside krog, or in PATH."),
                     strerror(result));
    }
    demo->node = node;
    demo->node_input = input[1];
    demo->node_output = output[0];
    return true;
}

static void read_line(int fd, struct patience patience, struct buf *line)
{
    char chunk[CHUNK_SIZE];
    while (!strchr(buf_text(line), '\n') && line->length < READY_LINE_MAX &&
           patience_wait(patience, fd)) {
        ssize_t length = read(fd, chunk, sizeof chunk);
        if (length <= 0)
            return;
        buf_add(line, chunk, (size_t)length);
    }
}

static bool await_links(struct demo *demo, struct patience patience, struct error *error)
{
    SCOPED(buf) line = {0};
    read_line(demo->node_output, patience, &line);
    if (cancel_is_raised(patience.cancel))
        return fail(error, ERROR_CANCELLED);
    OWNED(cJSON) *json = json_parse(buf_text(&line), line.length);
    const char *link = json_text(cJSON_GetArrayItem(json_get(json, "links"), 0));
    const char *other_link = json_text(cJSON_GetArrayItem(json_get(json, "links"), 1));
    if (!link || !other_link)
        return failf(
            error, ERROR_SYSTEM,
            _("The practice circles didn't start. Run \"krog-node practice\" to see why."));
    demo->link = xstrdup(link);
    demo->other_link = xstrdup(other_link);
    return true;
}

bool demo_start(struct demo *demo, struct patience patience, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/krog-demo-XXXXXX", environment_temporary_folder());
    if (!mkdtemp(path))
        return failf(error, ERROR_STORAGE, _("Can't make a scratch folder: %s. Check TMPDIR."),
                     strerror(errno));
    demo->scratch = TAKE(path);
    demo->passphrase_file = xasprintf("%s/passphrase", demo->scratch);
    return file_jot(demo->passphrase_file, passphrase, strlen(passphrase), error) &&
           start_node(demo, error) && await_links(demo, patience, error);
}

void demo_pay_request(const struct demo *demo, const char *link)
{
    dprintf(demo->node_input, "%s\n", link);
}

void demo_clear(struct demo *demo)
{
    if (demo->node > 0) {
        close(demo->node_input);
        close(demo->node_output);
        kill(demo->node, SIGTERM);
        TEMP_FAILURE_RETRY(waitpid(demo->node, NULL, 0));
    }
    if (demo->scratch)
        folder_remove(demo->scratch);
    free(demo->scratch);
    free(demo->passphrase_file);
    free(demo->link);
    free(demo->other_link);
    *demo = (struct demo){0};
}

#include "cli/io/prompt.h"

#include "base/environment.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/io/output.h"
#include "wallet/home/keyring.h"

#include <fcntl.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

enum {
    TRIES = 3,
    ANSWER_SIZE = 64
};

static const char passphrase_option[] = "passphrase-file";
static const char mark_pastes[] = "\033[?2004h";
static const char unmark_pastes[] = "\033[?2004l";

/* One question on the terminal. The time that it takes is added to the call's deadline. */
struct question_line {
    struct call *call;
    int fd;
    struct termios before;
    int64_t asked_ms;
};

static void give_time_back(struct call *call, int64_t since_ms)
{
    if (call->patience.deadline != NEVER)
        call->patience.deadline += clock_ms() - since_ms;
}

static int open_terminal(void)
{
    if (!isatty(STDIN_FILENO))
        return open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *name = ttyname(STDIN_FILENO);
    int fd = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    return fd >= 0 ? fd : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
}

/* What was typed or pasted before the question appeared is thrown away. */
static bool question_line_open(struct question_line *line, bool echo)
{
    int fd = open_terminal();
    if (fd < 0)
        return false;
    if (tcgetattr(fd, &line->before) != 0) {
        close(fd);
        return false;
    }
    line->fd = fd;
    line->asked_ms = clock_ms();
    struct termios asking = line->before;
    asking.c_iflag |= ICRNL;
    asking.c_lflag |= ICANON | ISIG | ECHO | ECHONL;
    if (!echo) {
        asking.c_lflag &= ~(tcflag_t)ECHO;
        /* After Ctrl-Z a shell would hand the terminal back with its echo on. */
        asking.c_cc[VSUSP] = _POSIX_VDISABLE;
    }
    fflush(stdout);
    tcsetattr(fd, TCSAFLUSH, &asking);
    return true;
}

static void question_line_clear(struct question_line *line)
{
    if (line->fd < 0)
        return;
    tcsetattr(line->fd, TCSAFLUSH, &line->before);
    close(line->fd);
    give_time_back(line->call, line->asked_ms);
}

static bool ask(const struct question_line *line, const char *text)
{
    dprintf(line->fd, "%s ", text);
    if (patience_wait((struct patience){NEVER, line->call->patience.cancel}, line->fd))
        return true;
    dprintf(line->fd, "\n");
    return false;
}

static bool reads_standard_input(const struct call *call)
{
    for (size_t i = 0; i < call->line.argument_count; i++)
        if (text_equal(call->line.arguments[i], "-"))
            return true;
    for (size_t i = 0; i < call->line.option_count; i++)
        if (text_equal(call->line.options[i].value, "-"))
            return true;
    return false;
}

static bool has_terminal(void)
{
    int fd = open_terminal();
    return fd >= 0 && close(fd) == 0;
}

bool prompt_can_confirm(const struct call *call, struct error *error)
{
    return call_flag(call, "yes") || isatty(STDIN_FILENO) ||
           (reads_standard_input(call) && has_terminal()) || fail(error, ERROR_NEEDS_TERMINAL);
}

/* A paste arrives wrapped in marks, and so is never one of these. */
static bool is_yes(const char *answer)
{
    /* TRANSLATORS: the short and the long answer that confirm. The English ones always do too. */
    const char *const words[] = {"y", "yes", _("y"), _("yes")};
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcasecmp(answer, words[i]) == 0)
            return true;
    return false;
}

static bool takes_escapes(void)
{
    const char *type = environment_value("TERM");
    return type && !text_equal(type, "dumb");
}

bool prompt_confirm(struct call *call, const char *question, struct error *error)
{
    if (call_flag(call, "yes"))
        return true;
    SCOPED(question_line) line = {.call = call, .fd = -1};
    if (!prompt_can_confirm(call, NULL) || !question_line_open(&line, true))
        return fail(error, ERROR_NEEDS_TERMINAL);

    /* Not every terminal marks a paste, and with that option no passphrase is asked for next. */
    bool is_last_word = call_flag(call, passphrase_option);
    struct phrase challenge = phrase_challenge();
    struct phrase asked = is_last_word
                              ? phrase_format(_("%s Type %s to confirm:"), question, challenge.text)
                              : phrase_format(_("%s [y/N]"), question);
    char answer[ANSWER_SIZE] = "";
    dprintf(line.fd, "%s", takes_escapes() ? mark_pastes : "");
    bool answered = ask(&line, asked.text) && read(line.fd, answer, sizeof answer - 1) > 0;
    dprintf(line.fd, "%s", takes_escapes() ? unmark_pastes : "");
    if (strchr(answer, '\033'))
        return failf(error, ERROR_DECLINED,
                     _("A paste never confirms, so nothing was signed. Type the answer."));
    AUTO_FREE char *trimmed = text_trimmed(answer);
    bool agrees = is_last_word ? text_equal(trimmed, challenge.text) : is_yes(trimmed);
    return (answered && agrees) || fail(error, ERROR_DECLINED);
}

struct secret *prompt_secret(struct call *call, const char *label, struct error *error)
{
    SCOPED(question_line) line = {.call = call, .fd = -1};
    if (!question_line_open(&line, false))
        error_setf(error, ERROR_NEEDS_TERMINAL,
                   _("There is no terminal to ask for the passphrase on. Use --passphrase-file."));
    else if (!ask(&line, label))
        error_set(error, ERROR_DECLINED);
    else
        return secret_read(line.fd, error);
    return NULL;
}

struct secret *prompt_passphrase(struct call *call, const char *option, const char *label,
                                 struct error *error)
{
    const char *path = call_option(call, option);
    return path ? secret_read_file(path, error) : prompt_secret(call, label, error);
}

struct secret *prompt_new_passphrase(struct call *call, const char *option, struct error *error)
{
    OWNED(secret) *first = prompt_passphrase(call, option, _("New passphrase:"), error);
    if (!first)
        return NULL;
    if (secret_length(first) == 0) {
        error_setf(error, ERROR_USAGE, _("The passphrase is empty. Choose one of a few words."));
        return NULL;
    }
    if (call_option(call, option))
        return TAKE(first);
    OWNED(secret) *second = prompt_secret(call, _("The same again:"), error);
    if (second && secret_equal(first, second))
        return TAKE(first);
    if (second)
        error_setf(error, ERROR_USAGE,
                   _("The two passphrases differ, so nothing was changed. Try again."));
    return NULL;
}

struct signer *prompt_signer(struct call *call, struct error *error)
{
    if (!keyring_can_sign(call->wallet, error))
        return NULL;
    for (int left = call_option(call, passphrase_option) ? 1 : TRIES;; left--) {
        OWNED(secret) *passphrase =
            prompt_passphrase(call, passphrase_option, _("Passphrase:"), error);
        if (!passphrase)
            return NULL;
        int64_t started_ms = clock_ms();
        struct signer *signer = keyring_unlock(call->wallet, passphrase, error);
        give_time_back(call, started_ms);
        if (signer || left == 1 || error->code != ERROR_WRONG_PASSPHRASE)
            return signer;
        remark("%s", error->message);
    }
}

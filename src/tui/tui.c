#include "tui/tui.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/header.h"
#include "tui/app/jobs.h"
#include "tui/app/loop.h"
#include "tui/app/session.h"
#include "tui/app/stack.h"
#include "tui/screens/home/start.h"
#include "tui/term/glyphs.h"
#include "wallet/pay/payment.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void complain(const char *message)
{
    AUTO_FREE char *shown = glyphs_adapted(message);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, shown);
}

static bool has_open_payment(void)
{
    SCOPED(payment_list) open = {0};
    return payments_list(session_wallet(), PAYMENTS_OPEN, 1, &open, NULL) && open.count > 0;
}

/* The libraries' own exit handlers would pull the ground from under a job that still runs. */
static void exit_at_once(int status, void *unused)
{
    (void)unused;
    fflush(NULL);
    _exit(status);
}

int tui_run(const struct screen_request *request)
{
    struct error error = {0};
    if (!session_open(request, &error) || !loop_open(request->plain, &error)) {
        complain(error.message);
        session_close();
        return (int)error_outcome(error.code);
    }
    stack_set_frame(&header_frame);
    start_first();
    loop_run();
    loop_close();
    bool have_stopped = jobs_stop();
    bool is_in_doubt = !request->demo && has_open_payment();
    if (is_in_doubt)
        complain(_("A payment is still open, and may yet be paid. Don't pay it again: open Krog "
                   "or run \"krog payments\" to see what became of it."));
    if (have_stopped)
        session_close();
    else
        on_exit(exit_at_once, NULL);
    return is_in_doubt ? OUTCOME_UNKNOWN : OUTCOME_DONE;
}

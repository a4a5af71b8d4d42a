#include "tui/parts/own_name.h"

#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/people/members.h"

static bool fetch(void *state, struct job *job, struct error *error)
{
    (void)state;
    struct wallet *wallet = job_wallet(job, error);
    if (wallet)
        members_check_own(wallet, job_patience(job));
    screen_wake();
    return wallet != NULL;
}

void own_name_fetch(void)
{
    static const struct job_type type = {.work = fetch};
    if (session_net())
        job_start(&type);
}

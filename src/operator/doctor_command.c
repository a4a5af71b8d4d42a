/* The command doctor. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "node/admin/doctor.h"

static void show_diagnosis(void *context, const struct diagnosis *diagnosis)
{
    static const char *const levels[] = {
        [LEVEL_OK] = N_("ok"), [LEVEL_WARNING] = N_("warning"), [LEVEL_PROBLEM] = N_("problem")};
    struct task *task = context;
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "check", diagnosis->check);
    json_put_text(&task->out, "url", diagnosis->subject);
    json_put_text(&task->out, "level", levels[diagnosis->level]);
    json_put_text(&task->out, "message", diagnosis->message);
    json_close_object(&task->out);
    task_say(task, "%-9s%s%s%s: %s", _(levels[diagnosis->level]), _(diagnosis->check),
             diagnosis->subject ? " " : "", diagnosis->subject ? diagnosis->subject : "",
             diagnosis->message);
    fflush(stdout);
    if (diagnosis->level == LEVEL_PROBLEM)
        task->outcome = OUTCOME_FAILED;
}

bool task_doctor(struct task *task, struct error *error)
{
    struct doctor doctor = {
        .setup = &task->setup,
        .db = task->db,
        .office = task->office,
        .cancel = task->cancel,
        .repairs = task_flag(task, "repair"),
        .report = show_diagnosis,
        .context = task,
    };
    json_open_array(&task->out, "checks");
    doctor_examine(&doctor);
    json_close_array(&task->out);
    json_put_text(&task->out, "status", task->outcome == OUTCOME_DONE ? "ok" : "problem");
    return !cancel_is_raised(task->cancel) || fail(error, ERROR_CANCELLED);
}

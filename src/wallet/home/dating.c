#include "wallet/home/dating.h"

#include "base/i18n.h"
#include "reader/ask/call.h"
#include "wallet/home/wallet.h"

enum {
    UNDOUBTED_MS = 1000 /* to wait for the node while this machine's clock can't be far ahead */
};

bool dating_learn(struct dating *dating, struct reader *reader, const struct key *asker,
                  struct patience patience, struct error *error)
{
    int64_t lead_s = clock_now() - circle_time(reader);
    bool is_doubted = lead_s > SECONDS_PER_DAY;
    struct api_request any = {.call = API_PROOF,
                              .account = account_of_key(asker),
                              .height = evidence_tip(reader_evidence(reader))};
    SCOPED(api_answer) answer = {0};
    struct error why = {0};
    if (call_node_epoch(reader) == 0 && lead_s > NOTE_EARLY_S &&
        !call_node(reader, &any, patience_share(patience, is_doubted ? STEP_MS : UNDOUBTED_MS),
                   &answer, &why) &&
        why.code == ERROR_CANCELLED)
        return fail_as(error, &why);
    dating->node_epoch_ms = call_node_epoch(reader);
    return dating->node_epoch_ms != 0 || !is_doubted ||
           failf(error, ERROR_UNREACHABLE,
                 _("The circle's node doesn't tell the time, and this machine's clock is over a "
                   "day past the newest block. Check the clock, and try again later."));
}

int64_t dating_now(struct dating dating)
{
    if (dating.node_epoch_ms == 0)
        return clock_now();
    /* The node's time came cut to whole seconds, and a right clock is to be left as it is. */
    return min_int64(clock_now(), (dating.node_epoch_ms + clock_ms()) / MS_PER_SECOND + 1);
}

/* The bytes of a negentropy message, read as a relay and as a client would. */
#include "core/nostr/negentropy.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct negentropy_set set;
    for (int64_t i = (int64_t)set.count; i < 3000; i++) {
        negentropy_set_add(&set, (struct negentropy_item){i / 50, digest_of(&i, sizeof i), i});
        if (set.count == 3000)
            negentropy_set_sort(&set);
    }
    SCOPED(buf) message = {0};
    SCOPED(buf) answer = {0};
    SCOPED(buf) next = {0};
    SCOPED(negentropy_difference) difference = {0};
    buf_add_hex(&message, data, size);
    if (negentropy_answer(&set, buf_text(&message), &answer)) {
        INSIST(answer.length <= NEGENTROPY_TEXT_MAX);
        INSIST(negentropy_follow(&set, answer.data, &difference, &next));
        INSIST(next.length == 0 && difference.only_ours.count == 0);
    }
    if (negentropy_follow(&set, buf_text(&message), &difference, &next))
        INSIST(next.length <= NEGENTROPY_TEXT_MAX && difference.only_ours.count <= set.count);
    return 0;
}

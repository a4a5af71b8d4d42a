/* What a witness holds against a block that the rule book accepts. */
#include "base/memory.h"
#include "node/witness/vetting.h"
#include "support/commune_checks.h"

enum {
    PARTNER_LIMIT = 150,
    LONG_AGO_MS = 11000
};

struct witness {
    struct commune *commune;
    struct pool pool;
    struct link neighbour;
};

static struct witness *witness_new(void)
{
    struct witness *witness = xcalloc(1, sizeof *witness);
    witness->commune = commune_new_governed();
    witness->neighbour = commune_neighbour(1);
    pass(witness->commune, ANA,
         (struct act){ACT_PARTNER, .link = witness->neighbour, .amount = {PARTNER_LIMIT}});
    return witness;
}

static void witness_free(struct witness *witness)
{
    pool_clear(&witness->pool);
    commune_free(witness->commune);
    free(witness);
}
DEFINE_OWNED(witness)

/* Of a block with all that is on the commune's trial, which then begins afresh. */
static const char *objection(struct witness *witness)
{
    struct commune *commune = witness->commune;
    const struct office *office = commune->state.office;
    OWNED(motion) *motion = xcalloc(1, sizeof *motion);
    SCOPED(proposal) proposal = trial_close(commune->trial, &office->proposer, &motion->effect);
    trial_free(commune->trial);
    commune->trial =
        trial_new(&commune->state, commune->now, (struct day){commune->now / SECONDS_PER_DAY});
    motion->event = draft_event(&proposal.draft, &proposal.author);
    motion->block = block_reopen(&commune->pin, motion->event, 0);
    assert_non_null(motion->block);
    const char *why;
    return vet_entries(&commune->state, &witness->pool, motion, &why) == VETTING_PASSED ? "none"
                                                                                        : why;
}

#define assert_objection(words) assert_non_null(strstr(objection(witness), words))

static struct waiting *hold(struct witness *witness, struct errand *errand)
{
    assert_non_null(errand);
    pool_add(&witness->pool, errand);
    struct waiting *waiting = &witness->pool.items[witness->pool.count - 1];
    waiting->is_bookable = true;
    return waiting;
}

static void book(struct witness *witness, enum entry_type type, const struct errand *errand)
{
    struct commune *commune = witness->commune;
    assert_booked(BOOK(NULL, type, .note = &errand->note, .note_event = errand->event,
                       .leg = errand->findings.leg,
                       .reason = type == ENTRY_REJ ? ERROR_NO_PARTNER : ERROR_NONE));
}

/* Of 100 from the neighbour, as a witness has found it on that circle's relays. */
static struct errand *arrival(struct witness *witness, enum error_code found)
{
    struct commune *commune = witness->commune;
    struct link here = link_of_office(commune->state.office, LINK_HINTS_MAX);
    struct note note;
    event_free(commune_note(commune, &note, STRANGER, ANA, 100, &here));
    note.from_circle = witness->neighbour.pin.id;
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(commune->people[STRANGER], event);
    struct errand *errand = errand_of_note(ERRAND_ARRIVAL, event, NULL);
    assert_non_null(errand);
    errand->findings = (struct findings){true, found, .leg = {witness->neighbour.pin, .height = 7}};
    return errand;
}

TEST(a_payment_that_has_waited_is_left_out_only_for_a_rival)
{
    OWNED(witness) *witness = witness_new();
    struct commune *commune = witness->commune;
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, DANA, EVA, COMMUNE_LIMIT, NULL);
    struct waiting *waiting = hold(witness, errand_of_note(ERRAND_NOTE, event, NULL));
    waiting->since += (int64_t)SECONDS_PER_HOUR * MS_PER_SECOND;
    assert_objection("none");

    waiting->since = clock_ms() - LONG_AGO_MS;
    assert_objection("leaves out a payment");
    book(witness, ENTRY_PAY, waiting->errand);
    assert_objection("none");
    assert_booked(commune_pay(commune, DANA, FILIP, 1));
    assert_objection("none");
}

TEST(a_decision_never_overtakes_an_objection)
{
    OWNED(witness) *witness = witness_new();
    struct commune *commune = witness->commune;
    struct digest rekey = pass(commune, ANA, commune_rekey(commune, CENE, STRANGER));
    commune_wait(commune, COMMUNE_NOTICE_S);
    assert_objection("none");

    commune_sign(commune, CENE, (struct act){ACT_OBJECT, .subject = rekey});
    struct api_request request = {API_ACT, .event = commune->act};
    hold(witness, errand_of_act(&request, &commune->pin.id, NULL));
    assert_objection("leaves out a vote or objection");
    assert_booked(rules_book_act(commune->trial, commune->act, NULL));
    assert_objection("none");
}

TEST(a_leg_needs_this_witness_to_have_found_it)
{
    OWNED(witness) *witness = witness_new();
    struct errand *errand = arrival(witness, ERROR_NONE);
    book(witness, ENTRY_XIN, errand);
    assert_objection("haven't borne out");
    hold(witness, errand);
    book(witness, ENTRY_XIN, errand);
    assert_objection("none");
    errand->findings.leg.height++;
    book(witness, ENTRY_XIN, errand);
    assert_objection("haven't borne out");
}

TEST(a_payment_is_sent_back_only_with_cause)
{
    OWNED(witness) *witness = witness_new();
    const struct errand *first = hold(witness, arrival(witness, ERROR_NONE))->errand;
    const struct errand *second = hold(witness, arrival(witness, ERROR_NONE))->errand;
    const struct errand *stale = hold(witness, arrival(witness, ERROR_STALE_QUOTE))->errand;
    book(witness, ENTRY_REJ, stale);
    assert_objection("none");
    book(witness, ENTRY_REJ, first);
    assert_objection("sends back a payment");

    /* Only one of the two fits within the partner's limit. */
    book(witness, ENTRY_XIN, first);
    book(witness, ENTRY_REJ, second);
    assert_objection("none");
    book(witness, ENTRY_REJ, second);
    book(witness, ENTRY_XIN, first);
    assert_objection("sends back a payment");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payment_that_has_waited_is_left_out_only_for_a_rival),
        cmocka_unit_test(a_decision_never_overtakes_an_objection),
        cmocka_unit_test(a_leg_needs_this_witness_to_have_found_it),
        cmocka_unit_test(a_payment_is_sent_back_only_with_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

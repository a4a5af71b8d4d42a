"""A payment is made at most once, and its verdict is never wrong."""

import pytest

from verdicts import DEAD, OPEN, assert_nothing_remote, has_status, only_payment, patiently
from world import Key, entries, notes
from world.circle import hiding
from world.programs import faked_clock

NOTE_LIFE_S = 120
RENT = ("12.50", "--once", "rent")


def leave_open(wallet, circle, receiver, status="pending", env=None, **values):
    """Pays the rent under a fault that lets the wallet reach no verdict, and gives the Note."""

    def has_arrived(result):
        assert_nothing_remote(result.expect(3))
        return (
            result.json.get("note") in circle.node.notes
            and {**values, "status": status}.items() <= result.json.items()
        )

    return circle.node.notes[
        patiently(wallet, "pay", receiver, *RENT, "--yes", until=has_arrived, env=env)["note"]
    ]


def assert_stays_open(wallet, **how):
    listed = wallet.ok("payments", "--timeout", 1, **how)["payments"]
    assert [payment["status"] in OPEN for payment in listed] == [True], listed


def assert_paid_once(wallet, circle, receiver):
    paid = wallet.pay(receiver, *RENT).expect(0, status="paid")
    assert [(each.note.id, each.height) for each in circle.paid_by(wallet.key)] == [
        (paid["note"], paid["height"])
    ]


def when_the_note_arrives(circle, action):
    circle.node.on_request = lambda request: request.path == "/note" and action()


def stonewall(circle, **fault):
    circle.node.fail(ignore_relays=True, **fault)


def let_it_expire(world, circle):
    world.skew += NOTE_LIFE_S + 30
    return circle.book()


@pytest.mark.threads
@pytest.mark.parametrize(
    "fault",
    [
        {"lose_answer": True},
        {"lose_note": True},
        {"down": True},
        {"http_status": 502},
        {"body": "cut"},
        {"silent": True},
    ],
    ids=str,
)
def test_paid_without_an_answer_from_the_node(wallet, circle, bor, fault):
    circle.node.fail(**fault)
    assert_paid_once(wallet, circle, bor)
    assert len(circle.node.notes) == 1


def test_a_busy_node_is_asked_again(wallet, circle, bor):
    stonewall(circle)
    answers = iter(["busy"])
    when_the_note_arrives(circle, lambda: circle.node.fail(refuse=next(answers, "")))
    assert_paid_once(wallet, circle, bor)


def test_a_claimed_booking_is_not_believed(world, wallet, circle, bor):
    stonewall(circle, claim=True)
    leave_open(wallet, circle, bor, height=None)
    let_it_expire(world, circle)
    assert only_payment(wallet)["status"] == "expired"


@pytest.mark.parametrize("code", ["no_cover", "expired", "duplicate"])
def test_a_refusal_is_not_believed_and_a_later_booking_is_found(wallet, circle, bor, code):
    stonewall(circle, refuse=code)
    leave_open(wallet, circle, bor, reason=code)
    circle.book()
    assert_stays_open(wallet)
    circle.node.book_withheld()
    assert only_payment(wallet)["status"] == "paid"
    assert_paid_once(wallet, circle, bor)


def test_refused_needs_a_final_block_after_the_notes_last_second(world, wallet, circle, bor):
    stonewall(circle, refuse="no_cover")
    note = leave_open(wallet, circle, bor, reason="no_cover")
    circle.book(at=note.expires)
    assert_stays_open(wallet)
    circle.copies = circle.relays[:2]
    circle.book(at=note.expires + 1)
    assert_stays_open(wallet)
    circle.spread()
    payment = only_payment(wallet)
    assert (payment["status"], payment["reason"]) == ("refused", "no_cover")


def test_a_dead_notes_token_signs_a_new_one(world, wallet, circle, bor):
    stonewall(circle, lose_note=True)
    dead = leave_open(wallet, circle, bor).id
    world.skew = NOTE_LIFE_S + 30
    circle.node.heal()
    assert only_payment(wallet)["status"] == "expired"
    paid = wallet.pay(bor, *RENT, env=faked_clock(world.skew)).expect(0, status="paid")
    assert paid["note"] != dead
    assert_paid_once(wallet, circle, bor)


def test_two_copies_are_booked_and_not_paid(wallet, circle, bor):
    circle.copies = circle.relays[:2]
    leave_open(wallet, circle, bor, "booked", public=2)
    circle.spread()
    assert_paid_once(wallet, circle, bor)


def test_three_copies_at_two_operators_are_not_final(programs, world):
    relays = world.relays()
    relays[1].operator = relays[0].operator
    circle = world.circle(relays=relays)
    wallet, bor = programs.wallet(circle), circle.member()
    circle.copies = relays[:3]
    leave_open(wallet, circle, bor, "booked")
    circle.spread()
    assert_paid_once(wallet, circle, bor)


def test_finality_is_remembered_when_the_block_is_deleted(world, wallet, circle, bor):
    assert_paid_once(wallet, circle, bor)
    for relay in circle.relays:
        relay.delete(circle.tip.event)
    let_it_expire(world, circle)
    assert only_payment(wallet)["status"] == "paid"
    assert_paid_once(wallet, circle, bor)


@pytest.mark.parametrize("proof", ["", "relabelled", "gone"])
@pytest.mark.parametrize("later_line", [False, True])
def test_a_hidden_booking_is_never_taken_for_expiry(world, wallet, circle, bor, proof, later_line):
    stonewall(circle, refuse="expired")
    leave_open(wallet, circle, bor, reason="expired")
    circle.node.book_withheld()
    for relay in circle.relays:
        relay.fail(hide=hiding(circle.tip))
    if later_line:
        circle.pay(bor, wallet.key, 1250)  # so that the balance is what it was
    let_it_expire(world, circle)
    circle.node.fail(proof=proof)
    assert_stays_open(wallet)
    world.heal()
    assert_paid_once(wallet, circle, bor)


def test_a_booking_60_seconds_before_the_note_starts_is_found(world, wallet, circle, bor):
    stonewall(circle, lose_note=True)
    note = leave_open(wallet, circle, bor)
    for relay in circle.relays:
        relay.fail(hide=lambda event: ["e", note.id] in event["tags"])
    circle.book(entries.pay(note), at=note.created_at - 60)
    circle.pay(bor, wallet.key, 1250, at=note.created_at - 60)
    let_it_expire(world, circle)
    assert_stays_open(wallet)
    world.heal()
    assert_paid_once(wallet, circle, bor)


def test_a_booking_without_a_quorum_is_not_a_payment(wallet, circle, bor):
    stonewall(circle, claim=True)
    note = leave_open(wallet, circle, bor)
    two = circle.ledger.office.signers[:2]
    circle.publish(circle.ledger.branch().append([entries.pay(note)], circle.now(), two).event)
    assert wallet.ok("payments", "--timeout", 1)["payments"][0]["status"] == "pending"


def test_a_booking_in_a_forked_block_is_not_paid(wallet, circle, bor):
    def publish_a_rival():
        circle.publish(circle.ledger.branch().append([], circle.now()).event)

    when_the_note_arrives(circle, publish_a_rival)
    assert wallet.pay(bor, *RENT).expect(4).json.get("status") != "paid"
    wallet.run("balance").expect(4)


def test_witnesses_change_between_signing_and_booking(wallet, circle, bor):
    when_the_note_arrives(
        circle, lambda: circle.ledger.office.height == 1 and circle.change_office(witnesses=7)
    )
    wallet.pay(bor, *RENT).expect(0, status="paid", confirmed=5, witnesses=7)


def test_a_note_that_nobody_accepts_is_open_and_sent_again(world, wallet, circle, bor):
    circle.node.fail(down=True)
    for relay in circle.relays:
        relay.fail(reject_writes=True)
    unsent = patiently(wallet, "pay", bor, *RENT, "--yes", until=has_status("pending"))
    unsent.expect(3, reason="not_published")
    world.heal()
    assert only_payment(wallet)["status"] == "paid"


def test_nothing_is_signed_without_a_proven_balance(wallet, circle, bor):
    for relay in circle.relays[:3]:
        relay.fail(down=True)
    wallet.pay(bor, "1", "--timeout", 1).expect(3)
    assert not circle.node.notes


def test_held_until_the_other_circle_has_a_final_xin(wallet, circle, harbour):
    address = harbour.pay_link(harbour.member())
    circle.node.fail(hold_legs=True)
    leave_open(wallet, circle, address, "held")
    harbour.copies = harbour.relays[:2]
    circle.node.heal()
    assert_stays_open(wallet)
    harbour.spread()
    assert_paid_once(wallet, circle, address)


def test_neither_time_nor_the_payers_circle_settles_a_held_payment(world, wallet, circle, harbour):
    circle.node.fail(hold_legs=True)
    note = leave_open(wallet, circle, harbour.pay_link(harbour.member()), "held")
    let_it_expire(world, circle)
    assert_stays_open(wallet)
    circle.book(entries.xdone(note, harbour.ledger.leg(harbour.tip)))
    assert_stays_open(wallet)


def test_a_rej_is_not_yet_the_money_back(wallet, circle, harbour):
    circle.node.fail(hold_legs=True)
    note = leave_open(wallet, circle, harbour.pay_link(harbour.member()), "held")
    harbour.booker.receive(note, circle.ledger.leg(circle.tip), "no_partner")
    assert_stays_open(wallet)
    circle.node.heal()
    assert only_payment(wallet)["status"] == "returned"


def test_a_token_pays_once_and_only_for_the_same_details(wallet, circle, bor):
    assert_paid_once(wallet, circle, bor)
    assert_paid_once(wallet, circle, bor)
    (note,) = circle.node.notes.values()
    assert note.salt == notes.token_salt(circle.id, wallet.key, "rent")
    wallet.pay(bor, "12.51", "--once", "rent").expect(2, error="token_reused")
    wallet.pay(circle.member(), *RENT).expect(2, error="token_reused")
    wallet.pay(bor, "12.50", "--once", "next rent").expect(0)
    assert circle.balance(bor) == 2500


def test_a_repeated_token_needs_no_cover_and_no_new_quote(wallet, circle, harbour):
    command = (harbour.pay_link(harbour.member()), "540", "--once", "bike")
    paid = wallet.pay(*command).expect(0)
    harbour.booker.rates["USD"] = 2000000
    harbour.booker.quotes.clear()
    wallet.pay(*command).expect(0, note=paid["note"], amount=paid["amount"])


def test_an_equal_payment_needs_again(wallet, circle, bor):
    wallet.pay(bor, "5").expect(0)
    wallet.pay(bor, "5,00").expect(2, error="repeat")
    wallet.pay(bor, "5", "--again").expect(0)
    assert circle.balance(bor) == 1000


def test_an_equal_payment_is_free_after_two_minutes_unless_one_is_open(world, wallet, circle, bor):
    wallet.pay(bor, "12.50").expect(0)
    world.skew = 130
    wallet.pay(bor, "12.50", env=faked_clock(130)).expect(0)
    stonewall(circle, lose_note=True)
    leave_open(wallet, circle, bor, env=faked_clock(130))
    world.skew = 400
    wallet.pay(bor, "12.50", "--timeout", 2, env=faked_clock(400)).expect(2, error="repeat")


@pytest.mark.parametrize("seconds", [600, -600])
def test_a_wrong_clock_is_named_or_made_up_for(wallet, circle, bor, seconds):
    circle.book()

    def has_an_answer(result):
        return result.code == 0 or "clock" in result.out

    result = patiently(
        wallet, "pay", bor, *RENT, "--yes", until=has_an_answer, env=faked_clock(seconds)
    )
    assert (result.code == 0) == bool(circle.paid_by(wallet.key))
    if result.json.get("note") and result["status"] in DEAD:
        assert circle.tip.at > circle.node.notes[result["note"]].expires


def test_a_wrong_clock_changes_no_verdict(world, wallet, circle, bor):
    stonewall(circle, lose_note=True)
    leave_open(wallet, circle, bor)
    circle.book()
    assert_stays_open(wallet, env=faked_clock(86400))
    let_it_expire(world, circle)
    assert only_payment(wallet, env=faked_clock(-86400))["status"] == "expired"
    for seconds in (86400, -86400):
        wallet.run("balance", env=faked_clock(seconds)).expect(0, status="proven")


def test_join_is_proven_and_not_taken_on_the_nodes_word(programs, circle):
    wallet = programs.wallet(key=Key())
    wallet.add(circle.link)
    circle.copies = []
    result = patiently(wallet, "join", until=lambda _: circle.ledger.is_member(wallet.key))
    assert result.code == 3 and not has_status("member")(result), result
    circle.spread()
    wallet.run("join").expect(0, status="member")


def test_in_a_bootstrap_circle_two_operators_are_enough(programs, world):
    relays = world.relays()
    for relay, operator in zip(relays, ["north", "north", "south", "south"]):
        relay.operator = operator
    circle = world.circle(relays=relays, bootstrap=True)
    circle.copies = relays[:3]
    programs.wallet(circle).pay(circle.member(), "1").expect(0, status="paid", public=3)


def test_copies_on_relays_that_are_no_longer_listed_do_not_count(world, wallet, circle, bor):
    old = circle.relays

    def move_house():
        circle.node.on_request = None
        circle.change_office(relays=old[:2] + world.relays(2))
        circle.copies = old

    when_the_note_arrives(circle, move_house)
    leave_open(wallet, circle, bor, "booked", public=2)
    circle.spread()
    assert_paid_once(wallet, circle, bor)


def test_a_broken_booking_is_neither_paid_nor_dead(world, wallet, circle, bor):
    def overcharge(_, content):
        content["entries"][0]["moves"][0]["amount"] = "9999"

    stonewall(circle, lose_note=True)
    circle.book(entries.pay(leave_open(wallet, circle, bor)), tamper=overcharge)
    let_it_expire(world, circle)
    assert_stays_open(wallet)


def test_expiry_forged_by_retired_witnesses_kills_no_note(wallet, circle, bor):
    stonewall(circle, refuse="expired")
    note = leave_open(wallet, circle, bor, reason="expired")
    forged = circle.ledger.branch()
    circle.change_office(witnesses=4)
    blocks = [forged.append([], note.expires + 1) for _ in range(3)]
    circle.publish(*(block.event for block in blocks[1:]))
    assert_stays_open(wallet)
    circle.node.book_withheld()
    assert only_payment(wallet)["status"] == "paid"


def test_a_booking_forged_by_retired_witnesses_pays_nothing(wallet, circle, bor):
    stonewall(circle, claim=True)
    note = leave_open(wallet, circle, bor)
    forged = circle.ledger.branch()
    circle.change_office(witnesses=4)
    circle.book()
    forged.append([], circle.now())
    circle.publish(forged.append([entries.pay(note)], circle.now()).event)
    assert wallet.ok("payments", "--timeout", 1)["payments"][0]["status"] == "pending"


def test_nothing_is_signed_for_a_circle_that_has_forked(wallet, circle, harbour):
    address = harbour.pay_link(harbour.member())
    harbour.fork()
    wallet.pay(address, "1").expect(4, error="fork")
    assert not circle.node.notes
    wallet.run("balance").expect(0, status="proven")


def test_a_restored_copy_never_calls_a_paid_token_dead(world, wallet, circle, bor):
    restored = wallet.copy()
    assert_paid_once(wallet, circle, bor)
    for relay in circle.relays:
        relay.fail(hide=hiding(circle.tip))
    world.skew = 3600
    circle.book()
    later = faked_clock(3600)
    note = leave_open(restored, circle, bor, env=later)
    circle.book(at=note.expires + 1)
    assert_stays_open(restored, env=later)
    world.heal()
    assert_paid_once(restored, circle, bor)


def test_one_proof_is_asked_of_the_relays_before_signing(circle, wallet, bor):
    wallet.ok("pay", bor.hex, "1", "--yes")
    asked = [str(message) for relay in circle.relays for message in relay.log]
    assert 1 <= sum(f"'#p': ['{wallet.key.hex}']" in text for text in asked) <= len(circle.relays)
    assert not any(f"'#p': ['{bor.hex}']" in text for text in asked)

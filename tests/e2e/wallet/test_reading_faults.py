"""Whatever relays and the node do, a balance is proven and right, or marked stale or unknown."""

import time

import pytest

from verdicts import (
    assert_nothing_remote,
    assert_proven,
    assert_true_at_its_height,
    has_status,
    patiently,
)
from world import Key, entries, events
from world.circle import hiding
from world.programs import faked_clock

STALL_S = 4.4
STRAGGLERS_S = 3

NO_ANSWER = {
    "down": {"down": True},
    "no handshake": {"no_handshake": True},
    "429": {"http_status": 429},
    "silent": {"silent": True},
    "closed": {"closed": True},
    "notice": {"notice": True},
    "hang up": {"hang_up": True},
    "no EOSE": {"no_eose": True},
    "huge": {"huge": 1 << 31},
    "endless": {"endless": True},
    "flood": {"flood": True},
}

UNTIDY = {
    "rubbish": {"rubbish": True},
    "twice": {"twice": True},
    "ignores filters": {"ignore_filters": True},
    "a cap of 10": {"cap": 10},
}


def each_of(faults):
    return pytest.mark.parametrize("fault", faults.values(), ids=faults)


def fail(relays, **fault):
    for relay in relays:
        relay.fail(**fault)


def move_on(circle, wallet, bor):
    """Pays the wallet, and then books a block that it has no line in."""
    circle.pay(bor, wallet.key, 100)
    return circle.tip, circle.book()


def takes_less(seconds, action):
    """Whether the action ends in that time, in one of a few tries."""
    for _ in range(3):
        start = time.monotonic()
        action()
        if time.monotonic() - start < seconds:
            return True
    return False


@pytest.mark.threads
def test_relays_that_do_not_answer_cost_no_wait(world, wallet, circle, bor):
    def prove():
        move_on(circle, wallet, bor)
        assert_proven(wallet, circle).expect(answered=answering, relays=4)

    for name, fault in NO_ANSWER.items():
        world.heal()
        # Only relays that have failed for sure can be two, with no wait for them.
        answering = 2 if name in ("down", "429", "closed", "notice", "hang up") else 3
        fail(circle.relays[answering:], **fault)
        assert takes_less(STRAGGLERS_S, prove), name


@pytest.mark.parametrize("command", ["audit", "network"])
def test_a_silent_relay_costs_a_command_no_wait(programs, circle, bor, command):
    circle.grow(30, [bor, circle.member()])
    wallets = [programs.wallet(circle) for _ in range(3)]
    circle.relays[1].fail(silent=True)
    reports = []
    assert takes_less(STRAGGLERS_S, lambda: reports.append(wallets.pop().ok(command)))
    reports[0].expect(height=circle.tip.height)
    if command == "network":
        assert reports[0]["relays"][1]["answering"] is not True


def test_a_relay_that_is_behind_the_rest_is_not_called_silent(wallet, circle):
    circle.relays[1].delay = 0.3
    late = wallet.ok("network")["relays"][1]
    assert late["answering"] is not False and late["fault"] is None
    rows = wallet.ok("network", "--wait")["relays"]
    assert all(row["answering"] for row in rows) and rows[1]["round_trip_ms"] >= 300


def test_two_silent_relays_are_waited_for_once(wallet, circle, bor):
    def read_history():
        for _ in range(12):
            circle.pay(bor, wallet.key, 1, at=circle.now())
        wallet.ok("history").expect(complete=True)

    fail(circle.relays[:2], silent=True)
    assert takes_less(2 * STRAGGLERS_S, read_history)


@pytest.mark.slow
def test_two_slow_relays_are_waited_for_once(wallet, circle, bor):
    def read_history():
        circle.grow(600, [wallet.key, bor])
        wallet.ok("history").expect(complete=True)

    assert_proven(wallet, circle)
    for relay in circle.relays[:2]:
        relay.delay = 1
    assert takes_less(2 * STRAGGLERS_S, read_history)


def test_two_quick_relays_that_lag_do_not_make_the_past_the_present(wallet, circle, bor):
    request = wallet.ok("request", "1", "--expires", "10m")
    homes = [wallet.copy(f"copy {number}") for number in range(2)]
    fail(circle.relays[:2], lagging=True)
    for relay in circle.relays[2:]:
        relay.delay = 0.25
    circle.pay(bor, wallet.key, 100, ref=request["ref"])
    assert_proven(wallet, circle).expect(balance="100")
    assert homes[0].ok("history")["entries"][0]["amount"] == "100"
    assert homes[1].ok("requests", env=faked_clock(1200))["requests"][0]["status"] != "expired"


@each_of(
    {name: NO_ANSWER[name] for name in ("down", "429", "silent", "closed", "notice", "no EOSE")}
)
def test_one_answer_is_never_enough(world, wallet, circle, bor, fault):
    move_on(circle, wallet, bor)
    known = assert_proven(wallet, circle)
    move_on(circle, wallet, bor)
    fail(circle.relays[:3], **fault)
    result = wallet.run("balance", "--timeout", 1).expect(3, status="stale")
    assert result["answered"] < 2 and result["height"] >= known["height"]
    assert_true_at_its_height(result, circle, wallet.key)
    world.heal()
    assert_proven(wallet, circle)


def test_of_six_relays_four_must_answer(programs, world):
    circle = world.circle(relays=6)
    wallet = programs.wallet(circle)
    fail(circle.relays[:2], down=True)
    assert_proven(wallet, circle).expect(answered=4, relays=6)
    circle.relays[2].fail(down=True)
    wallet.run("balance", "--timeout", 1).expect(3, status="stale")


@each_of({"silent": {"silent": True}, "empty": {"empty": True}})
def test_nothing_is_never_a_balance_of_zero(programs, circle, fault):
    wallet = programs.wallet(key=Key())
    wallet.add(circle.link)
    circle.join(wallet.key)
    fail(circle.relays, **fault)
    wallet.run("balance", "--timeout", 1).expect(3, status="unknown", balance=None)
    assert "0.00" not in wallet.text("balance", "--timeout", 1).expect(3).out


def test_a_stall_is_outlasted(wallet, circle, bor):
    move_on(circle, wallet, bor)
    circle.world.drain()
    for relay in circle.relays:
        # Only the first answer stalls.
        relay.on_message = lambda _, relay=relay: relay.fail(
            stall=STALL_S if len(relay.log) == 1 else 0
        )
        relay.log.clear()
    assert_proven(wallet, circle)


@each_of(UNTIDY)
def test_untidy_answers_from_every_relay(programs, circle, bor, fault):
    ana = circle.member()
    circle.pay(bor, ana, 100)
    circle.grow(25, [bor, circle.member()])
    circle.node.fail(down=True)
    fail(circle.relays, **fault)
    assert_proven(programs.wallet(circle, ana), circle)


@pytest.mark.parametrize("fault", ["empty", "partial", "lagging", "hide"])
def test_one_relay_that_withholds_is_outvoted_however_fast(wallet, circle, bor, fault):
    liar = circle.relays[0]
    for relay in circle.relays[1:]:
        relay.delay = 0.02
    liar.fail(lagging=fault == "lagging")
    mine, tip = move_on(circle, wallet, bor)
    liar.fail(**{fault: hiding(mine, tip) if fault == "hide" else True})
    assert_proven(wallet, circle)


@pytest.mark.parametrize("node_is_down", [False, True])
def test_my_newest_block_hidden_everywhere(wallet, circle, bor, node_is_down):
    assert_proven(wallet, circle)
    mine, _ = move_on(circle, wallet, bor)
    fail(circle.relays, hide=hiding(mine))
    circle.node.fail(down=node_is_down)
    if node_is_down:
        result = wallet.run("balance", "--timeout", 1).expect(3, status="stale")
        assert_true_at_its_height(result, circle, wallet.key)
    else:
        assert_proven(wallet, circle).expect(balance="100")


def test_a_tip_below_a_verified_height_is_never_the_present(wallet, circle, bor):
    newest = move_on(circle, wallet, bor)
    assert_proven(wallet, circle)
    fail(circle.relays, hide=hiding(*newest))
    wallet.run("balance", "--timeout", 1).expect(
        3, status="stale", balance="100", height=circle.tip.height
    )
    for relay in circle.relays[2:]:
        relay.heal()
        relay.delay = 0.1
    assert_proven(wallet, circle)


@pytest.mark.parametrize("ties", ["newest", "oldest", "low_id", "high_id"])
def test_many_blocks_in_one_second(wallet, circle, bor, ties):
    fail(circle.relays, ties=ties)
    at = circle.now()
    for count in (2, 45):
        for _ in range(count):
            circle.pay(bor, wallet.key, 1, at=at)
        assert_proven(wallet, circle)


def test_more_than_500_blocks_without_the_node(wallet, circle, bor):
    assert_proven(wallet, circle)
    circle.pay(bor, wallet.key, 100, at=circle.tip.at)
    for _ in range(520):
        circle.book(at=circle.tip.at + 1)
    circle.node.fail(down=True)
    assert_proven(wallet, circle).expect(balance="100")


@pytest.mark.parametrize("count", [1, 520])
def test_noise_above_the_tip_by_one_witness(wallet, circle, bor, count):
    circle.pay(bor, wallet.key, 100, at=circle.tip.at + 1)
    circle.book(at=circle.tip.at + 1)
    forged, rogue = circle.ledger.branch(), circle.ledger.office.signers[:1]
    gift = entries.unknown("gift", "reserve", wallet.key, 1)
    circle.publish(*(forged.append([gift], forged.tip.at + 1, rogue).event for _ in range(count)))
    assert_proven(wallet, circle)
    circle.book()
    assert_proven(wallet, circle)


def test_a_full_page_of_noise_in_one_second_is_never_a_wrong_answer(wallet, circle, bor):
    assert_proven(wallet, circle)
    circle.pay(bor, wallet.key, 100, at=circle.tip.at + 1)
    forged, rogue = circle.ledger.branch(), circle.ledger.office.signers[:1]
    gift = entries.unknown("gift", "reserve", wallet.key, 1)
    circle.publish(*(forged.append([gift], circle.tip.at, rogue).event for _ in range(510)))
    result = wallet.run("balance", "--timeout", 3)
    assert_true_at_its_height(result, circle, wallet.key)
    assert result["status"] != "proven" or result["height"] == circle.tip.height


def test_600_strangers_on_top_of_block_1(programs, circle):
    first = circle.block(1).event
    junk = [
        events.sign(Key(), events.BLOCK, circle.now(), first["tags"], first["content"])
        for _ in range(600)
    ]
    circle.publish(*junk)
    assert_proven(programs.wallet(circle), circle)


@pytest.mark.parametrize("knows_of_the_change", [False, True])
def test_a_tip_forged_by_retired_witnesses(wallet, circle, bor, knows_of_the_change):
    assert_proven(wallet, circle)
    forged = circle.ledger.branch()
    circle.change_office(witnesses=4)
    if knows_of_the_change:
        assert_proven(wallet, circle)
    circle.pay(bor, wallet.key, 100)
    gift = entries.unknown("gift", "reserve", wallet.key, 9999)
    blocks = [forged.append([gift], circle.now() + 5) for _ in range(4)]
    circle.publish(*(block.event for block in blocks[1:]))
    assert_proven(wallet, circle).expect(balance="100")


@pytest.mark.parametrize("node_is_down", [False, True])
def test_all_witnesses_and_relays_replaced_twice_while_away(
    programs, world, wallet, circle, bor, node_is_down
):
    assert_proven(wallet, circle)
    old_link, old_relays = circle.link, circle.relays
    for witnesses in (7, 1):
        move_on(circle, wallet, bor)
        circle.change_office(witnesses, world.relays())
    move_on(circle, wallet, bor)
    circle.node.fail(down=node_is_down)
    assert_proven(wallet, circle).expect(balance="300")
    programs.wallet().add(old_link).expect(witnesses=1)
    fail(old_relays, down=True)
    wallet.pay(bor, "1").expect(0, witnesses=1, confirmed=1)


NODE_FAULTS = {
    **{
        f"{kind} proof": {"proof": kind}
        for kind in ("wrong", "old", "relabelled", "other", "absent", "gone")
    },
    **{f"{kind} body": {"body": kind} for kind in ("rubbish", "deep", "cut", "huge", "endless")},
    "down": {"down": True},
    "500": {"http_status": 500},
    "429": {"http_status": 429},
}


@pytest.mark.threads
def test_the_blocks_prove_the_balance_when_the_node_does_not(wallet, circle, bor):
    for fault in NODE_FAULTS.values():
        move_on(circle, wallet, bor)
        circle.node.heal()
        circle.node.fail(**fault)
        assert_proven(wallet, circle)


def test_a_silent_node_does_not_use_up_the_time(wallet, circle, bor):
    move_on(circle, wallet, bor)
    circle.node.fail(silent=True)
    assert_proven(wallet, circle)


def test_a_lying_node_cannot_make_a_member_or_unmake_one(programs, wallet, circle):
    stranger = programs.wallet(key=Key())
    stranger.add(circle.link)
    circle.book()
    circle.node.fail(proof="wrong")
    stranger.run("balance").expect(0, status="not_member")
    fail(circle.relays, hide=lambda event: ["p", wallet.key.hex] in event["tags"])
    circle.node.fail(proof="absent")
    assert_true_at_its_height(wallet.run("balance", "--timeout", 1), circle, wallet.key)


def test_no_redirect_is_followed(world, wallet, circle, bor):
    (elsewhere,) = world.relays(1)
    target = f"http://127.0.0.1:{elsewhere.port}/"
    circle.node.fail(redirect=target)
    fail(circle.relays[:2], redirect=target)
    move_on(circle, wallet, bor)
    assert_proven(wallet, circle)
    assert not elsewhere.accepted


def test_a_broken_tip_is_reported_and_stops_payments(wallet, circle, bor):
    def inflate(_, content):
        content["lines"][0]["bal"] = "123456"

    assert_proven(wallet, circle)
    circle.book(entries.pay(circle.note(bor, wallet.key, 100)), tamper=inflate)
    result = wallet.run("balance").expect(1, status="broken")
    assert result["balance"] in (None, "0")
    wallet.pay(bor, "1").expect(1)
    assert not circle.node.notes


def test_offline_gives_the_last_figure_as_stale(wallet, circle, bor):
    move_on(circle, wallet, bor)
    known = assert_proven(wallet, circle)
    circle.world.drain()
    connections = [len(relay.accepted) for relay in circle.relays]
    wallet.run("balance", "--offline").expect(
        3, status="stale", balance="100", height=known["height"]
    )
    circle.world.drain()
    assert connections == [len(relay.accepted) for relay in circle.relays]


def test_a_time_out_keeps_the_progress(wallet, circle, bor):
    assert_proven(wallet, circle)
    circle.pay(bor, wallet.key, 100, at=circle.tip.at)
    blocks = [circle.book(at=circle.tip.at + 1) for _ in range(450)]
    circle.node.fail(down=True)
    fail(circle.relays, hide=hiding(blocks[420]))
    last_asked = f"{circle.ledger.scope}:{blocks[420].height}"
    patiently(wallet, "balance", until=lambda _: last_asked in str(circle.relays[0].log)).expect(
        3, status="stale"
    )
    circle.world.drain()
    for relay in circle.relays:
        relay.heal()
        relay.log.clear()
    assert_proven(wallet, circle)
    assert f"'{circle.ledger.scope}:100'" not in str([relay.log for relay in circle.relays])


def test_network_names_each_fault_in_krogs_own_words(wallet, circle):
    circle.relays[0].fail(closed=True)
    circle.relays[1].fail(down=True)
    report = patiently(wallet, "network", until=has_status("proven"))
    assert_nothing_remote(report)
    rows = {row["url"]: row for row in report["relays"]}
    assert [rows[relay.url]["operator"] for relay in circle.relays] == [
        relay.operator for relay in circle.relays
    ]
    faults = [rows[relay.url]["fault"] for relay in circle.relays]
    assert faults[0] and faults[1] and faults[0] != faults[1] and faults[2:] == [None, None]
    text = wallet.text("network")
    assert_nothing_remote(text)
    assert all(relay.operator in text.out for relay in circle.relays)


def test_a_change_of_office_forged_above_the_real_one_is_noise(wallet, circle, bor):
    assert_proven(wallet, circle)
    forged = circle.ledger.branch()
    circle.change_office(witnesses=4)
    circle.pay(bor, wallet.key, 100)
    forged.append([], circle.now())
    usurpers = forged.change_office(circle.now(), signers=(Key(),))
    gift = forged.append([entries.unknown("gift", "reserve", wallet.key, 9999)], circle.now() + 5)
    circle.publish(usurpers.event, gift.event)
    assert_proven(wallet, circle).expect(balance="100")

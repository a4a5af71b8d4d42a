"""Witnesses in separate processes."""

import datetime
import json
import os
import threading
from pathlib import Path

import pytest

from boxes import Line
from councils import WITNESS_MESSAGE, Council, Witness, four_witnesses
from real_node import RATES, Node, talk
from world import Key, events, wait_for
from world.keys import sha256, verify
from world.programs import faked_clock

DAY = 86400
needs_release = pytest.mark.skipif("KROG_RELEASED" not in os.environ, reason="needs the release")


def signers_of(block):
    return {tag[1] for tag in block["tags"] if tag[0] == "qs"}


def audit(council):
    wallet = council.programs.wallet(key=Key())
    wallet.add(council.link)
    wallet.ok("audit")


def publish(council, *all_events):
    for url in council.at(council.boxes[0]).hints:
        for event in all_events:
            assert talk(url, ["EVENT", event], "OK")[-1][2]


def forgive_long_filters(relays):
    """The released programs send up to 200 values."""
    for relay in relays:
        relay.breaches.discard("more than 100 values a filter")


def scoped(council, text):
    return f"{council.id[:16]}:{text}"


def votes_by(council, box, height):
    return [e for e in council.said_by(box) if ["h", scoped(council, height)] in e["tags"]]


def restore(council, box):
    box.kill()
    for path in box.home.glob("ledger.db*"):
        path.unlink()
    box.ok("restore", council.link)
    box.start().await_log("This home was restored")


def say(council, key, step, *tags, content=""):
    tags = [["step", *step], *map(list, tags)]
    publish(council, events.sign(key, WITNESS_MESSAGE, council.now(), tags, content))


@pytest.mark.threads
def test_four_boxes_sign_hand_over_and_outlive_their_leader(programs):
    council = Council(programs).open()
    a, b, c, d = council.boxes
    assert "heart appoint" in b.run("witness", council.link, "--operator", "x").expect(1)["message"]
    b.run("witness", council.link).expect(2)
    council.appoint().enlist(b)
    b.await_log("Following from block")
    b.ok("status").expect(role="candidate", key=b.key, signing=False)
    council.seat(council.boxes)

    # Each takes notes and gives proofs, and the leader stays.
    for box in council.boxes:
        height = council.pay_by(box)
        path = f"/proof?acct={council.stewards[0].hex}&height={height}"
        assert council.at(box).call(path)[0] == 200
    assert council.at(c).refusal(council.note(*council.stewards[:2], 10**9)) == "no_cover"
    assert len(signers_of(council.ledger().blocks[-1])) >= 3
    wait_for(lambda: "--repair" not in d.run("doctor", json=False).out, "whole copies")
    assert f"api {d.api}: It proves" in d.run("doctor", json=False).out
    leader = council.leader()
    leader.ok("status").expect(role="leader", witnesses=4, double_votes=[])

    leader.process.stop().expect(0)
    council.pay_by(next(box for box in council.boxes if box.runs))
    assert council.leader() is not leader
    leader.start().await_log("Signing from block")

    # The one that has just caught up is needed for the quorum.
    victim = council.leader()
    victim.kill()
    height = council.pay_by(leader)
    assert signers_of(council.ledger().blocks[height - 1]) == {
        box.key for box in council.boxes if box is not victim
    }
    wait_for(lambda: lag_of(leader, victim) > 0)
    victim.start()
    wait_for(lambda: victim.ok("status")["height"] == len(council.ledger().blocks))
    assert len(council.ledger().of_type("pay")) == 6
    audit(council)


def lag_of(observer, box):
    return next(each["lag"] for each in observer.ok("status")["signers"] if each["key"] == box.key)


def test_liars_are_outvoted_and_a_restored_home_keeps_quiet(programs, world):
    council = four_witnesses(programs, world.relays())
    council.pay_by(council.boxes[0])
    liar, is_shown = council.leader(), threading.Event()
    honest = [box for box in council.boxes if box is not liar]
    liar.kill()
    key, tip = liar.secret(), council.ledger().blocks[-1]
    height = len(council.ledger().blocks) + 1

    def signed(*words):
        text = "|".join(["lb-vote/3", council.id, str(height), "0", *words])
        return key.sign(text)

    # The founder alone was once a quorum, and signing another past stops nobody.
    past = council.ledger().blocks[1]
    tags = [tag for tag in past["tags"] if tag[0] != "qs"]
    founder = council.boxes[0].secret()
    rival = events.sign(founder, events.BLOCK, past["created_at"] + 1, tags, past["content"])
    tags = [*tags, ["qs", founder.hex, founder.sign("lb-block/3|" + rival["id"])]]
    rival = events.sign(founder, events.BLOCK, rival["created_at"], tags, past["content"])
    for relay in council.relays:
        relay.fail(hide=lambda event: is_shown.is_set() and event["id"] == rival["id"])
    publish(council, rival)
    is_shown.set()

    # An empty block but for its root, and two prevotes.
    changed = {
        "h": [scoped(council, height)],
        "prev": [str(height - 1), events.digest_of(tip)],
        "seq": [str(len(council.ledger().entries) + 1)],
        "root": ["ab" * 32],
    }
    tags = [[t[0], *changed.get(t[0], t[1:])] for t in tip["tags"] if t[0] not in ("qs", "p", "e")]
    wrong = events.sign(key, events.BLOCK, tip["created_at"], tags, '{"entries":[],"lines":[]}')
    step = ["propose", "0", "", key.hex, str(tip["created_at"]), signed("propose", wrong["id"], "")]
    say(council, key, step, *tags, content=wrong["content"])
    votes = [["vote", "prevote", "0", d, key.hex, signed("prevote", d)] for d in (wrong["id"], "")]
    say(council, key, ["votes"], ["c", council.id], ["h", scoped(council, height)], *votes)

    # Its signature of the block below is no second one at this height.
    old = next(tag for tag in council.ledger().blocks[-1]["tags"] if tag[0] == "qs")
    say(council, key, ["sign", events.digest_of(tip)], ["c", council.id], old)
    council.pay_by(honest[0])
    assert council.ledger().blocks[height - 1]["pubkey"] != liar.key
    for box in honest:
        assert "root isn't that of the balances" in box.process.err
        (pair,) = box.ok("status")["double_votes"]
        assert (pair["key"], pair["slot"]) == (liar.key, str(height))
        assert len({vote["text"] for vote in pair["votes"]}) == 2
        assert all(verify(liar.key, sha256(vote["text"]), vote["sig"]) for vote in pair["votes"])

    restore(council, liar)
    height = council.pay_by(liar)
    assert liar.key not in signers_of(council.ledger().blocks[height - 1])
    assert not votes_by(council, liar, height)
    liar.kill()
    liar.options = ["--force"]
    liar.start().await_log("Signing from block")


def test_a_lost_block_is_waited_for_until_the_stewards_recover_it(programs, world):
    council = four_witnesses(programs, world.relays())
    lost, (first, second, third) = council.boxes[0], council.boxes[1:]
    spare = Witness(programs, 4)
    seat = council.enlist(spare)
    height = len(council.ledger().blocks) + 1

    def is_lost(event):
        return ["h", scoped(council, height)] in event["tags"] and (
            event["kind"] == events.BLOCK and event["pubkey"] == lost.key
        )

    for relay in council.relays:
        relay.fail(hide=is_lost)
    note = council.note(*council.stewards[:2], 5)
    publish(council, note)
    lost.await_log(f"Booked block {height} ")
    lost.kill()
    council.relays[0].fail(down=True)
    council.hints = council.hints[1:]
    digest = [e["tags"][0][2] for e in council.said_by(lost) if e["tags"][0][1] == "sign"][-1]

    # What was decided outlasts a restart, and two votes aren't enough.
    second.kill()
    second.start()
    acts = council.motion("recovery", ["block", str(height), digest, lost.key], seat)
    for act in acts[:2]:
        assert wait_for(lambda: council.at(first).call("/act", {"act": act})[0] == 202)
    assert first.ok("status")["height"] == height - 1
    for url in council.hints:
        talk(url, ["EVENT", acts[2]], "OK")
    wait_for(lambda: note["id"] in council.chain().notes("pay"), "the payment after the recovery")
    recovery = json.loads(council.chain().blocks[height - 1]["content"])["entries"]
    assert [entry["t"] for entry in recovery] == ["act"] * 3 + ["decision", "roles"]
    spare.await_log("Signing from block")
    assert council.signers(spare) == [spare.key, first.key, second.key, third.key]

    # Its author comes back, and keeps it to itself.
    council.relays[0].heal()
    lost.start().await_log("krog-node restore")
    assert not [e for e in council.relays[0].find(kinds=[events.BLOCK]) if is_lost(e)]


@pytest.mark.slow
def test_boxes_recover_the_block_of_a_leader_that_is_lost_with_its_relay(programs):
    council = four_witnesses(programs)
    height = council.pay_by(council.boxes[0]) + 1
    lost = council.leader()
    awake, *asleep = (box for box in council.boxes if box is not lost)
    wallets = [programs.wallet(key=key) for key in council.stewards[:3]]
    for wallet in wallets:
        wallet.add(council.link)

    # With two down nothing is decided, but the third keeps the proposal and passes it on.
    for box in asleep:
        box.kill()
    note = council.note(*council.stewards[:2], 5)
    for box in lost, awake:
        assert box.offer(note) == ""
    with Line(awake.url) as line:
        line.send(["REQ", "q", {"kinds": [WITNESS_MESSAGE], "authors": [awake.key]}])
        while note["id"] not in str(line.receive()):
            pass
    lost.wipe()
    for box in asleep:
        box.start()

    propose = ["heart", "propose", "recovery", "--yes"]
    recovery = wait_for(lambda: (got := wallets[0].run(*propose)).code == 0 and got)["id"]
    assert len(council.ledger().blocks) == height - 1
    for wallet in wallets[1:]:
        wallet.ok("heart", "vote", recovery, "for", "--yes")
    wait_for(lambda: note["id"] in council.ledger().notes("pay"), "the payment after the recovery")
    assert [each["key"] for each in awake.ok("status")["signers"] if each["barred"]] == [lost.key]
    wallets[0].ok("audit")


def test_an_arrival_is_booked_only_once_each_witness_has_found_its_xout(programs, world):
    council = Council(programs, world.relays()).open()
    harbour = Node(programs, world.relays(), name="Harbour").start()
    harbour.ok("partner", "add", council.link, "--limit", "1000")
    council.boxes[0].ok("partner", "add", harbour.link, "--limit", "1000")
    council.appoint().seat(council.boxes)
    leader, *others = council.boxes
    for box in others:
        box.kill()
    height = len(council.ledger().blocks) + 1
    note = harbour.note(harbour.member(), council.stewards[0], 700, abroad=(council, 700, None))
    harbour.send(note)
    wait_for(lambda: any('"xin"' in e["content"] for e in votes_by(council, leader, height)))

    # To the others it is as if the leader had made the payment up.
    for relay in harbour.relays:
        relay.fail(hide=lambda event: note["id"] in event["content"])
    for box in others:
        box.start()
    wait_for(lambda: len(council.ledger().blocks) >= height, "another block in its place")
    assert not council.ledger().of_type("xin")
    assert any("haven't borne out" in box.process.err for box in others)
    world.heal()
    wait_for(lambda: harbour.chain().notes("xdone") == [note["id"]], "the payment after all")
    assert council.ledger().balance(council.stewards[0]) == 700


def test_days_are_sealed_by_agreement_with_one_witness_down(programs, world):
    council = four_witnesses(programs, world.relays())
    last = council.pay_by(council.boxes[0])
    for box in council.boxes:
        box.kill()
        box.env = faked_clock(2 * DAY)
    council.skew = 2 * DAY
    for box in council.boxes[:3]:
        box.start()

    def seals():
        return sorted(council.find(events.SEAL, c=[council.id]), key=lambda e: e["created_at"])

    wait_for(lambda: len(seals()) >= 2, "two seals")
    before, after = seals()[-2:]
    day = events.value_of(before, "m")[17:]
    assert ["prev", day, events.digest_of(before)] in after["tags"]
    assert ["range", str(last + 1), str(last)] in after["tags"]
    assert json.loads(council.ledger().blocks[last]["content"])["entries"] == []
    assert len(signers_of(after)) == 3 and council.find(43918, c=[council.id])
    late = council.boxes[3].start()
    tomorrow = str(datetime.date.fromisoformat(day) + datetime.timedelta(days=1))
    wait_for(lambda: late.ok("status")["sealed"] == tomorrow, "the late one to learn of them")
    assert len({events.value_of(seal, "m") for seal in seals()}) == len(seals())


@pytest.mark.slow
def test_a_change_of_witnesses_waits_for_the_seals_that_are_due(programs, world):
    council = four_witnesses(programs, world.relays())
    spares = [Witness(programs, number) for number in (4, 5)]
    chosen = council.boxes[:2] + spares
    seats = [council.enlist(box) for box in chosen]
    for box in spares:
        box.kill()
    council.decide("witnesses", *seats)
    for box in council.boxes:
        box.kill()
    days = {events.value_of(seal, "m") for seal in council.find(events.SEAL, c=[council.id])}
    for box in *spares, *council.boxes:
        box.env = faked_clock(2 * DAY)
        box.start()

    wait_for(lambda: council.signers(spares[0]) == [box.key for box in chosen], "the change")
    order = [event for event in council.written if event["kind"] in (events.BLOCK, events.SEAL)]
    change = next(
        index
        for index, event in enumerate(order)
        if '"roles"' in event["content"] and spares[0].key in event["content"]
    )
    seals = [event for event in order[:change] if event["kind"] == events.SEAL]
    assert len({events.value_of(seal, "m") for seal in seals} - days) >= 2
    assert all(signers_of(seal) <= {box.key for box in council.boxes} for seal in seals)


@pytest.mark.slow
def test_four_witnesses_list_a_relay_and_collect_a_fee(programs, world):
    council = four_witnesses(programs, world.relays())
    (added,) = world.relays(1)
    added.fail(reject_writes=True)
    council.decide("relay_change", ["relay", added.url, "operator 9"], by=council.boxes[2])
    council.decide("fee", ["amount", "100"], by=council.boxes[3])
    wait_for(lambda: council.ledger().balance(council.stewards[3]) == -100, "the fee")
    assert len(council.boxes[1].ok("status")["relays"]) == 4
    added.heal()
    wait_for(lambda: len(council.boxes[1].ok("status")["relays"]) == 5, "the listing")
    height = council.pay_by(council.boxes[1])
    wait_for(lambda: len(council.chain([added.url]).blocks) >= height, "the new relay's copy")


@pytest.mark.slow
def test_a_leader_with_a_wrong_clock_is_passed_over(programs, world):
    council = four_witnesses(programs, world.relays())
    fast = council.leader()
    fast.kill()
    fast.env = faked_clock(200)
    fast.start().await_log("Signing from block")
    council.pay(*council.stewards[:2], 1, at=council.now() + 50, life=300)
    assert council.leader() is not fast
    assert "over two minutes" in council.leader().process.err


@pytest.mark.slow
@needs_release
def test_four_boxes_trade_while_each_is_killed_and_a_released_wallet_pays(programs, world):
    council = Council(programs)
    for box in council.boxes:
        box.options = ["--rates", RATES]
    council.open()
    harbour = Node(programs, world.relays(), name="Harbour", currency="USD").start("--rates", RATES)
    council.boxes[0].ok("partner", "add", harbour.link, "--limit", "1000")
    harbour.ok("partner", "add", council.link, "--limit", "1000")
    programs.krog = Path(os.environ["KROG_RELEASED"]) / "krog"
    ana, mia = programs.wallet(key=Key()), harbour.wallet()
    council.boxes[0].ok("admit", ana.key.hex)
    ana.add(council.link)
    mia.ok("join")
    council.appoint().seat(council.boxes)

    def pay(wallet, link, token):
        order = [link, "2", "--once", token]
        assert wait_for(lambda: (got := wallet.pay(*order)).code != 3 and got)["status"] == "paid"

    # Quotes and arrivals need the proposer's box, which is the first.
    for turn, victim in enumerate(council.boxes):
        victim.kill()
        pay(ana, council.pay_link(council.stewards[0]), f"here {turn}")
        pay(ana, harbour.pay_link(mia.key), f"out {turn}")
        if turn > 0:
            pay(mia, council.pay_link(ana.key), f"in {turn}")
        ana.ok("audit")
        victim.start().await_log("Signing from block")
    wait_for(lambda: len(council.ledger().notes("xdone")) == 4, "the legs to close")
    ledger = council.ledger()
    assert [len(ledger.notes(kind)) for kind in ("pay", "xout", "xin", "xundo")] == [4, 4, 3, 0]
    ana.ok("balance").expect(status="proven", balance=str(ledger.balance(ana.key)))
    ana.ok("audit")
    forgive_long_filters(harbour.relays)


@pytest.mark.slow
@needs_release
def test_a_released_circle_grows_to_four_swaps_one_and_grows_to_seven(programs, world):
    released, ours = Path(os.environ["KROG_RELEASED"]), programs.krog_node
    programs.krog, programs.krog_node = released / "krog", released / "krog-node"
    council = Council(programs, world.relays())
    ana = programs.wallet(key=Key())
    council.boxes[0].ok("admit", ana.key.hex)
    ana.add(council.link)
    programs.krog_node = ours
    council.open().appoint()
    boxes = council.boxes + [Witness(programs, number) for number in range(4, 8)]

    for turn, chosen in enumerate([boxes[:4], boxes[1:5], boxes[1:8]]):
        council.seat(chosen)
        if turn == 1:
            boxes[0].await_log("This key isn't in office")
            boxes[0].process.stop().expect(0)
        if turn == 2:
            for box in [box for box in chosen if box is not council.leader()][-2:]:
                box.kill()
        ana.pay(council.pay_link(council.stewards[0]), str(turn + 1)).expect(0, status="paid")
        assert len(signers_of(council.ledger().blocks[-1])) >= 2 * len(chosen) // 3 + 1
        ana.ok("audit")
    forgive_long_filters(council.relays)


def on_one_clock(programs, world, folder):
    """Four witnesses, and a function that moves both of their clocks on."""
    council = Council(programs, world.relays())
    (clock := folder / "clock").write_text("+0")
    for box in council.boxes:
        box.env = {
            "LD_PRELOAD": faked_clock(0)["LD_PRELOAD"],
            "FAKETIME_TIMESTAMP_FILE": str(clock),
            "FAKETIME_NO_CACHE": "1",
        }

    def wait(seconds):
        council.skew += seconds
        (step := folder / "step").write_text(f"+{council.skew}")
        step.replace(clock)

    return council.open().appoint().seat(council.boxes), wait


@pytest.mark.slow
def test_a_restored_home_votes_again_after_four_minutes(programs, world, tmp_path):
    council, wait = on_one_clock(programs, world, tmp_path)
    restored = council.boxes[3]
    restore(council, restored)
    for seconds, signs in ((200, False), (60, True)):
        wait(seconds)
        height = council.pay_by(council.boxes[0])
        wait_for(lambda: restored.ok("status")["final"] == height)
        wait_for(lambda: restored.ok("status")["signing"] == signs)
        assert not votes_by(council, restored, height)


@pytest.mark.slow
def test_a_deputy_takes_over_after_ten_silent_minutes(programs, world, tmp_path):
    council, wait = on_one_clock(programs, world, tmp_path)
    proposer, deputy, *others = council.boxes
    proposer.kill()

    def all_are_heard():
        seen = [each["last_seen"] or 0 for each in deputy.ok("status")["signers"][2:]]
        return min(seen) >= council.now() - 30

    for minute in range(1, 12):
        assert minute > 9 or deputy.ok("status")["api"] == proposer.api
        wait(61)
        wait_for(all_are_heard, "pings")
    wait_for(lambda: others[0].ok("status")["api"] == deputy.api, "the deputy")
    assert council.signers(deputy) == [box.key for box in council.boxes]
    council.pay_by(deputy)

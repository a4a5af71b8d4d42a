"""What once stopped a circle, or let it go on wrongly: clocks, relays that are down, old rates."""

import datetime
import shutil
import time

import pytest

from real_node import RATES, Node
from world import Key, events, wait_for
from world.programs import faked_clock

DAY = 86400


class Clock:
    """A wall clock that can be set while a program runs."""

    def __init__(self, folder, offset):
        self.path = folder / "offset"
        self.env = {
            **faked_clock(0),
            "FAKETIME_TIMESTAMP_FILE": str(self.path),
            "FAKETIME_NO_CACHE": "1",
        }
        del self.env["FAKETIME"]
        self.set(offset)

    def set(self, offset):
        draft = self.path.with_suffix(".new")
        draft.write_text(f"{offset:+d}")
        draft.replace(self.path)  # so that the node never reads it empty


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays())


def judge_dates(relays):
    for relay in relays:
        relay.fail(timely=True)


def sealed_until(node):
    covers = [events.tags_named(seal["tags"], "covers")[0] for seal in node.find(events.SEAL)]
    return max((int(each[2]) for each in covers), default=0)


@pytest.mark.parametrize("ahead, strict", [(600, 4), (3 * DAY, 4), (365 * DAY, 1)])
def test_a_start_with_the_clock_ahead_signs_nothing_until_it_is_right(
    node, tmp_path, ahead, strict
):
    judge_dates(node.relays[:strict])
    clock = Clock(tmp_path, ahead)
    assert "clock is ahead" in node.run("admit", Key().hex, env=clock.env)["message"]
    node.start(*["--force"] * (strict == 4), env=clock.env, wait=False).await_log("clock is ahead")
    assert node.join(Key()) == (429, {"error": "busy"})
    clock.set(0)
    assert node.pay(node.member(), node.member(), 1) == 4
    assert max(node.chain().blocks[-1]["created_at"], sealed_until(node)) <= time.time()


def test_relays_that_take_any_date_show_their_clock_in_http(node, tmp_path):
    for relay in node.relays:
        relay.sends_date = True
    clock = Clock(tmp_path, 3 * DAY)
    node.start("--force", env=clock.env, wait=False).await_log("clock is ahead")
    clock.set(0)
    node.member()
    assert sealed_until(node) <= time.time()


def test_where_no_relay_shows_a_clock_a_member_vouches_for_a_long_stop(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-2 * DAY))
    wallet, bor = node.wallet(), Key()
    for key in wallet.key, bor:
        node.ok("admit", key.hex, env=faked_clock(-2 * DAY))
    for relay in node.relays:
        relay.sends_date = False
    node.start(env=faked_clock(3 * DAY), wait=False).await_log("no relay can confirm")
    node.stop()
    node.start(wait=False).await_log("no relay can confirm")
    assert sealed_until(node) <= time.time() - DAY
    wallet.pay(bor, "1").expect(0, status="paid")
    assert time.time() - DAY < sealed_until(node) <= time.time()


def test_an_idle_node_restarts_without_anyone_vouching(node):
    for minutes in 10, 20, 30:
        node.start(env=faked_clock(60 * minutes))
        wait_for(lambda: node.refusal(node.note(Key(), Key(), 1)) != "busy")
        node.stop()


@pytest.mark.parametrize("strict", [4, 0])
def test_a_clock_that_jumps_is_checked_and_the_node_goes_on(node, tmp_path, strict):
    judge_dates(node.relays[:strict])
    clock = Clock(tmp_path, -50)
    ana, bor = node.start(env=clock.env).member(), node.member()
    clock.set(0)
    node.await_log("clock has jumped")
    node.pay(ana, bor, 1)

    clock.set(3 * DAY)
    node.await_log("clock is ahead" if strict else "no relay can confirm")
    assert node.refusal(node.note(ana, bor, 2)) == "busy"
    clock.set(-3600)
    node.await_log("clock is behind")
    clock.set(0)
    assert node.pay(ana, bor, 3) == 5 and sealed_until(node) <= time.time()


def test_one_relay_with_a_wrong_clock_stops_nothing_nor_does_a_proven_month(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-40 * DAY))
    judge_dates(node.relays)
    node.relays[0].skew = -DAY
    assert node.start().pay(node.member(), node.member(), 1) == 4


@pytest.mark.parametrize("fault", ["down", "silent"])
def test_a_restart_needs_only_the_relays_that_finality_needs(node, fault):
    for relay in node.relays[:2]:
        relay.fail(down=True)
    node.start(wait=False).await_log("Too few relays answer")
    node.stop()
    node.relays[0].heal()
    node.relays[1].heal()
    node.relays[0].fail(**{fault: True})
    assert node.start().pay(node.member(), node.member(), 1) == 4


@pytest.mark.parametrize("way", ["restore", "backup"])
def test_a_home_that_was_behind_waits_for_every_relay_across_restarts(node, tmp_path, way):
    shutil.copytree(node.home, tmp_path / "backup", ignore=shutil.ignore_patterns("bell"))
    for _ in range(2):
        node.ok("admit", Key().hex)
    newest = node.chain().blocks[-1]
    assert node.relays[0].holds(newest)
    for relay in node.relays[1:]:
        relay.delete(newest)
    node.relays[0].fail(down=True)
    shutil.rmtree(node.home)
    if way == "backup":
        shutil.copytree(tmp_path / "backup", node.home)
    else:
        shutil.copytree(tmp_path / "backup" / "keys", node.home / "keys")
        node.run("restore", node.link).expect(0, height=2)

    for _ in range(2):
        node.start(wait=False).await_log(f"Not signing: {node.hints[0]}")
        node.kill()
    node.relays[0].heal()
    node.ok("admit", Key().hex).expect(0, height=4)
    node.relays[0].fail(down=True)
    node.ok("admit", Key().hex).expect(0, height=5)


def test_every_note_on_relays_that_give_a_hundred_at_a_time_is_booked(node):
    node.start()
    payer, *others = [node.member() for _ in range(7)]
    node.ok("limit", payer.hex, "500")
    node.stop()
    now = int(time.time())
    payroll = [node.note(payer, others[i % 6], 1, at=now - 5, life=600) for i in range(480)]
    spread = [node.note(payer, others[0], 1, at=now - 6 - i % 20, life=600) for i in range(720)]
    node.relays[1].add(*payroll, *spread)
    node.relays[1].fail(cap=100)
    node.start()
    wait_for(lambda: node.chain([node.hints[0]]).balance(payer) == -1200, "all to be booked")


def test_a_strangers_expired_note_makes_no_block(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-300))
    left, sent = (node.note(Key(), Key(), 1, at=int(time.time()) - 200, life=60) for _ in range(2))
    node.relays[0].add(left)
    assert node.start().refusal(sent) == "not_member"
    node.member()
    assert len(node.chain().blocks) == 2
    assert node.refusal(sent) == "expired"


@pytest.mark.parametrize("age, is_quoted", [(6, True), (8, False), (-3, False)])
def test_only_rates_of_the_last_week_are_quoted(node, tmp_path, age, is_quoted):
    day = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(age)
    (rates := tmp_path / "rates.xml").write_text(RATES.read_text().replace("today", str(day)))
    answer = node.start("--rates", rates).call("/quote", {"from": "USD"})[1]
    assert ("quote" in answer) == is_quoted
    if not is_quoted:
        assert answer == {"error": "no_rate"}
        node.await_log("of the last 7 days")

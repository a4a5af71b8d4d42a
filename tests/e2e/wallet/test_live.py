"""`krog watch` gives every entry once, in order, and only when it is final."""

import os
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from world import entries, wait_for
from world.loop import loop


class Watcher:
    """A running `krog watch`, and the payments that it still owes."""

    def __init__(self, wallet, circle, payer):
        self.circle, self.payer, self.key = circle, payer, wallet.key
        self.process = wallet.start("watch", "--after", 0)
        self.owed, self.count = [], 0
        self.wait_until_live()

    def wait_until_live(self):
        wait_for(lambda: len(self.circle.listened_to) == 2, "two live subscriptions")

    def pay(self, times=1):
        for _ in range(times):
            note = self.circle.pay(self.payer, self.key, 100)
            self.owed.append(
                (self.circle.ledger.booking(note.id, "pay"), self.circle.balance(self.key))
            )

    def collect(self, timeout=60):
        for booking, balance in self.owed:
            entry = self.process.json(timeout)
            got = [entry[name] for name in ("seq", "height", "note", "amount", "balance")]
            assert got == [booking.seq, booking.height, booking.note.id, "100", str(balance)]
        self.count += len(self.owed)
        self.owed = []

    def finish(self):
        """One more payment shows that no repeat was on its way."""
        self.pay()
        self.collect()
        assert len(self.process.stop().expect(0).out.splitlines()) == self.count


@pytest.fixture
def watcher(wallet, circle, bor):
    return Watcher(wallet, circle, bor)


def stop_between_transactions(process, wallet):
    """False, and the process runs on, if it was stopped with the home locked."""
    process.send(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    try:
        with closing(sqlite3.connect(wallet.home / "wallet.db", timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError:
        process.send(signal.SIGCONT)
        return False
    return True


def times_asked_for(circle, block):
    name = f"'{circle.ledger.scope}:{block.height}'"
    return max(sum(name in str(message) for message in list(relay.log)) for relay in circle.relays)


@pytest.mark.threads
def test_dropped_connections_lose_nothing(world, circle, watcher):
    watcher.pay(3)
    watcher.collect()
    for relay in circle.relays:
        relay.fail(down=True)
    watcher.pay(5)
    world.heal()
    watcher.collect()
    watcher.finish()


def test_a_suspended_laptop_catches_up(circle, watcher):
    watcher.process.send(signal.SIGSTOP)
    watcher.pay(2)
    for relay in circle.relays:
        relay.drop_connections()
    watcher.pay(30)
    watcher.process.send(signal.SIGCONT)
    watcher.collect()
    watcher.finish()


def test_a_block_that_another_process_stored_first_is_still_news(wallet, watcher):
    watcher.pay()
    watcher.collect()
    for _ in range(2):  # the first may still meet a reading that was due anyway
        wait_for(lambda: stop_between_transactions(watcher.process, wallet), "a free home")
        watcher.pay()
        wallet.ok("history")
        watcher.process.send(signal.SIGCONT)
        watcher.collect(timeout=30)


@pytest.mark.threads
def test_a_change_of_witnesses_and_relays_is_followed(world, circle, watcher):
    watcher.pay()
    circle.change_office(witnesses=4)
    watcher.pay()
    watcher.collect(timeout=30)
    old = circle.relays
    circle.change_office(witnesses=1, relays=world.relays())
    watcher.pay()
    watcher.collect(timeout=30)
    watcher.wait_until_live()
    wait_for(lambda: not any(relay.listeners for relay in old), "the old subscriptions to close")
    watcher.finish()


def test_an_entry_waits_until_it_is_final_and_so_do_later_ones(circle, watcher):
    circle.copies = circle.listened_to
    watcher.pay()
    waiting = circle.tip
    circle.copies = None
    watcher.pay()
    asked = times_asked_for(circle, waiting)
    wait_for(
        lambda: times_asked_for(circle, waiting) >= asked + 3, "the block to be asked for again"
    )
    assert watcher.process.is_quiet()
    circle.spread()
    watcher.collect(timeout=30)
    watcher.finish()


def test_a_hidden_entry_is_never_skipped(world, circle, watcher):
    next_height = ["h", f"{circle.ledger.scope}:{circle.tip.height + 1}"]
    for relay in circle.relays:
        relay.fail(hide=lambda event: next_height in event["tags"])
    watcher.pay()
    hidden = circle.tip
    watcher.pay()
    wait_for(lambda: times_asked_for(circle, hidden) >= 3, "the missing block to be asked for")
    assert watcher.process.is_quiet()
    world.heal()
    watcher.collect(timeout=30)
    watcher.finish()


def test_repeats_strangers_and_noise_add_nothing(circle, bor, watcher):
    for relay in circle.relays:
        relay.fail(twice=True, ignore_filters=True, rubbish=True)
    gift = entries.unknown("gift", "reserve", watcher.key, 100)
    circle.publish(
        circle.ledger.branch().append([gift], circle.now(), circle.ledger.office.signers[:2]).event
    )
    circle.pay(bor, circle.member(), 5)
    circle.book(entries.limit(watcher.key, 70000))
    watcher.pay(2)
    watcher.finish()


def test_a_failing_relay_is_replaced_by_one_of_another_operator(programs, world):
    relays = world.relays(5)
    for relay, operator in zip(relays, ["north", "north", "north", "south", "east"]):
        relay.operator = operator
    circle = world.circle(relays=relays)
    watcher = Watcher(programs.wallet(circle), circle, circle.member())
    assert len({relay.operator for relay in circle.listened_to}) == 2
    failing = circle.listened_to[-1]
    failing.fail(down=True)
    wait_for(lambda: not failing.listeners)
    watcher.wait_until_live()
    assert len({relay.operator for relay in circle.listened_to}) == 2
    failing.heal()
    watcher.finish()


def test_a_relay_that_failed_before_is_not_listened_to_first(world, wallet, circle, bor):
    for relay in circle.relays[:2]:
        relay.fail(closed=True)
    for relay in circle.relays[2:]:
        relay.delay = 0.05
    wallet.ok("balance")
    for relay in circle.relays[:2]:
        relay.fail(closed=False, stall=0.3)
    watcher = Watcher(wallet, circle, bor)
    assert circle.listened_to == circle.relays[2:]
    watcher.finish()


def test_reconnects_back_off(circle, watcher):
    for relay in circle.relays:
        relay.fail(http_status=429)
        relay.accepted.clear()
        relay.drop_connections()
    wait_for(lambda: max(len(relay.accepted) for relay in circle.relays) >= 5, "five attempts")
    attempts = max((relay.accepted for relay in circle.relays), key=len)
    assert attempts[4] - attempts[0] > 1


def test_a_late_answer_with_a_newer_block_starts_no_new_reading(wallet, circle, bor):
    slow, tip_filter = circle.relays[3], f"'#c': ['{circle.id}']"

    def book_ahead(message):
        if tip_filter in str(message):
            circle.copies = [slow]
            circle.book()
            loop.call_later(slow.delay / 2, circle.spread)

    def readings():
        return sum(tip_filter in str(message) for message in list(circle.relays[0].log))

    def has_come_to_rest():
        before = readings()
        time.sleep(4 * slow.delay)
        return readings() == before

    slow.delay, slow.on_message = 0.5, book_ahead
    Watcher(wallet, circle, bor)
    wait_for(has_come_to_rest, "the readings to stop")


def test_pings_are_answered(circle, watcher):
    for relay in circle.listened_to:
        relay.ping()
        wait_for(lambda: relay.pongs, "a pong")


def test_a_fork_ends_the_watch_with_the_alarm(circle, bor, watcher):
    circle.fork(entries.pay(circle.note(bor, watcher.key, 100)))
    watcher.process.wait().expect(4)


def test_after_resumes_within_a_block_and_no_after_gives_only_news(wallet, circle, bor):
    first = circle.ledger.next_seq
    circle.book(*(entries.pay(circle.note(bor, wallet.key, amount)) for amount in (1, 2, 3)))
    resumed = wallet.start("watch", "--after", first)
    assert [resumed.json()["balance"], resumed.json()["balance"]] == ["3", "6"]
    resumed.stop()
    wait_for(lambda: not circle.listened_to)

    fresh = wallet.start("watch")
    wait_for(lambda: circle.listened_to)
    circle.pay(bor, wallet.key, 4)
    assert fresh.json()["amount"] == "4"


@pytest.mark.slow
def test_a_subscription_that_dies_unseen_is_made_up_for(circle, watcher):
    watcher.pay()
    watcher.collect()
    for relay in circle.relays:
        relay.fail(mute_live=True)
    watcher.pay()
    watcher.collect(timeout=90)

"""Wallets pay under random faults, and every answer is held against the true ledger.

    PYTHONPATH=tests KROG_BUILD=build /usr/bin/python3 -m world.simulation --seed 1 --payments 10000

The seed fixes the payments and the order of faults. How processes interleave is up to the machine.
"""

import argparse
import collections
import concurrent.futures
import itertools
import random
import signal
import tempfile
import threading
import time

from . import events
from .circle import World
from .judge import OPEN, Judge, Order
from .loop import on_loop
from .programs import Programs, faked_clock, wait_for

NOTE_TTL_S = 3
COMMAND_TIMEOUT_S = 1
WEATHER_S = 0.4  # how long one set of faults lasts
PAYMENTS_A_HOME = 50
MOST_ATTEMPTS = 100
LIMIT = 10**12

SILENCES = ["down", "no_handshake", "silent", "closed", "notice", "hang_up", "no_eose"]
UNTIDINESS = ["rubbish", "twice", "ignore_filters", "lagging", "reject_writes", "swallow_writes"]
RELAY_FAULTS = [{name: True} for name in SILENCES + UNTIDINESS] + [
    {"http_status": 429},
    {"stall": 0.3},
    {"cap": 10},
    {"huge": 1 << 30},
    *({"ties": order} for order in ("oldest", "low_id", "high_id")),
]
_ANY_NODE_FAULTS = [
    *({name: True} for name in ("down", "silent", "hold_legs")),
    *({"proof": kind} for kind in ("wrong", "old", "relabelled", "other", "absent", "gone")),
    *({"body": kind} for kind in ("rubbish", "cut")),
]
_NOTE_FAULTS = [
    *({name: True} for name in ("lose_answer", "lose_note", "claim")),
    *({"refuse": code} for code in ("no_cover", "expired", "duplicate", "busy")),
]
NODE_FAULTS = {
    "EUR": _ANY_NODE_FAULTS + 2 * _NOTE_FAULTS,  # the payers' circle
    "USD": _ANY_NODE_FAULTS + [{"quote": "tampered"}] + 4 * [{"reject_legs": "no_partner"}],
}


def _calm(circle):
    for server in [*circle.relays, circle.node]:
        server.heal()
    circle.spread()
    circle.node.book_withheld()


class Weather:
    """Keeps changing the faults of every server until it is stopped."""

    def __init__(self, world, judge, seed):
        self._world, self._judge, self._random = world, judge, random.Random(f"weather {seed}")
        self._stopped = threading.Event()

    def blow(self):
        while not self._stopped.wait(WEATHER_S):
            circle = self._random.choice(list(self._world.circles.values()))
            if circle.currency == "EUR" and self._random.random() < 0.12:
                self._lure(circle)
                self._stopped.wait(WEATHER_S)
                self._ambush(circle)
                self._stopped.wait(WEATHER_S)
            else:
                self._change(circle)

    def stop(self):
        self._stopped.set()

    @on_loop
    def _change(self, circle):
        chance = self._random.random
        self._judge.relays_lie(circle, self._change_relays(circle))
        if chance() < 0.3:
            circle.node.book_withheld()
        if chance() < 0.15:
            self._expire_open_notes(circle)
        circle.node.heal()
        if chance() < 0.7:
            circle.node.fail(
                ignore_relays=chance() < 0.6, **self._random.choice(NODE_FAULTS[circle.currency])
            )
        if chance() < 0.01:
            circle.change_office(witnesses=self._random.choice([1, 4]))

    @on_loop
    def _lure(self, circle):
        _calm(circle)
        circle.node.fail(refuse="no_cover", ignore_relays=True)

    @on_loop
    def _ambush(self, circle):
        """Books what the node had refused, hides that, and lets the notes' time run out."""
        hidden = {note.id for note in circle.node.withheld}
        for relay in circle.relays:
            relay.fail(hide=lambda event: events.value_of(event, "e") in hidden)
        self._judge.relays_lie(circle, True)
        circle.node.book_withheld()
        circle.node.heal()
        self._expire_open_notes(circle)

    def _expire_open_notes(self, circle):
        circle.book(at=max(circle.tip.at, self._world.now() + NOTE_TTL_S + 1))

    def _change_relays(self, circle):
        """Gives whether a relay now withholds what it holds."""
        for relay in circle.relays:
            relay.heal()
        if circle.copies is not None:
            circle.spread()
        kind, count = self._random.random(), self._random.choice([0, 1, 1, 1, 2, 2, 3])
        chosen = self._random.sample(circle.relays, count)
        if kind < 0.08:
            circle.copies = circle.relays[:2]
        elif kind < 0.25:
            digits = self._random.sample("0123456789abcdef", 5)
            for relay in circle.relays:
                relay.fail(hide=lambda event: event["id"][-1] in digits)
        elif kind < 0.35:
            for relay in chosen:
                relay.fail(**{self._random.choice(["empty", "partial"]): True})
        else:
            for relay in chosen:
                relay.fail(**self._random.choice(RELAY_FAULTS))
        return 0.08 <= kind < 0.35


class Simulation:
    def __init__(self, world, programs, seed):
        self.world, self.programs, self.seed = world, programs, seed
        terms = {"limit": LIMIT, "note_ttl_s": NOTE_TTL_S}
        self.valley = world.circle(**terms)
        self.harbour = world.circle("Harbour Circle", "USD", witnesses=1, **terms)
        self.receivers = {circle: circle.members(3) for circle in (self.valley, self.harbour)}
        for relay in self.valley.relays + self.harbour.relays:
            relay.log = None
        self.judge = Judge(self.valley)
        self.counts = collections.Counter()
        self._failed = threading.Event()

    def run(self, payments, payers):
        """Gives the counts of what happened, or raises AssertionError at the first wrong answer."""
        size = min(PAYMENTS_A_HOME, -(-payments // payers))
        shares = [
            range(first, min(first + size, payments + 1)) for first in range(1, payments + 1, size)
        ]
        wallets = [self.programs.wallet(self.valley) for _ in shares]
        homes = [(wallet, wallet.copy()) for wallet in wallets]
        weather = Weather(self.world, self.judge, self.seed)
        with concurrent.futures.ThreadPoolExecutor(payers + 1) as pool:
            blowing = pool.submit(weather.blow)
            try:
                list(pool.map(self._pay_share, homes, shares))
            finally:
                self._failed.set()
                weather.stop()
            blowing.result()
            self._stop_faults()
            list(pool.map(self._settle, [wallet for pair in homes for wallet in pair]))
        return self.counts + self.judge.close()

    def _stop_faults(self):
        for circle in self.world.circles.values():
            _calm(circle)
            self.judge.relays_lie(circle, False)

    def _pay_share(self, copies, numbers):
        try:
            for number in numbers:
                if not self._failed.is_set():
                    self._pay(copies, number, random.Random(f"payment {self.seed} {number}"))
        except BaseException:
            self._failed.set()
            raise

    def _pay(self, copies, number, dice):
        """Repeats one token, from either copy of the home, as an impatient person would."""
        circle = self.harbour if dice.random() < 0.15 else self.valley
        order = Order(number, copies[0].key, circle, dice.choice(self.receivers[circle]))
        self.judge.expect(order)
        is_signed = False
        for attempt in itertools.count(1):
            assert attempt <= MOST_ATTEMPTS, f"token t{number} was never signed"
            wallet = copies[dice.random() < 0.15]
            # On a busy machine the shortest time-out may never get as far as signing.
            result = self._attempt(wallet, order, dice, COMMAND_TIMEOUT_S + attempt // 3)
            self.judge.payment_command(order, result)
            is_signed |= result.code != -signal.SIGKILL and bool(result.json.get("note"))
            gives_up = attempt >= 4 or dice.random() < (0.92 if result.code == 0 else 0.25)
            if is_signed and gives_up:
                break
            if result.code in (1, 3):
                time.sleep(WEATHER_S * dice.random())
        if dice.random() < 0.1:
            self._check_balance(wallet)
        if dice.random() < 0.05:
            self._list(wallet, "--timeout", COMMAND_TIMEOUT_S)

    def _attempt(self, wallet, order, dice, seconds):
        clock = faked_clock(dice.choice([-300, -20, 20, 50])) if dice.random() < 0.03 else None
        command = wallet.command("pay", *order.arguments(), "--yes", "--timeout", seconds)
        kill_after = dice.expovariate(15) if dice.random() < 0.08 else None
        result = self.programs.run(*command, env=clock, kill_after=kill_after)
        self.counts["killed" if result.code == -signal.SIGKILL else "pay commands"] += 1
        return result

    def _check_balance(self, wallet):
        before = self.judge.snapshot()
        self.judge.balance(
            wallet.key, before, wallet.run("balance", "--timeout", COMMAND_TIMEOUT_S)
        )

    def _list(self, wallet, *options):
        payments = wallet.ok("payments", *options)["payments"]
        for payment in payments:
            self.judge.payment(payment)
        return payments

    def _settle(self, wallet):
        def has_verdicts():
            return not any(payment["status"] in OPEN for payment in self._list(wallet))

        wait_for(has_verdicts, f"a verdict on every payment of {wallet.home}", timeout=120)
        before, result = self.judge.snapshot(), wallet.run("balance")
        self.judge.balance(wallet.key, before, result.expect(0, status="proven"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--payments", type=int, default=200)
    parser.add_argument("--payers", type=int, default=12, help="how many pay at once")
    parser.add_argument("--folder", help="where to keep the homes; by default they are deleted")
    options = parser.parse_args()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, World() as world:
        programs = Programs(options.folder or scratch)
        try:
            counts = Simulation(world, programs, options.seed).run(options.payments, options.payers)
        finally:
            programs.close()
    for name, count in sorted(counts.items()):
        print(f"{count:8} {name}")
    print(f"every invariant held, in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()

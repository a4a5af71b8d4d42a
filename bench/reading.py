"""Balances, history and payments, against the test world's relays and the practice circles."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Command, median, peak_mb, run, seconds, show
from world import Circle, Key, Programs, Wallet, World
from world.tls import Authority

DELAY_S = 0.2
HISTORY_BLOCKS = 10_000


def baseline(circle: Circle, key: Key) -> Command:
    signers = ",".join(signer.hex for signer in circle.ledger.office.signers)
    script = Path(__file__).with_name("balance.mjs")
    return ["node", script, key.hex, circle.id, signers, *(relay.url for relay in circle.relays)]


def trading_pair(programs: Programs, circle: Circle) -> tuple[Wallet, Key]:
    """A wallet that has been paid, and has proven its balance at a later block."""
    wallet, other = programs.wallet(circle), circle.member()
    circle.pay(other, wallet.key, 100)
    circle.pay(other, circle.member(), 100)
    wallet.ok("balance")
    return wallet, other


@contextmanager
def delayed(circle: Circle) -> Iterator[None]:
    servers = [*circle.relays, circle.node]
    for server in servers:
        server.delay = DELAY_S
    yield
    for server in servers:
        server.delay = 0


def round_trips(circle: Circle, measure: Callable[[], float], times: int = 5) -> float:
    """How many times the added delay shows in the result. A WebSocket upgrade is one of them."""
    quick = median(measure, times)
    with delayed(circle):
        return (median(measure, times) - quick) / DELAY_S


def bytes_from_each_relay(circle: Circle, wallet: Wallet) -> int:
    before = [relay.bytes_out for relay in circle.relays]
    wallet.ok("balance")
    return max(int(relay.bytes_out - sent) for relay, sent in zip(circle.relays, before))


class Arrivals(dict[str, object]):
    """Stands in for a node's notes, and remembers when the last new one came."""

    last = 0.0

    def __setitem__(self, note_id: str, note: object) -> None:
        if note_id not in self:
            self.last = time.perf_counter()
        super().__setitem__(note_id, note)


def count_round_trips(programs: Programs) -> None:
    with World() as world:
        circle = world.circle()
        wallet, other = trading_pair(programs, circle)
        third = circle.member()
        wallet.ok("balance")
        circle.node.notes = arrivals = Arrivals()

        def warm() -> float:
            return seconds(programs, wallet.command("balance"))

        def moved() -> float:
            for _ in range(3):
                circle.pay(other, third, 1)
            return warm()

        def pasted() -> float:
            fresh = programs.wallet()
            fresh.ok("key", "watch", wallet.key.hex)
            added = seconds(programs, fresh.command("add", circle.link, "--allow-local"))
            return added + seconds(programs, fresh.command("balance"))

        def paid() -> float:
            run(programs, wallet.command("pay", other.hex, "0.01", "--yes", "--again"))
            return time.perf_counter() - arrivals.last

        script = round_trips(circle, lambda: seconds(programs, baseline(circle, wallet.key)))
        show("Baseline: one REQ by nostr-tools", f"{script - 1:.1f} after connecting")
        show("Balance when nothing is new", f"{round_trips(circle, warm) - 1:.1f} after connecting")
        circle.pay(other, third, 1)
        wallet.ok("balance")
        show("  from each relay", f"{bytes_from_each_relay(circle, wallet) / 1000:.1f} KB")
        show(
            "Balance after the tip has moved",
            f"{round_trips(circle, moved) - 1:.1f} after connecting",
        )
        show(
            "Pasted link to proven balance",
            f"{round_trips(circle, pasted) - 2:.1f} after connecting",
        )
        show("Signing to Paid", f"the node's answer and {round_trips(circle, paid) - 1:.1f}")


def compare_processes(programs: Programs) -> None:
    authority = Authority(programs.folder / "authority")
    programs.environment["SSL_CERT_FILE"] = str(authority.file)
    if "OPENSSL_CONF" in os.environ:
        programs.environment["OPENSSL_CONF"] = os.environ["OPENSSL_CONF"]
    programs.environment["NODE_EXTRA_CA_CERTS"] = str(authority.file)
    with World() as world:
        world.tls = authority.context()
        circle = world.circle()
        wallet, _ = trading_pair(programs, circle)
        costs = []
        for name, command in (
            ("nostr-tools", baseline(circle, wallet.key)),
            ("krog", wallet.command("balance")),
        ):
            costs.append(
                (median(lambda: seconds(programs, command), 21), peak_mb(programs, command))
            )
            show(
                f"Warm balance over TLS, {name}",
                f"{1000 * costs[-1][0]:.1f} ms, {costs[-1][1]:.1f} MB",
            )
        (slow, large), (quick, small) = costs
        show(
            "  krog against it",
            f"{slow / quick:.1f} times as fast, {100 * small / large:.0f}% of the memory",
        )


def time_practice_circle(programs: Programs) -> None:
    practice = programs.start(programs.krog_node, "--json", "practice")
    ready = practice.json()
    wallet = programs.wallet(key=Key())
    wallet.add(ready["links"][0])
    wallet.ok("join")
    balance = wallet.command("balance")
    warm = median(lambda: seconds(programs, balance), 41)
    show("Warm balance", f"{1000 * warm:.1f} ms, {peak_mb(programs, balance):.1f} MB")
    receiver = ready["members"][0]["link"].split("&amount=")[0]
    pay = wallet.command("pay", receiver, "0.01", "--yes", "--again")
    show(
        "Payment, its proofs included",
        f"{1000 * median(lambda: seconds(programs, pay), 21):.1f} ms",
    )
    practice.stop()


def time_first_history(programs: Programs) -> None:
    for witnesses in (1, 4):
        time_history_under(programs, witnesses)


def time_history_under(programs: Programs, witnesses: int) -> None:
    with World() as world:
        circle = world.circle(witnesses=witnesses, age=30 * 86400)
        ana, bor = circle.members(2)
        circle.grow(HISTORY_BLOCKS, [ana, bor])

        def first_history() -> float:
            wallet = programs.wallet(circle, ana)
            wallet.ok("balance")
            for relay in circle.relays:
                relay.log.clear()
            return seconds(programs, wallet.command("history"))

        quick = median(first_history, 3)
        pages = sum(verb == "REQ" and "#p" in str(rest) for verb, *rest in circle.relays[0].log)
        show(f"First history, n = {witnesses}", f"{HISTORY_BLOCKS / quick:,.0f} blocks a second")
        with delayed(circle):
            trips = (first_history() - quick) / DELAY_S - 1
        show("  round trips", f"{trips:.0f} for {pages} pages")


def compare_circle_sizes(programs: Programs) -> None:
    with World() as world:
        cases = []
        for size in (100, 100_000):
            circle = world.circle()
            first, second, *_ = circle.members(size)
            cases.append((size, circle, programs.wallet(circle), first, second, list[float]()))
        # In turns, so that a change in the machine's speed falls on both alike.
        for _ in range(41):
            for _, circle, wallet, first, second, times in cases:
                for _ in range(3):
                    circle.pay(first, second, 1)
                times.append(seconds(programs, wallet.command("balance")))
        for size, *_, times in cases:
            show(
                f"Balance by proof among {size:,} members",
                f"{1000 * sorted(times)[len(times) // 2]:.1f} ms",
            )

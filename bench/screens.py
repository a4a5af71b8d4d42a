"""The screens of a shop's home with 100,000 entries, on a pseudo-terminal of 80 by 24."""

import fcntl
import os
import random
import select
import sqlite3
import statistics
import struct
import subprocess
import termios
import time
from contextlib import closing
from pathlib import Path

from measure import peak_mb, seconds, show
from world import Circle, Key, Programs, Wallet, World, entries

ENTRIES = 100_000
ENTRIES_A_BLOCK = 10
CUSTOMERS = 1000
DAYS = 1000
SETTLING_S = 20  # in which it fetches the customers' names and settles the requests
IDLE_S = 130  # so that it holds two of the checks that a wallet makes each minute
DOWN, PAGE_DOWN, CLEAR = b"\x1bOB", b"\x1b[6~", b"\x15"


class Screen:
    def __init__(self, wallet: Wallet, *arguments: str) -> None:
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self._started = time.perf_counter()
        self._process = subprocess.Popen(
            wallet.command(*arguments, json=False),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**wallet.programs.environment, "TERM": "xterm-256color"},
        )
        os.close(slave)

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        os.close(self._master)

    def until(self, text: bytes) -> float:
        """The seconds from the start of the process until it has written the text."""
        written = b""
        while text not in written:
            if not select.select([self._master], [], [], 60)[0]:
                raise SystemExit(f"The screen never showed {text!r}: {written!r}")
            written += os.read(self._master, 65536)
        return time.perf_counter() - self._started

    def press(self, keys: bytes, quiet_s: float = 0.05) -> tuple[float, float]:
        """The seconds until the first and the last write that the keys cause."""
        start = time.perf_counter()
        times: list[float] = []
        os.write(self._master, keys)
        while select.select([self._master], [], [], quiet_s if times else 5)[0]:
            os.read(self._master, 65536)
            times.append(time.perf_counter() - start)
        if not times:
            raise SystemExit(f"The screen didn't answer {keys!r}.")
        return times[0], times[-1]

    def idle(self, duration_s: float) -> None:
        end = time.perf_counter() + duration_s
        while (left := end - time.perf_counter()) > 0:
            if select.select([self._master], [], [], left)[0]:
                os.read(self._master, 65536)

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text().split()
        return int(status[status.index("VmHWM:") + 1]) / 1024


def open_shop(programs: Programs, circle: Circle) -> Wallet:
    """Named customers pay the shop, whose wallet then fetches and verifies all of it."""
    chance, start = random.Random(4), circle.tip.at
    keys = [Key() for _ in range(CUSTOMERS + 1)]
    for first in range(0, len(keys), 100):
        circle.join(*keys[first : first + 100], at=start)
    wallet, customers = programs.wallet(circle, keys[0]), keys[1:]
    for number, customer in enumerate(customers):
        circle.name(customer, f"Žiga Kovač {number}")
    blocks = ENTRIES // ENTRIES_A_BLOCK
    for index in range(1, blocks + 1):
        at = start + (circle.world.now() - start) * index // (blocks + 1)
        notes = [
            circle.note(payer, wallet.key, chance.randint(50, 400), at=at, ref=os.urandom(8).hex())
            for payer in chance.sample(customers, ENTRIES_A_BLOCK)
        ]
        circle.book(*map(entries.pay, notes), at=at)
    wallet.ok("history", "1970", "--timeout", "900", timeout=900)
    with closing(sqlite3.connect(wallet.home / "wallet.db")) as db, db:
        db.execute(
            "INSERT INTO memos SELECT note, 'rye loaf ' || seq FROM entries WHERE seq % 10 = 0"
        )
        db.execute("INSERT INTO requests SELECT NULL, ref, amount, 0, '', 1, at FROM entries")
    return wallet


def in_ms(times: list[float]) -> str:
    return f"{statistics.median(times) * 1000:.1f} ms, at worst {max(times) * 1000:.1f}"


def first_screen(wallet: Wallet) -> float:
    with closing(Screen(wallet)) as screen:
        return screen.until(b"Received")


def time_keys(screen: Screen) -> None:
    show("Down on the home screen", in_ms([screen.press(DOWN)[0] for _ in range(21)]))
    show("Opening the history", in_ms([screen.press(b"h", 0.5)[0]]))
    show("Page Down in it", in_ms([screen.press(PAGE_DOWN)[1] for _ in range(101)]))
    screen.press(b"/")
    show("A letter of a search", in_ms([screen.press(bytes([c]), 0.3)[0] for c in b"kovac 12"]))
    for search in ("kovac 1", "kovac 123", "loaf 5", "3.50", "beef", "nothing"):
        times = []
        for _ in range(5):
            screen.press(CLEAR, 0.3)
            times.append(screen.press(b"\x1b[200~%s\x1b[201~" % search.encode(), 0.4)[1])
        show(f'Searching for "{search}"', in_ms(times))
    for _ in range(2):
        screen.press(b"\x1b", 0.3)
    screen.press(b"p", 1)
    show("A letter on the pay screen", in_ms([screen.press(bytes([c]))[0] for c in b"ziga kov 12"]))
    screen.press(b"\x1b", 0.5)
    screen.press(b"t", 0.5)
    show("A digit at the till", in_ms([screen.press(bytes([c]))[0] for c in b"123.50"]))
    sales = []
    for _ in range(11):
        sales.append(screen.press(b"\r")[0])
        screen.press(b"4")
    show("Enter at the till, which stores the sale", in_ms(sales))


def time_screens(programs: Programs) -> None:
    with World() as world:
        wallet = open_shop(programs, world.circle(age=DAYS * 86400, limit=10**9))
        measure_home(wallet)


def measure_home(wallet: Wallet, idle_s: float = IDLE_S) -> None:
    show("First screen", in_ms([first_screen(wallet) for _ in range(11)]))
    with closing(Screen(wallet)) as screen:
        screen.until(b"live on")
        screen.idle(SETTLING_S)
        before = screen.cpu_s()
        screen.idle(idle_s)
        show(f"CPU time in {idle_s} idle seconds, live", f"{screen.cpu_s() - before:.2f} s")
        time_keys(screen)
        show("Peak memory after all that", f"{screen.peak_mb():.1f} MB")
    export = wallet.command("history", "--offline", "--format", "csv", json=False)
    took, peak = seconds(wallet.programs, export), peak_mb(wallet.programs, export)
    show("All entries as CSV", f"{took:.2f} s, {peak:.1f} MB")

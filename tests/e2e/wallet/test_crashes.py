"""Kills, full disks, rival processes and restored copies: a token still pays exactly once."""

import itertools
import signal
import threading

import pytest

from verdicts import OPEN, assert_proven, only_payment
from world import PASSPHRASE, Wallet, wait_for
from world.programs import faked_clock


def injected(programs, call, effect):
    """Options that run krog under strace, which tampers with one of its system calls."""
    tracer = ["strace", "-f", "-qq", "-o", programs.folder / "trace", "-e", f"trace={call}"]
    # LeakSanitizer can't work in a process that is being traced.
    options = programs.environment["ASAN_OPTIONS"] + ":detect_leaks=0"
    return {"under": [*tracer, "-e", f"inject={call}:{effect}"], "env": {"ASAN_OPTIONS": options}}


def assert_stored_before_sent(wallet, circle):
    assert set(circle.node.notes) <= {
        each["note"] for each in wallet.ok("payments", "--offline")["payments"]
    }


def assert_true_on_a_full_disk(result, wallet, circle, count):
    """The step at which the disk fills decides the exit status of payment number `count`."""
    stored = len(wallet.ok("payments", "--offline")["payments"])
    if result.code == 0:
        assert result["status"] == "paid" and len(circle.paid_by(wallet.key)) == count, result
    elif result.code == 1:
        assert stored == len(circle.node.notes) == count - 1, result
    elif "status" in result.expect(3).json:
        assert result["status"] in OPEN and stored == count, result
    else:  # it can't read the home, and so can't tell whether the token has paid before
        assert result["error"] == "storage" and len(circle.node.notes) == count - 1, result


def kill_at_each(programs, wallet, circle, bor, call, stride):
    for count, step in enumerate(itertools.count(1, stride), 1):
        killed = wallet.pay(
            bor, "1", "--once", step, **injected(programs, call, f"signal=KILL:when={step}")
        )
        assert_stored_before_sent(wallet, circle)
        wallet.pay(bor, "1", "--once", step).expect(0, status="paid")
        assert circle.balance(bor) == 100 * count == 100 * len(circle.node.notes)
        if killed.code != -signal.SIGKILL:
            killed.expect(0)
            break
    assert count > 1, f"krog never called {call}"
    assert_proven(wallet, circle)


@pytest.mark.parametrize("call, stride", [("fdatasync", 1), ("pwrite64", 17), ("sendto", 7)])
def test_killed_at_steps_of_a_payment(programs, wallet, circle, bor, call, stride):
    kill_at_each(programs, wallet, circle, bor, call, stride)


@pytest.mark.slow
@pytest.mark.parametrize("call", ["pwrite64", "sendto"])
def test_killed_at_every_write_of_a_payment(programs, wallet, circle, bor, call):
    kill_at_each(programs, wallet, circle, bor, call, 1)


@pytest.mark.parametrize("stride", [13, pytest.param(1, marks=pytest.mark.slow)])
def test_the_disk_fills_at_steps_of_a_payment(programs, wallet, circle, bor, stride):
    codes = set()
    for count, step in enumerate(itertools.count(1, stride), 1):
        full = injected(programs, "pwrite64", f"error=ENOSPC:when={step}+")
        result = wallet.pay(bor, "1", "--once", step, **full)
        codes.add(result.code)
        assert_true_on_a_full_disk(result, wallet, circle, count)
        assert_stored_before_sent(wallet, circle)
        wallet.pay(bor, "1", "--once", step).expect(0, status="paid")
        assert circle.balance(bor) == 100 * count == 100 * len(circle.node.notes)
        if "INJECTED" not in (programs.folder / "trace").read_text():
            break
    assert 1 in codes and 0 in codes


def test_output_that_cannot_be_written_is_never_exit_1(wallet, circle, bor):
    result = wallet.pay(bor, "1", under=["sh", "-c", '"$@" >/dev/full', "sh"])
    assert result.code == 3 and circle.balance(bor) == 100, result


@pytest.mark.parametrize(
    "number", [signal.SIGHUP, signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name
)
def test_up_enter_after_a_dropped_line(wallet, circle, bor, number):
    arrived = threading.Event()
    circle.node.on_request = lambda request: (
        request.path == "/note"
        and (
            circle.node.fail(silent=True),
            arrived.set(),
        )
    )
    circle.node.fail(ignore_relays=True)
    paying = wallet.start("pay", bor, "12.50", "--yes")
    wait_for(arrived.is_set, "the note")
    assert paying.stop(number).code == (-number if number == signal.SIGKILL else 3)

    circle.node.on_request = None
    circle.node.heal()
    wallet.pay(bor, "12.50").expect(2, error="repeat")
    assert only_payment(wallet)["status"] == "paid" and circle.balance(bor) == 1250


def race(wallets, *arguments):
    started = [wallet.start("pay", *arguments, "--yes") for wallet in wallets]
    return [process.wait() for process in started]


@pytest.fixture
def two_names(programs, wallet):
    """One home, twice by its name and twice through a symbolic link."""
    link = programs.folder / "link"
    link.symlink_to(wallet.home)
    return [wallet, Wallet(programs, link, wallet.key)] * 2


@pytest.mark.threads
def test_processes_that_share_a_home_and_a_token(two_names, circle, bor):
    circle.node.delay = 0.05
    results = race(two_names, bor, "1", "--once", "rent")
    assert {result.expect(0, status="paid")["note"] for result in results} == set(circle.node.notes)
    assert circle.balance(bor) == 100 and len(circle.node.notes) == 1


def test_processes_that_share_a_home_and_no_token(two_names, circle, bor):
    circle.node.delay = 0.05
    results = race(two_names, bor, "1")
    assert sorted(result.code for result in results) == [0, 2, 2, 2], results
    assert circle.balance(bor) == 100


def test_a_restored_copy_finds_the_first_payment(wallet, circle, bor):
    restored, mistaken = wallet.copy("restored"), wallet.copy("mistaken")
    paid = wallet.pay(bor, "499", "--once", "rent").expect(0)
    circle.book()
    restored.pay(bor, "499", "--once", "rent").expect(
        0, status="paid", note=paid["note"], height=paid["height"]
    )
    mistaken.pay(bor, "0.50", "--once", "rent").expect(2, error="token_reused")
    assert circle.balance(bor) == 49900


def test_two_copies_race_with_one_token(wallet, circle, bor):
    circle.node.fail(lose_note=True, ignore_relays=True)
    copies = [wallet, wallet.copy()]
    started = [
        each.start("pay", bor, "1", "--once", "rent", "--yes", env=faked_clock(20 * index))
        for index, each in enumerate(copies)
    ]
    wait_for(lambda: len(circle.node.notes) == 2, "both notes")
    circle.node.heal()
    results = [process.wait() for process in started]
    (booking,) = circle.paid_by(wallet.key)
    for result in results:
        result.expect(0, status="paid", note=booking.note.id)
    for each in copies:
        each.pay(bor, "1", "--once", "rent").expect(0, status="paid", note=booking.note.id)


@pytest.mark.parametrize("call, stride", [("fsync", 1), ("pwrite64", 41)])
def test_killed_while_a_home_is_set_up(programs, circle, call, stride):
    key = circle.member()
    for step in itertools.count(1, stride):
        wallet, kill = programs.wallet(), injected(programs, call, f"signal=KILL:when={step}")
        codes = [
            wallet.run("key", "import", stdin=key.ncryptsec(PASSPHRASE), **kill).code,
            wallet.run("add", circle.link, "--allow-local", **kill).code,
        ]
        if wallet.run("key", "show").json.get("error") == "no_key":
            wallet.import_key(key)
        wallet.key = key
        wallet.add(circle.link)
        assert_proven(wallet, circle)
        if codes == [0, 0]:
            break
    assert step > 1


# Runs a command with the home $1 moved to a file system that has $2 KB free.
ON_A_SMALL_DISK = """
home=$1 free=$2; shift 2
mv "$home" "$home.outside" && mkdir "$home" &&
    mount -t tmpfs -o size=4m,mode=700 tmpfs "$home" || exit 100
cp -a "$home.outside/." "$home" && rm -r "$home.outside"
cat /dev/zero >"$home/filler" 2>/dev/null; truncate -s "-${free}K" "$home/filler"
"$@"; code=$?
rm "$home/filler"; cp -a "$home" "$home.outside" && umount "$home" && mv -T "$home.outside" "$home"
exit $code
"""


@pytest.mark.slow
def test_a_disk_that_is_really_full(wallet, circle, bor):
    """Needs user namespaces, to mount a small file system that only the command sees."""
    codes = set()
    for count, free_kb in enumerate(range(0, 400, 8), 1):
        small = ["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh", wallet.home, free_kb]
        result = wallet.pay(bor, "1", "--once", free_kb, under=small)
        codes.add(result.code)
        assert_true_on_a_full_disk(result, wallet, circle, count)
        assert result.code == 0 or "storage" in result.out, result
        assert_stored_before_sent(wallet, circle)
        wallet.pay(bor, "1", "--once", free_kb).expect(0, status="paid")
        assert circle.balance(bor) == 100 * count == 100 * len(circle.node.notes)
    assert codes == {0, 1, 3}

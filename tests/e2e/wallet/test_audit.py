"""`krog audit` against ledgers that are sound, broken, forked and badly served."""

import fcntl
import json
import signal
import sqlite3

import pytest

from world import Key, entries, events, seals, wait_for
from world.circle import DAY, hiding, resigned
from world.programs import SOURCE


@pytest.fixture
def members(circle):
    return circle.members(3)


@pytest.fixture
def auditor(programs, circle, members):
    """A home without a key, in a circle of three pages of old blocks."""
    circle.grow(60, members, until=circle.now() - 600)
    home = programs.wallet()
    home.add(circle.link)
    return home


def set_tag(name, value):
    def tamper(tags, _):
        next(tag for tag in tags if tag[0] == name)[1] = value

    return tamper


def shift_a_balance(_, content):
    line = content["lines"][0]
    line.update(bal=str(int(line["bal"]) + 1), was=str(int(line["was"]) + 1))


def mark_as_left(_, content):
    next(line for line in content["lines"] if "limit" in line)["left"] = True


class Faults:
    """Each readies the circle, and gives the arguments of a broken block."""

    def __init__(self, circle, harbour, members):
        self.circle, self.harbour, (self.ana, self.bor, _) = circle, harbour, members
        self.leg = harbour.ledger.leg(harbour.tip)

    def pay(self, amount=1, **note):
        return entries.pay(self.circle.note(self.ana, self.bor, amount, **note))

    def booked(self, entry):
        self.circle.book(entry)
        return entry

    def undo(self, sent):
        note = self.circle.note(self.ana, Key(), 5, to=self.harbour)
        if sent:
            self.circle.book(entries.xout(note))
        return entries.xundo(note, self.leg, "unknown_receiver")

    def forged(self):
        entry = self.pay()
        return entry._replace(
            content={**entry.content, "note": {**entry.note.event, "sig": "1" * 128}}
        )


BROKEN = {
    "a wrong root": lambda do: (do.pay(), {"tamper": set_tag("root", "1" * 64)}, "root"),
    "a wrong seq": lambda do: (do.pay(), {"tamper": set_tag("seq", "7")}, "miscounts"),
    "no cover": lambda do: (do.pay(60000), {}, "limit"),
    "time runs backward": lambda do: (
        entries.join(Key(), 0),
        {"at": do.circle.tip.at - 1},
        "before",
    ),
    "was differs from the previous line": lambda do: (
        do.pay(),
        {"tamper": shift_a_balance},
        "balance",
    ),
    "one note twice": lambda do: (do.booked(do.pay()), {}, "second time"),
    "one salt twice": lambda do: (do.pay(2, salt=do.booked(do.pay()).note.salt), {}, "second time"),
    "an xundo without its xout": lambda do: (do.undo(sent=False), {}, "never sent"),
    "a second xundo": lambda do: (do.booked(do.undo(sent=True)), {}, "second time"),
    "an unknown entry makes a member leave": lambda do: (
        entries.unknown("gift", "reserve", do.ana, 1),
        {"tamper": mark_as_left},
        "no entry explains",
    ),
    "a clearing without its key": lambda do: (
        entries.unknown("clearing", do.ana, "origin", 1),
        {},
        "against the rules",
    ),
    "a stranger's note is forged": lambda do: (do.forged(), {}, "didn't sign"),
}


def test_every_case_of_the_vectors_is_played_here():
    cases = json.loads((SOURCE / "tests/vectors/blocks.json").read_text())["cases"]
    assert {case["name"] for case in cases if case["verdict"] == "broken_in_audit"} < set(BROKEN)


@pytest.mark.parametrize("name", BROKEN)
def test_the_first_broken_block_is_named_with_and_without_resuming(
    world, circle, members, wallet, name
):
    entry, how, reason = BROKEN[name](
        Faults(circle, world.circle("Harbour Circle", witnesses=1), members)
    )
    wallet.run("audit").expect(0, status="ok", height=circle.tip.height)
    bad = circle.book(entry, **how)
    circle.book()
    for options in ([], ["--full"]):
        result = wallet.run("audit", *options).expect(
            1, status="broken", height=bad.height, blocks=bad.height - 1
        )
        assert reason in result["message"]


@pytest.mark.threads
def test_a_sound_ledger_passes_and_the_next_audit_reads_only_what_is_new(
    world, circle, members, auditor
):
    circle.change_office(witnesses=4, relays=[*circle.relays[1:], *world.relays(1)])
    circle.pay(*members[:2], 5)
    tip = circle.tip.height
    result = auditor.run("audit").expect(
        0, status="ok", height=tip, blocks=tip, resumed=0, not_final=0
    )
    assert result["entries"] == circle.ledger.next_seq - 1
    assert [(relay["url"], relay["held"]) for relay in result["relays"]] == [
        (url, tip) for url in circle.hints
    ]

    circle.pay(*members[1:], 5)
    for relay in circle.relays:
        relay.fail(hide=hiding(circle.block(30)))
    auditor.run("audit").expect(0, status="ok", height=tip + 1, resumed=tip)
    auditor.run("audit", "--full").expect(3, status="incomplete", height=30, blocks=29, resumed=0)
    world.heal()
    assert f"sound, from block 1 to block {tip + 1}." in auditor.text("audit").expect(0).out


def test_copies_are_counted_on_each_relay(circle, auditor):
    for relay in circle.relays[:2]:
        relay.fail(hide=hiding(circle.block(7), circle.block(40)))
    circle.relays[2].fail(cap=4)
    result = auditor.run("audit").expect(0, status="ok", not_final=2, first_not_final=7)
    assert [(relay["lacking"], relay["first_lacking"]) for relay in result["relays"]] == [
        (2, 7)
    ] * 2 + [(0, None)] * 2
    assert "lacks 2 blocks, the first at 7" in auditor.text("audit").out


@pytest.mark.parametrize(
    "fault", ["down", "silent", "closed", "rubbish", "partial", "ignore_filters", "flood"]
)
def test_two_bad_relays_of_four_change_no_verdict(circle, auditor, fault):
    for relay in circle.relays[:2]:
        relay.fail(**{fault: True})
    result = auditor.run("audit").expect(0, status="ok", blocks=circle.tip.height)
    assert result["relays"][3]["held"] == circle.tip.height


def test_two_quick_relays_that_lag_do_not_shorten_the_audit(circle, members, auditor):
    for relay in circle.relays[:2]:
        relay.fail(lagging=True)
    for relay in circle.relays[2:]:
        relay.delay = 0.3
    circle.grow(3, members)
    auditor.run("audit").expect(0, status="ok", height=circle.tip.height)


def test_noise_and_other_signatures_are_no_fork(circle, members, auditor):
    signers = circle.ledger.office.signers
    noise = circle.ledger.branch().append([], circle.now(), signers=signers[:1])
    block = circle.book(entries.join(Key(), 0))
    circle.grow(2, members)
    circle.publish(noise.event, resigned(block, signers[0], signers[1:]))
    auditor.run("audit").expect(0, status="ok", height=circle.tip.height)


def test_a_fork_deep_in_the_past_is_stored_and_stays_the_verdict(circle, members, auditor):
    block, rival = circle.fork(relays=circle.relays[3:])
    circle.grow(30, members)
    auditor.run("audit").expect(4, status="fork", height=block.height)
    assert {each["digest"] for each in auditor.run("alarm").expect(4)["blocks"]} == {
        block.digest,
        rival.digest,
    }
    auditor.ok("alarm", "dismiss")
    auditor.run("audit").expect(4, status="fork", height=block.height)


def test_a_fork_stays_the_verdict_when_the_kept_branch_goes_no_further(circle, members, auditor):
    block, _ = circle.fork()
    for relay in circle.relays:
        relay.fail(hide=hiding(block))
    auditor.run("audit").expect(0, status="ok", height=block.height)
    circle.world.heal()
    circle.grow(3, members)
    auditor.run("audit").expect(4, status="fork", height=block.height)
    auditor.ok("alarm", "dismiss")
    auditor.run("audit").expect(4, status="fork", height=block.height)


def test_a_prev_that_contradicts_the_block_below_is_a_fork(circle, members, auditor):
    def other_prev(tags, _):
        next(tag for tag in tags if tag[0] == "prev")[2] = "1" * 64

    below = circle.tip
    circle.book(tamper=other_prev)
    circle.grow(30, members)
    auditor.run("audit").expect(4, status="fork", height=below.height)
    assert below.digest in {each["digest"] for each in auditor.run("alarm").expect(4)["blocks"]}


def test_a_missing_seal_warns_and_a_false_one_breaks(world, programs):
    circle = world.circle(age=5 * DAY)
    circle.grow(20, circle.members(2))
    auditor = programs.wallet(circle)
    sealed = circle.seal()
    for relay in circle.relays:
        relay.fail(hide=hiding(sealed[1]))
    auditor.run("audit").expect(0, status="ok", seals=len(sealed) - 1, unsealed_days=1)
    assert f"1 day has no seal: {sealed[1].day}." in auditor.text("audit").out

    office, seal = circle.ledger.office, sealed[1].event
    tags = [
        ["root", "1" * 64] if tag[0] == "root" else tag for tag in seal["tags"] if tag[0] != "qs"
    ]
    circle.publish(
        events.witness(office.proposer, office.quorum[:1], events.SEAL, seal["created_at"], tags)[0]
    )
    auditor.run("audit").expect(0, status="ok")
    circle.publish(
        events.witness(office.proposer, office.quorum, events.SEAL, seal["created_at"], tags)[0]
    )
    last = int(next(tag for tag in tags if tag[0] == "head")[1])
    auditor.run("audit").expect(1, status="broken", height=last)


def test_retired_witnesses_cannot_break_the_audit_with_a_seal(world, programs):
    circle = world.circle(age=5 * DAY)
    retired = circle.ledger.branch()
    circle.change_office(witnesses=4, at=circle.tip.at + 1)
    circle.publish(seals.seal(retired, retired.office.day_of(circle.now() - 2 * DAY), None).event)
    programs.wallet(circle).run("audit").expect(0, status="ok", seals=0)


def test_an_interrupted_audit_goes_on_from_where_it_was(circle, members, auditor):
    circle.grow(200, members)
    far, asked = f"{circle.ledger.scope}:201", []

    def stall_far_up(message):
        if far in json.dumps(message):
            asked.append(message)
            for relay in circle.relays:
                relay.fail(silent=True)

    for relay in circle.relays:
        relay.on_message = stall_far_up
    process = auditor.start("audit")
    wait_for(lambda: asked)
    reached = process.stop(signal.SIGINT).expect(3, status="incomplete")["blocks"]
    for relay in circle.relays:
        relay.on_message = None
        relay.heal()
    auditor.run("audit").expect(0, status="ok", resumed=reached, blocks=circle.tip.height)


def test_its_file_is_held_by_one_audit_and_remade_if_damaged(circle, auditor):
    auditor.ok("audit")
    with open(auditor.home / "audit.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        auditor.run("audit").expect(1, error="in_use")
    assert auditor.run("audit", "--full", "--offline")["error"] == "offline"
    auditor.run("audit").expect(0, resumed=circle.tip.height)

    file = auditor.home / "audit.db"
    file.write_bytes(b"rubbish" * 1000)
    auditor.run("audit").expect(0, status="ok", resumed=0)
    database = sqlite3.connect(file)
    database.execute("PRAGMA user_version = 99")
    database.close()
    auditor.run("audit", "--full").expect(2, error="newer_format")


def test_the_screen_audits_and_shows_each_relay(circle, wallet, terminals):
    screen = (
        terminals.wallet(wallet).expect("Proven").press("a").expect("An audit reads every block")
    )
    screen.press("Enter").expect(f"sound, from block 1 to block {circle.tip.height}.").expect(
        "holds every block"
    )

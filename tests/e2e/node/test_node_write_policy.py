"""The one write policy, asked as strfry asks its plugin and as a client asks a box."""

import dataclasses
import json
import subprocess
import time

import pytest

from boxes import Box, Line
from world import Key, entries, events, names
from world.circle import DAY, resigned
from world.events import ACT, CHUNK, HOME, QUOTE, RECORD, STATEMENT, VERSION

DELETION, VANISH, WRAP, INBOX, VOTES, LISTING, TITLE = 5, 62, 1059, 10050, 23911, 30402, 30078


def line_of(event, source="203.0.113.7"):
    request = {"type": "new", "event": event, "receivedAt": int(time.time())}
    return events.canonical({**request, "sourceType": "IP4", "sourceInfo": source}) + "\n"


class Plugin:
    def __init__(self, box, *options):
        self.command = [str(word) for word in box.command("policy", *options, json=False)]
        self.environment, self.process = box.programs.environment, None
        self.restart()

    def restart(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(self.command, text=True, env=self.environment, **pipes)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert self.process.communicate() == ("", None) and self.process.returncode == 0

    def offer(self, event, **source):
        self.process.stdin.write(line_of(event, **source))
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        assert answer["id"] == event["id"]
        assert answer["action"] == ("reject" if answer["msg"] else "accept")
        return answer["msg"]


@pytest.fixture
def box(programs):
    return Box(programs, "box")


@pytest.fixture(params=["plugin", "box"])
def door(request, box, circle):
    """What judges events for `circle`, and knows its block 1."""
    if request.param == "plugin":
        box.ok("host", circle.link, "--policy-only").expect(policy_only=True, height=1)
        opened = Plugin(box, "--others", "reject")
    else:
        box.ok("host", circle.link).expect(filled=True)
        opened = Line(box.start().url)
    circle.copies = []
    with opened:
        yield opened


def sign(key, kind, *tags, at=None, content=""):
    return events.sign(key, kind, at or int(time.time()), [list(tag) for tag in tags], content)


def takes(door, *offered):
    __tracebackhide__ = True
    for index, event in enumerate(offered):
        assert door.offer(event) == "", f"event {index}, of kind {event['kind']}"


def refuses(door, prefix, *offered):
    __tracebackhide__ = True
    for index, event in enumerate(offered):
        assert door.offer(event).startswith(prefix), f"event {index}, of kind {event['kind']}"


def test_only_those_whom_the_log_names_may_write(door, circle, harbour):
    ana, bor, stranger, office = Key(), Key(), Key(), circle.ledger.office
    c, witness = ["c", circle.id], office.signers[3]
    vote, note = sign(ana, ACT, c, ["t", "vote"], VERSION), circle.note(ana, bor, 1).event
    refuses(door, "restricted:", vote, note)
    joined = circle.join(ana, bor)
    refuses(
        door,
        "restricted:",
        resigned(joined, stranger, office.quorum),
        resigned(joined, office.proposer, office.quorum[:2]),
        {**joined.event, "sig": "0" * 128},
    )
    takes(door, joined.event, vote, note, circle.ledger.found, circle.booker.quote())
    takes(
        door,
        *names.profile_and_home(circle.ledger, ana, {"name": "Ana"}, circle.now()),
        sign(ana, TITLE, ["d", "lb-project:1"], c, ["title", "Roof"], VERSION),
        sign(ana, LISTING, ["d", "bread"], c, ["expiration", str(circle.now() + DAY)]),
        sign(ana, INBOX),
        sign(stranger, WRAP, ["p", ana.hex]),
        sign(stranger, ACT, c, ["t", "join"], VERSION),
        sign(witness, VOTES, ["step", "votes"], c),
        sign(witness, 43921, c, VERSION),
        sign(office.circle_key, 24391, ["d", "krog-doctor"]),
        harbour.note(stranger, ana, 5, to=circle).event,
    )
    refuses(
        door,
        "restricted:",
        harbour.tip.event,
        harbour.ledger.found,
        harbour.note(stranger, Key(), 5, to=circle).event,
        circle.booker.write_quote(circle.now(), author=witness),
        sign(ana, 43921, c, VERSION),
        sign(ana, CHUNK, c, VERSION),
        sign(ana, 1),
        sign(stranger, events.PROFILE),
        sign(stranger, HOME, ["d", "letsbalance"], c, VERSION),
        sign(stranger, LISTING, ["d", "spam"], c),
        sign(stranger, WRAP, ["p", stranger.hex]),
        sign(stranger, VOTES, ["step", "votes"], c),
        dataclasses.replace(office, circle_key=witness).record(circle.id, circle.genesis, 9),
        sign(office.circle_key, RECORD, ["d", "valley"], VERSION),
    )
    refuses(door, "blocked:", sign(office.proposer, 43920, c, VERSION))
    refuses(
        door,
        "invalid:",
        sign(ana, ACT, c, VERSION, ["expiration", "9999999999"]),
        sign(ana, ACT, c, VERSION, ["-"]),
        sign(ana, ACT, c, VERSION, content="x" * 100000),
        sign(ana, ACT, c, VERSION, at=circle.now() + DAY),
        sign(witness, VOTES, c, at=circle.now() - 600),
        {**sign(bor, events.PROFILE), "sig": "0" * 128},
    )

    takes(door, sign(stranger, ACT, c, ["t", "offer"], VERSION), sign(stranger, VOTES, c))
    takes(door, circle.book(entries.leave(bor)).event)
    refuses(door, "restricted:", sign(bor, ACT, c, VERSION, at=circle.now() + 60))


def test_nothing_of_the_ledger_can_be_deleted(door, circle):
    ana, office = Key(), circle.ledger.office
    block = circle.join(ana).event
    note, listing = circle.note(ana, Key(), 1).event, sign(ana, LISTING, ["c", circle.id])
    takes(door, block, note, listing)
    keys = [office.signers[3], office.circle_key, office.founder]
    refuses(
        door,
        "blocked:",
        *(sign(key, DELETION, ["e", "ab" * 32]) for key in keys),
        sign(office.proposer, VANISH, ["relay", "ALL_RELAYS"]),
        sign(ana, DELETION, ["e", block["id"]], ["k", "43911"]),
        sign(ana, DELETION, ["e", note["id"]]),
        sign(ana, DELETION, ["a", f"30910:{office.circle_key}:{circle.id}"]),
        sign(ana, VANISH, ["relay", "ALL_RELAYS"]),
    )
    takes(door, sign(ana, DELETION, ["e", listing["id"]]))


def test_it_follows_the_office_and_keeps_evidence(door, world, circle, harbour):
    ana, old, c = Key(), circle.ledger.office, ["c", circle.id]
    first, second = circle.join(ana), circle.book()
    retired = circle.ledger.branch()
    change = circle.change_office(witnesses=4, circle_key=Key())
    new, later, after = circle.ledger.office, circle.book(), circle.now() + 60
    refuses(door, "restricted:", later.event)
    takes(door, change.event, later.event, second.event, first.event)

    takes(door, retired.append([], circle.now()).event)
    refuses(door, "restricted:", retired.append([], circle.now()).event)
    takes(
        door,
        new.record(circle.id, circle.genesis, after),
        old.record(circle.id, circle.genesis, change.at),
        sign(old.proposer, CHUNK, c, VERSION, at=change.at),
    )
    refuses(
        door,
        "restricted:",
        old.record(circle.id, circle.genesis, after),
        sign(old.proposer, CHUNK, c, VERSION, at=after),
        sign(old.proposer, QUOTE, c, VERSION, at=after),
        sign(old.circle_key, CHUNK, c, VERSION, at=change.at),
    )
    refuses(door, "blocked:", sign(old.circle_key, DELETION))

    payer = harbour.member()
    note = harbour.note(payer, ana, 5, to=circle)
    xout = harbour.book(entries.xout(note))
    refuses(door, "restricted:", xout.event)
    takes(door, circle.book(entries.xin(note, harbour.ledger.leg(xout))).event, xout.event)

    def statement(*blocks):
        named = [["block", str(block.height), block.digest] for block in blocks]
        return sign(Key(), STATEMENT, c, ["t", "equivocation"], *named, VERSION)

    block, rival = circle.fork(relays=world.relays(1))
    for padding in (60000, 6000, 600, 0):
        flood = (
            sign(Key(), ACT, c, ["t", "join"], VERSION, content="x" * padding) for _ in range(30)
        )
        assert any(door.offer(event).startswith("rate-limited:") for event in flood)
    refuses(door, "rate-limited:", statement(block, rival), statement(first, second))
    takes(door, block.event, rival.event, statement(block, rival))
    refuses(door, "rate-limited:", statement(rival, block))


def test_a_refill_brings_every_office_seal_name_and_partners_block(box, world, harbour):
    circle = world.circle(age=3 * DAY)
    ana, bor = circle.member("Ana"), circle.member("Bor")
    circle.grow(130, [ana, bor], until=circle.now() - DAY)
    circle.seal()
    for _ in range(2):
        circle.change_office(witnesses=4)
    circle.pay(ana, harbour.member(), 100, to=harbour)
    relied_on = [harbour.tip.event, harbour.booker.quote()]
    circle.publish(*relied_on)
    for relay in circle.relays[:3]:
        relay.fail(reject_writes=True, hide=lambda event: True)
    source = circle.relays[3]
    source.fail(nip77="no", hide=lambda event: event["id"] == circle.block(120).event["id"])
    assert "120" in box.ok("host", circle.link).expect(filled=False)["trouble"]
    source.fail(nip77="no", hide=None)
    box.ok("host", circle.link).expect(filled=True, height=circle.tip.height)

    box.start()
    for kind in (0, RECORD, events.HEAD, HOME, events.BLOCK, ACT, events.SEAL, CHUNK, QUOTE):
        wanted = {event["id"] for event in source.find(kinds=[kind])}
        assert wanted and {event["id"] for event in box.ask({"kinds": [kind]})[0]} == wanted, kind
    theirs = {"kinds": [events.BLOCK], "#c": [harbour.id]}
    assert box.ask(theirs) == (relied_on[:1], False)
    assert not box.ask({"kinds": [events.BLOCK], "authors": [relied_on[0]["pubkey"]]})[1]
    box.run("host", circle.link.replace(circle.genesis, "ab" * 32)).expect(1, error="wrong_genesis")


def test_the_plugin_answers_every_line_and_may_be_killed(box, circle):
    box.ok("host", circle.link, "--policy-only")
    ana, other = Key(), sign(Key(), 1)
    with Plugin(box) as plugin:
        takes(plugin, other, circle.join(ana).event)
        plugin.restart()
        takes(plugin, sign(ana, ACT, ["c", circle.id], VERSION))

    lines = ["\n", "{\n", "[]\n", "x" * 5_000_000 + "\n", line_of(other)[:-3] + "\n"]
    result = box.run("policy", json=False, stdin="".join(lines) + line_of(other)[:-1]).expect(0)
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert [answer["action"] for answer in answers] == ["reject"] * len(lines) + ["accept"]
    assert answers[-2]["id"] == other["id"]
    box.run("policy", "--others", "maybe").expect(2)


def test_a_root_relay_pins_what_it_sees_first(box, world):
    circle = world.circle(age=2 * DAY)
    ana, office = circle.member(), circle.ledger.office
    head = circle.seal()[-1].head
    home = names.profile_and_home(circle.ledger, ana, {"name": "Ana"}, circle.now())[1]

    def record(genesis=circle.genesis, id=circle.id, **changes):
        return dataclasses.replace(office, **changes).record(id, genesis, circle.now())

    with Plugin(box, "--root") as plugin:
        takes(plugin, record("ab" * 32, founder=Key()))
        refuses(plugin, "restricted:", head, circle.tip.event)
        takes(plugin, circle.ledger.found)
        refuses(plugin, "blocked:", record(founder=Key()))
        takes(plugin, record())
        plugin.restart()
        takes(plugin, record(circle_key=Key()), head, home)
        refuses(
            plugin,
            "blocked:",
            record("ab" * 32),
            record(id="cd" * 32),
            office.found_act(circle.now()),
            sign(ana, DELETION, ["e", home["id"]]),
            sign(ana, DELETION, ["a", f"{HOME}:{ana}:letsbalance"]),
        )
        found = [["c", ""], ["t", "found"], ["proposer", ana.hex], VERSION]
        refuses(plugin, "restricted:", sign(Key(), ACT, *found, ["c", circle.id]))
        takes(plugin, sign(Key(), ACT, *found))

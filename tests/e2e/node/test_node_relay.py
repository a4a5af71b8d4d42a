"""A box's relay as any Nostr client sees it, and under load."""

import contextlib
import json
import resource
import socket
import threading
import time

import pytest

from boxes import Box, Line, running_circle
from world import Key, events, wait_for
from world.outside import outside_folder
from world.programs import faked_clock

DELETION, WRAP, LISTING = 5, 1059, 30402


@pytest.fixture
def box(programs):
    return Box(programs, "box")


def test_deletions_and_expiry(box, circle):
    ana, bor, now = circle.member(), circle.member(), circle.now()
    box.ok("host", circle.link)

    def listing(name, at=now, *more):
        return events.sign(ana, LISTING, at, [["d", name], ["c", circle.id], *more])

    def deletion(key, *tags):
        return events.sign(key, DELETION, now, list(tags))

    kept, by_id, by_address = listing("kept"), listing("id"), listing("address")
    passing = listing("passing", now, ["expiration", str(now + 3600)])
    wrap = events.sign(Key(), WRAP, now, [["p", ana.hex]])
    with Line(box.start().url) as line:
        for event in (
            *(kept, by_id, by_address, passing, wrap),
            deletion(bor, ["e", kept["id"]], ["a", f"{LISTING}:{ana}:kept"]),
            deletion(ana, ["e", by_id["id"]], ["a", f"{LISTING}:{ana}:address"]),
        ):
            assert line.offer(event) == ""
        assert line.ask({"kinds": [LISTING, WRAP]})[0] == [wrap, passing, kept]
        assert line.offer(by_id).startswith("blocked:")
        assert line.offer(listing("address", now - 1)).startswith("blocked:")
        again = listing("address", now + 1)
        assert line.offer(again) == ""
    box.kill()
    box.start(env=faked_clock(91 * 86400))
    assert box.ask({"kinds": [LISTING, WRAP]})[0] == [again, kept]
    assert box.offer(events.sign(Key(), WRAP, now - 2 * 86400, [["p", ana.hex]])) == (
        "invalid: it has expired"
    )


RECONCILE = """
import { nip77 } from 'nostr-tools';
import WebSocket from 'ws';
const [url, filter, items] = process.argv.slice(1).map(JSON.parse);
const storage = new nip77.NegentropyStorageVector();
for (const [at, id] of items) storage.insert(at, id);
storage.seal();
const negentropy = new nip77.Negentropy(storage), have = [], need = [], socket = new WebSocket(url);
const send = (...words) => socket.send(JSON.stringify(words));
socket.on('open', () => send('NEG-OPEN', 'n', filter, negentropy.initiate()));
socket.on('message', data => {
  const next = negentropy.reconcile(JSON.parse(data)[2], id => have.push(id), id => need.push(id));
  if (next) return send('NEG-MSG', 'n', next);
  console.log(JSON.stringify({ have, need }));
  socket.terminate();
});
"""


def test_nostr_tools_reconciles_with_it(programs, box, circle):
    circle.grow(600, circle.members(2))
    box.ok("host", circle.link)
    blocks = [(block.at, block.event["id"]) for block in circle.ledger.blocks]
    lost, own = blocks[5::97], (circle.now(), "ab" * 32)
    wanted = {"kinds": [events.BLOCK], "#c": [circle.id]}
    words = [box.start().url, wanted, [*(item for item in blocks if item not in lost), own]]
    node = ["env", "-C", outside_folder(), "node", "--input-type=module", "-e", RECONCILE]
    result = programs.run(*node, *map(json.dumps, words)).expect(0, have=[own[1]])
    assert sorted(result["need"]) == sorted(name for _, name in lost)

    with Line(box.url) as line:
        for message in (
            ["NEG-OPEN", "n", wanted, "61zz"],
            ["NEG-OPEN", "n", wanted],
            ["NEG-OPEN", "n", {**wanted, "#c": ["cd" * 32]}, "61"],
            ["NEG-MSG", "n", "61"],
        ):
            line.send(message)
            assert line.receive()[:2] == ["NEG-ERR", "n"]


def test_what_it_has_taken_outlasts_sigkill_and_a_full_disk(box, circle):
    ana, bor = circle.members(2)
    box.ok("host", circle.link)
    notes = [circle.note(ana, bor, 1 + index).event for index in range(400)]
    taken = []
    with Line(box.start().url) as line:
        line.send(*(["EVENT", note] for note in notes[:200]))
        taken += [line.receive() for _ in range(70)]
        box.kill()

    with Line(box.start().url) as line:
        assert line.offer(notes[200]) == ""
        room = max(path.stat().st_size for path in box.home.glob("relay.db*"))
        resource.prlimit(box.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        for note in notes[201:]:
            line.send(["EVENT", note])
            taken.append(line.receive())
            if not taken[-1][2]:
                break
        assert taken.pop()[2:] == [False, "error: this relay can't write to its disk"]
        assert line.ask({"kinds": [events.BLOCK], "#c": [circle.id]})[1]
        wait_for(lambda: "takes no events" in box.process.err, "the log to say so")
        assert "relay.db" in box.ok("status")["trouble"]
        resource.prlimit(box.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert line.offer(note) == ""
        box.kill()

    held = {event["id"] for event in box.start().ask({"kinds": [events.NOTE]})[0]}
    assert all(is_taken and name in held for _, name, is_taken, _ in taken)


UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: box\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


@pytest.mark.parametrize("scale", [1, pytest.param(50, marks=pytest.mark.slow)])
def test_members_pay_through_crowds_floods_and_deaf_readers(programs, scale):
    """The slow one has 5,000 idle connections, and prints what the box took."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    cap = [] if programs.is_sanitized else ["prlimit", "--as=409600000"]
    (first, *_), circle = running_circle(programs, "--open", under=cap)
    ana, bor, now = circle.member(), circle.member(), int(time.time())
    first.ok("limit", ana.hex, "500")
    with Line(first.url) as line:
        for index in range(40):
            tags = [["d", str(index)], ["c", circle.id]]
            assert line.offer(events.sign(ana, LISTING, now, tags, "x" * 60000)) == ""
    join = [["c", circle.id], ["t", "join"], events.VERSION]
    junk = [events.sign(Key(), kind, now, join, "x" * 900) for kind in (1, events.ACT) * 20 * scale]

    def flood(line, messages):
        frames = line.frames(*messages)
        with contextlib.suppress(OSError):
            while True:
                line.socket.sendall(frames)

    def drain(line):
        with contextlib.suppress(OSError):
            while line.socket.recv(1 << 20):
                pass

    with contextlib.ExitStack() as crowd:
        for index in range(100 * scale):
            idle = crowd.enter_context(socket.create_connection(("127.0.0.1", first.port)))
            idle.sendall(UPGRADE if index % 4 else b"POST /note HTTP/1.1\r\n")
        for _ in range(10 * scale):
            deaf = crowd.enter_context(Line(first.url))
            deaf.send(*(["REQ", str(name), {}] for name in range(20)))
        everything = [["REQ", "all", *[{"#t": ["join"], "#x": ["none"]}, {}] * 100]]
        for messages in [everything, [["EVENT", event] for event in junk]] * min(scale, 8):
            loud = crowd.enter_context(Line(first.url))
            crowd.callback(shut, loud)
            threading.Thread(target=flood, args=[loud, messages], daemon=True).start()
            threading.Thread(target=drain, args=[loud], daemon=True).start()

        start = time.monotonic()
        for amount in range(1, 21):
            circle.pay(ana, bor, amount)
        took_ms = (time.monotonic() - start) * 1000 / 20
        wait_for(lambda: circle.chain([first.url]).balance(bor) == 210)
        disk_mb = sum(path.stat().st_size for path in first.home.glob("relay.db*")) >> 20
        peak_mb = first.memory_mb("VmHWM")
        print(f"{took_ms:.0f} ms a payment, {peak_mb:.0f} MB at most, {disk_mb} MB of disk")
    first.process.stop().expect(0)


def shut(line):
    with contextlib.suppress(OSError):
        line.socket.shutdown(socket.SHUT_RDWR)

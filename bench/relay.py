"""The embedded relay, beside the outside one and beside itself with a million blocks."""

import json
import statistics
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "e2e"))

from boxes import Box, Line, running_circle
from measure import show
from world import Key, Programs, World, events
from world.circle import Circle
from world.outside import outside_folder

Event = dict[str, Any]

BURST, LIVE, ASKED = 3000, 200, 1000


def write_rate(url: str, blocks: Sequence[Event]) -> float:
    with Line(url) as line:
        frames = line.frames(*(["EVENT", block] for block in blocks))
        start = time.perf_counter()
        threading.Thread(target=line.socket.sendall, args=[frames]).start()
        if not all(line.receive()[2] for _ in blocks):
            raise SystemExit(f"{url} refused a block")
        return len(blocks) / (time.perf_counter() - start)


def balance_filters(circle: Circle, member: Key) -> list[Event]:
    signers = [key.hex for key in circle.ledger.office.signers]
    blocks = {"kinds": [events.BLOCK], "authors": signers, "limit": 1}
    return [{**blocks, "#p": [member.hex]}, {**blocks, "#c": [circle.id]}]


def request_ms(line: Line, filters: list[Event]) -> float:
    start = time.perf_counter()
    found, is_whole = line.ask(*filters)
    if not found or not is_whole:
        raise SystemExit("a request went unanswered")
    return (time.perf_counter() - start) * 1000


def live_ms(url: str, circle: Circle, blocks: Sequence[Event]) -> float:
    """From sending a block on one connection to its coming on another."""
    with Line(url) as writer, Line(url) as listener:
        wanted = {"kinds": [events.BLOCK], "#c": [circle.id], "since": blocks[0]["created_at"]}
        listener.send(["REQ", "live", {**wanted, "limit": 1}])
        while listener.receive()[0] != "EOSE":
            pass
        frames = (writer.frames(["EVENT", block]) for block in blocks)

        def once() -> float:
            frame = next(frames)
            start = time.perf_counter()
            writer.socket.sendall(frame)
            listener.receive()
            delay = time.perf_counter() - start
            writer.receive()
            return delay * 1000

        return statistics.median(once() for _ in blocks)


def compare_relays(programs: Programs) -> None:
    with World() as world:
        circle = world.circle()
        members = circle.members(100)
        box = Box(programs, "box")
        box.ok("host", circle.link)
        before = circle.tip.height
        circle.grow(BURST + LIVE, members)
    blocks = [block.event for block in circle.ledger.blocks[before:]]
    outside = programs.start("node", outside_folder() / "relay.mjs", 0, "outside.db")
    for name, url in (("embedded", box.start().url), ("outside", outside.line().strip())):
        show(f"{name}: blocks written a second", f"{write_rate(url, blocks[:BURST]):,.0f}")
        filters = balance_filters(circle, members[50])
        with Line(url) as line:
            times = sorted(request_ms(line, filters) for _ in range(ASKED))
        show(f"{name}: a wallet's REQ", f"{times[ASKED // 2]:.2f} ms")
        show(f"{name}: a live event's delay", f"{live_ms(url, circle, blocks[BURST:]):.2f} ms")


def compare_sizes(programs: Programs) -> None:
    with World() as world:
        circle = world.circle()
        members = circle.members(4)
        circle.grow(4, members)
        boxes = {count: Box(programs, str(count)) for count in (1_000, 1_000_000)}
        for count, box in boxes.items():
            box.ok("host", circle.link)
            filler = [programs.build / "bench" / "blocks", box.home / "relay.db", count]
            programs.run(*filler, stdin=json.dumps(circle.tip.event), timeout=3600).expect(0)
    filters = balance_filters(circle, members[1])
    lines = {count: Line(box.start().url) for count, box in boxes.items()}
    rounds = [[request_ms(line, filters) for line in lines.values()] for _ in range(ASKED)]
    for (count, box), times in zip(boxes.items(), zip(*rounds, strict=True), strict=True):
        size_mb = (box.home / "relay.db").stat().st_size >> 20
        show(f"a wallet's REQ among {count:,} blocks", f"{sorted(times)[ASKED // 2]:.2f} ms")
        show("their file", f"{size_mb:,} MB")


def weigh_idle_boxes(programs: Programs) -> None:
    boxes, circle = running_circle(programs, "--open")
    for _ in range(100):
        circle.member()
    time.sleep(5)
    show("with node and relay", f"{boxes[0].memory_mb('VmRSS'):.1f} MB")
    show("with a relay alone", f"{boxes[1].memory_mb('VmRSS'):.1f} MB")

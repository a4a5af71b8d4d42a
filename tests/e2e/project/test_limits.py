"""The limits of doc/limits.md, tried under `ulimit -v` and `timeout`."""

import functools
import itertools
import json

import pytest

from verdicts import assert_proven, assert_true_at_its_height
from world import Key, entries, events
from world.relay import frame, message

ADDRESS_SPACE_KB = 400_000


@pytest.fixture
def confined(programs):
    """Options for a command. Sanitizers reserve terabytes, so under them only time is limited."""
    memory = "unlimited" if programs.is_sanitized else ADDRESS_SPACE_KB
    return {"under": ["sh", "-c", f'ulimit -v {memory}; exec timeout 50 "$@"', "sh"]}


def padded(event, size):
    """A forgery of the event that matches the same filters, with `size` bytes of content."""
    return {**event, "content": "x" * size}


def nested(subscription, _):
    return frame(f'["EVENT","{subscription}",'.encode() + b"[" * 200_000 + b"]" * 200_001)


FLOODS = {
    "nesting": nested,
    "small events": lambda subscription, event: message("EVENT", subscription, event) * 50,
    "largest events": lambda subscription, event: message(
        "EVENT", subscription, padded(event, 98_000)
    ),
    "oversized events": lambda subscription, event: message(
        "EVENT", subscription, padded(event, 500_000)
    ),
    "tags": lambda subscription, event: message(
        "EVENT", subscription, {**event, "tags": event["tags"] + [[""]] * 90_000}
    ),
    "tag values": lambda subscription, event: message(
        "EVENT", subscription, {**event, "tags": event["tags"] + [[""] * 30_000]}
    ),
    "keys": lambda subscription, event: message(
        "EVENT", subscription, {str(n): 0 for n in range(40_000)}
    ),
    "notices": lambda *_: message("NOTICE", "x" * 60_000),
    "pings": lambda *_: frame(b"", 0x9) * 1000,
}


def flood(relays, name, event):
    """Makes the relays answer each request with the frame of FLOODS[name], for ever."""
    make = functools.cache(lambda subscription: FLOODS[name](subscription, event))
    for relay in relays:
        relay.fail(raw=lambda subscription: itertools.repeat(make(subscription)))


@pytest.mark.parametrize("name", FLOODS)
def test_a_flood_from_two_relays_changes_nothing(wallet, circle, bor, confined, name):
    circle.pay(bor, wallet.key, 100)
    flood(circle.relays[:2], name, circle.tip.event)
    for relay in circle.relays[2:]:
        relay.delay = 0.02
    assert_proven(wallet, circle, **confined)


CHEAP_FLOODS = ["small events", "largest events"]
SLOW_FLOODS = [
    pytest.param(name, marks=pytest.mark.slow) for name in FLOODS if name not in CHEAP_FLOODS
]


@pytest.mark.parametrize("name", CHEAP_FLOODS + SLOW_FLOODS)
def test_an_answer_is_cut_off_at_its_limit(wallet, circle, confined, name):
    assert_proven(wallet, circle)
    flood(circle.relays, name, circle.tip.event)
    wallet.run("balance", "--timeout", 600, **confined).expect(3, status="stale", balance="0")


@pytest.mark.parametrize("fault", [{"huge": 1 << 40}, {"endless": True}], ids=["huge", "endless"])
def test_a_frame_without_end_is_dropped(wallet, circle, confined, fault):
    assert_proven(wallet, circle)
    circle.relays[0].fail(**fault)
    for relay in circle.relays[1:]:
        relay.fail(down=True)
    wallet.run("balance", "--timeout", 600, **confined).expect(3, status="stale")


@pytest.mark.parametrize("body", ["huge", "endless", "deep"])
def test_a_nodes_answer_without_end(wallet, circle, bor, confined, body):
    circle.book()
    circle.node.fail(body=body)
    wallet.pay(bor, "1", **confined).expect(0, status="paid")


def test_pages_without_end(programs, world, confined):
    """Each answer is a full page of noise, a second older than the last."""
    circle = world.circle(witnesses=1)
    wallet = programs.wallet(circle)
    for relay in circle.relays[2:]:
        relay.fail(down=True)
    assert_proven(wallet, circle)
    forged = circle.ledger.branch().change_office(circle.now())
    noise = {**forged.event, "sig": "0" * 128}
    for relay in circle.relays:

        def page(subscription, relay=relay):
            filters = next(
                each[2:] for each in reversed(relay.log) if each[:2] == ["REQ", subscription]
            )
            older = {
                **noise,
                "created_at": min(each.get("until", forged.at) for each in filters) - 1,
            }
            return [message("EVENT", subscription, older) * 120 + message("EOSE", subscription)]

        relay.fail(raw=page)
    result = wallet.run("balance", "--timeout", 600, **confined)
    assert_true_at_its_height(result.expect(3), circle, wallet.key)


def test_the_largest_circle_and_block(programs, world, confined):
    circle = world.circle(witnesses=31, relays=16)
    wallet, payer = programs.wallet(circle), circle.member()

    def fill(tags, _):
        tags += [["x", "y" * 20]] * (1000 - len(tags) - 21)
        tags[-1] = ["x", "y" * 60_000]

    block = circle.book(entries.pay(circle.note(payer, wallet.key, 100)), tamper=fill)
    assert (
        len(block.event["tags"]) == 1000 and 90_000 < len(events.canonical(block.event)) <= 100_000
    )
    assert assert_proven(wallet, circle, **confined)["answered"] >= 14
    wallet.pay(payer, "1", **confined).expect(0, confirmed=21, witnesses=31)


def test_endless_and_oversized_input_is_refused(programs, wallet, circle, bor, confined):
    empty = programs.wallet()
    from_zeros = {"under": ["sh", "-c", '"$@" </dev/zero', "sh", *confined["under"]]}
    empty.run("key", "import", **from_zeros).expect(2)
    empty.run("add", "x" * 70_000 + " " + circle.link, "--allow-local", **confined).expect(2)
    wallet.pay(bor, "1", "--passphrase-file", "/dev/zero", **confined).expect(2)
    wallet.pay(bor, "1", "--once", "t" * 256, **confined).expect(2)
    wallet.pay(bor, "1", "--memo", "m" * 512, **confined).expect(2)
    wallet.run("alarm", "check", "/dev/zero", **confined).expect(2)
    deep = programs.folder / "deep.json"
    deep.write_text("[" * 1_000_000 + json.dumps(Key().hex))
    wallet.run("alarm", "check", deep, **confined).expect(2, error="bad_file")
    assert not circle.node.notes
    wallet.pay(bor, "1", "--once", "t" * 255, "--memo", "m" * 511, **confined).expect(0)

"""The snapshot stands in for a node with no proof, and the directory for hints that are gone."""

import json

import pytest

from verdicts import assert_proven, assert_true_at_its_height
from world import Key, entries, events
from world.circle import hiding

DAY = 86400


@pytest.fixture
def circle(world):
    return world.circle(age=3 * DAY)


def sealed_past(circle):
    """Books a member's payment on the circle's first day, seals it, and books a block today."""
    ana, bor, then = Key(), Key(), circle.tip.at
    old = [circle.book(entries.join(ana, 50000), entries.join(bor, 50000), at=then)]
    old.append(circle.book(entries.pay(circle.note(bor, ana, 700, at=then)), at=then))
    circle.book(at=then)
    seals = circle.seal(lines_a_chunk=2)
    circle.book()
    circle.node.fail(down=True)
    for relay in circle.relays:
        relay.fail(hide=hiding(*old))
    return ana, seals


def test_the_snapshot_proves_a_member_and_a_stranger_past_missing_blocks(programs, circle):
    ana, _ = sealed_past(circle)
    assert_proven(programs.wallet(circle, ana), circle).expect(balance="700")
    stranger = programs.wallet(key=Key())
    stranger.add(circle.link)
    stranger.run("balance").expect(0, status="not_member")


def test_a_snapshot_that_misses_the_root_shows_nothing(programs, circle):
    ana, seals = sealed_past(circle)
    for chunk in (chunk for seal in seals for chunk in seal.chunks if ana.hex in chunk["content"]):
        lines = json.loads(chunk["content"])
        next(line for line in lines if line["acct"] == ana.hex)["bal"] = "9999"
        for relay in circle.relays:
            relay.delete(chunk)
        proposer = circle.ledger.office.proposer
        circle.publish(
            events.sign(
                proposer, events.CHUNK, chunk["created_at"], chunk["tags"], events.canonical(lines)
            )
        )
    result = programs.wallet(circle, ana).run("balance").expect(3)
    assert_true_at_its_height(result, circle, ana)


def move_away(world, circle):
    """Moves the circle to new relays, ends the old ones, and gives the options that find it."""
    old, (root_relay, named), root = circle.relays, world.relays(2), Key()
    circle.change_office(witnesses=4, relays=world.relays())
    named.add(
        events.sign(
            root, events.DIRECTORY, circle.now(), [["d", "main"], ["relay", root_relay.url]]
        )
    )
    root_relay.add(circle.seal()[-1].head)
    root_relay.add(circle.ledger.office.record(circle.id, circle.ledger.genesis, circle.now()))
    for relay in old:
        relay.fail(down=True)
    return ["--directory", named.url, "--directory-key", root.hex]


def test_the_directory_finds_a_circle_whose_hints_are_gone(programs, world, circle):
    link = circle.link
    options = move_away(world, circle)
    wallet = programs.wallet()
    wallet.run("add", link, "--allow-local").expect(3)
    wallet.run("add", link, "--allow-local", *options[:3], Key().hex).expect(3)
    wallet.run("add", link, "--allow-local", *options).expect(0, circle=circle.id)


def test_the_directory_leads_a_member_to_the_new_relays(world, wallet, circle, bor):
    options = move_away(world, circle)
    circle.pay(bor, wallet.key, 100)
    wallet.run("balance").expect(3)
    wallet.run("balance", *options).expect(0, status="proven", balance="100")
    assert_proven(wallet, circle)

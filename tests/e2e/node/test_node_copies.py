"""Comparing and sampling what relays keep: NIP-77, archives, `krog copies` and the record."""

import datetime

import pytest

from keeping import kept
from real_node import Node
from world import Key, events, wait_for
from world.programs import faked_clock

DAY = 86400


@pytest.fixture
def node(programs, world):
    """Has three sealed days, with their snapshots."""
    return Node(programs, world.relays(), env=faked_clock(-3 * DAY)).start()


def await_alike(node):
    def alike():
        status = node.ok("status")
        held = [relay["height"] for relay in status["relays"]]
        same = all(kept(relay) == kept(node.relays[-1]) for relay in node.relays)
        return same and not status["troubles"] and set(held) == {status["height"]}

    wait_for(alike, "all relays to hold the same")


def named_member(node):
    wallet = node.wallet()
    wallet.ok("join")
    wallet.ok("name", "Ana Novak")
    return wallet


def test_a_check_costs_what_is_missing_and_finds_every_kind(node, world):
    named_member(node)
    for _ in range(80):
        node.member()
    await_alike(node)
    node.stop()
    whole, holed, old, boaster = node.relays
    blocks = node.chain().blocks
    kinds = (events.SEAL, events.CHUNK, events.PROFILE, events.HOME, events.RECORD)
    lost = [blocks[7], blocks[60], *(whole.find(kinds=[kind])[0] for kind in kinds)]
    everything = kept(whole)
    old.fail(nip77="no")
    boaster.fail(nip77="boasts")
    for event in lost:
        holed.delete(event)
        old.delete(event)
    boaster.delete(blocks[0])
    world.drain()
    for relay in node.relays:
        relay.log.clear()

    node.start()
    for relay, count in ((holed, "7 events"), (old, "7 events"), (boaster, "1 event")):
        node.await_log(f"Sent {relay.url} {count} that")
        assert kept(relay) == everything
    wait_for(lambda: any(each[0] == "NEG-OPEN" and "ids" in each[2] for each in whole.log))
    read = {id for each in whole.log if each[0] == "REQ" for id in each[2].get("ids", [])}
    assert len(read) < 30 and len(str([e for e in whole.log if e[0].startswith("NEG")])) < 3000
    sent = {each[1]["id"] for each in holed.log if each[0] == "EVENT"}
    assert sent & everything == {event["id"] for event in lost}


def test_an_archive_is_filled_and_serves_what_the_relays_have_lost(node, world):
    wallet, (archive,) = named_member(node), world.relays(1)
    node.ok("relay", "add", "--archive", archive.url)
    payer = node.member()
    gone = node.pay(payer, wallet.key, 150)
    tip = node.pay(payer, wallet.key, 25)
    wait_for(lambda: [each["height"] for each in node.ok("status")["archives"]] == [tip])
    await_alike(node)
    assert kept(archive) == kept(node.relays[0])

    block = node.chain().blocks[gone - 1]
    for relay in node.relays:
        relay.fail(hide=lambda event: event["id"] == block["id"])
    wallet.run("history").expect(0, complete=True, closing="175")
    wallet.run("audit").expect(0, height=tip)
    held = wallet.run("copies").expect(1)["relays"]
    assert [each["first_lacking"] for each in held] == [gone] * 4 + [None]

    # Relays that the node finds lacking don't make a block final.
    world.heal()
    wait_for(lambda: not node.ok("status")["troubles"])
    node.ok("relay", "remove", archive.url)
    assert node.ok("status")["archives"] == []


def test_copies_counts_only_what_verifies(node):
    wallet = node.wallet()
    node.member()
    await_alike(node)
    relays = wallet.run("copies").expect(0, status="ok")["relays"]
    assert [(each["url"], each["operator"], each["asked"], each["held"]) for each in relays] == [
        (relay.url, f"operator {index}", 6, 6) for index, relay in enumerate(node.relays)
    ]
    assert wallet.ok("copies", "--sample", "1")["relays"][0]["asked"] == 3
    wallet.run("copies", "--sample", "0").expect(2, error="usage")

    node.stop()
    forger, misled = node.relays[0], node.relays[3]
    witness = Key((node.home / "keys" / "witness-1.key").read_text().split()[-1])
    chunk = misled.find(kinds=[events.CHUNK])[0]
    misled.delete(chunk)
    misled.add(events.sign(witness, events.CHUNK, chunk["created_at"], chunk["tags"], "[]"))
    for kind in (events.BLOCK, events.SEAL, events.CHUNK):
        event = forger.find(kinds=[kind])[0]
        forger.delete(event)
        forger.add({**event, "content": event["content"] + " "})
    node.relays[1].fail(down=True)
    relays = wallet.run("copies").expect(1, status="short")["relays"]
    assert [(each["held"], each["first_lacking"], each["fault"]) for each in relays] == [
        (3, 2, None),
        (0, None, "connect"),
        (6, None, None),
        (5, None, None),
    ]


def test_the_node_keeps_each_relays_record_by_day(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-DAY))
    node.ok("admit", Key().hex, env=faked_clock(-DAY))
    node.relays[0].fail(down=True)
    yesterday = str(datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(1))
    node.start(env=faked_clock(-DAY))

    def sampled():
        relays = node.ok("relays", yesterday)["relays"]
        return all(each["days"] for each in relays) and relays

    relays = wait_for(sampled)
    assert [each["answered"] > 0 for each in relays] == [False, True, True, True]
    assert all(each["held"] == each["asked"] > 0 for each in relays[1:])
    assert [day["day"] for day in relays[0]["days"]] == [yesterday]
    assert f"{yesterday}: answered 0 of" in node.run("relays", yesterday[:4], json=False).out
    node.run("relays", "2024-02").expect(0, to="2024-02-29")
    node.run("relays", "2023..2024-Q1").expect(0, to="2024-03-31", **{"from": "2023-01-01"})
    assert node.ok("relays", "..today")["relays"][1]["days"][0]["day"] == yesterday
    node.run("relays", "2024-2").expect(2, error="bad_time")


def test_the_network_screen_checks_the_copies(terminals, wallet, circle):
    for _ in range(2):
        circle.book()
    circle.relays[2].delete(circle.block(2).event)
    wallet.run("copies").expect(1)
    screen = terminals.wallet(wallet).expect("Proven at").press("n")
    screen.expect("Last 30 days: answered 1 of 1").press("c")
    screen.expect("and lacks block 2", "Last 30 days: answered 2 of 2")

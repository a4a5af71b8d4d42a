"""Seals, snapshots and heads, made by a node whose clock starts in the past."""

import datetime
import json
import shutil
import time
import zoneinfo

import pytest

from real_node import Node
from world import Key, events, wait_for
from world.keys import sha256, verify
from world.programs import faked_clock
from world.tree import Tree

DAY = 86400


def tag(event, name):
    return next(each[1:] for each in event["tags"] if each[0] == name)


def seals_of(node, count):
    wait_for(lambda: len(node.find(events.SEAL, c=[node.id])) >= count, f"{count} seals")
    return sorted(node.find(events.SEAL, c=[node.id]), key=lambda seal: tag(seal, "m"))


def clock_at(moment):
    return faked_clock(int(moment.timestamp() - time.time()))


def test_days_are_sealed_after_downtime_and_across_a_clock_change(programs, world):
    zone = zoneinfo.ZoneInfo("Europe/Ljubljana")
    october = datetime.datetime(datetime.date.today().year - 1, 10, 31, 12, tzinfo=zone)
    sunday = october - datetime.timedelta(days=october.isoweekday() % 7)
    friday, saturday, monday = (sunday + datetime.timedelta(days=days) for days in (-2, -1, 1))
    node = Node(programs, world.relays(), "--tz", zone.key, "--morning", "5", env=clock_at(friday))
    node.ok("admit", Key().hex, env=clock_at(saturday))
    node.start(env=clock_at(monday))

    seals, chain = seals_of(node, 3), node.chain()
    hours = [(int(tag(seal, "covers")[1]) - int(tag(seal, "covers")[0])) / 3600 for seal in seals]
    assert hours == [24, 25, 24]
    assert int(tag(seals[0], "covers")[0]) == friday.replace(hour=5).timestamp()
    assert [tag(seal, "range") for seal in seals] == [["1", "1"], ["2", "2"], ["3", "2"]]
    for before, seal in zip(seals, seals[1:]):
        assert tag(seal, "prev") == [tag(before, "m")[0][17:], events.digest_of(before)]
    for seal in seals:
        block = chain.blocks[int(tag(seal, "head")[0]) - 1]
        signer, signature = tag(seal, "qs")
        assert verify(signer, sha256("lb-seal/3|" + events.digest_of(seal)), signature)
        assert tag(seal, "head")[1] == events.digest_of(block)
        (chunk,) = node.find(events.CHUNK, m=tag(seal, "m"))
        assert (
            Tree().updated(json.loads(chunk["content"])).root
            == tag(seal, "root")[0]
            == tag(block, "root")[0]
        )
    wait_for(lambda: [head["tags"][:-2] for head in node.find(events.HEAD)] == [seals[-1]["tags"]])


def test_the_morning_seals_the_day_while_the_node_runs(programs, world):
    morning = datetime.datetime.now(datetime.UTC).replace(
        hour=4, minute=0, second=0
    ) - datetime.timedelta(1)
    node = Node(programs, world.relays(), env=clock_at(morning - datetime.timedelta(hours=1)))
    node.start(env=clock_at(morning - datetime.timedelta(seconds=2)))
    assert tag(seals_of(node, 1)[0], "covers")[1] == str(int(morning.timestamp()))


def test_a_restored_node_goes_on_with_the_same_seals(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-3 * DAY))
    node.ok("admit", Key().hex, env=faked_clock(-DAY))
    before = seals_of(node, 2)
    for path in node.home.glob("*.db*"):
        path.unlink()
    node.ok("restore", node.link)
    node.start()
    seals = seals_of(node, 3)
    assert seals[:2] == before and len(seals) == 3
    assert tag(seals[2], "prev")[1] == events.digest_of(before[1])


def test_a_restore_brings_back_more_seals_than_a_relay_gives_at_once(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-120 * DAY)).start()
    wait_for(lambda: all(len(relay.find(kinds=[events.SEAL])) == 120 for relay in node.relays))
    node.stop()
    for path in node.home.glob("*.db*"):
        path.unlink()
    for relay in node.relays:
        relay.fail(cap=100)
    node.ok("restore", node.link)
    for seal in node.relays[0].find(kinds=[events.SEAL]):
        node.relays[0].delete(seal)
    node.run("doctor", "--repair")
    assert len(node.relays[0].find(kinds=[events.SEAL])) == 120


@pytest.mark.parametrize("way", ["backup", "restore"])
def test_a_sealed_height_that_the_relays_lost_is_not_signed_again(programs, world, tmp_path, way):
    node = Node(programs, world.relays(), env=faked_clock(-DAY))
    shutil.copytree(node.home, tmp_path / "backup", ignore=shutil.ignore_patterns("bell"))
    node.ok("admit", Key().hex, env=faked_clock(-DAY))
    node.start()
    wait_for(lambda: all(relay.find(kinds=[events.HEAD]) for relay in node.relays))
    node.stop()
    lost = node.chain().blocks[1]
    for relay in node.relays:
        relay.delete(lost)

    shutil.rmtree(node.home)
    if way == "backup":
        shutil.copytree(tmp_path / "backup", node.home)
    else:
        shutil.copytree(tmp_path / "backup" / "keys", node.home / "keys")
        node.run("restore", node.link).expect(3, error="incomplete", missing=2)
    assert "Block 2 is missing" in node.run("admit", Key().hex).expect(3)["message"]
    node.relays[0].add(lost)
    node.ok("admit", Key().hex).expect(0, height=3)


def test_a_month_of_silence_needs_the_operators_word(programs, world):
    node = Node(programs, world.relays(), env=faked_clock(-40 * DAY))
    for relay in node.relays:
        relay.sends_date = False
    node.start(wait=False).await_log("over 30 days")
    node.stop()
    assert node.find(events.SEAL) == []
    node.start("--force")
    assert len(seals_of(node, 40)) == 40

"""Getting blocks onto relays that misbehave, and never signing a height twice."""

import contextlib
import http.client
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from real_node import Node
from world import Key, events, wait_for


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays()).start()


def height_of(block):
    return int(events.value_of(block, "h").split(":")[1])


def heights_on(relay):
    return sorted(map(height_of, relay.find(kinds=[events.BLOCK])))


def await_copies(node, height):
    wait_for(
        lambda: all(heights_on(relay) == list(range(1, height + 1)) for relay in node.relays),
        "all copies",
    )


def keep_only_keys(node):
    for path in node.home.iterdir():
        if path.name != "keys":
            path.unlink()


@pytest.mark.parametrize(
    "fault",
    [
        {"silent": True},
        {"http_status": 429},
        {"drop_every": 3},
        {"stall": 1},
        {"reject_writes": True},
    ],
    ids=str,
)
def test_one_bad_relay_delays_nothing_and_is_filled_later(node, fault):
    node.relays[0].fail(down=True)
    node.relays[0].fail(down=False, **fault)
    ana, bor = node.member(), node.member()
    for amount in range(1, 6):
        assert node.send(node.note(ana, bor, amount))[0] == 200
    if "drop_every" not in fault:
        node.relays[0].heal()
    await_copies(node, 8)


def test_blocks_go_out_in_order(node):
    ana, bor = node.member(), node.member()
    for amount in range(1, 6):
        node.pay(ana, bor, amount)
    await_copies(node, 8)
    for relay in node.relays:
        sent = [
            each[1] for each in relay.log if each[0] == "EVENT" and each[1]["kind"] == events.BLOCK
        ]
        assert [events.value_of(block, "h") for block in sent] == [
            f"{node.id[:16]}:{h}" for h in range(1, 9)
        ]


def test_an_ok_is_not_a_copy_and_finality_needs_three_operators(programs, world):
    relays = world.relays(5)
    node = Node(programs, relays[:4], "--relay", f"{relays[4].url}=operator 0").start()
    ana, bor = node.member(), node.member()
    relays[2].fail(swallow_writes=True)
    relays[3].fail(down=True)
    note = node.note(ana, bor, 5)
    status, answer = node.send(note)
    assert status == 202 and sorted(answer["relays"]) == sorted(
        relays[index].url for index in (0, 1, 4)
    )
    relays[2].heal()
    wait_for(lambda: node.send(note)[0] == 200)


@pytest.mark.slow
def test_a_rush_counts_no_copy_that_was_not_read_back(node):
    """A relay that comes back gets megabytes at once, and keeps none of the last."""
    ana, bor, late = node.member(), node.member(), node.relays[0]
    late.fail(down=True)
    rush = [node.note(ana, bor, 1, life=600) for _ in range(2500)]
    with ThreadPoolExecutor(100) as pool:
        last = max(answer["height"] for _, answer in pool.map(node.send, rush))
    for _ in range(40):
        node.pay(ana, bor, 1)
    late.fail(down=False, hide=lambda e: e["kind"] == events.BLOCK and height_of(e) > last + 35)

    def counted():
        return node.ok("status")["relays"][0]["height"]

    wait_for(lambda: counted() >= last + 35)
    assert counted() == last + 35


def test_deleted_copies_are_put_back(node):
    height = node.pay(node.member(), node.member(), 5)
    await_copies(node, height)
    node.stop()
    for block in node.chain().blocks[1:3]:
        node.relays[1].delete(block)
    node.start().await_log("2 events that it had lost")
    assert heights_on(node.relays[1]) == [1, 2, 3, 4]


def test_a_relay_is_filled_before_it_is_listed(node, world):
    wallet = node.wallet()
    wallet.ok("join")
    (new,) = world.relays(1)
    new.fail(swallow_writes=True)
    node.run("relay", "add", f"{new.url}=new").expect(1, error="not_published")
    node.run("relay", "remove", node.hints[0]).expect(1)
    assert node.chain().of_type("roles") == []

    new.fail(swallow_writes=False, drop_every=3)
    height = node.ok("relay", "add", f"{new.url}=new")["height"]
    assert heights_on(new)[:2] == [1, 2]
    wallet.run("balance").expect(0, status="proven", relays=5)

    node.stop()
    node.relays[0].fail(down=True)
    assert node.ok("relay", "remove", node.hints[0])["height"] == height + 1
    wallet.run("balance").expect(0, status="proven", relays=4)
    (record,) = new.find(kinds=[events.RECORD])
    assert events.value_of(record, "mirror_of") == str(height + 1)
    assert node.hints[0] not in node.ok("link")["link"]


@pytest.mark.threads
def test_sigkill_loses_no_payment_and_signs_no_height_twice(node):
    members, chance = [node.member() for _ in range(3)], random.Random(6)
    confirmed, doubtful, done = {}, [], threading.Event()

    def pay_on(payer, receiver):
        while not done.wait(0.02):
            note = node.note(payer, receiver, 1, life=600)
            with contextlib.suppress(OSError, http.client.HTTPException):
                status, answer = node.send(note)
                if status == 200:
                    confirmed[note["id"]] = answer["digest"]
                    continue
            doubtful.append(note)

    payers = [threading.Thread(target=pay_on, args=(members[i], members[i - 1])) for i in range(3)]
    try:
        for payer in payers:
            payer.start()
        for _ in range(6):
            before = len(confirmed)
            wait_for(lambda: len(confirmed) > before)
            time.sleep(chance.uniform(0, 0.03))
            node.kill()
            node.start()
    finally:
        done.set()
        for payer in payers:
            payer.join()
    for note in doubtful:
        confirmed[note["id"]] = wait_for(lambda: (got := node.send(note))[0] == 200 and got[1])[
            "digest"
        ]

    chain = node.chain()
    assert sorted(chain.notes("pay")) == sorted(confirmed)
    assert set(confirmed.values()) <= set(map(events.digest_of, chain.blocks))
    node.stop()


def test_an_old_backup_catches_up_before_it_signs(node, tmp_path):
    ana, bor = node.member(), node.member()
    node.stop()
    shutil.copytree(node.home, tmp_path / "backup", ignore=shutil.ignore_patterns("bell"))
    node.start().member()
    paid = node.note(ana, bor, 50000)
    height = wait_for(lambda: (got := node.send(paid))[0] == 200 and got[1])["height"]
    await_copies(node, height)
    node.stop()
    shutil.rmtree(node.home)
    shutil.copytree(tmp_path / "backup", node.home)

    # The others show that the home is behind, but only the relay that is down has the newest block.
    for relay in node.relays[1:]:
        relay.delete(node.chain().blocks[-1])
    node.relays[0].fail(down=True)
    node.start(wait=False).await_log(f"Not signing: {node.hints[0]}")
    assert node.send(node.note(bor, ana, 1)) == (429, {"error": "busy"})
    assert "Nothing was booked" in node.run("admit", Key().hex).expect(3)["message"]

    node.relays[0].heal()
    node.await_log(f"Signing from block {height + 1}")
    assert node.refusal(node.note(ana, bor, 1)) == "no_cover"
    assert wait_for(lambda: (got := node.send(paid))[0] == 200 and got[1])["height"] == height
    assert node.chain().notes("pay") == [paid["id"]]


def test_the_operator_can_start_without_a_dead_relay(node):
    node.stop()
    node.relays[0].fail(down=True)
    node.start("--force")
    assert node.pay(node.member(), node.member(), 1) == 4


def test_a_node_whose_keys_signed_elsewhere_stops(node, tmp_path):
    node.stop()
    shutil.copytree(node.home, tmp_path / "twin", ignore=shutil.ignore_patterns("bell"))
    node.ok("admit", Key().hex)
    ours = node.chain().blocks[-1]
    for relay in node.relays:
        relay.delete(ours)
    node.ok("admit", Key().hex, "--home", tmp_path / "twin")
    assert "another block 2" in node.run("admit", Key().hex).expect(4)["message"]
    assert not any(relay.holds(ours) for relay in node.relays)


def test_a_running_node_notices_a_second_copy(node, tmp_path):
    shutil.copytree(node.home / "keys", tmp_path / "twin" / "keys")
    node.ok("restore", node.link, "--home", tmp_path / "twin")
    node.ok("admit", Key().hex, "--home", tmp_path / "twin")
    node.await_log("Another copy of this node has signed block 2")
    assert node.join(Key()) == (429, {"error": "busy"})
    assert "Another copy" in node.ok("status")["trouble"] and len(node.chain().blocks) == 2


def test_restore_needs_only_the_keys_and_names_a_missing_height(node):
    ana, bor = node.member(), node.member()
    node.pay(ana, bor, 700, salt="22" * 16)
    await_copies(node, node.pay(bor, ana, 200))
    members = node.ok("members")["members"]
    node.stop()
    keep_only_keys(node)
    assert "restore" in node.run("status").expect(2)["message"]

    lost = node.chain().blocks[3]
    for relay in node.relays:
        relay.delete(lost)
    node.run("restore", node.link).expect(3, error="incomplete", missing=4)
    assert "4" in node.run("admit", Key().hex).expect(3)["message"]
    node.relays[2].add(lost)
    node.run("restore", node.link).expect(0, height=5)
    assert node.ok("members")["members"] == members

    node.start()
    assert node.refusal(node.note(ana, bor, 1, salt="22" * 16)) == "duplicate"
    await_copies(node, node.pay(ana, node.member(), 1))
    assert node.chain().balance(ana) == -501


def test_restore_refuses_another_circles_keys(node, programs):
    other = Node(programs, node.relays, name="Harbour")
    keep_only_keys(other)
    other.run("restore", node.link).expect(2, error="other_circle")

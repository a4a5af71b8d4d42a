"""What status, doctor and the log say of relays, the disk and the keys, and what is mended."""

import resource
import stat
import time

import pytest

from keeping import kept
from real_node import Home, Node
from world import events, wait_for
from world.programs import faked_clock
from world.relay import KHATRU, KHATRU_ON_SQLITE, NOSTR_RS_RELAY, NOSTREAM, STRFRY


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays()).start()


def troubles(node):
    return {(each["check"], each["url"]): each["message"] for each in node.ok("status")["troubles"]}


def problems(node, *options):
    checks = node.run("doctor", *options).expect(1)["checks"]
    return {(c["check"], c["url"]): c["message"] for c in checks if c["level"] == "problem"}


def wipe(relay):
    for event in relay.find():
        relay.delete(event)


def await_copies(node, height):
    wait_for(lambda: all(each["height"] == height for each in node.ok("status")["relays"]))


@pytest.mark.threads
def test_a_wiped_relay_is_told_of_and_refilled_with_its_names(node):
    wallet, relay, url = node.wallet(), node.relays[0], node.hints[0]
    wallet.ok("join")
    wallet.ok("name", "Ana Novak")
    await_copies(node, 2)
    wait_for(lambda: kept(relay) == kept(node.relays[1]))

    # It keeps its connection, and takes only what is new.
    old = kept(relay)
    relay.fail(hide=lambda event: event["id"] in old)
    node.member()
    node.await_log(f"{url} has lost block 1, and can't be refilled")
    wait_for(lambda: "does not keep" in troubles(node).get(("relay", url), ""))
    assert node.ok("status")["relays"][0]["height"] == 0
    assert ("relay", url) in problems(node)

    relay.fail(down=True)
    wipe(relay)
    node.await_log("It takes no connection")
    relay.heal()
    wait_for(lambda: kept(relay) == kept(node.relays[1]) and not troubles(node))
    assert {events.PROFILE, events.HOME} <= {event["kind"] for event in relay.find()}
    assert node.ok("status")["trouble"] is None
    assert node.process.err.count(f"{url} is in order") == 1


def test_a_new_relay_gets_the_names_that_were_set_while_no_node_listened(node, world):
    wallet = node.wallet()
    wallet.ok("join")
    wallet.ok("name", "Ana Novak")
    node.stop()
    later = events.sign(wallet.key, events.PROFILE, 2000000000, [], '{"name":"Ana Novak Kos"}')
    node.relays[2].add(later)
    (new,) = world.relays(1)
    node.ok("relay", "add", f"{new.url}=new")
    assert new.find(kinds=[events.PROFILE]) == [later] and new.find(kinds=[events.HOME])


def test_refusals_are_told_with_their_reason(node):
    node.relays[0].fail(reject_writes=True)
    node.relays[1].fail(rate_limited="OK")
    node.relays[2].fail(swallow_writes=True)
    wallet = node.wallet()
    wallet.start("join")
    faults = ["restricted", "rate_limited", "unkept", None]
    wait_for(lambda: [relay["fault"] for relay in node.ok("status")["relays"]] == faults)
    said = node.run("status", json=False).out
    for reason in ("whom its operator allows", "limits how often", "does not keep"):
        assert reason in said and reason in node.process.err and reason in str(problems(node))
    assert "REMOTE-TEXT" not in said + node.process.err


def test_a_disk_that_takes_nothing_is_told_until_it_has_room(node):
    note = node.note(node.member(), node.member(), 5)
    usual = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (1024, usual[1]))
    node.relays[0].fail(down=True)
    node.await_log("It takes no connection")
    assert node.send(note) == (429, {"error": "busy"})
    wait_for(lambda: "free space" in troubles(node).get(("node", None), ""))
    assert "free space" in problems(node)["node", None] and not node.ok("status")["signing"]
    assert node.chain(node.hints[1:]).notes("pay") == []

    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, usual)
    wait_for(lambda: list(troubles(node)) == [("relay", node.hints[0])])
    wait_for(lambda: node.send(note)[0] == 200)
    assert node.chain(node.hints[1:]).notes("pay") == [note["id"]]


def test_open_keys_are_closed_and_the_founders_is_not_needed(programs, world):
    node = Node(programs, world.relays())
    keys = node.home / "keys"
    (keys / "circle.key").chmod(0o644)
    assert "open to other users" in problems(node)["keys", None]
    (keys / "witness-1.key").chmod(0o640)
    (keys / "founder.key").unlink()
    node.start().await_log("open to other users")
    assert {stat.S_IMODE(path.stat().st_mode) for path in keys.glob("*.key")} == {0o600}

    node.stop()
    (node.home / "ledger.db").unlink()
    node.ok("restore", node.link)
    (before,) = node.relays[0].find(kinds=[events.RECORD])
    height = node.ok("api", "http://127.0.0.1:9")["height"]
    (record,) = node.relays[0].find(kinds=[events.RECORD])
    assert events.value_of(record, "mirror_of") == str(height)
    assert [tag for tag in record["tags"] if tag[0] == "g"] == [
        tag for tag in before["tags"] if tag[0] == "g"
    ]


def test_the_node_works_on_the_relays_of_others(programs, world):
    relays = world.relays()
    for relay, rules in zip(relays, (STRFRY, NOSTR_RS_RELAY, KHATRU, KHATRU)):
        relay.fail(**rules)
    Home(programs, "early").init([r.url for r in relays], env=faked_clock(4000)).expect(
        1, error="clock"
    )
    node = Node(programs, relays).start()
    members = [node.member() for _ in range(110)]
    await_copies(node, node.pay(members[0], members[1], 5))
    node.stop()
    wipe(relays[2])
    node.start()
    wait_for(lambda: kept(relays[2]) == kept(relays[0]) and not troubles(node))
    node.ok("doctor")


@pytest.mark.slow
@pytest.mark.parametrize("message", [1, 3])
def test_a_relay_that_stalls_once_is_not_refused(programs, world, message):
    relays = world.relays()
    relays[0].on_message = lambda _: len(relays[0].log) == message and time.sleep(7)
    Node(programs, relays)


@pytest.mark.parametrize(
    "rules, reason",
    [
        (KHATRU_ON_SQLITE, "any part of its text"),
        (NOSTREAM, "rate limit is too tight"),
        ({"max_filters": 3}, "too few filters"),
    ],
    ids=["substrings", "rate", "filters"],
)
def test_a_relay_that_cannot_serve_is_refused_for_the_true_reason(programs, world, rules, reason):
    relays = world.relays(6)
    for relay in relays[4:]:
        relay.fail(**rules)
    refused = Home(programs, "other").init([relay.url for relay in relays[1:5]])
    assert reason in refused.expect(1, error="not_published")["message"]
    node = Node(programs, relays[:4])
    assert reason in node.run("relay", "add", f"{relays[5].url}=new").expect(1)["message"]
    relays[0].fail(**rules)
    assert reason in problems(node)["limits", relays[0].url]

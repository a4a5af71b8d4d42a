"""The node's API, called as another wallet would call it."""

import functools
import http.client
import http.server
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from real_node import RATES, Node, talk
from world import Key, events, notes, wait_for
from world.keys import sha256, verify
from world.tree import Tree


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays()).start("--rates", RATES)


def test_each_fault_of_a_note_has_its_refusal(node):
    ana, bor, now = node.member(), node.member(), int(time.time())
    forged = {**node.note(ana, bor, 1), "sig": "0" * 128}
    foreign = notes.write("ab" * 32, ana, bor, 1, now, 120).event
    assert node.refusal(forged) == "bad_note"
    assert node.refusal(node.note(ana, bor, 1, life=601)) == "bad_note"
    assert node.refusal(foreign) == "wrong_circle"
    assert node.refusal(node.note(Key(), bor, 1)) == "not_member"
    assert node.refusal(node.note(ana, Key(), 1)) == "unknown_receiver"
    assert node.refusal(node.note(ana, bor, 50001)) == "no_cover"
    assert node.refusal(node.note(ana, bor, 1, at=now + 600)) == "clock"

    height = node.pay(ana, bor, 50000, salt="11" * 16)
    assert node.send(node.note(ana, bor, 2, salt="11" * 16)) == (
        400,
        {"error": "duplicate", "height": height},
    )
    assert node.chain().balance(ana) == -50000


def test_an_expired_note_stays_so_when_its_salt_is_booked_later(node):
    ana, bor, now = node.member(), node.member(), int(time.time())
    dead = node.note(ana, bor, 1, at=now - 300, salt="22" * 16)
    assert node.refusal(dead) == "expired"
    node.pay(ana, bor, 1, salt="22" * 16)
    assert node.refusal(dead) == "expired"


def test_bad_requests_are_refused_and_no_route_administers(node):
    for path, body in [
        ("/note", b"{"),
        ("/note", {}),
        ("/note", None),
        ("/admit", {}),
        ("/proof?acct=world", None),
    ]:
        assert node.call(path, body) == (400, {"error": "bad_request"}), path
    assert node.call("/note", b" " * 65536) == (400, {"error": "bad_request"})
    assert node.call("/note", b" " * 65537) == (413, {"error": "bad_request"})
    assert node.call("/proof?acct=world&height=99")[1] == {"error": "bad_request"}


# The shared budget takes 500 requests a second to drain, so CI tries that one in test_net_server.c.
@pytest.mark.parametrize(
    "headers", [pytest.param({}, marks=pytest.mark.slow), {"X-Forwarded-For": "203.0.113.1"}]
)
def test_strangers_run_out_of_budget_and_members_beside_them_do_not(node, headers):
    ana, bor = node.member(), node.member()
    line = http.client.HTTPConnection("127.0.0.1", node.port)

    def status(path, body=None):
        line.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
        response = line.getresponse()
        response.read()
        return response.status

    paid = {"note": node.note(ana, bor, 1)}
    forged = {"note": {**paid["note"], "sig": "0" * 128}}
    for junk in ({"note": node.note(Key(), bor, 1)}, forged):
        assert any(status("/quote", {"from": "?"}) == 429 for _ in range(50000))
        assert any(status("/note", junk) == 429 for _ in range(5000))
    for _ in range(300):
        status("/quote", {"from": "?"})
        assert status("/note", paid) in (200, 202)
        assert status(f"/proof?acct={bor}&height=1") == 200


def test_a_note_gets_the_same_answer_after_a_restart(node):
    ana, bor = node.member(), node.member()
    paid, uncovered = node.note(ana, bor, 50000), node.note(ana, bor, 100)
    first = wait_for(lambda: (got := node.send(paid))[0] == 200 and got[1])
    assert node.refusal(uncovered) == "no_cover"
    node.pay(bor, ana, 50000)

    node.kill()
    node.start()
    again = wait_for(lambda: (got := node.send(paid))[0] == 200 and got[1])
    assert (again["height"], again["digest"]) == (first["height"], first["digest"])
    assert len(again["relays"]) >= 3
    assert node.refusal(uncovered) == "no_cover"
    assert node.chain().balance(ana) == 0


def test_expired_comes_only_with_a_later_block(node):
    ana, bor = node.member(), node.member()
    note = node.note(ana, bor, 60000, life=2)
    assert node.refusal(note) in ("no_cover", "expired")
    wait_for(lambda: node.refusal(note) == "expired")

    tip = node.chain().blocks[-1]
    assert tip["created_at"] > int(events.value_of(note, "expires"))
    assert json.loads(tip["content"]) == {"entries": [], "lines": []}
    assert node.refusal(note) == "expired"
    assert node.chain().blocks[-1] == tip


def test_notes_on_the_relays_are_booked_also_after_downtime(node):
    ana, bor = node.member(), node.member()
    live, waiting = node.note(ana, bor, 100), node.note(ana, bor, 20)
    talk(node.hints[3], ["EVENT", live], "OK")
    wait_for(lambda: node.chain().balance(bor) == 100)
    node.stop()
    for url in node.hints:
        talk(url, ["EVENT", waiting], "OK")
    node.start()
    wait_for(lambda: node.chain().balance(bor) == 120)
    assert node.chain().notes("pay") == [live["id"], waiting["id"]]


@pytest.mark.threads
def test_a_rush_shares_blocks_and_never_passes_a_limit(node):
    ana, bor = node.member(), node.member()
    rush = [node.note(ana, bor, 400) for _ in range(150)]
    with ThreadPoolExecutor(64) as pool:
        answers = list(pool.map(node.send, rush + rush))
    assert sum("height" in answer for _, answer in answers) == 2 * 125
    assert {answer.get("error") for _, answer in answers} == {None, "no_cover"}
    wait_for(lambda: node.chain().balance(ana) == -50000)
    assert len(set(node.chain().notes("pay"))) == 125
    node.stop()


def test_proofs_of_old_heights_outlast_a_restart(node):
    ana, bor = node.member(), node.member()
    for amount in (1, 2, 3):
        node.pay(ana, bor, amount)
    node.stop()
    node.start()
    tree = Tree()
    for height, block in enumerate(node.chain().blocks, 1):
        tree = tree.updated(json.loads(block["content"])["lines"])
        for account in (ana.hex, "reserve", "cd" * 32):
            assert node.call(f"/proof?acct={account}&height={height}") == (
                200,
                tree.proof(account, height),
            )


def test_a_quote_is_published_first_and_reused(node):
    status, answer = node.call("/quote", {"from": "USD"})
    quote = answer["quote"]
    assert status == 200 and events.is_authentic(quote)
    assert sum(relay.holds(quote) for relay in node.relays) >= 3
    assert ["rate", "GBP", "832150"] in quote["tags"] and ["prev", ""] in quote["tags"]
    assert node.call("/quote", {"from": "JPY"}) == (200, answer)
    assert node.call("/quote", {"from": "XYZ"}) == (400, {"error": "no_rate"})


def test_a_quote_that_the_relays_refuse_is_not_handed_out(node):
    wait_for(lambda: all(relay.find(kinds=[events.RECORD]) for relay in node.relays))
    for relay in node.relays:
        relay.fail(reject_writes=True)
    assert node.call("/quote", {"from": "USD"}) == (429, {"error": "busy"})
    for relay in node.relays:
        relay.heal()
    quote = wait_for(lambda: node.call("/quote", {"from": "USD"})[1].get("quote"))
    assert sum(relay.holds(quote) for relay in node.relays) >= 3


def test_a_failed_fetch_keeps_the_last_rates(node, tmp_path):
    node.stop()
    cut = tmp_path / "rates.xml"
    cut.write_bytes(RATES.read_bytes()[:400])
    node.start("--rates", cut).await_log("Keeping the last rates")
    assert ["rate", "USD", "1085000"] in node.call("/quote", {"from": "USD"})[1]["quote"]["tags"]


def test_rates_come_by_url_and_a_dead_server_stops_nothing(programs, world):
    node = Node(programs, world.relays())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=RATES.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{RATES.name}"
        assert node.ok("rates", url)["ppm"]["JPY"] == 163420000
        assert "404" in node.run("rates", url + "x").expect(3)["message"]
        node.start("--rates", url).stop()
        server.shutdown()
    node.start("--rates", url).await_log("Keeping the last rates")
    assert node.call("/quote", {"from": "GBP"})[0] == 200


def test_a_name_is_attested_for_members_only(node):
    ana = Key()
    joined = node.join(ana)[1]["height"]
    content = json.dumps({"name": "Ana Kovač"})
    status, answer = node.call(
        "/attest", {"profile": events.sign(ana, events.PROFILE, 1, [], content)}
    )
    _, signer, day, signature = answer["attest"]
    assert status == 200 and answer["join"] == ["join", str(joined)]
    assert verify(signer, sha256(f"lb-home/3|{node.id}|{ana}|{joined}|{day}|ana kovac"), signature)
    stranger = events.sign(Key(), events.PROFILE, 1, [], content)
    assert node.call("/attest", {"profile": stranger}) == (400, {"error": "not_member"})

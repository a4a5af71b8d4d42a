"""A real node in a circle that its stewards govern."""

import os
import shutil
import time
import urllib.parse
from pathlib import Path

import pytest

from real_node import Node, talk
from world import Key, events, wait_for
from world.rule_book import judge

REFERENCE = 43921


def act(node, key, name, *tags, at=None):
    tags = [["c", node.id], ["t", name], *map(list, tags), events.VERSION]
    return events.sign(key, events.ACT, at or int(time.time()), tags)


def send(node, event):
    return node.call("/act", {"act": event})


def book(node, event):
    answer = wait_for(lambda: (got := send(node, event))[0] not in (202, 429) and got)
    assert answer[0] == 200, answer
    return event["id"]


def vote(node, key, proposal, **how):
    return act(node, key, "vote", ("e", proposal), ("vote", "for"), **how)


def decide(node, *proposal, **how):
    name = book(node, act(node, node.stewards[0], *proposal, **how))
    book(node, vote(node, node.stewards[1], name))
    return name


def await_done(node, proposal):
    def results():
        decisions = node.chain().of_type("decision")
        return [each["result"] for each in decisions if each["proposal"] == proposal]

    wait_for(lambda: "done" in results(), "the decision")
    return results()


def appoint(node, *options):
    keys = [key.hex for key in node.stewards]
    return node.run("heart", "appoint", *keys, "--required", "2", "--notice", "1", *options)


def restore(node):
    for path in node.home.glob("*.db*"):
        path.unlink()
    node.ok("restore", node.link)


def audit(node):
    node.wallet().ok("audit")


@pytest.fixture
def operated(programs, world):
    """Whatever it has booked by the end must pass the world's own rule book too."""
    node = Node(programs, world.relays(), closed=True).start()
    node.stewards = [Key() for _ in range(3)]
    for key in node.stewards:
        node.ok("admit", key.hex)
    yield node
    judge(node.chain().blocks)


@pytest.fixture
def node(operated):
    assert "shorter" in appoint(operated).expect(0, required=2).err
    return operated


def test_appointing_carries_over_terms_partners_and_invitations(operated, harbour, tmp_path):
    node, keys = operated, [key.hex for key in operated.stewards]
    (sheet := tmp_path / "lets.csv").write_text("name,balance\nAna,350\nBor,-300\nCene,-50\n")
    ana, bor, cene = (row["link"] for row in node.ok("import", sheet)["invitations"])
    node.ok("partner", "add", harbour.link, "--limit", "70")
    withdrawn = node.ok("invite", "Dora")["link"]
    node.ok("withdraw", "Dora")
    node.run("heart", "appoint", *keys, "--required", "1").expect(2)
    node.run("heart", "appoint", Key().hex, "--required", "1").expect(1, error="not_member")

    # A wallet that signs no opening balance has joined, and has yet to pay its debt.
    old = Key()
    assert node.join(old, invite=urllib.parse.parse_qs(cene)["invite"][0])[0] == 200
    assert "Cene" in appoint(node).expect(1)["message"]
    clearing = next(row["key"] for row in node.ok("members")["members"] if row["clearing"])
    node.pay(old, clearing, 5000)
    height = appoint(node).expect(0)["height"]
    appoint(node).expect(0, height=height)
    assert node.chain().lines[clearing]["left"]

    node.stop()
    (node.home / "keys" / "policy.json").unlink()
    restore(node)
    node.start()
    assert node.ok("admission")["limit"] == "50000"
    assert [each["limit"] for each in node.ok("status")["partners"]] == ["7000"]
    for link, balance in ((ana, "35000"), (bor, "-30000")):
        wallet = node.programs.wallet(key=Key())
        wallet.add(link)
        wallet.run("join", "--yes").expect(0, status="member")
        wallet.run("balance").expect(0, balance=balance, limit="50000")
    late = node.programs.wallet(key=Key())
    late.add(withdrawn)
    assert late.run("join")["invitation"] == "withdrawn"
    assert node.chain().balance("origin") == -100000
    audit(node)


def test_the_operator_no_longer_decides(node):
    key, height = node.stewards[0].hex, len(node.chain().blocks)
    for words in (
        ["admit", Key().hex],
        ["limit", key, "1"],
        ["leave", key],
        ["admission", "--open"],
        ["invite"],
        ["import", "-"],
        ["withdraw", "Ana"],
        ["correct", "Ana"],
        ["relay", "add", "ws://127.0.0.1:1=x"],
        ["relay", "remove", node.hints[0]],
        ["api", "http://127.0.0.1:1"],
        ["partner", "add", node.link, "--limit", "1"],
        ["partner", "remove", "x"],
        ["heart", "appoint", key, "--required", "1"],
    ):
        assert '"krog heart ' in node.run(*words).expect(1)["message"], words
    assert len(node.chain().blocks) == height


def test_applicants_wait_for_a_steward_and_refusals_stand(node):
    steward, ana, stranger = node.stewards[0], Key(), Key()
    assert node.join(ana) == (202, {"waiting": True})
    (waiting,) = node.ok("pending")["pending"]
    for find in ("", ana.hex, waiting["code"]):
        page = node.call("/pending", {"find": find})[1]
        assert [each["act"]["pubkey"] for each in page["applicants"]] == [ana.hex]
    assert node.call("/pending", {"skip": 1})[1] == {"applicants": [], "more": False}

    admit = ("admit", ("p", ana.hex), ("limit", "100"))
    assert send(node, act(node, stranger, *admit))[1]["why"] == "not_steward"
    early = act(node, steward, "limit", ("p", ana.hex), ("limit", "7"), at=int(time.time()) + 5)
    assert send(node, early)[1]["why"] == "not_member"
    admitted = act(node, steward, *admit)
    book(node, admitted)
    assert send(node, admitted)[1]["height"] == node.join(ana)[1]["height"]
    assert send(node, early)[1]["why"] == "not_member"
    assert node.ok("pending")["pending"] == []

    node.pay(steward, ana, 30)
    book(node, act(node, ana, "leave", ("amount", "30"), ("expires", str(int(time.time()) + 600))))
    (reference,) = wait_for(lambda: node.find(REFERENCE, p=[ana.hex]))
    node.stop()
    restore(node)
    for relay in node.relays:
        relay.delete(reference)
    node.start()
    assert wait_for(lambda: node.find(REFERENCE))[0]["id"] == reference["id"]


def test_acts_left_on_the_relays_are_booked_in_their_order(node):
    node.stop()
    first, second, now = *node.stewards[:2], int(time.time())
    proposals = [
        act(node, first, "limit", ("p", key.hex), ("limit", "7"), at=now - 9 + index)
        for index, key in enumerate(node.stewards)
    ]
    votes = [vote(node, second, each["id"], at=each["created_at"]) for each in proposals]
    node.relays[2].add(*proposals, *votes)
    node.start()
    await_done(node, proposals[-1]["id"])
    assert {node.chain().lines[key.hex]["limit"] for key in node.stewards} == {"7"}
    talk(node.hints[0], ["EVENT", act(node, ana := Key(), "join")], "OK")
    wait_for(lambda: [each["key"] for each in node.ok("pending")["pending"]] == [ana.hex])


@pytest.mark.threads
def test_a_fee_is_taken_once_from_each_across_a_kill_and_a_restore(operated):
    node = operated
    node.ok("admission", "--open")
    members = node.stewards + [node.member() for _ in range(170)]
    appoint(node).expect(0)
    fee = decide(node, "fee", ("amount", "100"))
    wait_for(lambda: node.chain().of_type("fee"))
    node.kill()
    node.start().stop()

    # The relays lose all after the fee's first block, as if the node had died there.
    blocks = node.chain().blocks
    first = next(index for index, block in enumerate(blocks) if '"t":"fee"' in block["content"])
    for relay in node.relays:
        for block in blocks[first + 1 :]:
            relay.delete(block)
    restore(node)
    node.start().pay(members[0], members[1], 5)
    assert await_done(node, fee) == ["started", "done"]
    chain = node.chain()
    assert [chain.balance(key) for key in members] == [-105, -95] + [-100] * 171
    assert len(chain.of_type("fee")) == 3
    audit(node)


def test_a_relay_is_listed_only_once_it_is_filled(node, world):
    (new,) = world.relays(1)
    new.fail(swallow_writes=True)
    proposal = decide(node, "relay_change", ("relay", new.url, "new"))
    node.await_log("wasn't listed")
    assert node.chain().of_type("decision") == []
    new.heal()
    await_done(node, proposal)
    wait_for(lambda: node.chain([new.url]).of_type("decision"))
    assert new.url in [relay["url"] for relay in node.ok("status")["relays"]]


def test_the_circle_key_changes_and_an_older_backup_still_runs(node, tmp_path):
    shutil.copytree(node.home / "keys", tmp_path / "keys")
    made = node.ok("heart", "circle-key")
    tags = ("key", made["key"]), ("pop", made["pop"])
    await_done(node, decide(node, "circle_key_change", *tags, at=made["created_at"]))
    wait_for(lambda: made["key"] in [each["pubkey"] for each in node.find(events.RECORD)])

    node.stop()
    shutil.rmtree(node.home)
    shutil.copytree(tmp_path / "keys", node.home / "keys")
    node.ok("restore", node.link)
    node.start().pay(*node.stewards[:2], 1)
    audit(node)


def test_a_partner_that_the_heart_lists_is_traded_with_both_ways(node, programs, world):
    other = Node(programs, world.relays(), name="Harbour")
    other.ok("partner", "add", node.link, "--limit", "100")
    other.ok("admit", (mia := Key()).hex)
    other.start()
    ana = node.stewards[0]
    assert node.refusal(node.note(ana, mia, 500, abroad=(other, 500, None))) == "no_partner"
    partner = ("partner", other.id, other.genesis, *other.hints)
    await_done(node, decide(node, "partner", partner, ("limit", "600")))
    node.pay(ana, mia, 500, abroad=(other, 500, None))
    other.pay(mia, ana, 200, abroad=(node, 200, None))
    wait_for(lambda: node.chain().of_type("xdone") and other.chain().of_type("xdone"))
    assert node.refusal(node.note(ana, mia, 301, abroad=(other, 301, None))) == "no_partner"
    assert node.chain().balance(ana) == -300


def test_a_project_pays_once_and_a_late_payment_is_proven_dead(node):
    lead, bor = node.stewards[:2]
    project = book(node, act(node, lead, "project_propose", ("amount", "900")))
    for key in node.stewards[1:]:
        send(node, vote(node, key, project))
    await_done(node, project)

    def payment(amount, salt, life, at=None):
        tags = ("e", project), ("p", bor.hex), ("amount", str(amount)), ("salt", salt * 32)
        expires = ("expires", str(int(time.time()) + life))
        return act(node, lead, "project_pay", *tags, expires, at=at)

    book(node, payment(400, "1", 600))
    height = len(node.chain().blocks)
    assert send(node, payment(300, "1", 600))[1] == {
        "error": "duplicate",
        "why": "duplicate",
        "height": height,
    }
    late = payment(501, "2", 1)
    wait_for(lambda: send(node, late)[1]["error"] == "expired")
    assert node.chain().blocks[-1]["created_at"] > int(events.value_of(late, "expires"))
    assert node.chain().balance(bor) == 400


@pytest.mark.skipif("KROG_RELEASED" not in os.environ, reason="needs the released programs")
def test_a_released_home_keeps_its_salts_and_legs_and_gets_a_heart(programs, world):
    released, ours = Path(os.environ["KROG_RELEASED"]), programs.krog_node
    programs.krog, programs.krog_node = released / "krog", released / "krog-node"
    other = world.circle("Harbour", witnesses=1)
    other.node.fail(down=True)
    node = Node(programs, world.relays())
    node.ok("partner", "add", other.link, "--limit", "100")
    node.stewards = ana, bor, _ = [node.start().member(), node.member(), node.member()]
    node.pay(ana, bor, 5, salt="22" * 16)
    node.pay(ana, other.member(), 700, abroad=(other, 700, None))
    wallet = node.wallet()
    wallet.ok("join")
    node.stop()

    programs.krog_node = ours
    assert node.run("status").expect(0, open_legs=1)["partners"][0]["net"] == "-700"
    appoint(node).expect(0)
    assert node.start().refusal(node.note(ana, bor, 6, salt="22" * 16)) == "duplicate"
    await_done(node, decide(node, "fee", ("amount", "100")))
    wallet.pay(bor, "1").expect(0, status="paid")
    wallet.run("balance").expect(0, balance="-200")
    wallet.ok("audit")
    for relay in [*node.relays, *other.relays]:  # the released programs send up to 200
        relay.breaches.discard("more than 100 values a filter")

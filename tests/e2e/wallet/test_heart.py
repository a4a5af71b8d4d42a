"""Stewards and members of a circle with a Heart, against a real node."""

import contextlib
import json
import os
import re
import sqlite3
from pathlib import Path

import pytest

from real_node import Node
from valley import Valley
from world import Key, events, wait_for

RESERVE = 100000  # that a circle is founded with


@pytest.mark.skipif("KROG_RELEASED" not in os.environ, reason="needs the released programs")
def test_stewards_run_a_released_circle_while_the_released_wallet_goes_on(programs, world):
    released, ours = Path(os.environ["KROG_RELEASED"]), programs.krog
    valley = Valley(programs, world, founder=released / "krog-node")
    node, ana, bor, dana, eva = valley.node, valley.ana, valley.bor, valley.dana, valley.eva
    programs.krog = released / "krog"
    old, paid = node.wallet(), []

    def old_wallet_goes_on():
        programs.krog = released / "krog"
        paid.append(old.pay(ana.key.hex, len(paid) + 1).expect(0, status="paid"))
        old.ok("audit").expect(status="ok")
        programs.krog = ours

    code = old.run("join").expect(3, status="waiting")["code"]
    programs.krog = ours
    assert [each["code"] for each in ana.ok("heart", "pending")["pending"]] == [code]
    dana.run("heart", "admit", code, "--yes").expect(1)
    ana.run("heart", "admit", code, "--limit", "5001", "--yes").expect(1)
    ana.ok("heart", "admit", code, "--yes").expect(key=old.key.hex, limit="50000")
    old_wallet_goes_on()

    dana.ok("name", "Dana Kos")
    eva.pay(dana.key.hex, "30").expect(0)
    heir = node.wallet()
    code = heir.run("join", "--replacing", "dana").expect(3, replacing=dana.key.hex)["code"]
    ana.run("heart", "admit", code, "--yes").expect(2)
    valley.decide("rekey", "Kos", code)
    heir.ok("balance").expect(balance="3000", limit="50000")
    old_wallet_goes_on()

    valley.decide("close", eva.key.hex[:8])
    assert valley.balance("reserve") == RESERVE - 3000
    valley.decide("fee", "20")
    project = valley.fund(heir, "A bench", "50")
    heir.ok("project", "pay", project[:8], old.key.hex, "15", "--yes").expect(status="paid")
    old_wallet_goes_on()

    listed = bor.ok("projects").expect(reserve=str(RESERVE + 2000))["projects"]
    shown = {"id": project, "title": "A bench", "lead": heir.key.hex, "status": "open"}
    assert (
        [each | shown | {"granted": "5000", "balance": "3500"} for each in listed] == listed != []
    )
    for wallet in dana, heir:
        history = wallet.text("history").expect(0).out
        assert "Heart" in history and "without your signature" not in history
    ana.ok("audit").expect(status="ok")
    for relay in node.relays:  # the released programs send up to 200
        relay.breaches.discard("more than 100 values a filter")


def test_a_project_pays_once_and_within_the_cap(programs, world):
    valley = Valley(programs, world)
    node, dana, eva = valley.node, valley.dana, valley.eva.key
    valley.decide("fee", "20")
    project = valley.fund(dana, "Seeds", "60")
    pay = ["project", "pay", project, eva.hex]
    twin = dana.copy()

    first = dana.ok(*pay, "5", "--once", "may", "--yes").expect(status="paid")
    twin.ok(*pay, "5", "--once", "may", "--yes").expect(act=first["act"])
    twin.run(*pay, "6", "--once", "may", "--yes").expect(2, error="token_reused")
    twin.run(*pay, "5", "--yes").expect(2, error="repeat")
    dana.run(*pay, "56", "--yes").expect(1, error="no_cover")
    valley.ana.run(*pay, "1", "--yes").expect(1)
    dana.ok("cap", "8")
    dana.run(*pay, "4", "--yes").expect(1, error="over_cap")

    node.stop()
    left = dana.run(*pay, "3", "--yes", "--timeout", "3").expect(3)
    if left.json.get("status") == "pending":  # unless the machine was too slow to sign it
        assert node.find(events.ACT, t=["project_pay"])[0]["id"] == left["act"]
        dana.run(*pay, "3", "--yes").expect(2, error="repeat")
        node.start()
    else:
        node.start()
        dana.ok(*pay, "3", "--yes")
    wait_for(lambda: valley.balance(eva) == -2000 + 500 + 300)
    dana.ok("project", "close", project, "--yes")
    assert valley.balance("reserve") == RESERVE + 10000 - 800


def test_proposals_are_shown_stopped_and_signed_on_a_box(programs, world, tmp_path):
    valley = Valley(programs, world, notice=3600)
    node, ana, bor, cene, dana = valley.node, *valley.wallets[:4]
    harbour = world.circle("Harbour")
    for words, text in [
        (["limit", dana.key.hex, "700"], "owe up to 700.00 EUR"),
        (["partner", harbour.link, "90"], "Trade with the circle Harbour"),
        (["relay", "add", "wss://relay.example.org=The", "Library"], "run by The Library"),
        (["api", "https://node.example.org"], "address to https://node.example.org"),
        (["stewards", ana.key.hex, dana.key.hex, "--required", "2"], "2 of 2"),
        (["set", "member_limit", "1.50"], "to 1.50 EUR"),
    ]:
        assert text in ana.ok("heart", "propose", *words, "--yes")["text"]
    made = node.ok("heart", "circle-key").json
    (word,) = set(re.findall(r"[0-9a-f]{64}:\d+:[0-9a-f]{128}", json.dumps(made)))
    cene.ok("heart", "propose", "circle-key", word, "--yes").expect(type="circle-key")
    valley.decide("partner", harbour.link, "91")
    valley.decide("partner", "remove", harbour.link)
    bor.run("heart", "propose", "limit", dana.key.hex, "700", "--yes").expect(2, error="repeat")
    dana.run("heart", "propose", "fee", "1", "--yes").expect(1)
    ana.run("heart", "propose", "fee", "50.01", "--yes").expect(1)
    ana.run("heart", "propose", "fee").expect(2)

    thief = node.wallet()
    thief.run("join", "--replacing", dana.key.hex).expect(3)
    rekey = ana.ok("heart", "propose", "rekey", dana.key.hex, thief.key.hex, "--yes")["id"]
    online = programs.wallet()
    online.ok("key", "watch", cene.key.hex)
    online.add(node.link)
    carried, signed = tmp_path / "carried", tmp_path / "signed"
    carried.write_text(online.ok("prepare", "heart", "vote", rekey, "for").out)
    box = cene.text("sign", carried, "--yes", "--offline").expect(0)
    assert "Move the account of" in box.err and thief.key.hex in box.err
    signed.write_text(box.out)
    for _ in range(2):
        online.ok("send", signed).expect(id=rekey, status="notice", **{"for": 2})

    forged = json.loads(carried.read_text())
    other = json.loads(online.ok("prepare", "heart", "invite").out)
    carried.write_text(json.dumps(forged | {"circles": other["circles"]}))
    cene.run("sign", carried, "--yes", "--offline").expect(1)

    assert f"krog heart object {rekey[:8]}" in dana.text("heart").out
    valley.eva.run("heart", "object", rekey, "--yes").expect(1)
    dana.ok("heart", "object", rekey, "--yes").expect(status="stopped")
    offline = dana.run("heart", "--offline").expect(3, complete=False, governed=True, required=2)
    assert offline["proposals"][-1]["status"] == "stopped"

    # A block that every relay withholds leaves a gap in the chain of `prev`, and that is said.
    hidden = node.chain().blocks[-2]
    node.stop()
    for relay in node.relays:
        relay.delete(hidden)
    node.wallet().run("heart").expect(3, complete=False, error="incomplete")


def test_invitations_leaving_and_references(programs, world, tmp_path):
    valley = Valley(programs, world)
    ana = valley.ana
    links = [ana.ok("heart", "invite", name, "--limit", "70", "--yes")["link"] for name in "FG"]
    ana.ok("heart", "withdraw", "G", "--yes")
    ana.ok("backup", tmp_path / "backup")
    restored = programs.wallet()
    restored.ok("restore", tmp_path / "backup", "--allow-local")
    for wallet in ana, restored:
        listed = wallet.ok("heart", "invitations")["invitations"]
        assert [each["link"] for each in listed] == links[:1]
    fran, gal = programs.wallet(key=Key()), programs.wallet(key=Key())
    fran.add(links[0])
    fran.ok("join")
    fran.ok("balance").expect(limit="7000")
    gal.add(links[1])
    gal.run("join").expect(3, invitation="withdrawn")

    hill = Node(programs, valley.node.relays, name="Hill", closed=True).start()
    there = [hill.wallet() for _ in range(2)]
    for wallet in there:
        hill.ok("admit", wallet.key.hex)
        wallet.ok("name", "Hana")
    there[0].pay(there[1].key.hex, "4").expect(0)
    there[0].run("leave", "--yes").expect(1)
    reference = there[1].ok("leave", "--yes").expect(status="booked", amount="400")["reference"]
    assert hill.chain().balance("reserve") == RESERVE + 400
    debtor, leaver = (programs.wallet(key=wallet.key) for wallet in there)
    for wallet in debtor, leaver:
        wallet.add(valley.node.link)
    debtor.run("join", "--reference", reference).expect(2, error="not_found")
    debtor.run("join").expect(3)
    leaver.run("join", "--reference", reference).expect(3)
    pending = {each["key"]: each for each in ana.ok("heart", "pending")["pending"]}
    assert (pending[leaver.key.hex]["reference"], pending[leaver.key.hex]["warning"]) == (
        "proven",
        None,
    )
    assert "another circle" in pending[debtor.key.hex]["warning"]
    assert "A member of Hill" in ana.text("heart", "admit", leaver.key.hex, "--yes").expect(0).err
    ana.run("leave", "--yes").expect(1)


def test_reading_the_heart_passes_over_payments(programs, world):
    valley = Valley(programs, world)
    node, ana, bor = valley.node, valley.ana.key, valley.bor.key
    valley.decide("limit", bor.hex, "1")
    first = node.pay(ana, bor, 1)
    last = [node.pay(ana, bor, 1) for _ in range(30)][-1]
    valley.decide("limit", bor.hex, "2")
    reader = node.wallet()
    assert len(reader.ok("heart").expect(complete=True)["proposals"]) == 2
    with contextlib.closing(sqlite3.connect(reader.home / "wallet.db")) as db:
        fetched = {height for (height,) in db.execute("SELECT height FROM blocks")}
    assert fetched.isdisjoint(range(first + 10, last - 10))

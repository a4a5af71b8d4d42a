"""Invitations, and the old balances that they carry."""

import csv
import hashlib
import io
import os
import pty
import re
import shutil
import time
import urllib.parse
from pathlib import Path

import pytest

from real_node import Node
from treasury import Treasury
from world import Key, events, wait_for
from world.programs import faked_clock

SHEET = "name,balance,limit,E-mail,phone\nAna,350,200,ana@example.org,041 555\nBor,-350,200,,\n"


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays(), closed=True)


def token(link):
    return urllib.parse.parse_qs(link)["invite"][0]


def run_import(node, text, *options):
    (sheet := node.programs.folder / "lets.csv").write_text(text)
    return node.run("import", sheet, *options)


def invited(node, link):
    wallet = node.programs.wallet(key=Key())
    wallet.add(link)
    return wallet


def fate(node, link):
    """What the API says of an invitation that a stranger brings."""
    status, answer = node.join(Key(), invite=token(link))
    return "admits" if status == 200 else answer["invitation"]


def states(node):
    return [(row["name"], row["status"]) for row in node.ok("invitations")["invitations"]]


def member(node):
    node.ok("admit", (key := Key()).hex)
    return key


def test_one_link_shows_a_debt_and_books_it_with_the_join(node):
    ana, bor = run_import(node.start(), SHEET).expect(0)["invitations"]
    wallet = node.programs.wallet(key=Key())
    assert "debt of 350.00 EUR" in wallet.text("add", bor["link"], "--allow-local").expect(0).out
    assert "350.00 EUR" in wallet.run("join").expect(2, error="needs_terminal")["message"]
    assert wallet.key.hex not in node.chain().lines
    wallet.run("join", "--yes").expect(0, status="member", invitation=None)
    wallet.run("balance").expect(0, balance="-35000", limit="20000")
    block = node.chain().blocks[-1]["content"]
    assert re.findall(r'"t":"(\w+)"', block) == ["join", "opening"]
    assert "ithout your signature" not in wallet.text("history").expect(0).out
    assert wallet.text("history", "--format", "hledger").out.endswith("\n    equity:opening\n")

    creditor = invited(node, ana["link"])
    creditor.ok("join")
    creditor.run("balance").expect(0, balance="35000")
    assert node.refusal(node.note(wallet.key, creditor.key, 1)) == "no_cover"
    node.run("leave", wallet.key.hex).expect(1)
    assert node.ok("status")["remaining"] == []

    # The request of his letter must not take the debt a second time.
    node.ok("limit", wallet.key.hex, "1000")
    request = urllib.parse.parse_qs(bor["request"].partition("?")[2])
    again = node.note(wallet.key, request["to"][0], 35000, ref=request["ref"][0])
    assert node.refusal(again) == "unknown_receiver"
    creditor.ok("audit")
    published = str([relay.find() for relay in node.relays])
    assert not any(text in published for text in (token(bor["link"]), "ana@example.org"))


def test_a_link_that_hides_the_debt_books_nothing(node):
    ana, bor = run_import(node.start(), SHEET).expect(0)["invitations"]
    letter = f"To join: {bor['link'].replace('&opening=-35000', '')}\nTo pay: {bor['request']}"
    wallet = invited(node, letter)
    assert "-350.00 EUR" in wallet.run("join", "--yes").expect(1, error="declined")["message"]
    assert wallet.key.hex not in node.chain().lines
    wallet.ok("join", "--yes")
    invited(node, ana["link"].replace("&opening=35000", "")).ok("join")
    assert sorted(row["balance"] for row in node.ok("members")["members"]) == [
        "-35000",
        "0",
        "35000",
    ]


def test_the_screen_shows_a_debt_before_it_is_signed(node, terminals):
    _, bor = run_import(node.start(), SHEET).expect(0)["invitations"]
    wallet = invited(node, bor["link"].replace("-35000", "-100"))
    screen = terminals.wallet(wallet)
    screen.expect("Press j")
    screen.press("j")
    screen.expect("a debt of 1.00 EUR")
    screen.unlock()
    screen.expect("a debt of 350.00 EUR", "nothing was booked")
    screen.unlock()
    screen.expect("You are a member")
    assert node.chain().balance(wallet.key) == -35000


def test_a_signing_box_shows_the_debt_too(node):
    _, bor = run_import(node.start(), SHEET).expect(0)["invitations"]
    treasury = Treasury(node.programs, node, joined=False)
    treasury.online.add(bor["link"])
    signed = treasury.box.text("--offline", "sign", treasury.prepare("join"), "--yes").expect(0)
    assert re.search(r"Opening balance\W+-350.00 EUR", signed.err)
    treasury.online.run("send", treasury.file(signed.out)).expect(0, status="member")
    assert node.chain().balance(treasury.key) == -35000


def test_a_debtor_who_signs_no_opening_can_pay_nothing_else_first(node):
    _, row = run_import(node.start(), SHEET).expect(0)["invitations"]
    request = urllib.parse.parse_qs(row["request"].partition("?")[2])
    bor, cene = Key(), member(node)
    assert node.join(bor, invite=token(row["link"]))[0] == 200
    assert node.refusal(node.note(bor, cene, 30000)) == "no_cover"
    assert "old balance" in node.run("leave", bor.hex).expect(1)["message"]
    node.pay(cene, bor, 5000)
    node.pay(bor, request["to"][0], 34999, ref=request["ref"][0])
    assert node.refusal(node.note(bor, cene, 2)) == "no_cover"
    node.pay(bor, request["to"][0], 1)
    node.pay(bor, cene, 5000)


def test_what_an_invitation_signed_serves_no_other_key(node):
    link = node.start().ok("invite", "Ana")["link"]
    secret = Key(hashlib.sha256(f"lb-invite/3|{node.id}|{token(link)}".encode()).hexdigest())
    ana, thief = Key(), Key()
    proof = secret.sign(f"lb-join/3|{node.id}|{ana.hex}|0")
    tags = [["c", node.id], ["t", "join"], ["invite", secret.hex, proof], events.VERSION]
    for key, status in (thief, 400), (ana, 200):
        act = events.sign(key, events.ACT, int(time.time()), tags)
        assert node.call("/act", {"act": act})[0] == status
    assert node.chain().of_type("join")[0]["invite"] == secret.hex


def test_an_open_circle_gives_credit_only_to_those_it_asked(node):
    node.start().ok("admission", "--open")
    wallet = node.wallet()
    wallet.ok("join")
    wallet.run("balance").expect(0, limit="0")
    wallet.add(node.ok("invite", "Ana")["link"])
    wallet.ok("join")
    wallet.run("balance").expect(0, limit="50000")


def test_a_dead_invitation_says_why(node):
    node.start()
    used, withdrawn, wrong = (node.ok("invite", name)["link"] for name in ("Ana", "Bor", "Cene"))
    assert fate(node, used) == "admits"
    node.run("withdraw", "Ana").expect(2, error="exists")
    node.ok("withdraw", withdrawn)
    right = node.run("correct", "cene", "--limit", "7", "--days", "1").expect(0, limit="700")
    assert abs(right["expires"] - time.time() - 86400) < 3600
    assert [fate(node, link) for link in (withdrawn, wrong)] == ["withdrawn"] * 2
    assert fate(node, node.link + "&invite=" + "ab" * 16) == "unknown"
    owner = invited(node, used)
    owner.run("join").expect(3, status="waiting", invitation="used")
    assert "used by another key" in owner.text("join").out

    node.ok("invite", "Dana")
    for days, dana in (89, "open"), (91, "expired"):
        rows = node.ok("invitations", env=faked_clock(days * 86400))["invitations"]
        assert [row["status"] for row in rows[-2:]] == ["expired", dana]
    node.stop()
    late = node.ok("invite", "Eva", "--days", "1", env=faked_clock(-2 * 86400))["link"]
    assert fate(node.start(), late) == "expired"


@pytest.mark.parametrize("kept", ["first keys", "old home"])
def test_a_backup_learns_what_came_after_it(node, kept):
    backup = node.home.with_name("backup")
    if kept == "first keys":
        shutil.copytree(node.home / "keys", backup / "keys")
    ana, bor = run_import(node, SHEET).expect(0)["invitations"]
    cene = node.ok("invite", "Cene")
    if kept == "old home":
        shutil.copytree(node.home, backup, ignore=shutil.ignore_patterns("bell"))
    node.start()
    invited(node, ana["link"]).ok("join")
    node.ok("withdraw", "Cene")
    dana = node.run("invite", "Dana").expect(0, published=True)
    before = node.ok("invitations")["invitations"], node.ok("members")["members"]
    node.stop()

    shutil.rmtree(node.home)
    backup.rename(node.home)
    if kept == "first keys":
        node.ok("restore", node.link)
    node.start()
    after = node.ok("invitations")["invitations"], node.ok("members")["members"]
    assert sorted(after[0], key=str) == sorted(before[0], key=str) and after[1] == before[1]
    fates = [fate(node, row["link"]) for row in (ana, cene, dana)]
    assert fates == ["used", "withdrawn", "admits"]
    invited(node, bor["link"]).ok("join", "--yes")
    assert node.chain().balance("origin") == -100000


def test_importing_again_corrects_only_the_rows_that_differ(node):
    sheet = "name,balance\nAna,{}\nBor,{}\n{},-5\n"
    first = run_import(node.start(), sheet.format(15, -10, "Cene")).expect(0)["invitations"]
    second = run_import(node, sheet.format(25, -20, "Cene")).expect(0, replaced=["Ana", "Bor"])
    assert second["invitations"][2] == first[2]
    assert fate(node, first[0]["link"]) == "withdrawn"
    assert fate(node, first[1]["link"]) == "withdrawn"
    waiting = node.ok("pending")["pending"]
    assert [each["invited_as"] for each in waiting] == ["Ana", "Bor"]
    assert "without its debt" in node.run("admit", waiting[1]["key"]).expect(1)["message"]
    assert [row["remaining"] for row in node.ok("status")["remaining"]] == ["-500", "2500", "-2000"]
    assert '"Cene"' in run_import(node, sheet.format(25, -20, "Cena")).expect(2)["message"]
    invited(node, second["invitations"][0]["link"]).ok("join")
    assert '"Ana"' in run_import(node, sheet.format(35, -30, "Cene")).expect(2)["message"]
    assert [state for _, state in states(node)] == ["withdrawn"] * 2 + ["open", "used", "open"]


def test_an_import_says_how_it_read_the_file(node, tmp_path):
    (sheet := tmp_path / "lets.csv").write_text("name,balance,town\nŽiga,0,Bovec\n", "cp1250")
    read = node.ok("import", sheet, "--dry-run", "--encoding", "windows-1250")
    assert read["invitations"][0]["name"] == "Žiga" and read["left_out"] == ["town"]
    assert read["encoding"].lower() == "windows-1250"


def test_a_guessed_name_is_not_stored_unseen(node, tmp_path):
    def answer(word):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, word + b"\n")
        with_terminal = ["sh", "-c", f'"$@" <{os.ttyname(terminal)} 2>{os.ttyname(terminal)}', "sh"]
        result = node.programs.run(*with_terminal, *node.command("import", sheet, json=False))
        os.close(terminal)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(keyboard, 4096)
        os.close(keyboard)
        assert "Ольга Смирнова" in shown.decode()
        return result

    (sheet := tmp_path / "lets.csv").write_text("name,balance\nОльга Смирнова,0\n", "cp1251")
    message = node.run("import", sheet).expect(2, error="needs_terminal")["message"]
    assert "--encoding WINDOWS-1251" in message and "Ольга Смирнова" in message
    answer(b"n").expect(1)
    assert states(node) == []
    answer(b"y").expect(0)
    sheet.write_text("name,balance\nJoão Muñoz,0\n", "cp1252")
    node.run("import", sheet).expect(2, error="needs_terminal")
    node.ok("import", sheet, "--encoding", "cp1252")
    sheet.write_text("name,balance,town\nEva,0,Zürich\n", "cp1252")
    node.ok("import", sheet)
    assert [name for name, _ in states(node)] == ["Ольга Смирнова", "João Muñoz", "Eva"]


def test_the_letters_have_what_a_mail_merge_needs(node):
    printed = node.ok("import", "-", json=False, stdin=SHEET).out
    assert printed.count("lb:") == 2
    ana, _ = csv.DictReader(io.StringIO(node.ok("invitations", "--csv", json=False).out))
    assert (ana["email"], ana["phone"]) == ("ana@example.org", "041 555")


@pytest.mark.skipif("KROG_RELEASED" not in os.environ, reason="needs the released programs")
def test_a_released_import_goes_on_with_either_wallet(programs, world):
    released, ours = Path(os.environ["KROG_RELEASED"]), (programs.krog, programs.krog_node)
    programs.krog, programs.krog_node = released / "krog", released / "krog-node"
    node = Node(programs, world.relays(), closed=True).start()
    sheet = "name,balance\nAna,30\nBor,-10\nCene,-15\nDana,-5\n"
    ana, bor, cene, dana = run_import(node, sheet).expect(0)["invitations"]
    early = invited(node, bor["link"])
    early.ok("join")
    node.stop()
    old_home = node.home.with_name("old")
    shutil.copytree(node.home, old_home, ignore=shutil.ignore_patterns("bell"))

    programs.krog_node = ours[1]
    node.start()
    creditor, debtor = invited(node, ana["link"]), invited(node, cene["link"])
    for wallet in creditor, debtor:
        wallet.ok("join")
    wait_for(lambda: node.chain().balance(creditor.key) == 3000)
    assert node.refusal(node.note(early.key, creditor.key, 100)) == "no_cover"
    for wallet, row in (early, bor), (debtor, cene):
        wallet.pay(row["request"]).expect(0, status="paid")
    assert fate(node, bor["link"]) == "used"

    programs.krog = ours[0]
    last = invited(node, dana["link"])
    last.run("join").expect(1, error="declined")
    last.ok("join", "--yes")
    node.ok("withdraw", node.ok("invite", "Eva")["link"])
    programs.krog = released / "krog"
    early.ok("audit")
    early.run("balance").expect(0, balance="-1000")

    node.stop()
    shutil.rmtree(node.home)
    old_home.rename(node.home)
    assert node.start().ok("status")["remaining"] == []
    assert [fate(node, row["link"]) for row in (ana, bor, cene, dana)] == ["used"] * 4
    for relay in node.relays:  # the released programs send up to 200
        relay.breaches.discard("more than 100 values a filter")

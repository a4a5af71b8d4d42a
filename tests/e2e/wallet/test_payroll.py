"""pay --batch."""

import pytest

from treasury import payroll_text, statuses
from world import Key
from world.keys import bech32
from world.notes import token_salt
from world.programs import wait_for


@pytest.fixture
def pay(wallet, tmp_path):
    def run(content, *options, home=wallet):
        text = payroll_text(content) if isinstance(content, list) else content
        (tmp_path / "payroll.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return home.pay("--batch", "payroll.csv", *options)

    return run


def notes(result):
    return [payment["note"] for payment in result["payments"]]


def test_each_row_is_paid_once(pay, wallet, circle, harbour, bor):
    shop = harbour.member()
    rows = [(bor, "1.50", "a"), (bor, "1.50", "a"), (harbour.pay_link(shop, amount=2000), "")]
    other_copy = wallet.copy()
    first = pay(rows, "--once", "may").expect(0)
    assert statuses(first) == ["paid"] * 3
    assert notes(pay(rows, "--once", "may").expect(0)) == notes(first)
    assert notes(pay(rows, "--once", "may", home=other_copy).expect(0)) == notes(first)
    assert (circle.balance(bor), harbour.balance(shop)) == (300, 2000)

    second = circle.node.notes[notes(first)[1]]
    assert second.salt == token_salt(circle.id, wallet.key, "may#2")
    changed = pay([rows[0], (bor, "9")], "--once", "may").expect(2, error="token_reused")
    assert "Row 3" in changed["message"]


def test_without_a_token_the_same_payroll_needs_again(pay, circle, bor):
    pay([(bor, 1), (bor, 1)]).expect(0)
    pay([(bor, 2), (bor, 1)]).expect(2, error="repeat")
    pay([(bor, 2), (bor, 1)], "--again").expect(0)
    assert circle.balance(bor) == 500


def test_a_spreadsheets_forms_give_the_same_payments(pay, wallet, circle, bor):
    wallet.ok("contacts", "add", "Žiga Kovač", bor)
    ana = circle.member()
    clean = pay([("Žiga Kovač", "12.50", "plača"), (ana, "3", "")], "--once", "t").expect(0)
    saved = f"Plače;;\r\n\r\nMemo;AMOUNT;To\r\nplača;12,50;žiga kovač\r\n;;\r\n;3,00;{ana.npub}\r\n"
    tabbed = saved.replace(";", "\t")
    for form in (saved.encode("cp1250"), saved.encode("utf-8-sig"), tabbed.encode("utf-16")):
        assert notes(pay(form, "--once", "t").expect(0)) == notes(clean)


def test_the_whole_file_is_checked_first(pay, circle, bor):
    for bad, code, error in (
        ((bor, '"1,234"'), 2, "bad_amount"),
        (("Nobody", 1), 2, "bad_key"),
        (("", 1), 2, "usage"),
        ((Key(), 1), 1, "unknown_receiver"),
    ):
        assert "Row 3" in pay([(bor, 1), bad]).expect(code, error=error)["message"]
    assert "500.01" in pay([(bor, 250), (bor, "250.01")]).expect(1, error="no_cover")["message"]
    pay([(bor, 2), (bor, 2)], "--max", "3").expect(1, error="over_max")
    assert "10" in pay([(bor, "0.01")] * 10001).expect(2)["message"]
    pay([]).expect(2)
    assert not circle.node.notes


@pytest.mark.parametrize("fault", [{"down": True}, {"lose_answer": True}, {"proof": "wrong"}])
def test_a_failing_node_does_not_stop_it(pay, circle, fault):
    staff = circle.members(5)
    circle.node.fail(**fault)
    assert statuses(pay([(member, 1) for member in staff]).expect(0)) == ["paid"] * 5
    assert [circle.balance(member) for member in staff] == [100] * 5


def test_a_busy_node_is_waited_for(wallet, circle, bor, tmp_path):
    (tmp_path / "payroll.csv").write_text(payroll_text([(bor, 1)] * 3))
    circle.node.fail(refuse="busy")
    running = wallet.start("pay", "--batch", "payroll.csv", "--yes")
    wait_for(lambda: [call.path for call in circle.node.log].count("/note") > 3, "a second try")
    circle.node.heal()
    assert statuses(running.wait().expect(0)) == ["paid"] * 3


def test_refused_rows_stay_open(pay, circle, bor):
    circle.node.fail(refuse="no_cover")
    result = pay([(bor, 1), (bor, 2)], "--once", "t").expect(3)
    assert statuses(result) == ["pending"] * 2
    assert [row["reason"] for row in result["payments"]] == ["no_cover"] * 2
    assert notes(pay([(bor, 1), (bor, 2)], "--once", "t").expect(3)) == notes(result)


@pytest.mark.parametrize("count", [80, pytest.param(1100, marks=pytest.mark.slow)])
def test_a_killed_payroll_resumes(pay, wallet, circle, bor, tmp_path, count):
    rows = [(bor, "0.01")] * count
    (tmp_path / "payroll.csv").write_text(payroll_text(rows))
    running = wallet.start("pay", "--batch", "payroll.csv", "--once", "t", "--yes")
    wait_for(lambda: circle.node.notes, "the first note")
    running.stop(9)
    assert statuses(pay(rows, "--once", "t").expect(0)) == ["paid"] * count
    assert circle.balance(bor) == count


def test_rows_share_their_round_trips(pay, circle):
    staff = circle.members(60)
    before = sum(len(relay.log) for relay in circle.relays)
    pay([(member, 1) for member in staff]).expect(0)
    assert sum(len(relay.log) for relay in circle.relays) - before < 60 * len(circle.relays)


@pytest.mark.slow
def test_ten_thousand_rows(wallet, circle, tmp_path):
    staff = circle.members(10000)
    (tmp_path / "payroll.csv").write_text(payroll_text([(member, "0.01") for member in staff]))
    result = wallet.pay("--batch", "payroll.csv", timeout=1200).expect(0)
    assert statuses(result) == ["paid"] * 10000 and circle.balance(wallet.key) == -10000


def test_a_decimal_comma_is_not_taken_for_a_memo(pay, circle, bor):
    refused = pay(f"to,amount,memo\n{bor.hex},12,50\n").expect(2)
    assert "row 2" in refused["message"].lower() and not circle.node.notes


def test_a_currency_that_is_named_must_be_the_receivers(pay, circle, harbour, bor):
    link = harbour.pay_link(shop := harbour.member(), amount=200)
    for text in (
        f"to,amount,currency\n{bor.hex},1,EUR\n{bor.hex},100,USD\n",
        f"to,amount,currency\n{bor.hex},1,EUR\n{link},,EUR\n",
        f"to,Amount (EUR)\n{bor.hex},1\n{link},2\n",
    ):
        assert "Row 3" in pay(text).expect(2, error="bad_amount")["message"]
    assert "Row 4" in pay(f"to,amount\n{bor.hex},1\n{link},\nTotal,3\n").expect(2)["message"]
    assert not circle.node.notes
    pay(f"Payee,Amount,Currency\n{bor.hex},1,€\n{link},,USD\n").expect(0)
    assert (circle.balance(bor), harbour.balance(shop)) == (100, 200)


def test_a_total_is_checked_and_never_paid(pay, wallet, circle, bor):
    rows = f"Name;Amount (EUR)\n{bor.hex};1,25\n{bor.hex};2\n"
    assert "3.25" in pay(rows + "Total;4\n").expect(2, error="bad_file")["message"]
    paid = notes(pay(rows + "Total;3,25\n", "--once", "t").expect(0))
    assert notes(pay(f"{bor.hex}, 1.25\n{bor.hex}, 2\n", "--once", "t").expect(0)) == paid
    assert circle.balance(bor) == 325

    wallet.ok("contacts", "add", "Total", garage := circle.member())
    pay(rows + "Total;3,25\n", "--once", "t").expect(2, error="bad_file")
    pay(rows + "Total;4\n", "--once", "t").expect(0)
    assert circle.balance(garage) == 400


def test_the_review_says_how_the_file_was_read(pay, wallet, circle, bor, tmp_path):
    wallet.ok("contacts", "add", "Søren", bor)
    saved = "to;amount;Bank\nSøren;1;x\n".encode("mac_roman")
    assert "read as cp1250" in pay(saved, "--encoding", "cp1250").expect(2)["message"]
    pay(saved, "--encoding", "klingon").expect(2, error="usage")
    options = ("--batch", "payroll.csv", "--encoding", "macintosh", "--again")
    assert "left_out" not in wallet.run("prepare", "pay", *options).expect(0).out
    review = wallet.text("pay", *options, "--yes").expect(0).err
    assert "read as macintosh" in review and '"Bank"' in review
    wallet.pay(*options).expect(0, encoding="macintosh", left_out=["Bank"])
    assert circle.balance(bor) == 200


def test_an_nprofile_is_its_key(wallet, programs, circle, bor):
    hint, key = b"\x01\x11wss://example.org", b"\x00\x20" + bytes.fromhex(bor.hex)
    profile = bech32("nprofile", hint + key + hint)
    wallet.pay("nostr:" + profile, "1").expect(0)
    wallet.ok("contacts", "add", "Bor", profile)
    wallet.pay("Bor", "2").expect(0)
    assert circle.balance(bor) == 300
    programs.wallet().run("key", "watch", profile).expect(0, key=bor.hex)
    for bad in (hint, key + key, key[:-1], key + b"\x01", b"\x00\x21" + key[2:] + b"x"):
        wallet.pay(bech32("nprofile", bad), "1").expect(2, error="bad_key")
    wallet.pay(profile[:-1], "1").expect(2, error="bad_key")


def test_the_screen_takes_an_encoding(terminals, wallet, bor, tmp_path):
    (tmp_path / "may.csv").write_bytes(f"to,amount\n{bor.hex},1 €\n".encode("iso8859_15"))
    screen = terminals.wallet(wallet).expect("Proven at block").press("B").enter("may.csv")
    screen.press("Down").enter("latin-9").expect("1 payment", "1.00 EUR", "read as latin-9")

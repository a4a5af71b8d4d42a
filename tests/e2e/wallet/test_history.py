"""History, labels and statements."""

import csv
import datetime
import io
import subprocess
import zoneinfo

import pytest

from world import entries
from world.circle import hiding
from world.keys import Key

DAY = 86400
ENTRY_KEYS = "seq height at type note amount balance other other_circle name memo ref".split()


def hledger(journal, *arguments):
    command = ["hledger", "-f", "-", *arguments]
    done = subprocess.run(
        command, input=journal, capture_output=True, text=True, env={"LANG": "C.UTF-8"}
    )
    assert done.returncode == 0, done.stderr + journal
    return done.stdout


def amounts(result):
    return [int(entry["amount"]) for entry in result["entries"]]


def blocks_sent(circle):
    circle.world.drain()
    return sum(relay.bytes_out for relay in circle.relays)


def test_a_long_history_is_fetched_once_and_reads_offline(circle, wallet, bor):
    wallet.run("history", "--offline").expect(3, complete=False)
    circle.grow(260, [wallet.key, bor], until=circle.now() - 600)
    circle.change_office(witnesses=4)
    circle.grow(260, [bor, wallet.key])
    whole = wallet.ok("history").expect(complete=True, missing=[], opening="0", closing="0")
    assert amounts(whole) == [-1, 1] * 130 + [1, -1] * 130
    assert set(ENTRY_KEYS) <= set(whole["entries"][0])

    before = blocks_sent(circle)
    circle.pay(bor, wallet.key, 5)
    wallet.ok("history").expect(closing="5")
    assert blocks_sent(circle) - before < before / 10
    assert wallet.ok("history", "--offline")["entries"][:-1] == whole["entries"]


def test_missing_heights_are_named(circle, wallet, bor):
    heights = []
    for amount in (1, 2, 4, 8, 16):
        circle.pay(bor, wallet.key, amount)
        heights.append(circle.tip.height)
    circle.member()
    for relay in circle.relays:
        relay.fail(hide=hiding(circle.block(heights[1]), circle.block(heights[4])))
    partial = wallet.run("history").expect(3, complete=False, closing="31")
    assert partial["missing"] == [heights[1], heights[4]] and amounts(partial) == [1, 4, 8]
    journal = wallet.text("history", "--format", "hledger").expect(3).out
    assert "Incomplete" in journal and "0.02" in hledger(journal, "balance", "equity:missing")

    circle.world.heal()
    assert amounts(wallet.ok("history")) == [1, 2, 4, 8, 16]
    for relay in circle.relays:
        relay.fail(closed=True)
    assert len(wallet.run("history").expect(3, complete=False, closing=None)["entries"]) == 5


@pytest.mark.parametrize("machine_zone", ["UTC", "Pacific/Kiritimati"])
def test_statements_keep_to_the_circles_days(world, programs, machine_zone):
    circle = world.circle(age=800 * DAY, tz="Europe/Ljubljana", morning=4)
    zone = zoneinfo.ZoneInfo("Europe/Ljubljana")
    year = datetime.date.today().year - 1
    wallet, bor = programs.wallet(key=Key()), Key()
    circle.join(wallet.key, bor, at=circle.tip.at)
    wallet.add(circle.link)
    # The first quarter starts in winter time, and ends in summer time.
    start, end = (int(datetime.datetime(year, m, 1, 4, tzinfo=zone).timestamp()) for m in (1, 4))
    for amount, at in ((1, start - 1), (2, start), (4, end - 1), (8, end)):
        circle.pay(bor, wallet.key, amount, at=at)

    how = {"env": {"TZ": machine_zone}}
    days = ["--from", f"{year}-01-01", "--to", f"{year}-03-31"]
    quarter = wallet.ok("history", *days, **how).expect(opening="1", closing="7")
    assert amounts(quarter) == [2, 4]
    assert wallet.ok("history", f"{year}-Q1", **how).json == quarter.json
    rows = csv.DictReader(io.StringIO(wallet.text("history", *days, "--format", "csv", **how).out))
    assert [row["date"] for row in rows] == [f"{year}-01-01", f"{year}-03-31"]
    wallet.ok("history", f"{year}-02", **how).expect(opening="3", closing="3", entries=[])

    journals = [wallet.text("history", f"{year}-Q{n}", "--format", "hledger").out for n in (1, 2)]
    assert "0.15 EUR" in hledger("".join(journals), "--strict", "balance", "assets")
    wallet.run("history", "--from", f"{year}-02-30").expect(2, error="bad_time")
    wallet.run("history", "--from", f"{year}-02-02", "--to", f"{year}-02-01").expect(2)


def test_exports_are_safe_and_balance(programs, circle, wallet):
    eve = circle.member('=HYPERLINK("x")\n    assets  9 EUR ; date:1999-01-01|\x1b[2J\u202e')
    note = circle.pay(eve, wallet.key, 12345)
    wallet.ok("label", note.id, "@SUM(A1); date:bad\r\n2001-01-01 x")
    wallet.pay(eve, "0.45", "--memo", "-2+3").expect(0)
    circle.book(entries.unknown("=fee;", wallet.key, "reserve", 100))

    listed = wallet.ok("history")
    assert [entry["unsigned"] for entry in listed["entries"]] == [False, False, True]
    assert "without your signature" in listed.err
    text = wallet.text("history", "--format", "csv").expect(0).out
    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0]) == ["date", *ENTRY_KEYS, "message", "category", "request", "account"]
    assert len(text.splitlines()) == 4
    assert [row["amount"] for row in rows] == ["123.45", "-0.45", "-1.00"]
    texts = [row[column] for row in rows for column in ("type", "name", "memo")]
    assert not [cell for cell in texts if cell.startswith(tuple("=+-@")) or "\x1b" in cell]

    journal = wallet.text("history", "--format", "hledger").expect(0).out
    assert "122.00 EUR" in hledger(journal, "--strict", "balance", "assets")
    assert hledger(journal, "tags").split() == ["block", "note"]
    with pytest.raises(AssertionError, match="assertion"):
        hledger(journal.replace("-0.45 EUR", "-0.46 EUR"), "check")

    wallet.ok("history", "--output", "books.csv")
    assert (programs.folder / "books.csv").read_bytes().decode("utf-8-sig") == text
    wallet.run("history", "--output", "books.csv").expect(2, error="exists")


def test_labels_and_an_entrys_evidence(circle, harbour, wallet):
    wallet.pay(harbour.pay_link(harbour.member()), "20", "--memo", "bike").expect(0)
    harbour.pay(harbour.member(), wallet.key, 500, to=circle)
    sent, received = wallet.ok("history")["entries"]
    assert (sent["memo"], sent["other_circle"], received["type"]) == ("bike", harbour.id, "xin")
    text = wallet.text("entry", sent["note"]).expect(0).out
    for part in ("20.00 USD", "held here", "paid there", "Quote", "rates of", "public on"):
        assert part in text
    assert "rates of" in wallet.text("entry", str(received["seq"])).expect(0).out

    wallet.ok("label", str(received["seq"]), "gift").expect(note=received["note"])
    wallet.ok("label", sent["note"].upper(), "")
    assert [each["memo"] for each in wallet.ok("history", "--offline")["entries"]] == [None, "gift"]
    wallet.run("label", "0" * 64, "x").expect(2, error="not_found")
    wallet.run("label", "bike", "x").expect(2)


def test_a_time_bank_counts_hours(world, programs):
    bank = world.circle("Time Bank", "HOUR")
    wallet, bor = programs.wallet(bank), bank.member()
    wallet.pay(bor, "1:30").expect(0, amount="150")
    wallet.ok("request", "90m").expect(amount="150")
    assert "-1:30" in wallet.text("history").out
    assert "-1.50 HOUR" in hledger(wallet.text("history", "--format", "hledger").out, "balance")


def test_today_in_words_and_as_a_file(programs, circle, wallet, bor):
    circle.pay(bor, wallet.key, 100)
    assert amounts(wallet.ok("history", "yesterday..TODAY")) == [100]
    circle.copies = circle.relays[:2]
    circle.pay(bor, wallet.key, 200)
    first, second = [line for line in wallet.text("history").out.splitlines() if "+" in line]
    assert "not final yet" in second and "not final yet" not in first
    wallet.run("history", "--output", programs.folder / "q.XLSX").expect(2, error="usage")
    assert not (programs.folder / "q.XLSX").exists()

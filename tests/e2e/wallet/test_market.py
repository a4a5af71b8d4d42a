"""Listings, messages, bills, and the people behind them."""

import contextlib
import csv
import io
import json
import sqlite3
import time

from world import entries, events
from world.keys import Key
from world.market import DELETION, INBOX, LISTING, WRAP, listing, nostr_tools
from world.stewards import Heart

HOSTILE = "=cmd|<script>\x1b[2J\u202eEve"
DAY = 86400


def titles(wallet, *arguments):
    return [item["title"] for item in wallet.ok("market", *arguments)["listings"]]


def texts(wallet, *arguments):
    return [item["text"] for item in wallet.ok("messages", *arguments)["messages"]]


def test_a_listing_is_posted_found_changed_and_removed(programs, circle, wallet):
    reader = programs.wallet(circle)
    terms = ["--price", "12,5", "--per", "hour", "--category", "bikes", "--category", "repairs"]
    offer = wallet.ok("offer", "Popravilo koles", *terms, "--text", "Čisto\nvse", "--place", "Bled")
    offer.expect(type="offer", price="1250", currency="EUR", categories=["bikes", "repairs"])
    (event,) = circle.relays[0].find(kinds=[LISTING])
    assert ["price", "12.50", "EUR", "hour"] in event["tags"] and event["content"] == "Čisto\nvse"
    assert offer["expires"] == event["created_at"] + 180 * DAY
    wallet.ok("want", "Apples")
    assert titles(reader, "CISTO", "bled") == titles(reader, "--offers") == ["Popravilo koles"]
    assert titles(reader, "--wants") == ["Apples"] and titles(reader, "--mine") == []

    wallet.ok("listing", "edit", offer["id"], "--title", "Bikes", "--price", "").expect(price=None)
    assert wallet.ok("listing", "renew", offer["id"], "--expires", "400d")["text"] == "Čisto\nvse"
    assert titles(reader, "--offers") == ["Bikes"]
    reader.run("listing", "remove", offer["id"]).expect(2, error="not_found")
    wallet.ok("listing", "remove", offer["id"])
    assert titles(reader) == titles(programs.wallet(circle)) == ["Apples"]

    wallet.run("offer", "x" * 201).expect(2, error="too_large")
    wallet.run("offer", "Key", "--text", wallet.key.secret).expect(2, error="bad_key")
    wallet.run("offer", "Key", "--per", "hour").expect(2, error="usage")


def test_only_live_listings_of_members_show_and_as_plain_text(circle, wallet):
    ana, leaver, outsider = circle.member("Ana"), circle.member(), Key()
    address = f"{LISTING}:{ana.hex}:"
    circle.publish(
        listing(circle, ana, HOSTILE, ["d", "x"], ["price", "1.005", "EUR"], text=HOSTILE),
        listing(circle, ana, "Dollars", ["price", "3", "USD"], age=1),
        listing(circle, ana, "Sold", ["status", "sold"]),
        listing(circle, ana, "Expired", ["expiration", str(circle.now() - 5)]),
        listing(circle, ana, "Old", age=181 * DAY),
        listing(circle, ana, "Deleted", age=2),
        listing(circle, leaver, "Leaver", age=3),
        listing(circle, outsider, "Outsider", age=4),
        events.sign(leaver, DELETION, circle.now(), [["a", address + "Dollars"], ["k", "30402"]]),
    )
    circle.relays[1].fail(rubbish=True)
    safe = "=cmd|<script>[2JEve"
    found = wallet.ok("market").expect(relays=4)["listings"]
    assert [item["title"] for item in found] == [safe, "Dollars", "Deleted", "Leaver"]
    assert [(item["price"], item["name"]) for item in found[:2]] == [(None, "Ana")] * 2
    row = next(csv.DictReader(io.StringIO(wallet.text("market", "--format", "csv").out)))
    assert row["title"] == row["text"] == "'" + safe
    page = wallet.text("market", "--format", "html").out
    assert "&#60;script&#62;" in page and "<script" not in page

    circle.publish(events.sign(ana, DELETION, circle.now(), [["a", address + "Deleted"]]))
    circle.book(entries.leave(leaver))
    circle.join(outsider)
    circle.node.fail(down=True)
    assert titles(wallet)[1:] == titles(wallet, "--offline")[1:] == ["Dollars", "Outsider"]
    for relay in circle.relays[1:]:
        relay.fail(down=True)
    assert len(wallet.run("market").expect(3, complete=False)["listings"]) == 3


def test_a_later_read_fetches_only_what_is_new(world, circle, wallet, bor):
    circle.relays[0].fail(cap=100)
    circle.publish(*(listing(circle, bor, f"Item {n}", age=3 * DAY + n) for n in range(230)))
    assert len(titles(wallet)) == 230
    circle.publish(listing(circle, bor, "New"))
    world.drain()
    before = sum(relay.bytes_out for relay in circle.relays)
    assert titles(wallet)[:2] == ["New", "Item 0"]
    world.drain()
    assert sum(relay.bytes_out for relay in circle.relays) - before < 100_000


def test_partners_and_people(circle, harbour, wallet):
    baker, mia, unnamed = circle.member(), harbour.member("Mia's Bakehouse"), circle.member()
    circle.name(baker, "Liam's Bakery", about="Since 1990")
    for payer in (unnamed, unnamed, wallet.key):
        circle.pay(payer, baker, 100)
    circle.publish(listing(circle, baker, "Bread"))
    harbour.publish(listing(harbour, mia, "Room", ["price", "10.00", "USD"], age=5))
    tags = [["d", circle.id[:16] + ":signpost"], ["partner", harbour.link]]
    tags += [["name", unnamed.hex, "Old Tom"], ["name", baker.hex, "Not theirs"]]
    circle.publish(
        events.sign(circle.ledger.office.circle_key, 30078, circle.now(), tags),
        events.sign(baker, 30078, circle.now() + 1, tags[:1]),
    )

    names = [member["name"] for member in wallet.ok("find", "bak")["members"]]
    assert names == ["Liam's Bakery", "Mia's Bakehouse"]
    assert wallet.ok("find", "tom")["members"][0]["key"] == unnamed.hex
    assert titles(wallet) == ["Bread"]
    room = wallet.ok("market", "--partners")["listings"][1]
    assert room["name"] == "Mia's Bakehouse" and 0 < int(room["cost"]) != 1000
    person = wallet.ok("person", "liam").expect(about="Since 1990", balance="300", payers=2)
    assert person["since"] > 0 and person["listings"][0]["title"] == "Bread"
    wallet.pay("Liam's Bakery", "1").expect(2, error="bad_key")
    wallet.ok("message", "Mia's Bakehouse", "Hello")
    assert harbour.relays[0].find(kinds=[WRAP], **{"#p": [mia.hex]})


def test_under_a_heart_the_ledger_names_the_partners(circle, harbour, wallet):
    mia = harbour.member("Mia's Bakehouse")
    harbour.publish(listing(harbour, mia, "Room"))
    heart = Heart(circle, circle.members(3), 2)
    tags = [["d", circle.id[:16] + ":signpost"], ["partner", harbour.link]]
    circle.publish(events.sign(circle.ledger.office.circle_key, 30078, circle.now(), tags))
    wallet.ok("balance")
    assert titles(wallet, "--partners") == []

    link = ["partner", harbour.id, harbour.genesis, *harbour.hints[:2]]
    heart.decide("partner", link, ["limit", "1000"])
    assert [member["key"] for member in wallet.ok("find", "bak")["members"]] == [mia.hex]
    assert titles(wallet, "--partners") == ["Room"]
    heart.at += 1
    heart.decide("partner", link[:2])
    assert titles(wallet, "--partners") == []


def test_messages_cross_with_nostr_tools(programs, circle, wallet, bor):
    written = ["a", "Živjo\n" + "x" * 7000, *("y" * size for size in (31, 290))]
    for text in written:
        assert wallet.ok("message", bor.hex, text)["public"] > 0
    wraps = circle.relays[0].find(kinds=[WRAP], **{"#p": [bor.hex]})
    assert wallet.key.hex not in json.dumps(wraps)
    opened = nostr_tools(*({"secret": bor.secret, "open": wrap} for wrap in wraps))
    opened.sort(key=lambda message: message["created_at"])
    assert [message["content"] for message in opened] == written
    assert {(message["kind"], message["pubkey"]) for message in opened} == {(14, wallet.key.hex)}
    assert len(circle.relays[0].find(kinds=[INBOX], authors=[wallet.key.hex])) == 1

    stranger, later = Key(), circle.now() + 30
    to_me = {"to": wallet.key.hex, "at": later}
    circle.publish(
        *nostr_tools(
            {**to_me, "secret": bor.secret, "text": HOSTILE},
            {**to_me, "secret": bor.secret, "text": "z" * 20000, "at": later + 1},
            {**to_me, "secret": stranger.secret, "text": "Buy now"},
            {**to_me, "secret": stranger.secret, "text": "I am Bor", "as": bor.hex},
        )
    )
    watcher = programs.wallet()
    watcher.add(circle.link)
    watcher.ok("key", "watch", wallet.key.hex)
    watcher.ok("messages").expect(sealed=8, messages=[])
    everything = [*written, "=cmd|<script>[2JEve", "z" * 20000]
    assert texts(wallet) == texts(programs.wallet(circle, wallet.key)) == everything
    assert texts(wallet, "--strangers") == ["Buy now"]
    wallet.ok("messages", "block", stranger.hex)
    assert texts(wallet, "--strangers") == []
    wallet.run("message", bor.hex, "x" * 8001).expect(2, error="too_large")
    wallet.run("message", bor.hex, wallet.key.secret).expect(2, error="bad_key")


def test_what_no_relay_holds_is_sent_later(world, programs, circle, wallet):
    ana = programs.wallet(circle)
    wallet.ok("balance")
    for relay in circle.relays:
        relay.fail(hide=lambda event: event["kind"] == WRAP)
    wallet.run("message", ana.key.hex, "First").expect(3, public=0)
    paid = wallet.pay(ana.key.hex, "5", "--message", "Rent", "--memo", "Secret").expect(0)
    world.heal()
    wallet.ok("payments")
    forged = {"secret": circle.member().secret, "to": ana.key.hex, "text": "Forged", "at": 1}
    circle.publish(*nostr_tools({**forged, "tags": [["e", paid["note"], "", "note"]]}))
    ana.ok("history")
    notes = {item["text"]: item["note"] for item in ana.ok("messages")["messages"]}
    assert notes == {"Forged": None, "First": None, "Rent": paid["note"]}
    assert ana.ok("history")["entries"][0]["message"] == "Rent"


def test_a_relay_that_asks_who_we_are(programs, circle, wallet):
    ana = programs.wallet(circle)
    for relay in circle.relays:
        relay.fail(guards_wraps=True)
    wallet.ok("message", ana.key.hex, "Hello")
    assert texts(ana) == ["Hello"]


def test_bills_are_paid_once(programs, circle, wallet, bor, tmp_path):
    ana = programs.wallet(circle)
    rows = tmp_path / "bills.csv"
    rows.write_text(f"to,amount,memo\n{ana.key.hex},12.00,Bike repair\n{bor.hex},3,Tyre\n")
    sent = wallet.ok("bill", "--batch", rows, "--yes")["bills"]
    (bill,) = ana.ok("bills")["bills"]
    assert bill["bill"]["status"] == "open" and not bill["bill"]["pays_another"]
    copy = ana.copy()
    for home in (ana, ana, copy):
        home.ok("bills", "pay", bill["id"][:8], "--yes").expect(status="paid")
        assert home.ok("bills")["bills"][0]["bill"]["status"] == "paid"
    assert circle.balance(wallet.key) == 1200
    status = {item["ref"]: item["status"] for item in wallet.ok("requests")["requests"]}
    assert [status[item["ref"]] for item in sent] == ["paid", "open"]

    link = circle.pay_link(bor, amount=100, ref="ab" * 8)
    passed_on = wallet.ok("message", ana.key.hex, link)["id"]
    assert "wouldn't go to the sender" in ana.text("messages").out
    ana.pay(link).expect(0)
    ana.run("bills", "pay", passed_on, "--yes").expect(2, error="repeat")
    assert circle.balance(bor) == 100

    rows.write_text(f"to,amount,message\n{ana.key.hex},1,Wages\n")
    wallet.ok("pay", "--batch", rows, "--yes")
    assert texts(ana)[-1] == "Wages"


def test_a_listing_crosses_the_air_gap(programs, circle, wallet):
    online = programs.wallet()
    online.add(circle.link)
    online.ok("key", "watch", wallet.key.hex)

    def carry(*command):
        prepared = online.text("prepare", *command).expect(0).out
        signed = wallet.text("sign", "-", "--yes", "--offline", stdin=prepared).expect(0)
        online.text("send", "-", stdin=signed.out).expect(0)
        return signed.err

    assert "3.50 EUR" in carry("offer", "Bread", "--price", "3.50", "--text", "Fresh\ndaily")
    (offer,) = wallet.ok("market")["listings"]
    assert offer["id"] in carry("listing", "remove", offer["id"])
    assert titles(wallet) == []


def test_a_file_of_bills_run_again_finishes_and_bills_nobody_twice(
    world, programs, circle, wallet, bor, tmp_path
):
    ana = programs.wallet(circle)
    rows = tmp_path / "bills.csv"
    fee = f"{ana.key.hex},5,Fee\n"

    def run(*options, code=0):
        bills = wallet.run("bill", "--batch", rows, "--yes", *options).expect(code)["bills"]
        return [bill["ref"] for bill in bills], [bill["repeat"] for bill in bills]

    rows.write_text("to,amount,memo\n" + fee * 2)
    wallet.ok("balance")
    for relay in circle.relays:
        relay.fail(hide=lambda event: event["kind"] == WRAP)
    refs, repeats = run(code=3)
    assert repeats == [False, False]
    world.heal()
    assert run() == (refs, [True, True])
    assert sorted(item["bill"]["ref"] for item in ana.ok("bills")["bills"]) == sorted(refs)
    rows.write_text(f"to,amount,memo\n{bor.hex},5,Fee\n" + fee * 3)
    assert run()[1] == [False, True, True, False]
    assert [run("--round", "May")[1] for _ in range(2)] == [[False] * 4, [True] * 4]
    assert len(ana.ok("bills")["bills"]) == 6


def test_a_reminder_asks_for_the_rest(programs, circle, wallet):
    ana = programs.wallet(circle)
    ref = wallet.ok("bill", ana.key.hex, "10")["ref"]
    ana.pay(circle.pay_link(wallet.key, amount=600, ref=ref)).expect(0)
    time.sleep(1)  # times count seconds
    reminder = wallet.ok("message", ana.key.hex, circle.pay_link(wallet.key, amount=400, ref=ref))

    def statuses(home):
        return [item["bill"]["status"] for item in home.ok("messages")["messages"]]

    assert statuses(ana) == statuses(wallet) == ["open", "open"]
    for _ in range(2):
        ana.ok("bills", "pay", reminder["id"], "--yes").expect(status="paid")
    assert circle.balance(wallet.key) == 1000
    assert statuses(ana) == statuses(wallet) == ["paid", "paid"]


def test_editing_keeps_the_tags_of_other_clients(programs, circle, wallet):
    theirs = [["image", "https://example.org/a.png", "8x8"], ["g", "u24"], ["summary", "Short"]]
    theirs += [["price", "3", "USD"], *(["t", f"topic{n}"] for n in range(10))]
    circle.publish(listing(circle, wallet.key, "Bread", *theirs, text="Long", age=5))

    def lost():
        newest = max(circle.relays[0].find(kinds=[LISTING]), key=lambda event: event["created_at"])
        return [tag[0] for tag in theirs if newest["tags"].count(tag) != 1]

    wallet.ok("listing", "edit", "Bread", "--title", "Rye").expect(title="Rye")
    assert lost() == []
    prepared = wallet.text("prepare", "listing", "edit", "Bread", "--text", "New", "--price", "2")
    signed = wallet.text("sign", "-", "--yes", "--offline", stdin=prepared.out).expect(0)
    assert "example.org/a.png" in signed.err
    wallet.text("send", "-", stdin=signed.out).expect(0)
    assert lost() == ["summary", "price"]


def test_only_the_newest_of_strangers_and_of_sealed_wraps_are_kept(programs, circle, wallet, bor):
    def sql(home, statement, *rows):
        with contextlib.closing(sqlite3.connect(home.home / "wallet.db")) as db, db:
            return (db.executemany(statement, rows) if rows else db.execute(statement)).fetchall()

    stranger = Key()
    sql(
        wallet,
        "INSERT INTO letters VALUES (NULL, randomblob(32), ?, ?, ?, NULL, 0, 0, NULL, ?)",
        *(
            (bytes.fromhex(key.hex), key.hex, at, "x" * 50_000)
            for key, at in [(bor, 1), *((stranger, at) for at in range(100, 1, -1))]
        ),
    )
    assert len(texts(wallet)) == 1
    assert sql(wallet, "SELECT at FROM letters ORDER BY at") == [(1,), *zip(range(21, 101))]

    watcher = programs.wallet()
    watcher.add(circle.link)
    watcher.ok("key", "watch", bor.hex)
    sql(watcher, "INSERT INTO wraps VALUES (randomblob(32), ?, 32000000, '{}')", (2,), (1,))
    wallet.ok("message", bor.hex, "Hello")
    watcher.ok("messages").expect(sealed=2)
    assert sql(watcher, "SELECT min(at) FROM wraps") == [(2,)]


def test_only_the_own_circles_clearing_account_is_offered(circle, harbour, wallet):
    own = circle.member()
    for each, clearing in ((circle, own), (harbour, harbour.member())):
        tags = [["d", each.id[:16] + ":signpost"], ["clearing", clearing.hex]]
        tags.append(["partner", harbour.link])
        each.publish(events.sign(each.ledger.office.circle_key, 30078, each.now(), tags))
    assert [member["key"] for member in wallet.ok("find", "clearing")["members"]] == [own.hex]


def test_a_message_and_its_seals_are_stored_together(wallet, bor):
    wallet.ok("balance")
    with contextlib.closing(sqlite3.connect(wallet.home / "wallet.db")) as db:
        db.executescript(
            "CREATE TRIGGER refuse BEFORE INSERT ON letters BEGIN SELECT raise(ABORT, 'full'); END;"
            "CREATE TABLE committed (item);"
            "CREATE TRIGGER note AFTER INSERT ON outbox"
            " BEGIN INSERT INTO committed VALUES (1); END"
        )
        wallet.run("message", bor.hex, "Hello").expect(1, error="storage")
        assert db.execute("SELECT count(*) FROM committed").fetchone() == (0,)

"""The screens of history, statements, people, requests, the till and circles."""

import re
import subprocess

import pytest

from terminal import scan_picture
from world import entries
from world.programs import PASSPHRASE

HOSTILE = "Eve\x1b[2J\n\u202e (0000) " + "山" * 60


def ref_of(link):
    return re.search("ref=([0-9a-f]+)", link)[1]


def has_large_letters(screen):
    return screen.text().count("█") > 20


@pytest.mark.threads
def test_history_and_its_entries(terminals, programs, circle, wallet):
    ana, eve = circle.member("Ana Kovač"), circle.member(HOSTILE)
    circle.pay(ana, wallet.key, 1234)
    circle.grow(40, [wallet.key, circle.member()])
    circle.pay(eve, wallet.key, 999)
    circle.book(entries.unknown("fee", wallet.key, "reserve", 100))
    screen = terminals.wallet(wallet).expect("-1.00 Taken without your signature")
    screen.resize(70, 24).expect("30 days").resize(80, 24)
    screen.press("h")
    screen.survives_resizing(
        "43 entries", "1 amount was taken without your signature", f"… ({eve.hex[:4]}) +9.99"
    )
    screen.press("End").expect("Ana Kovač").press("f").expect("money in", "22 entries")
    screen.press("f", "f", "f").expect("1 entry", "-1.00").press("f", "/").type("KOVAC")
    screen.survives_resizing("1 entry", "+12.34").press("Enter")
    screen.survives_resizing("From Ana Kovač", "confirmed by 3 of 4", "final · public on")
    screen.press("l").expect("Label this").enter("Žganci").expect("Memo Žganci")

    screen.press("r").survives_resizing("Refund to Ana").enter("13").expect("At most 12.34 EUR")
    screen.press("C-u").enter("2").expect("You pay 2.00 EUR").unlock().expect("Paid · block")
    assert circle.balance(ana) == -1034
    screen.press("Enter").expect("Refunded 2.00 EUR").press("Escape").expect("History")
    for search in ("zganci", "12,34", eve.hex[:8]):
        screen.press("C-u").expect("44 entries").type(search).expect("1 entry")

    screen.press("C-s").survives_resizing("which days?", "Last quarter").enter("2020..")
    screen.survives_resizing(
        "Opening balance 0.00", "44 entries", "Closing balance 19.33", "Complete"
    )
    screen.press("c").expect("Save the statement").press("Enter").expect("Saved as")
    (saved,) = (programs.folder / "user").glob("krog-2020-01-01-to-*.csv")
    assert len(saved.read_text().splitlines()) == 45


def test_people(terminals, circle, wallet):
    ana, _ = circle.member("Ana Kovač"), circle.member("Ana Kovac")
    bor = circle.member("Bor")
    screen = terminals.wallet(wallet).expect("Proven at").press("N")
    screen.survives_resizing("Your name is public").enter("The Bakery").enter(PASSPHRASE)
    screen.expect("Members find you as The Bakery")
    screen.press("c").expect("None yet").press("a")
    screen.expect("Find someone", f"Ana Kovač ({ana.hex[:4]}) similar name").type("bo")
    screen.expect_gone("Ana").press("Enter").survives_resizing("Goes by Bor", bor.hex)
    screen.press("s").expect("Only this").enter(" next door").expect("Bor next door (")
    screen.press("Escape").survives_resizing("Contacts", "Bor next door")
    screen.resize(160, 50).expect("Contacts", "Goes by Bor").resize(80, 24).expect_gone("Goes by")
    circle.name(bor, HOSTILE, at=circle.now() + 5)
    screen.press("Enter").expect('changed from "Bor" to "Eve')
    screen.press("d").expect("Remove this").press("Enter").expect("None yet")


def test_a_request(terminals, programs, circle, wallet, bor):
    screen = terminals.wallet(wallet).expect("Proven at").press("r")
    screen.survives_resizing("Ask for a payment").enter("1,234").expect("1,234").press("C-u")
    screen.type("4").press("Tab").type("firewood").press("Tab", "Enter")
    screen.survives_resizing("Request for 4.00 EUR", "new to this circle")
    assert screen.scan().startswith(f"LB:PAY:{wallet.key.hex.upper()}:")
    screen.resize(80, 20).expect("is also in")
    assert str(wallet.home / "request.png") in "".join(screen.words().split())
    link = wallet.ok("requests")["requests"][0]["link"]
    assert scan_picture(wallet.home / "request.png") == link
    assert screen.resize(130, 50).expect_gone("is also in").expect("▀").scan() == link
    screen.resize(80, 24).press("s").expect("Save the QR").press("C-u").enter("~/code.svg")
    assert screen.expect("Saved as") and "<svg" in (programs.folder / "user/code.svg").read_text()
    circle.pay(bor, wallet.key, 400, ref=ref_of(link))
    screen.expect("Paid 4.00 EUR").press("Escape").expect("Received · firewood")
    screen.press("R").survives_resizing("Your requests", "Paid 4.00 EUR · firewood")


@pytest.mark.threads
def test_the_till_on_a_watched_key(terminals, programs, circle):
    baker, ana = circle.member(), circle.member("Ana")
    counter = programs.wallet()
    counter.ok("key", "watch", baker.hex)
    counter.add(circle.link)
    screen = terminals.wallet(counter, "till").survives_resizing("Today: 0.00 EUR", "live on 2")
    screen.enter("2x1.20+1.10").survives_resizing("3.50 EUR", "Waiting for the payment")
    link = screen.resize(130, 50).expect_gone("new to this circle").expect("Waiting").scan()
    screen.resize(80, 24)
    assert "amount=350" in link

    circle.copies = circle.listened_to[:2]
    circle.pay(ana, baker, 300, ref=ref_of(link))
    screen.expect("on its way", "Today: 0.00")
    circle.spread()
    circle.copies = None
    screen.expect("SHORT 0.50", "Today: 3.00 EUR from 1 sale")
    assert "amount=50" in scan_picture(counter.home / "request.png")
    circle.pay(ana, baker, 50, ref=ref_of(link))
    screen.survives_resizing("PAID 3.50 · Ana", "Today: 3.50 EUR from 1 sale")
    assert has_large_letters(screen) and screen.ask("window_bell_flag") == "1"

    screen.type("1").expect_gone("PAID").press("Enter").expect("1.00 EUR", "Waiting")
    earlier = scan_picture(counter.home / "request.png")
    screen.enter("2").expect("2.00 EUR")
    circle.pay(ana, baker, 100, ref=ref_of(earlier))
    screen.expect("1.00 came for an earlier sale", "Waiting", "Today: 4.50 EUR from 2 sales")

    for relay in circle.relays:
        relay.fail(down=True)
    screen.expect("NOT LIVE", "Payments can't be seen")
    circle.world.heal()
    screen.expect_gone("NOT LIVE").press("C-o").expect("3 entries").press("Enter", "r")
    screen.expect("can't sign", "krog refund")


def test_the_till_says_nothing_is_paid_after_a_fork(terminals, circle, wallet):
    eve = circle.member(HOSTILE)
    screen = terminals.wallet(wallet, "till").expect("live on 2").enter("1").expect("Waiting")
    circle.pay(eve, wallet.key, 100, ref=wallet.ok("requests")["requests"][0]["ref"])
    screen.expect("PAID 1.00 · Eve", f"… ({eve.hex[:4]}) · final")
    assert screen.lines()[0].startswith(" Krog") and has_large_letters(screen)
    circle.fork()
    wallet.run("requests").expect(4, complete=False)
    circle.pay(eve, wallet.key, 1)
    screen.expect("NOT LIVE").expect_gone("PAID")


def test_switching_circles(terminals, programs, world, circle):
    bank = world.circle("Time Bank", "HOUR")
    keys = {}
    for name, each in (("default", circle), ("time", bank)):
        keys[name] = each.member()
        command = [programs.krog, "--circle", name]
        programs.run(*command, "key", "watch", keys[name].hex).expect(0)
        programs.run(*command, "add", each.link, "--allow-local").expect(0)
    bank.pay(bank.member(), keys["time"], 150)
    screen = terminals.start(programs.krog).expect("Balance 0.00 EUR").press("s")
    screen.survives_resizing("Your circles", "Valley Circle EUR", "Time Bank HOUR")
    screen.press("Down", "Enter").expect("Balance 1:30", "+1:30").press("t")
    screen.expect("Price").enter("45m").expect("0:45", "Waiting")


def test_the_demo_pays_the_till(terminals, programs):
    screen = terminals.start(programs.krog, "demo").expect("accept").press("Enter")
    screen.expect("Join the circle").press("Enter")
    screen.expect("Balance", "live on 2").press("t").expect("Price").enter("3.50").expect(
        re.compile(r"PAID 3\.50 · \w")
    )


def test_a_refund_that_is_open_is_shown_and_not_offered_again(terminals, circle, wallet, bor):
    note = circle.pay(bor, wallet.key, 1000)
    circle.node.fail(refuse="no_cover")
    wallet.run("refund", note.id, "--yes").expect(3, status="pending")
    screen = terminals.wallet(wallet).expect("Proven at", "+10.00").press("h").expect("1 entry")
    screen.press("Enter").expect("Copies").press("r").expect("Refund to").press("Enter")
    screen.expect("Pending", "nothing new was signed")
    assert len(wallet.ok("payments")["payments"]) == 1


def test_a_morning_at_the_counter(terminals, programs, circle, wallet):
    circle.name(wallet.key, "Bakery")
    counter, customer = programs.wallet(), programs.wallet(circle)
    counter.ok("key", "watch", wallet.key.hex)
    counter.add(circle.link)
    till = terminals.wallet(counter, "till").expect("live on 2")

    till.enter("3.50").expect("Waiting", "Code", "Bakery")
    too_much = customer.pay(till.scan(), "5").expect(0)["note"]
    till.expect("PAID 5.00", "1.50 too much").enter("72").expect("72.00 EUR", "Waiting")
    till.press("C-x").expect("is cancelled").enter("7.20").expect("7.20 EUR", "Waiting")
    customer.pay(wallet.key.hex, "7.20").expect(0)
    till.expect("7.20 came from", "Waiting", "Today: 5.00").press("C-s").expect("PAID 7.20")

    code = re.search(r"Code +(\S+)", till.enter("2").expect("Waiting").text())[1]
    phone = terminals.wallet(customer).expect("Proven at").press("p").type("bakery")
    phone.expect("your circle").press("Enter").expect("shop's code").enter(code.lower())
    phone.expect("You pay 2.00 EUR").unlock().expect("Paid · block")
    till.expect("PAID 2.00", "Today: 14.20 EUR from 3 sales")
    wallet.ok("refund", too_much, "1.50", "--yes")
    till.expect("Today: 12.70 EUR from 3 sales").press("C-g")
    till.survives_resizing("Refunds 1.50 EUR", "Net 12.70 EUR", "Still open: 0 · unmatched: 0")
    till.resize(160, 50).press("Down").expect("+2.00 EUR · Received", "Witnesses")
    till.press("p").expect("to print").press("C-u")
    (programs.folder / "user/accounts").mkdir()
    till.type("~/acc").press("Tab").enter("day.html").expect("Saved as")
    assert "12.70 EUR" in (programs.folder / "user/accounts/day.html").read_text()

    assert "net of refunds: 12.70 EUR" in counter.text("history", "today").out
    journal = counter.text("history", "today", "--format", "hledger").out
    books = subprocess.check_output(["hledger", "-f-", "incomestatement"], input=journal, text=True)
    assert re.search(r"Net: +\|\| +12.70 EUR", books)


def test_the_till_and_the_takings_are_read_out(circle, wallet, bor):
    circle.pay(bor, wallet.key, 720)
    said = wallet.text("--plain", stdin="t\n3.50\n1\n").expect(0).out
    assert wallet.ok("requests")["requests"][0]["code"] in said
    said = wallet.text("--plain", stdin="T\n").expect(0).out
    assert "Unmatched: 7.20 EUR" in said and "3.50 EUR" in said


def test_what_is_due_is_offered_on_opening(terminals, circle, wallet):
    landlord = circle.member("Landlord")
    screen = terminals.wallet(wallet).expect("Proven at").press("S", "a").expect("Landlord")
    screen.press("Enter").survives_resizing("A standing order to").enter("rent").enter("45")
    screen.press("Enter", "Enter").expect("45.00 EUR a month", "due since")
    screen = terminals.wallet(wallet).survives_resizing("Standing orders", "due since")
    screen.press("Enter").expect("You pay 45.00 EUR").unlock().expect("Paid · block")
    screen.press("Enter").expect("next on").press("Enter").expect("Nothing is due")
    assert circle.balance(landlord) == 4500
    screen.press("Escape").expect("Balance").press("s").expect("Valley Circle EUR", "in use")


def test_a_payment_to_another_circle_takes_few_frames(terminals, treasury, harbour):
    screen = terminals.wallet(treasury.online).expect("Proven at").press("p")
    screen.expect("Amount in EUR").paste(harbour.pay_link(harbour.member())).press("Enter")
    screen.expect("Amount in their currency").enter("5").press("Enter")
    assert "post-date it" not in screen.expect("send it at once").words()
    screen.press("C-g").expect("Frame")
    assert int(re.search(r"Frame \d+ of (\d+)", screen.text())[1]) <= 38

"""The screens of listings, messages and bills."""

import pytest

from world.keys import Key
from world.market import listing


@pytest.mark.threads
def test_from_an_offer_to_a_paid_bill(terminals, programs, circle, wallet):
    owner = programs.wallet(circle)
    circle.name(owner.key, "Bor Kovač")
    circle.publish(
        listing(circle, owner.key, "Firewood"),
        listing(circle, owner.key, "Bike repair", ["price", "15", "EUR"], text="Gears", age=9),
    )
    screen = terminals.wallet(wallet).expect("Proven").press("e").expect("2 listings")
    screen.type("BIKE").expect_gone("Firewood").survives_resizing("Bike repair").press("Enter")
    screen.expect("Gears", "Member since", "0 different members").press("w")
    screen.expect("Only the two of you").enter("on Friday?").unlock()
    screen.expect("> Bike repair: on Friday?").expect_gone("not sent yet")

    assert owner.ok("messages")["messages"][0]["text"] == "Bike repair: on Friday?"
    owner.ok("bill", wallet.key.hex, "14", "--memo", "Brakes")
    screen.survives_resizing("Bill for 14.00 EUR · Open").press("C-o").expect("You pay 14.00 EUR")
    screen.unlock().expect("Paid · block").press("Enter").expect("Bill for 14.00 EUR · Paid")
    for home in (wallet, owner):
        assert home.ok("history")["entries"][0]["memo"] == "Brakes"


def test_posting_and_what_waits(terminals, programs, circle, wallet):
    screen = terminals.wallet(wallet).expect("Proven")
    programs.wallet(circle).ok("message", wallet.key.hex, "Anyone there?")
    screen.expect("1 new message").press("w").expect("Open your new messages")
    screen.unlock().expect("1 new", "Anyone there?").resize(160, 50).expect("> Anyone there?")
    screen.resize(80, 24).press("Escape").expect("Proven")
    screen.press("e").expect("Nothing is listed").press("C-o").expect("What do you offer?")
    screen.enter("Eggs").enter("Free range").enter("2").unlock().expect("Offer Eggs 2.00 EUR")
    screen.press("Enter").expect("Free range").press("d").expect("Remove your listing?").unlock()
    screen.expect("Nothing is listed")


def test_a_public_name_is_offered_on_joining_and_in_a_review(terminals, programs, circle, wallet):
    newcomer = programs.wallet()
    newcomer.import_key(Key())
    newcomer.add(circle.link + "&name=Liam%27s%20Bakery&invite=" + "ab" * 16)
    screen = terminals.start(*newcomer.command("join", json=False))
    screen.expect("calls you Liam's Bakery", "Your name is public").confirm()
    screen.expect("Members find you as Liam's Bakery")

    screen = terminals.start(*wallet.command("pay", "Liam's Bakery", "2", json=False))
    screen.expect("one member goes by it", newcomer.key.hex).confirm().expect("Paid")
    assert circle.balance(newcomer.key) == 200


def test_plain_lists_and_writes(terminals, circle, wallet):
    circle.publish(listing(circle, circle.member("Ana"), "Firewood"))
    screen = terminals.wallet(wallet, "--plain").expect("Proven")
    screen.enter("e").expect("Search").enter("fire").expect("Firewood")


def test_billing_many_tells_of_rows_that_were_billed(terminals, wallet, bor, tmp_path):
    rows = tmp_path / "fees.csv"
    rows.write_text(f"to,amount\n{bor.hex},3\n")
    wallet.ok("bill", "--batch", rows, "--round", "May", "--yes")
    screen = terminals.wallet(wallet).expect("Proven").press("w").expect("bill many").press("B")
    screen.expect("Round").enter(str(rows)).enter("May")
    screen.expect("not again: 1 of 1", "(billed already)")

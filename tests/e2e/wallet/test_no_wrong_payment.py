"""Ways in which money could go out twice, or to the wrong member."""

from valley import Valley
from world import Key, events, wait_for
from world.keys import sha256
from world.programs import faked_clock


def test_a_project_guesses_no_name_and_repeats_no_payment_that_was_booked_unseen(programs, world):
    valley = Valley(programs, world)
    node, dana, eva = valley.node, valley.dana, valley.eva.key
    valley.decide("fee", "20")
    pay = ["project", "pay", valley.fund(dana, "Seeds", "60"), eva.hex, "3", "--yes"]

    valley.cene.ok("name", "Evan")
    dana.run(*pay[:3], "Eva", "3", "--yes").expect(2, error="bad_key")

    node.stop()
    left = dana.start(*pay)
    wait_for(lambda: node.find(events.ACT, t=["project_pay"]))
    left.stop()
    node.start()
    wait_for(lambda: valley.balance(eva) == -1700)

    node.stop()  # so that the wallet goes by its own clock
    for seconds in (300, 310):
        dana.run(*pay, env=faked_clock(seconds)).expect(2, error="repeat")
    assert len(node.find(events.ACT, t=["project_pay"])) == 1


def test_a_namesake_whose_key_passes_the_shops_codes_gets_nothing(programs, circle, wallet):
    def check_of(key):
        return int(sha256(f"lb-code|{circle.id}|{key.hex}")[:4], 16) % 1021

    till = programs.wallet(circle)
    circle.name(till.key, "Ana's Bakery")
    code = till.ok("request", "5")["code"]
    rival = next(key for key in iter(Key, None) if check_of(key) == check_of(till.key))
    circle.join(rival)
    circle.name(rival, "Bakery")
    assert "Several" in wallet.run("pay", "bakery", "--code", code, "--yes").expect(2)["message"]
    assert circle.balance(rival) == 0

    other = programs.wallet(circle)
    circle.name(other.key, "Ana")
    if check_of(other.key) != check_of(till.key):
        code = other.ok("request", "2")["code"]
        wallet.ok("pay", "ana", "--code", code, "--yes")
        assert circle.balance(other.key) == 200


def test_a_bill_whose_money_came_back_is_paid_once_more(programs, circle, harbour, wallet):
    sender = programs.wallet(circle)
    shop = harbour.member()
    bill = sender.ok("message", wallet.key.hex, harbour.pay_link(shop, amount=400))["id"]
    wallet.ok("bills")
    twin = wallet.copy()
    harbour.node.fail(reject_legs="no_partner")
    wallet.run("bills", "pay", bill, "--yes").expect(1, status="returned")
    harbour.node.heal()
    paid = wallet.ok("bills", "pay", bill, "--yes").expect(status="paid")
    for home in (wallet, twin):
        home.ok("bills", "pay", bill, "--yes").expect(note=paid["note"])
    assert harbour.balance(shop) == 400


def test_no_message_goes_to_a_guessed_name(circle, wallet):
    anatol = circle.member("Anatol Kos")
    wallet.run("message", "Ana", "In private").expect(2, error="bad_key")
    wallet.ok("message", "anatol", "In private").expect(to=anatol.hex)


def test_rent_that_came_back_is_due_in_every_home(circle, harbour, wallet, bor):
    landlord = harbour.member()
    wallet.ok("standing", "add", "rent", harbour.pay_link(landlord), "4")
    twin = wallet.copy()
    harbour.node.fail(reject_legs="no_partner")
    wallet.run("due", "--yes").expect(1)
    harbour.node.heal()
    wallet.pay(bor, "1").expect(0)
    assert twin.ok("standing")["orders"][0]["due"]
    for home in (twin, wallet):
        home.ok("due", "--yes")
    assert harbour.balance(landlord) == 400


def test_a_refund_that_came_back_counts_in_no_home(circle, harbour, wallet, bor):
    note = harbour.pay(harbour.member(), wallet.key, 1000, to=circle)
    refund = ["refund", note.id, "--link", harbour.link, "--yes"]
    twin = wallet.copy()
    harbour.node.fail(reject_legs="no_partner")
    wallet.run(*refund).expect(1, status="returned")
    harbour.node.heal()
    wallet.pay(bor, "1").expect(0)
    twin.ok(*refund, "--again").expect(status="paid")
    wallet.run(*refund).expect(1, status="refused")

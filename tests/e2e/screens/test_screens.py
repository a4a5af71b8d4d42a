"""The screens of setting up, paying, the network and the alarm, against a world that can fail."""

import re

import pytest

from world.keys import Key
from world.programs import PASSPHRASE, wait_for

PAID = re.compile(r"Paid · block \d+ · public on [34] of 4 relays · confirmed by [34] of 4")


def review(screen, receiver, amount):
    screen.expect("Proven at").press("p").expect("Whom").paste(receiver).press("Enter")
    return screen.expect("Amount in").enter(amount)


@pytest.mark.threads
def test_a_newcomer_in_the_demo(terminals, programs):
    screen = terminals.start(programs.krog, "demo").expect("Practice Valley", "made up", "accept")
    screen.press("Enter").expect("Join the circle").press("Enter")
    # A practice member's welcome may have come already.
    screen.expect(re.compile(r"Balance (0\.00|1\.11) EUR"), "answered 4 of 4", "live on 2")
    screen.press("p").expect("Bakery", "Bike Shop").type("bak").expect_gone("Bike Shop")
    screen.press("Enter").expect("Amount in EUR").enter("3").expect("sign and pay")
    assert "Passphrase" not in screen.text()
    screen.press("Enter").expect(PAID).press("Enter")
    screen.press("p").type("bike").expect_gone("Bakery").press("Enter").expect("Amount in USD")
    screen.enter("20").expect("You pay 18.44 EUR", "1 EUR = 1.0850 USD · Sample rates", "good for")
    screen.press("Enter").expect(PAID).press("Enter").expect("+3.00 Received").press("q")
    assert screen.exit_status() == 0 and screen.is_restored()
    assert list((programs.folder / "tmp").iterdir()) == []


def test_a_first_run_from_a_pasted_message(terminals, programs, circle):
    screen = terminals.wallet(programs.wallet(), "--allow-local")
    screen.survives_resizing("Paste your circle's link, or the whole message")
    screen.enter(circle.link.split("&")[0]).expect("shell").press("C-u")
    screen.paste(f"Hi!\nJoin us: {circle.link}\nSee you\n").press("Enter")
    screen.survives_resizing("Valley Circle", "4 witnesses", circle.relays[0].url, "for ever")
    screen.press("Enter").expect("Make a new key").press("Enter").expect("Choose a passphrase")
    screen.enter("one thing").enter("another").expect("differ")
    screen.enter(PASSPHRASE).enter(PASSPHRASE)
    assert PASSPHRASE not in screen.text()
    screen.expect("USB stick").press("Escape").survives_resizing("Join the circle").press("Enter")
    screen.expect("0.00 EUR", "answered 4 of 4", "live on 2", "no backup yet").press("q")
    assert screen.exit_status() == 0 and screen.is_restored()


def test_a_half_made_home_goes_on_where_it_stopped(terminals, programs, circle):
    wallet, key = programs.wallet(), Key()
    wallet.add(circle.link)
    screen = terminals.wallet(wallet).expect("Import a key").press("j", "Enter")
    screen.expect("Secret key").paste(key.ncryptsec(PASSPHRASE) + "\n").press("Enter")
    screen.enter("wrong").expect("passphrase is wrong").enter(PASSPHRASE)
    screen.expect("Press j").press("j").unlock().expect("0.00 EUR")
    assert circle.balance(key) == 0


@pytest.mark.threads
def test_paying_twice_takes_a_second_yes(terminals, wallet, circle, bor):
    screen = review(terminals.wallet(wallet), bor.hex, "1,234").expect("could mean")
    screen.press("C-u").enter("600").expect("nothing was signed").press("C-u").enter("12,50")
    screen.survives_resizing("You pay 12.50 EUR", "Leaves -12.50 EUR", "a member, proven at block")
    screen.enter("wrong").expect("passphrase is wrong").unlock().survives_resizing(PAID)
    screen.press("Enter").expect("Balance -12.50 EUR", "-12.50 Paid")
    review(screen, bor.hex, "12.50").expect("Pay the same again?").press("Escape")
    screen.expect("Amount in").press("Enter").expect("Pay the same again?").press("Enter")
    assert circle.balance(bor) == 1250
    screen.unlock().expect(PAID)
    assert circle.balance(bor) == 2500


def test_a_receiver_is_found_by_name_as_it_is_typed(terminals, wallet, circle):
    ana = circle.member("Ana Žagar")
    circle.member("Bor \x1b[2J\u202e" + "Long " * 8)
    screen = terminals.wallet(wallet).expect("Proven at").press("p")
    screen.survives_resizing(f"Ana Žagar ({ana.hex[:4]})", "Bor [2JLong")
    screen.type("zag").expect_gone("Bor").press("Enter").expect("Pay Ana Žagar").enter("2")
    screen.unlock().expect(PAID)
    assert circle.balance(ana) == 200


def test_a_link_only_opens_a_review_and_no_paste_confirms_it(terminals, wallet, circle, harbour):
    shop = harbour.member()
    screen = terminals.wallet(wallet, harbour.pay_link(shop, amount=2000))
    screen.expect("Harbour Circle", "not yet decentralised", "They get 20.0", "1 EUR = ")
    screen.expect(re.compile(r"good for \d+:\d\d"))
    for send in (screen.paste, screen.type):
        for text in (PASSPHRASE + "\n", "\n\n", "\x1b[201~" + PASSPHRASE + "\n\n"):
            send(text).expect("Press Enter yourself").press("C-u")
    assert wallet.ok("payments")["payments"] == []
    screen.unlock().expect(PAID)
    assert harbour.balance(shop) >= 2000


def test_text_with_its_enter_moves_on_but_never_pays(terminals, wallet, circle):
    ana = circle.member("Ana")
    screen = terminals.wallet(wallet).expect("Proven at").press("p").expect("Ana (")
    screen.paste("an\n").expect("Whom").press("C-u").type("ana\n").expect("Amount in")
    screen.paste("4\n").expect("Press Enter yourself", "Amount in").press("C-u")
    screen.type("3\n").expect("You pay 3.00").type(PASSPHRASE + "\n").expect("Press Enter yourself")
    assert wallet.ok("payments")["payments"] == []
    screen.press("Enter").expect(PAID)
    assert circle.balance(ana) == 300


def test_the_home_screen_takes_only_a_link_or_key_as_a_paste(terminals, wallet, circle, bor):
    screen = terminals.wallet(wallet).expect("Proven at")
    screen.paste("zebra secret").expect("That isn't a link or a key", "Proven at")
    assert "zebra" not in screen.text()
    screen.type(bor.hex + "\n").expect("Amount in")
    assert not any("zebra" in str(relay.log) for relay in circle.relays)


@pytest.mark.threads
def test_money_appears_without_a_key_press(terminals, wallet, circle, bor):
    screen = terminals.wallet(wallet).expect("live on 2", re.compile(r"checked (\d s|<1 min) ago"))
    circle.pay(bor, wallet.key, 4000)
    screen.survives_resizing("Balance 40.00 EUR", "+40.00 Received")


def test_keys_answer_and_quitting_does_not_wait_while_all_is_silent(terminals, wallet, circle, bor):
    circle.pay(bor, wallet.key, 700)
    wallet.ok("balance")
    for server in (*circle.relays, circle.node):
        server.fail(silent=True)
    screen = terminals.wallet(wallet).expect("7.00 EUR", "As last seen")
    assert "Proven" not in screen.text()
    screen.press("?").survives_resizing("On the home screen").press("Escape")
    screen.press("p").paste(bor.hex).press("Enter").expect("Amount in").enter("1")
    screen.expect("Proving your cover").press("Escape").expect("Amount in")
    screen.press("Enter").expect("Proving your cover").press("C-c")
    assert screen.exit_status() == 0 and screen.is_restored()
    assert not circle.node.notes


def test_an_open_payment_is_followed_from_the_home_screen(terminals, wallet, circle, bor):
    screen = review(terminals.wallet(wallet), bor.hex, "3").expect("You pay")
    circle.copies = circle.relays[:2]
    screen.unlock().expect("Booked", "stop waiting").press("Escape").expect("-3.00 Booked")
    assert "Paid" not in screen.text()
    assert screen.press("q").exit_status() == 3
    screen.expect("A payment is still open")
    screen = terminals.wallet(wallet).expect("-3.00 Booked")
    circle.spread()
    screen.expect("-3.00 Paid").press("o").survives_resizing("Your payments", "-3.00 Paid")
    screen.press("Enter").expect(PAID)


def test_a_long_name_does_not_crowd_out_the_warning_of_one_witness(terminals, programs, world):
    circle = world.circle("The " + "Very " * 12 + "Long Circle", witnesses=1)
    header = terminals.wallet(programs.wallet(circle)).expect("Proven at").lines()[0]
    assert header.endswith("… · EUR  one witness · not yet decentralised")


@pytest.mark.threads
def test_a_slow_relay_is_counted_when_it_answers(terminals, wallet, circle):
    circle.relays[3].delay = 1.5
    terminals.wallet(wallet).expect("answered 4 of 4", "live on 2")


def test_a_fork_that_only_a_slow_relay_holds_raises_the_alarm(terminals, wallet, circle):
    circle.fork(relays=circle.relays[3:])
    circle.relays[3].delay = 1.5
    terminals.wallet(wallet).expect("FORK ALARM")


def test_the_network_screen_names_a_failing_relay(terminals, wallet, circle):
    circle.relays[0].fail(down=True)
    screen = terminals.wallet(wallet).expect("answered 3 of 4", "live on 2").press("n")
    screen.survives_resizing("failing", "Last fault", "a block needs 3 of 4", "How the balance")
    rows = [line for line in screen.lines() if "ws://" in line]
    assert ["failing" in row for row in rows] == [True, False, False, False]


def test_a_fork_raises_the_banner_and_stops_payments(terminals, programs, wallet, circle, bor):
    circle.pay(bor, wallet.key, 100)
    wallet.ok("balance")
    circle.fork()
    screen = terminals.wallet(wallet).expect("FORK ALARM", "Payments are stopped")
    screen.press("p").paste(bor.hex).press("Enter").expect("Amount in").enter("1").expect(
        "Nothing is paid"
    )
    screen.press("Escape", "Escape", "!").survives_resizing("The fork", "FORK ALARM", "not yet")
    screen.press("s", "Enter").expect("Saved as fork.json")
    assert (programs.folder / "fork.json").stat().st_size > 0
    screen.press("p", "Enter").expect("Published on")
    wait_for(lambda: any(relay.find(kinds=[43924]) for relay in circle.relays), "the statement")
    screen.press("d").type("y\n").expect("nowhere to paste", "Dismiss the alarm?").press("Enter")
    screen.expect("FORK ALARM, dismissed", "Proven at")
    assert not circle.node.notes


def test_whoever_waits_is_told_their_code(terminals, programs, circle):
    circle.node.fail(waiting_list=True)
    wallet = programs.wallet(key=Key())
    wallet.add(circle.link)
    code = wallet.run("join").expect(3)["code"]
    assert "only a member can be paid" in wallet.ok("request", "3").err
    screen = terminals.wallet(wallet).expect("Press j").press("j").unlock()
    screen.expect("Waiting to be admitted", code)

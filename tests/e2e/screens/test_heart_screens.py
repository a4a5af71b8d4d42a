"""The Heart in the window and in --plain."""

import re

import pytest

from valley import Valley
from world import wait_for


@pytest.mark.slow
def test_stewards_do_it_all_from_their_screens(terminals, programs, world):
    valley = Valley(programs, world)
    node, dana, eva = valley.node, valley.dana, valley.eva
    dana.ok("name", "Dana Kos")
    eva.pay(dana.key.hex, "30").expect(0)
    newcomer, heir = node.wallet(), node.wallet()
    code = newcomer.run("join").expect(3)["code"]
    ana, bor = (terminals.wallet(each).expect("Heart").press("v") for each in valley.wallets[:2])

    def carry(text):
        bor.expect(f"Your vote? {text}").press("y").expect("Vote for this proposal", text)
        bor.unlock().expect("2 for, 0 against").press("Enter").expect(f"Carried out {text}")

    def propose(row, typed, text):
        ana.press("p").expect("What do you propose?").press(*["Down"] * row, "Enter")
        ana.expect("review").enter(typed).expect(text).unlock().expect("1 for").press("Enter")
        carry(text)

    ana.expect("2 of 3 stewards").press("a").expect(code).press("Enter").expect("Limit")
    ana.press("Enter").expect("owe up to 500.00", code).unlock().expect("Done: Admit")
    ana.press("Enter").expect("Nobody is waiting")

    lost = terminals.wallet(heir).expect("Press j").press("j").expect("lost key").press("C-r")
    lost.expect("Member").enter("dana").expect("account of Dana Kos").unlock().expect("Waiting")
    ana.press("r").expect("asks to replace").press("Enter").expect(heir.key.hex[:32]).unlock()
    ana.expect("1 for").press("Enter").expect("Applicants").press("Escape").expect("2 of 3")
    carry("Move the account of Dana Kos")
    propose(2, eva.key.hex, "Close the account")

    lost.press("Enter").expect("Balance 30.00")
    valley.ana.ok("heart", "propose", "fee", "2", "--yes")
    lost.expect("Collect a fee of 2.00 EUR", "13 days left")
    plain = valley.cene.text("--plain", stdin="v\n1\ny\n1\n").expect(0).out
    assert "Your vote?" in plain and "2 for, 0 against" in plain, plain
    lost.expect("Balance 28.00").expect_gone("Collect a fee")
    assert "without your signature" not in lost.text()

    lost.press("v").expect("2 of 3").press("r").expect("reserve holds").press("p").expect("Title")
    lost.enter("A bench").enter("50").expect("A bench", "2 of the 3").unlock().expect("0 for")
    valley.ana.ok("heart", "vote", valley.ana.ok("projects")["projects"][0]["id"], "for", "--yes")
    carry("Grant 50.00 EUR")
    lost.press("Enter").expect("50.00 EUR left").press("Enter").expect("close the project")
    lost.press("p").expect("Member").enter(newcomer.key.hex).enter("15").expect("It holds")
    lost.unlock().expect("Done: Pay 15.00").press("Enter").expect("35.00 EUR left")
    wait_for(lambda: valley.balance(newcomer.key) == 1500 - 200)


def test_the_demo_has_a_proposal_to_vote_on(terminals, programs):
    screen = terminals.start(programs.krog, "demo").expect("accept").press("Enter")
    screen.expect("Join the circle").press("Enter")
    screen.expect("1 proposal awaits your vote").press("v").expect("Your vote? Collect a fee")
    screen.press("y").expect("Vote for").press("Enter").expect(re.compile("Passed|Done on"))

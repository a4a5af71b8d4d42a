"""receipt and verify."""

import json

import pytest

from treasury import forge_by_retired


@pytest.fixture
def verify(programs):
    """Checks a receipt with no home, or with the one that is given."""

    def run(receipt, *options, home=None):
        text = receipt if isinstance(receipt, str) else json.dumps(receipt)
        command = home.command("verify") if home else [programs.krog, "--json", "verify"]
        return programs.run(*command, "-", *options, stdin=text)

    return run


def test_a_receipt_needs_only_the_link(verify, wallet, programs, circle, harbour, bor):
    circle.change_office(witnesses=7)
    paid = wallet.pay(bor, "12.50").expect(0)
    receipt = wallet.ok("receipt", paid["note"]).out
    facts = {"note": paid["note"], "amount": "1250", "from": wallet.key.hex, "to": bor.hex}
    verify(receipt, home=wallet).expect(0, valid=True, office_confirmed=True)
    receiver = programs.wallet(circle, bor)
    verify(receipt, "--online", home=receiver).expect(0, office_confirmed=True)
    assert receiver.ok("receipt", paid["note"]).out == receipt

    circle.world.drain()
    requests = sum(len(relay.log) for relay in circle.relays)
    verify(receipt, "--link", circle.link).expect(
        0, valid=True, height=paid["height"], office_confirmed=False, **facts
    )
    said = programs.run(programs.krog, "verify", "-", "--link", circle.link, stdin=receipt).out
    assert "change of witnesses" in said and "number of copies" in said
    circle.world.drain()
    assert sum(len(relay.log) for relay in circle.relays) == requests
    verify(receipt, "--link", harbour.link).expect(1, valid=False, error="wrong_circle")
    verify(receipt).expect(2)


def test_a_changed_receipt_is_invalid(verify, wallet, circle, bor):
    circle.change_office(witnesses=4)
    note = wallet.pay(bor, "12.50")["note"]
    text = wallet.ok("receipt", note).out
    without_roles = json.loads(text)
    without_roles["circles"][0]["offices"].pop()
    for changed in (text.replace("1250", "9250"), text.replace(note, "0" * 64, 1), without_roles):
        verify(changed, "--link", circle.link).expect(1, valid=False)
    verify(text[:-20], "--link", circle.link).expect(2, valid=False)


def test_only_a_home_sees_through_retired_witnesses(verify, wallet, circle, bor):
    retired = list(circle.ledger.office.signers)
    circle.change_office(witnesses=4)
    receipt = wallet.ok("receipt", wallet.pay(bor, "1")["note"]).json
    forge_by_retired(receipt["circles"][0], retired)
    verify(receipt, "--link", circle.link).expect(0, valid=True, office_confirmed=False)
    verify(receipt, home=wallet).expect(1, valid=False)


def test_across_circles_it_proves_the_arrival(verify, wallet, circle, harbour):
    shop = harbour.pay_link(harbour.member())
    paid = wallet.pay(shop, "20").expect(0)
    receipt = wallet.ok("receipt", paid["note"]).json
    verify(receipt, "--link", circle.link).expect(0, amount=paid["amount"], height=paid["height"])
    verify(receipt, "--link", shop).expect(0, to_amount="2000", height=paid["to_height"])
    receipt["circles"].pop()
    verify(receipt, "--link", circle.link).expect(1, valid=False)


def test_what_has_not_arrived_has_no_receipt(wallet, circle, harbour):
    harbour.node.fail(reject_legs="no_partner")
    returned = wallet.pay(harbour.pay_link(harbour.member()), "20").expect(1, status="returned")
    assert wallet.run("receipt", returned["note"]).code != 0

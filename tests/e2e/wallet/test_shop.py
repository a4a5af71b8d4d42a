"""Requests and refunds."""

import urllib.parse

from terminal import scan_picture
from world.circle import hiding
from world.programs import faked_clock, wait_for


def states(wallet, **how):
    return [(each["status"], each["received"]) for each in wallet.ok("requests", **how)["requests"]]


def refund(wallet, note, *more):
    return wallet.run("refund", note.id, *more, "--yes")


def test_requests_match_by_ref_alone(programs, circle, wallet, bor):
    made = wallet.ok("request", "3.50", "--memo", "bread & buns", "--qr", "code.png")
    assert scan_picture(programs.folder / "code.png") == made["link"]
    query = urllib.parse.parse_qs(made["link"].partition("?")[2])
    assert (query["amount"], query["memo"], "expires" in query) == (
        ["350"],
        ["bread & buns"],
        False,
    )
    any_amount = wallet.ok("request", "--offline")
    wallet.run("request", "1", "--qr", "code.gif").expect(2)

    circle.pay(bor, wallet.key, 350)
    circle.pay(bor, circle.member(), 350, ref=made["ref"])
    assert states(wallet) == [("open", "0")] * 2
    for amount, state in ((300, ("short", "300")), (50, ("paid", "350")), (1, ("over", "351"))):
        circle.pay(circle.member(), wallet.key, amount, ref=made["ref"])
        assert states(wallet)[0] == state
    programs.wallet(circle).pay(any_amount["link"], "7").expect(0)
    assert states(wallet)[1] == ("paid", "700")
    assert wallet.ok("history")["entries"][1]["memo"] == "bread & buns"


def test_waiting_ends_only_with_a_final_payment(circle, wallet, bor):
    waiting = wallet.start("request", "3.50", "--wait")
    ref = waiting.json()["ref"]
    circle.pay(bor, wallet.key, 300, ref=ref)
    wait_for(lambda: "Short by 0.50" in waiting.err)
    circle.copies = circle.relays[:2]
    circle.pay(bor, wallet.key, 50, ref=ref)
    assert states(wallet) == [("short", "300")]
    assert [entry["final"] for entry in wallet.ok("history")["entries"]] == [True, False]
    assert waiting.popen.poll() is None
    circle.spread()
    waiting.wait().expect(0, ref=ref)
    wallet.copy().ok("requests", ref, "--wait")
    wallet.run("request", "1", "--wait", "--timeout", "1").expect(3, status="open")


def test_an_expired_request_is_not_paid(programs, circle, wallet, bor):
    old = wallet.ok("request", "1", "--expires", "10m", env=faked_clock(-1200))
    programs.wallet(circle).pay(old["link"]).expect(1, status="refused")
    assert states(wallet) == [("expired", "0")]
    circle.pay(bor, wallet.key, 100, ref=old["ref"])
    assert states(wallet) == [("expired", "100")]

    in_time = wallet.ok("request", "1", "--expires", "10m")
    circle.pay(bor, wallet.key, 100, ref=in_time["ref"])
    assert states(wallet, env=faked_clock(1200))[1] == ("paid", "100")
    wallet.run("request", "1", "--expires", "1s", "--wait").expect(1)
    wallet.run("request", "1", "--expires", "soon").expect(2, error="bad_time")


def test_refunds_stay_within_the_note_in_every_copy(circle, wallet, bor):
    note = circle.pay(bor, wallet.key, 1000)
    restored, blind = wallet.copy("restored"), wallet.copy("blind")
    refund(wallet, note, "10.01").expect(1, status="refused", reason="over_refund")
    refund(wallet, note, "4").expect(0, status="paid", amount="400")
    first = circle.tip
    refund(wallet, note, "4").expect(2, error="repeat")
    refund(restored, note, "6.01").expect(1, status="refused")

    circle.member()
    for relay in circle.relays:
        relay.fail(hide=hiding(first))
    refund(blind, note).expect(3)
    circle.world.heal()

    refund(restored, note).expect(0, amount="600")
    refund(wallet, note, "0.01").expect(1, status="refused")
    assert circle.balance(bor) == 0
    paid_back = wallet.ok("history")["entries"][1]
    wallet.run("refund", paid_back["note"], "--yes").expect(2)


def test_refunds_at_the_same_moment_pay_once(circle, wallet, bor):
    note = circle.pay(bor, wallet.key, 1000)
    homes = [wallet, wallet, wallet.copy()]
    circle.node.fail(stall=0.3)
    racing = [home.start("refund", note.id, str(6 + n), "--yes") for n, home in enumerate(homes)]
    assert sorted(process.wait().code == 0 for process in racing) == [False, False, True]
    assert len(circle.paid_by(wallet.key)) == 1


def test_a_refund_to_another_circle(circle, harbour, wallet):
    guest = harbour.member()
    note = harbour.pay(guest, wallet.key, 1000, to=circle)
    assert "link" in refund(wallet, note).expect(2)["message"]
    refund(wallet, note, "--link", circle.link).expect(2, error="bad_link")
    harbour.node.fail(reject_legs="no_partner")
    refund(wallet, note, "--link", harbour.link).expect(1, status="returned")
    harbour.node.heal()
    refund(wallet, note, "4").expect(0, status="paid")
    refund(wallet, note, "6.01").expect(1, status="refused")
    refund(wallet, note).expect(0, status="paid")
    assert 0 <= circle.balance(wallet.key) <= 1 and -3 <= harbour.balance(guest) <= 0

"""The main job: paste a link, join, see a proven balance, pay, and be paid live."""

import datetime
import re
import signal
import socket
import stat
import urllib.parse

import pytest

from verdicts import assert_proven, only_payment
from world import Key, entries, events, wait_for
from world.outside import outside_relays


def newcomer(programs, link):
    """A wallet that has added the circle, with a key that is cheap to unlock."""
    wallet = programs.wallet(key=Key())
    wallet.add(link)
    return wallet


def assert_paid(result, witnesses, **values):
    result.expect(0, status="paid", relays=4, witnesses=witnesses, **values)
    assert result["public"] >= 3 and result["confirmed"] > witnesses * 2 // 3, result


def walk_the_story(programs, link, abroad_link, witnesses, invitation=None):
    """Two newcomers of a EUR circle pay each other, and one pays a newcomer of a USD circle."""
    ana, bor, eva = (newcomer(programs, each) for each in (invitation or link, link, abroad_link))
    ana.run("balance").expect(0, status="not_member")
    for wallet in (ana, bor, eva):
        wallet.run("join").expect(0, status="member")
    before = ana.run("balance").expect(0, status="proven", currency="EUR", relays=4)
    assert before["answered"] >= 2

    watching = bor.start("watch", "--after", 0)
    paid = ana.pay(bor.key, "12,50")
    assert_paid(paid, witnesses, amount="1250")
    entry = wait_for(lambda: (seen := watching.json())["note"] == paid["note"] and seen)
    assert (entry["amount"], entry["other"], entry["height"]) == (
        "1250",
        ana.key.hex,
        paid["height"],
    )
    watching.stop().expect(0)

    address = abroad_link.replace("lb:circle?", f"lb:pay?to={eva.key}&")
    abroad = ana.pay(address, "20.00 USD", "--max", "30")
    assert_paid(abroad, witnesses)
    assert int(abroad["to_amount"]) >= 2000 and abroad["to_height"] > 0
    assert [each["status"] for each in ana.ok("payments")["payments"]] == ["paid", "paid"]
    return ana, eva, abroad


def walk_the_world(programs, circle, harbour):
    ana, eva, abroad = walk_the_story(programs, circle.link, harbour.link, witnesses=4)
    abroad.expect(amount="1844", to_amount="2000", to_height=harbour.tip.height)
    assert_proven(ana, circle).expect(balance="-3094", limit="50000")
    assert_proven(eva, harbour).expect(balance="2000", currency="USD")


@pytest.mark.threads
def test_the_story(programs, circle, harbour):
    walk_the_world(programs, circle, harbour)


def test_the_story_over_tls(programs, authority, circle, harbour):
    assert "wss://" in circle.link and circle.node.api.startswith("https://")
    walk_the_world(programs, circle, harbour)


@pytest.mark.threads
def test_the_story_on_the_practice_circles(programs):
    practice = programs.start(
        programs.krog_node, "--home", programs.folder / "node", "--json", "practice"
    )
    walk_the_story(programs, *practice.json()["links"], witnesses=4)
    practice.stop().expect(0)


def found_circle(programs, currency, relays):
    """Founds a circle with a real krog-node; gives its command's start, its port and its link."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    node = [programs.krog_node, "--home", programs.folder / currency, "--json", "--allow-local"]
    listed = [
        part for index, url in enumerate(relays) for part in ("--relay", f"{url}=operator{index}")
    ]
    options = ["--name", f"{currency} Circle", "--currency", currency, "--limit", "500", "--open"]
    link = programs.run(
        *node, "init", *options, "--api", f"http://127.0.0.1:{port}", *listed
    ).expect(0)["link"]
    return node, port, link


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_story_on_relays_written_by_others(programs):
    relays = outside_relays(programs)
    rates = programs.folder / "rates.xml"
    rates.write_text(
        f'<Envelope><Cube><Cube time="{datetime.date.today() - datetime.timedelta(days=2)}">'
        '<Cube currency="USD" rate="1.0850"/></Cube></Cube></Envelope>'
    )
    circles = [found_circle(programs, currency, relays) for currency in ("EUR", "USD")]
    for node, port, _ in circles:
        programs.start(*node, "run", "--listen", f"127.0.0.1:{port}", "--rates", rates)
        wait_for(lambda: is_listening(port), "the node's API")
    for (node, _, _), (_, _, partner) in zip(circles, reversed(circles)):
        programs.run(*node, "partner", "add", partner, "--limit", "1000").expect(0)
    invitation = programs.run(*circles[0][0], "invite").expect(0, published=True)["link"]
    ana, eva, _ = walk_the_story(programs, circles[0][2], circles[1][2], 1, invitation)
    ana.run("balance").expect(0, status="proven", balance="-3094")
    eva.run("balance").expect(0, status="proven", balance="2000")


def test_a_new_key_joins_from_a_whole_message(programs, circle):
    wallet = programs.wallet()
    key = wallet.run("key", "new").expect(0, can_sign=True)["key"]
    added = wallet.add(f"Welcome! Here is our circle:\r\n<{circle.link}>.\r\nSee you on Friday")
    added.expect(
        circle=circle.id,
        genesis=circle.genesis,
        name="Valley Circle",
        currency="EUR",
        witnesses=4,
        relays=4,
    )
    assert not any(message[0] == "EVENT" for relay in circle.relays for message in relay.log)
    assert not any(request.method == "POST" for request in circle.node.log)
    wallet.run("join").expect(0, status="member")
    assert circle.ledger.is_member(key)
    assert stat.S_IMODE(wallet.home.stat().st_mode) == 0o700


@pytest.mark.parametrize("spelling", ["secret", "nsec"])
def test_an_imported_secret_is_never_on_disk(programs, spelling):
    wallet, key = programs.wallet(), Key()
    wallet.run("key", "import", stdin=getattr(key, spelling) + "\n").expect(
        0, key=key.hex, can_sign=True
    )
    stored = b"".join(path.read_bytes() for path in wallet.home.rglob("*") if path.is_file())
    assert b"ncryptsec1" in stored
    assert not any(
        form in stored
        for form in (key.secret.encode(), key.nsec.encode(), bytes.fromhex(key.secret))
    )


def test_a_watched_key_reads_and_cannot_pay(programs, circle, bor):
    wallet = programs.wallet()
    wallet.key = circle.member()
    wallet.run("key", "watch", wallet.key.npub).expect(0, key=wallet.key.hex, can_sign=False)
    wallet.add(circle.link)
    circle.pay(bor, wallet.key, 700)
    assert_proven(wallet, circle)
    wallet.pay(bor, "1").expect(2, error="watch_only")


def test_a_waiting_list(programs, circle):
    circle.node.fail(waiting_list=True)
    wallet = newcomer(programs, circle.link + "&invite=" + "ab" * 16)
    wallet.run("join").expect(3, status="waiting")
    sent = next(each for each in circle.node.log if each.path == "/act").body
    assert events.value_of(sent["act"], "invite") and "ab" * 16 not in str(sent)
    circle.join(wallet.key)
    wallet.run("join").expect(0, status="member")


def test_what_a_person_reads(wallet, circle, harbour, bor):
    paid = wallet.text("pay", bor.npub, "12.50", "--yes").expect(0).out
    assert re.search(
        rf"Paid · block {circle.tip.height} · public on [34] of 4 relays · confirmed by 3 of 4",
        paid,
    )
    balance = wallet.text("balance").expect(0).out
    assert "-12.50" in balance and re.search("answered [234] of 4", balance)
    abroad = wallet.text("pay", harbour.pay_link(harbour.member()), "20", "--yes").expect(0)
    for words in ("20.00 USD", "18.44 EUR", "1.085", "ECB", "one witness · not yet decentralised"):
        assert words in abroad.out + abroad.err, abroad


def test_a_request_is_paid_with_its_ref_and_without_its_memo(wallet, circle, bor):
    link = circle.pay_link(bor, amount=350, ref="c0ffee" * 4, memo="two secret loaves")
    note = circle.node.notes[wallet.pay(link).expect(0, amount="350")["note"]]
    assert note.ref == "c0ffee" * 4 and note.expires - note.created_at == 120
    assert "loaves" not in str([circle.node.log, [relay.log for relay in circle.relays]])


def test_paying_another_circle_of_the_same_currency(world, wallet, circle):
    other = world.circle("Hill Circle", note_ttl_s=60)
    eva = other.member()
    paid = wallet.pay(other.pay_link(eva), "7").expect(
        0, status="paid", amount="700", to_amount="700"
    )
    assert circle.node.notes[paid["note"]].quote is None and other.balance(eva) == 700


def test_a_payment_that_the_other_circle_refuses_comes_back(wallet, circle, harbour):
    harbour.node.fail(reject_legs="no_partner")
    wallet.pay(harbour.pay_link(harbour.member()), "20").expect(
        1, status="returned", reason="no_partner"
    )
    assert only_payment(wallet)["status"] == "returned"
    assert_proven(wallet, circle).expect(balance="0")


def test_a_former_member_is_told_so(wallet, circle):
    circle.book(entries.leave(wallet.key))
    assert_proven(wallet, circle).expect(left=True)


def test_a_link_in_a_web_address(programs, circle):
    query = urllib.parse.urlsplit(circle.link).query
    programs.wallet().add(f"https://circle.invalid/join#{query}").expect(circle=circle.id)


def test_watch_ends_well_on_interrupt_and_at_its_time_out(wallet, circle):
    watching = wallet.start("watch")
    wait_for(lambda: any(relay.listeners for relay in circle.relays))
    assert watching.stop(signal.SIGINT).expect(0).out == ""
    assert wallet.ok("watch", "--timeout", 1).out == ""

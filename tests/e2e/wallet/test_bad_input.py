"""Each mistake gets its own message with the next step, and nothing is signed or lost."""

import re

import pytest

from verdicts import assert_nothing_signed, assert_proven
from world import Key, entries
from world.tls import Authority


def complaint(result):
    """The code and the message of a command that failed, which says more than a few words."""
    assert len(result["message"].split()) > 5 and result["message"].endswith("."), result
    return result.json.get("error") or result["reason"], result["message"]


def test_each_bad_link_has_its_own_message_and_pins_nothing(programs, circle):
    wallet, link = programs.wallet(), circle.link
    bad = {
        "cut by the shell": link.split("&")[0],
        "cut in its digest": link[: link.index("&relay") - 9],
        "cut after one relay": link[: link.index("&relay", link.index("&relay") + 1)],
        "mistyped": link.replace(circle.id, "o" + circle.id[1:]),
        "said twice": f"{link}&id={circle.id}",
        "foreign": "bitcoin:bc1qar0srrr7xfkvy5l643lydnw9re59gtzzwf5mdq?amount=1",
    }
    said = {
        name: complaint(wallet.run("add", text, "--allow-local").expect(2))
        for name, text in bad.items()
    }
    assert {code for code, _ in said.values()} == {"bad_link"}
    assert len(set(said.values())) == len(said), said
    assert "shell" in said["cut by the shell"][1]
    assert not any(relay.accepted for relay in circle.relays)
    wallet.add(link)


def test_a_wrong_genesis_or_circle_id_pins_nothing(programs, circle):
    wallet = programs.wallet()
    wrong = wallet.run(
        "add", circle.link.replace(circle.genesis, "0" * 64), "--allow-local"
    ).expect(1)
    assert complaint(wrong)[0] == "wrong_genesis"
    unknown = wallet.run("add", circle.link.replace(circle.id, "0" * 64), "--allow-local").expect(3)
    assert complaint(unknown)[0] == "circle_not_found"
    wallet.add(circle.link)


def test_a_home_keeps_its_circle_its_genesis_and_its_key(wallet, circle, harbour):
    wallet.run("add", harbour.link, "--allow-local").expect(2, error="other_circle")
    forged = circle.link.replace(circle.genesis, harbour.genesis)
    wallet.run("add", forged, "--allow-local").expect(1, error="wrong_genesis")
    wallet.run("key", "new").expect(2, error="key_exists")
    wallet.run("key", "import", stdin=Key().nsec).expect(2, error="key_exists")
    wallet.run("key", "watch", Key()).expect(2, error="key_exists")
    wallet.run("key", "show").expect(0, key=wallet.key.hex, can_sign=True)
    assert_proven(wallet, circle)


def test_local_relays_need_allow_local(programs, circle):
    refused = programs.wallet().run("add", circle.link).expect(2)
    assert "--allow-local" in complaint(refused)[1], refused
    assert not any(relay.accepted for relay in circle.relays)


@pytest.mark.parametrize("fault", ["another authority", "another name"])
def test_a_bad_certificate_is_never_trusted(programs, world, authority, fault):
    stranger = fault == "another authority"
    world.tls = (
        Authority(programs.folder / "stranger").context()
        if stranger
        else authority.context("other.invalid")
    )
    circle = world.circle()
    programs.wallet().run("add", circle.link, "--allow-local", "--timeout", 2).expect(3)
    assert not any(relay.bytes_in for relay in circle.relays)


def test_a_proxy_in_the_environment_is_not_used(world, wallet, circle):
    (bystander,) = world.relays(1)
    proxy = f"127.0.0.1:{bystander.port}"
    circle.book()
    assert_proven(wallet, circle, env={"http_proxy": proxy, "https_proxy": proxy})
    assert not bystander.accepted


def test_bad_amounts(wallet, circle, bor):
    typed = ["1,234", "1.2345", "+5", "5 USD", "0", "twelve", "9" * 20]
    said = [complaint(wallet.pay(bor, amount).expect(2)) for amount in typed]
    assert {code for code, _ in said} == {"bad_amount"}
    assert len({re.sub('".*?"', "", message) for _, message in said}) == len(typed), said
    assert complaint(wallet.pay(bor).expect(2))
    assert_nothing_signed(wallet, circle)


def test_bad_receivers(wallet, circle, harbour, bor):
    former = circle.member()
    circle.book(entries.leave(former))
    for receiver in (Key(), former, harbour.pay_link(Key())):
        refused = wallet.pay(receiver, "1").expect(1, status="refused", note=None)
        assert complaint(refused)[0] == "unknown_receiver"
    for receiver in (bor.hex[:-1], bor.npub[:-1], wallet.key):
        assert complaint(wallet.pay(receiver, "1").expect(2))
    secret = wallet.pay(bor.nsec, "1").expect(2)
    assert bor.nsec not in secret.out + secret.err
    wrong = wallet.pay(
        harbour.pay_link(harbour.member()).replace(harbour.genesis, "0" * 64), "1"
    ).expect(1)
    assert complaint(wrong)[0] == "wrong_genesis"
    assert_nothing_signed(wallet, circle)


def test_a_wrong_passphrase(wallet, circle, bor):
    refused = wallet.pay(bor, "1", "--passphrase-file", "-", stdin="wrong\n").expect(1)
    assert complaint(refused)[0] == "wrong_passphrase"
    assert_nothing_signed(wallet, circle)
    wallet.pay(bor, "1").expect(0)


def test_no_payment_without_a_terminal_or_yes(wallet, circle, bor):
    wallet.run("pay", bor, "1", stdin="y\nyes\n").expect(2, error="needs_terminal")
    assert_nothing_signed(wallet, circle)


def test_cover_is_exact(wallet, circle, bor):
    assert (
        complaint(wallet.pay(bor, "500.01").expect(1, status="refused", note=None))[0] == "no_cover"
    )
    assert_nothing_signed(wallet, circle)
    wallet.pay(bor, "500").expect(0)


def test_a_stranger_cannot_pay(programs, circle, bor):
    wallet = programs.wallet(key=Key())
    wallet.add(circle.link)
    assert complaint(wallet.pay(bor, "1").expect(1, status="refused", note=None))[0] == "not_member"
    assert_nothing_signed(wallet, circle)


def test_bad_quotes_and_a_price_above_max(wallet, circle, harbour):
    address = harbour.pay_link(harbour.member())
    codes = {
        "forged": "bad_quote",
        "stranger": "bad_quote",
        "tampered": "bad_quote",
        "expired": "stale_quote",
    }
    for fault, code in codes.items():
        harbour.node.fail(quote=fault)
        assert (
            complaint(wallet.pay(address, "20").expect(1, status="refused", note=None))[0] == code
        ), fault
    harbour.node.heal()
    assert complaint(wallet.pay(address, "20", "--max", "18.43").expect(1))[0] == "over_max"
    assert_nothing_signed(wallet, circle)
    wallet.pay(address, "20", "--max", "18.44").expect(0)


def test_a_wrong_proof_gives_no_cover_and_no_member(wallet, circle, bor):
    circle.book()
    circle.node.fail(proof="wrong")
    wallet.pay(bor, "600").expect(1, note=None, reason="no_cover")
    wallet.pay(Key(), "1").expect(1, note=None, reason="unknown_receiver")
    assert_nothing_signed(wallet, circle)


def test_an_empty_home_says_what_to_do(programs):
    wallet = programs.wallet()
    assert complaint(wallet.run("balance").expect(2))[0] in ("no_key", "no_circle")
    assert complaint(wallet.run("balnce").expect(2))[0] == "usage"
    assert complaint(wallet.run("balance", "--timeout", "soon").expect(2))[0] == "usage"

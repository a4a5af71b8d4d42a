"""Names, finding members, and contacts."""

import json
import unicodedata

from world import events, names
from world.keys import Key

HOSTILE = '=Eve\x1b[2J\n\u202e;x|"y", \u2066' + "山" * 150


def found(wallet, *words):
    return {member["key"]: member["name"] for member in wallet.ok("find", *words)["members"]}


def test_a_name_keeps_the_profile_and_is_found(programs, circle, wallet):
    old = {"name": "Old", "about": "Bakes\nbread", "extra": {"a": [1, 2.5]}}
    circle.publish(events.sign(wallet.key, 0, circle.now() + 60, [], json.dumps(old)))
    wallet.ok("name", "Ana", "Kovačič").expect(name="Ana Kovačič")
    profile = circle.relays[0].find(kinds=[0], authors=[wallet.key.hex])[0]
    assert json.loads(profile["content"]) == {**old, "name": "Ana Kovačič"}
    home = circle.relays[0].find(kinds=[30916])[0]
    assert [tag[1] for tag in home["tags"] if tag[0] == "n"] == ["ana", "kovacic"]

    other = programs.wallet(circle)
    assert found(other, "KOVACIC") == {wallet.key.hex: "Ana Kovačič"}
    wallet.ok("name", "Ana Novak")
    assert found(other, "kovačič") == {}
    assert found(other, "novak ana") == {wallet.key.hex: "Ana Novak"}
    wallet.run("name", "🙂 !!").expect(2, error="bad_name")
    wallet.run("name", "a" * 256).expect(2, error="bad_name")


def test_only_attested_names_are_found(circle, harbour, wallet):
    ana, stranger, turncoat = circle.member("Ana"), Key(), circle.member("Ana Two")
    profile, home = names.profile_and_home(circle.ledger, ana, {"name": "Ana"}, circle.now())
    circle.publish(
        events.sign(stranger, 0, circle.now(), [], profile["content"]),
        events.sign(stranger, 30916, circle.now(), home["tags"]),
        events.sign(turncoat, 0, circle.now() + 5, [], '{"name":"Steward Ana"}'),
        *names.profile_and_home(harbour.ledger, harbour.member(), {"name": "Ana"}, circle.now()),
    )
    circle.change_office(witnesses=4)
    late = circle.member("Ana Late")
    assert found(wallet, "ana") == {ana.hex: "Ana", late.hex: "Ana Late"}
    for relay in circle.relays[1:]:
        relay.fail(closed=True)
    wallet.run("find", "nobody").expect(3)


def test_like_names_and_changed_names_are_warned_of(circle, wallet):
    ana, bor = circle.member("Ana Kovač"), circle.member("Bor Kovač")
    double = circle.member("\N{CYRILLIC CAPITAL LETTER A}na Kovac")
    warned = {m["key"]: bool(m["warnings"]) for m in wallet.ok("find", "kovac")["members"]}
    assert warned == {ana.hex: True, double.hex: True, bor.hex: False}

    wallet.ok("contacts", "add", "Brother", bor.hex).expect(warnings=[])
    circle.name(bor, "Bakery", at=circle.now() + 5)
    paid = wallet.pay("bROTHER", "1").expect(0, status="paid")
    assert 'from "Bor Kovač" to "Bakery"' in paid.err
    assert wallet.ok("contacts")["contacts"][0]["warnings"]
    wallet.ok("contacts", "add", "Brother", bor.hex).expect(warnings=[])


def test_contacts(circle, harbour, wallet, bor):
    shop = harbour.member()
    wallet.ok("contacts", "add", "Žiga", bor.hex)
    wallet.ok("contacts", "add", "Bike", "Shop", harbour.pay_link(shop, amount=7, ref="ab" * 8))
    wallet.run("contacts", "add", "ŽIGA", circle.member().hex).expect(2, error="exists")
    wallet.run("contacts", "add", bor.hex, "Žiga").expect(2)
    listed = wallet.ok("contacts", "--offline")["contacts"]
    assert [(each["name"], each["key"]) for each in listed] == [
        ("Bike Shop", shop.hex),
        ("Žiga", bor.hex),
    ]
    wallet.pay("bike shop", "2").expect(0, status="paid")
    assert circle.paid_by(wallet.key)[0].note.ref is None
    assert wallet.ok("history")["entries"][0]["name"] == "Bike Shop"
    wallet.ok("contacts", "remove", "žiga")
    wallet.pay("Žiga", "1").expect(2)
    wallet.run("contacts", "remove", "žiga").expect(2, error="not_found")


def test_a_hostile_name_stays_text(circle, wallet):
    eve = circle.member(HOSTILE)
    note = circle.pay(eve, wallet.key, 100)
    wallet.ok("contacts", "add", HOSTILE[:30], circle.member().hex)
    for command in (["find", "eve"], ["history"], ["contacts"], ["entry", note.id]):
        text = wallet.text(*command).expect(0).out
        assert "Eve" in text
        assert {c for c in text if unicodedata.category(c)[0] == "C"} == {"\n"}
        assert "\n;x" not in text


def test_a_secret_is_never_sent_as_a_search(circle, wallet):
    secret = "7f" * 32
    assert found(wallet, secret) == {}
    assert not any("7f7f7f7f" in str(relay.log) for relay in circle.relays)

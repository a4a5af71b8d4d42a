"""The cap, a wrong clock, and what must not be lost or leave the home."""

import json
import re
import sys

from treasury import payroll_text
from world import events
from world.programs import faked_clock

YEAR_AHEAD = faked_clock(365 * 86400)

PEAK_KB = """
import pathlib, resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(code)
"""


def test_the_cap_binds_every_payment_and_yields_only_to_the_passphrase(
    programs, wallet, circle, bor
):
    (programs.folder / "wrong").write_text("a guess\n")
    guess = ("--passphrase-file", "wrong")
    wallet.run("cap", "30", *guess).expect(0, cap="3000")
    wallet.run("cap", "20", *guess).expect(0, cap="2000")
    for more in ("20.01", "off"):
        wallet.run("cap", more, *guess).expect(1, error="wrong_passphrase")

    wallet.pay(bor, "12", "--once", "rent").expect(0)
    wallet.pay(bor, "8.01").expect(1, status="refused", reason="over_cap", note=None)
    (programs.folder / "wages").write_text(payroll_text([(bor, 4), (bor, "4.01")]))
    wallet.pay("--batch", "wages").expect(1, error="over_cap")
    received = circle.pay(bor, wallet.key, 1000)
    wallet.run("refund", received.id, "--yes").expect(1, reason="over_cap")
    assert len(circle.paid_by(wallet.key)) == 1

    wallet.run("cap", "20.01").expect(0, used="1200")
    wallet.pay("--batch", "wages").expect(0)
    wallet.pay(bor, "12", "--once", "rent").expect(0, status="paid")
    assert [each["amount"] for each in wallet.ok("log")["signed"]] == ["1200", "400", "401"]


def test_payments_at_once_do_not_pass_the_cap_together(wallet, circle, bor):
    wallet.ok("cap", "10")
    started = [wallet.start("pay", bor, f"6.0{cents}", "--yes") for cents in range(3)]
    assert sorted(each.wait().code for each in started) == [0, 1, 1]
    assert len(circle.node.notes) == 1


def test_a_clock_a_year_ahead_dates_nothing(programs, world, wallet, circle, harbour, bor):
    other_copy = wallet.copy()
    paid = wallet.pay(bor, "1", env=YEAR_AHEAD).expect(0, status="paid")
    assert "clock is ahead" in paid.err
    other_copy.pay(bor, "1", env=YEAR_AHEAD).expect(2, error="repeat")
    wallet.pay(harbour.pay_link(harbour.member()), "2", env=YEAR_AHEAD).expect(0, status="paid")
    (programs.folder / "wages").write_text(payroll_text([(bor, 3), (bor, 4)]))
    wallet.pay("--batch", "wages", env=YEAR_AHEAD).expect(0)
    wallet.ok("name", "Ana", env=YEAR_AHEAD)
    dated = circle.relays[0].find(kinds=[0], authors=[wallet.key.hex])
    for words in (["join"], ["pay", bor, "5"], ["pay", bor, "5", "--at", "+20m"]):
        dated += wallet.ok("prepare", *words, env=YEAR_AHEAD)["unsigned"]
    assert len(dated) == 4 and all(each["created_at"] < world.now() + 1300 for each in dated)

    circle.node.fail(down=True)
    wallet.pay(bor, "6", "--once", "rent", env=YEAR_AHEAD).expect(3, error="unreachable")
    circle.node.heal()
    wallet.pay(bor, "6", "--once", "rent").expect(0, status="paid")


def test_a_time_on_another_day_comes_with_its_date(wallet, circle, bor):
    circle.node.fail(refuse="no_cover")
    wallet.pay(bor, "1").expect(3)
    shown = wallet.text("--offline", "payments", env=YEAR_AHEAD).out
    assert re.search(r"booked until \d+ \w+ \d{4} \d\d:\d\d", shown)


def test_a_backup_replaces_a_fuller_one_only_from_the_home_that_made_it(
    programs, wallet, circle, bor
):
    wallet.ok("contacts", "add", "Bor", bor)
    wallet.ok("backup", "file")
    full = (programs.folder / "file").read_bytes()
    bare = programs.wallet(circle, key=wallet.key)
    assert "lacks" in bare.run("backup", "file").expect(2, error="exists")["message"]
    assert (programs.folder / "file").read_bytes() == full
    assert bare.ok("contacts")["contacts"] == []

    wallet.ok("contacts", "remove", "Bor")
    wallet.ok("backup", "file")
    bare.ok("backup", "file")


def test_a_new_name_leaves_no_old_one(wallet, circle):
    content = json.dumps({"name": "Ana", "display_name": "Old Bakery", "about": "bread"})
    old = events.sign(wallet.key, 0, circle.now() - 10, [], content)
    for relay in circle.relays:
        relay.add(old)
    wallet.ok("name", "Ana Novak")
    (profile,) = circle.relays[0].find(kinds=[0], authors=[wallet.key.hex])
    assert json.loads(profile["content"]) == {"name": "Ana Novak", "about": "bread"}
    assert "bakery" not in str(circle.relays[0].find(authors=[wallet.key.hex]))


def test_no_secret_key_leaves_the_home(world, wallet, circle):
    key = wallet.key
    for secret in (key.nsec.upper(), f"{key.secret[:32]} {key.secret[32:]}"):
        text = f"mine: {secret}"
        for words in (["name"], ["prepare", "name"], ["find"], ["request", "1", "--memo"]):
            wallet.run(*words, text).expect(2, error="bad_key")
    wallet.pay(key.secret, "1").expect(2, error="bad_key")
    wallet.run("contacts", "add", "Me", key.secret).expect(2, error="bad_key")
    wallet.ok("request", "1", "--memo", f"nsec1 is a prefix, and {key.hex} is public")
    world.drain()
    sent = str([server.log for server in (*circle.relays, circle.node)]).lower()
    assert key.nsec[5:25] not in sent and key.secret[:20] not in sent


def test_a_flood_of_json_values_is_refused_in_little_memory(programs, wallet):
    (programs.folder / "flood").write_text("[" + "[]," * 5_000_000 + "[]]")
    peak = programs.folder / "peak"
    for words in (["sign", "--yes"], ["send"], ["alarm", "check"]):
        timed = [sys.executable, "-c", PEAK_KB, peak]
        wallet.run(*words, "flood", under=timed).expect(2, error="bad_file")
        assert programs.is_sanitized or int(peak.read_text()) < 50_000

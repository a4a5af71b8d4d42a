"""The command line's surface: usage, options, keys, homes, prompts and what is printed."""

import json
import os
import select
import signal
import sqlite3
import stat
import subprocess
import termios
import time
from pathlib import Path

import pytest

from world import Key, wait_for
from world.programs import PASSPHRASE


@pytest.fixture
def krog(programs):
    """Runs krog with --json and no --home."""
    return lambda *words, **how: programs.run(programs.krog, "--json", *words, **how)


def test_help_shows_every_command_and_option_within_80_columns(programs, krog):
    table = krog("--help").expect(0).json
    text = programs.run(programs.krog, "--help").expect(0).out
    assert all(f"  {command['name']}" in text for command in table["commands"])
    assert all(f"--{option['name']}" in text for option in table["options"])
    for word in {command["name"].split()[0] for command in table["commands"]}:
        text += programs.run(programs.krog, word, "--help").expect(0).out
    assert all(
        f"--{option['name']}" in text
        for command in table["commands"]
        for option in command["options"]
    )
    assert [line for line in text.splitlines() if len(line) > 80] == []


def test_an_option_takes_a_value_everywhere_or_nowhere(krog):
    table = krog("--help").json
    options = table["options"] + [
        option for command in table["commands"] for option in command["options"]
    ]
    assert len({(each["name"], each["value"] is None) for each in options}) == len(
        {each["name"] for each in options}
    )


@pytest.mark.parametrize(
    "words, hint",
    [
        (["frobnicate"], "frobnicate"),
        (["key"], "key new"),
        (["balance", "--frobnicate"], "--frobnicate"),
        (["balance", "--yes"], "--yes"),
        (["balance", "now"], "too many"),
        (["pay"], "TO [AMOUNT]"),
        (["pay", "ana", "1", "--once", "--yes"], "--once"),
        (["pay", "ana", "1", "--once", "a", "--once", "b"], "twice"),
        (["balance", "--offline=no"], "no value"),
        (["balance", "--timeout", "0"], "seconds"),
        (["balance", "--timeout=nan"], "seconds"),
        (["balance", "--home", "a", "--circle", "b"], "not both"),
        (["balance", "--home", ""], "empty"),
        ([], "command"),
    ],
    ids=str,
)
def test_wrong_usage_is_explained_and_writes_nothing(programs, krog, words, hint):
    assert hint in krog(*words).expect(2, error="usage")["message"]
    assert not list((programs.folder / "user").iterdir())


def test_a_failure_in_text_is_one_safe_line_on_standard_error(programs):
    result = programs.run(programs.krog, "\x1b[2Jbal\nance").expect(2)
    assert result.out == "" and result.err.count("\n") == 1 and "\x1b" not in result.err


def test_a_secret_given_as_an_argument_is_not_repeated(krog):
    key = Key()
    for words in ([key.nsec], ["key", "import", key.nsec], ["key", "watch", key.nsec]):
        result = krog(*words).expect(2)
        assert key.nsec[:20] not in result.out + result.err


def test_options_stand_anywhere(programs, wallet):
    for words in (
        ["key", "--json", "show", f"--home={wallet.home}"],
        ["--home", wallet.home, "--json", "--", "key", "show"],
    ):
        programs.run(programs.krog, *words).expect(0, key=wallet.key.hex)


def test_a_new_key_needs_a_passphrase_that_is_not_empty(programs, krog):
    krog("key", "new").expect(2, error="needs_terminal")
    krog("key", "new", "--passphrase-file", "-", stdin="\n").expect(2, error="usage")
    krog("key", "new", "--passphrase-file", "missing").expect(2, error="unreadable")
    krog("key", "show").expect(2, error="no_key")
    made = krog(
        "key", "new", "--dice", "--passphrase-file", programs.passphrase_file, stdin="3 1 4 1 5\n"
    )
    krog("key", "show").expect(0, key=made["key"], can_sign=True)
    home = programs.folder / "user/.local/share/krog/default"
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}


def test_an_import_that_does_not_open_stores_nothing(programs):
    wallet, key = programs.wallet(), Key()
    wallet.run("key", "import", stdin=key.ncryptsec("another")).expect(1, error="wrong_passphrase")
    wallet.run("key", "import", stdin=key.npub).expect(2, error="bad_key")
    wallet.run("key", "import", stdin=f"  {key.ncryptsec(PASSPHRASE)} \r\n").expect(
        0, key=key.hex, npub=key.npub
    )


def test_homes_are_picked_by_name_by_circle_or_by_being_the_only_one(krog, circle, harbour):
    ana, eva = circle.member(), harbour.member()
    krog("--circle", "valley", "add", circle.link, "--allow-local").expect(0)
    krog("key", "watch", ana).expect(0)
    krog("balance").expect(0, currency="EUR")

    krog("--circle", "abroad", "key", "watch", eva).expect(0)
    krog("--circle", "abroad", "add", harbour.link, "--allow-local").expect(0)
    assert "--circle" in krog("balance").expect(2)["message"]
    for name in ("abroad", "HARBOUR", "Harbour Circle", harbour.id):
        krog("balance", "--circle", name).expect(0, currency="USD")
    krog("balance", "--circle", "circle").expect(2, error="usage")
    krog("balance", "--circle", "moon").expect(2, error="not_found")
    krog("--circle", "../outside", "key", "watch", eva).expect(2, error="bad_name")

    homes = krog("circles").expect(0)["circles"]
    assert [(home["home"], home["name"], home["key"]) for home in homes] == [
        ("abroad", "Harbour Circle", eva.hex),
        ("valley", "Valley Circle", ana.hex),
    ]
    variable = {"KROG_HOME": homes[0]["folder"]}
    krog("key", "show", env=variable).expect(0, key=eva.hex)
    krog("key", "show", "--circle", "valley", env=variable).expect(0, key=ana.hex)


def test_a_newer_or_damaged_home_is_refused_untouched(programs):
    wallet = programs.wallet(key=Key())
    database, key_file = wallet.home / "wallet.db", wallet.home / "key.json"
    good = {path: path.read_bytes() for path in (database, key_file)}

    def assert_refused(path, *codes):
        before = path.read_bytes()
        for words in (["key", "show"], ["key", "watch", Key()]):
            assert wallet.run(*words)["error"] in codes
        assert path.read_bytes() == before
        path.write_bytes(good[path])

    connection = sqlite3.connect(database)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    assert_refused(database, "newer_format")
    database.write_bytes(b"not a database, and long enough to be read as one" * 100)
    assert_refused(database, "storage")
    key_file.write_text(json.dumps({**json.loads(good[key_file]), "version": 2}))
    assert_refused(key_file, "newer_format")
    key_file.write_bytes(good[key_file][:40])
    assert_refused(key_file, "bad_file")
    wallet.run("key", "show").expect(0, key=wallet.key.hex)


def test_offline_pins_a_link_and_asks_nobody(programs, circle, bor):
    wallet = programs.wallet(key=circle.member())
    wallet.run("add", circle.link, "--allow-local", "--offline").expect(
        0, circle=circle.id, name=None
    )
    wallet.run("balance", "--offline").expect(3, status="unknown", balance=None, height=None)
    for words in (["join"], ["watch"], ["pay", bor, "1", "--yes"]):
        wallet.run(*words, "--offline").expect(2, error="offline")
    assert not any(relay.accepted for relay in circle.relays)
    wallet.run("balance").expect(0, status="proven", balance="0")
    wallet.run("balance", "--offline").expect(3, status="stale", balance="0")


def test_a_link_pays_its_home_and_passes_no_invitation_on(programs, wallet, circle):
    other = programs.wallet(circle)
    other.add(circle.link + "&invite=" + "ab" * 16)
    link = other.text("link").expect(0).out.strip()
    assert "invite" not in link + other.ok("link")["circle_link"]
    wallet.pay(link, "3").expect(0, to=other.key.hex)


def test_a_member_hands_in_a_new_invitation_once(wallet, circle):
    wallet.run("join").expect(0, status="member")
    wallet.add(circle.link + "&invite=" + "ab" * 16)
    for _ in range(2):
        wallet.run("join").expect(0, status="member")
    (act,) = (request.body["act"] for request in circle.node.log if request.path == "/act")
    assert "invite" in [tag[0] for tag in act["tags"]]


def test_an_expired_request_is_not_paid(wallet, circle, bor):
    link = circle.pay_link(bor, amount=350, expires=circle.now() - 5)
    wallet.pay(link).expect(1, status="refused", reason="request_expired", note=None)
    wallet.pay(circle.link, "1").expect(2, error="bad_link")


def test_paying_a_request_again_is_warned_of(wallet, circle, bor):
    link = circle.pay_link(bor, amount=350, ref="ab" * 8)
    first = wallet.pay(link, "3").expect(0)
    assert "asks for 3.50 EUR" in first.err and "before" not in first.err
    assert "paid 3.00 EUR to this request before" in wallet.pay(link).expect(0).err


def test_paid_takes_the_nodes_answer_and_its_block_read_back(wallet, circle, bor):
    wallet.pay(bor, "1").expect(0)
    assert [request.path for request in circle.node.log if request.method == "POST"] == ["/note"]
    sent = [message for relay in circle.relays for message in relay.log]
    assert not any(message[0] == "EVENT" or "#e" in json.dumps(message) for message in sent)


def test_a_memo_is_kept_and_made_safe(wallet, bor):
    wallet.pay(bor, "1", "--memo", "x" * 600).expect(2, error="too_large")
    wallet.pay(bor, "1", "--memo", "two\nloaves\u202e").expect(0, memo="two loaves")
    listed = wallet.text("payments").expect(0).out
    assert "1.00 EUR" in listed and "two loaves" in listed and "Paid · block" in listed
    assert wallet.start("watch", "--after", 0).json()["memo"] == "two loaves"


def test_a_tokens_note_is_not_dead_while_an_older_line_is_hidden(world, wallet, circle, bor):
    """The hidden block is the one in which another copy paid the token."""
    restored = wallet.copy()
    first = wallet.pay(bor, "5", "--once", "rent").expect(0)
    for relay in circle.relays:
        relay.fail(hide=lambda event: ["e", first["note"]] in event["tags"])
    world.skew = 200
    circle.pay(bor, wallet.key, 100, at=circle.now())
    world.skew = 400
    circle.pay(bor, wallet.key, 100, at=circle.now())
    circle.node.fail(refuse="expired", ignore_relays=True)
    restored.pay(bor, "5", "--once", "rent").expect(3, status="pending")
    world.skew = 600
    circle.book()
    assert [each["status"] for each in restored.ok("payments")["payments"]] == ["pending"]
    world.heal()
    restored.pay(bor, "5", "--once", "rent").expect(0, note=first["note"])


def test_a_post_dated_note_does_not_blame_the_clock(world, wallet, circle, bor):
    due = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(circle.now() + 3600))
    prepared = wallet.text("prepare", "pay", bor, "5", "--at", due).expect(0).out
    signed = wallet.text("sign", "-", "--yes", stdin=prepared).expect(0).out
    wallet.run("send", "-", stdin=signed).expect(3)
    (payment,) = wallet.ok("payments")["payments"]
    assert payment["status"] == "pending" and "post-dated" in payment["message"]
    world.skew = 7200
    assert wallet.ok("payments")["payments"][0]["status"] == "expired"


def test_an_equal_payment_by_another_copy_is_a_repeat(wallet, circle, bor):
    restored = wallet.copy()
    wallet.pay(bor, "5").expect(0)
    circle.pay(bor, wallet.key, 100)
    restored.pay(bor, "5").expect(2, error="repeat")
    restored.pay(bor, "5", "--again").expect(0)


class Prompted:
    """A command whose standard input is a terminal."""

    def __init__(self, wallet, *words):
        self.master, self.slave = os.openpty()
        self.shown = ""
        command = [wallet.programs.krog, "--home", wallet.home, "--json", *words]
        self.process = subprocess.Popen(
            [str(part) for part in command],
            stdin=self.slave,
            stdout=subprocess.PIPE,
            stderr=self.slave,
            env={**wallet.programs.environment, "TERM": "xterm"},
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)
        os.close(self.slave)

    def read(self):
        while select.select([self.master], [], [], 0)[0]:
            self.shown += os.read(self.master, 4096).decode(errors="replace")
        return self.shown

    def answer(self, question, keys):
        start = len(self.shown)
        wait_for(lambda: question in self.read()[start:], question)
        os.write(self.master, keys.encode())

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self.slave)[3] & termios.ECHO)

    def end(self):
        out = self.process.communicate(timeout=60)[0]
        return self.process.returncode, json.loads(out)


def test_paying_at_a_terminal(wallet, circle, bor):
    with Prompted(wallet, "pay", bor, "12.50") as terminal:
        terminal.answer("[y/N]", "y\r")
        assert "12.50 EUR" in terminal.shown and "public, for ever" in terminal.shown
        terminal.answer("Passphrase:", "mistyped\r")
        terminal.answer("Passphrase:", PASSPHRASE + "\r")
        code, payment = terminal.end()
        assert (code, payment["status"]) == (0, "paid")
        assert "mistyped" not in terminal.read() and PASSPHRASE not in terminal.shown


@pytest.mark.parametrize("keys", ["\r", "y\r", "\x04", "\x1b[200~y\r\x1b[201~"], ids=repr)
def test_nothing_that_a_paste_could_hold_confirms(programs, wallet, circle, bor, keys):
    with Prompted(
        wallet, "pay", bor, "1", "--passphrase-file", programs.passphrase_file
    ) as terminal:
        terminal.answer("to confirm:", keys)
        code, payment = terminal.end()
        assert (code, payment["reason"], payment["note"]) == (1, "declined", None)
        assert terminal.read().rindex("\x1b[?2004l") > terminal.shown.rindex("\x1b[?2004h")
    assert not circle.node.notes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda each: each.name)
def test_a_signal_at_the_passphrase_restores_the_echo(wallet, circle, bor, number):
    with Prompted(wallet, "pay", bor, "1", "--yes") as terminal:
        terminal.answer("Passphrase:", "corr")
        assert not terminal.echoes
        terminal.process.send_signal(number)
        assert terminal.end()[0] == 1 and terminal.echoes
    assert not circle.node.notes


def test_a_new_passphrase_is_asked_for_twice(programs):
    wallet = programs.wallet()
    with Prompted(wallet, "key", "new") as terminal:
        terminal.answer("New passphrase:", "one thing\r")
        terminal.answer("again:", "another\r")
        assert terminal.end()[0] == 2
    wallet.run("key", "show").expect(2, error="no_key")


def test_the_demo_cleans_up_when_the_screens_cannot_start(programs):
    result = programs.run(programs.krog, "demo")
    assert result.code == 2 and "terminal" in result.err, result
    assert not list(Path(programs.environment["TMPDIR"]).iterdir())
    assert not list((programs.folder / "user").iterdir())

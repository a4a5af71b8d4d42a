"""What earlier versions stored still opens, and what a later one stores is refused untouched."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from world import events
from world.programs import SOURCE, Wallet, faked_clock

FIXTURES = SOURCE / "tests" / "fixtures"
TEN_YEARS_S = 10 * 365 * 86400
FAR_VERSION = 99


class Stored:
    """A copy of one set, with the modes that git doesn't keep."""

    def __init__(self, programs, source):
        self.programs, self.folder = programs, programs.folder / "stored"
        shutil.copytree(source, self.folder)
        for path in [self.folder, *self.folder.rglob("*")]:
            path.chmod(0o700 if path.is_dir() else 0o600)
        self.values = json.loads((self.folder / "values.json").read_text())

    def krog(self, *arguments, home="wallet", **how):
        return Wallet(self.programs, self.folder / home).run("--offline", *arguments, **how)

    def node(self, *arguments):
        return self.programs.run("krog-node", "--home", self.folder / "node", "--json", *arguments)


@pytest.fixture(params=sorted(path.name for path in FIXTURES.glob("[0-9]*")))
def stored(request, programs):
    return Stored(programs, FIXTURES / request.param)


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def assert_anas_own_records(stored, home):
    values = stored.values

    def krog(*arguments):
        return stored.krog(*arguments, home=home)

    krog("key", "show").expect(0, key=values["ana"], can_sign=True)
    krog("link").expect(0, circle_link=values["link"])
    krog("cap").expect(0, cap="9900")
    assert columns(krog("contacts")["contacts"], "name", "key") == [("Baker", values["bor"])]
    assert columns(krog("payments")["payments"], "note", "amount", "memo") == [
        (values["note"], "1250", "Saturday's bread")
    ]
    assert columns(krog("requests")["requests"], "ref", "amount", "memo") == [
        (values["ref"], "300", "eggs")
    ]
    # No command shows a token offline.
    with contextlib.closing(sqlite3.connect(stored.folder / home / "wallet.db")) as database:
        assert database.execute("SELECT token FROM payments").fetchall() == [("bread",)]


def test_a_wallet_home(stored):
    assert_anas_own_records(stored, "wallet")
    balance = stored.krog("balance", env=faked_clock(TEN_YEARS_S))
    balance.expect(3, status="stale", balance="-950", limit="50000", currency="EUR", height=5)
    history = stored.krog("history").expect(0, complete=True, closing="-950")
    assert columns(history["entries"], "amount", "name", "memo") == [
        ("-1250", "Baker", "Saturday's bread"),
        ("300", "Baker", "eggs"),
    ]
    assert columns(stored.krog("payments")["payments"], "status", "height") == [("paid", 4)]


def test_a_backup(stored):
    stored.krog("restore", stored.folder / "backup", home="new").expect(0)
    assert_anas_own_records(stored, "new")


def test_a_key_file_alone_signs_a_carried_file(stored):
    (stored.folder / "box").mkdir(0o700)
    shutil.copy(stored.folder / "wallet" / "key.json", stored.folder / "box")
    stored.krog("add", stored.values["link"], "--allow-local", home="box").expect(0)
    note = stored.krog("sign", stored.folder / "carried.json", "--yes", home="box").expect(0).json
    assert events.is_authentic(note) and note["pubkey"] == stored.values["ana"]
    assert ["p", stored.values["bor"]] in note["tags"] and ["amount", "700"] in note["tags"]


def test_a_receipt(stored):
    values = stored.values
    verify = ["verify", stored.folder / "receipt.json", "--link", values["link"]]
    verdict = stored.krog(*verify, home="none", env=faked_clock(TEN_YEARS_S))
    verdict.expect(0, valid=True, note=values["note"], amount="1250", height=4)
    assert (verdict["from"], verdict["to"]) == (values["ana"], values["bor"])


def test_the_evidence_of_a_fork(stored):
    verdict = stored.krog("alarm", "check", stored.folder / "alarm.json", home="none").expect(4)
    assert all(digest in verdict.out for digest in stored.values["forked"])


def test_a_node_home(stored):
    values = stored.values
    stored.node("link").expect(0, link=values["link"])
    stored.node("status").expect(0, name="Valley", height=5, final=5, sum="0", running=False)
    stored.node("admission").expect(0, open=False, limit="50000")
    assert sorted(columns(stored.node("members")["members"], "name", "key", "balance")) == [
        ("Ana", values["ana"], "-950"),
        ("Bor", values["bor"], "950"),
    ]
    assert columns(stored.node("pending")["pending"], "key") == [(values["waiting"],)]
    invitations = columns(stored.node("invitations")["invitations"], "name", "key", "limit")
    assert ("Cene", None, "20000") in invitations


def make_newer(path):
    if path.suffix == ".db":
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA user_version = {FAR_VERSION}")
    elif path.suffix == ".json":
        path.write_text(json.dumps(json.loads(path.read_text()) | {"version": FAR_VERSION}))
    elif path.suffix == ".key":
        path.write_text(path.read_text().replace("/1 ", f"/{FAR_VERSION} "))
    else:
        content = bytearray(path.read_bytes())
        content[len("krog-vault")] = FAR_VERSION
        path.write_bytes(content)


OPENERS = {
    "wallet/wallet.db": lambda stored, _: stored.krog("balance"),
    "wallet/key.json": lambda stored, _: stored.krog("key", "show"),
    "node/ledger.db": lambda stored, _: stored.node("members"),
    "node/keys/policy.json": lambda stored, _: stored.node("admission", "--open"),
    "node/keys/witness-1.key": lambda stored, _: stored.node("limit", stored.values["bor"], "1"),
    "backup": lambda stored, path: stored.krog("restore", path, home="new"),
    "carried.json": lambda stored, path: stored.krog("sign", path, "--yes"),
    "receipt.json": lambda stored, path: stored.krog("verify", path),
    "alarm.json": lambda stored, path: stored.krog("alarm", "check", path),
}


@pytest.mark.parametrize("name", OPENERS)
def test_a_newer_version_is_refused_untouched(stored, name):
    path = stored.folder / name
    make_newer(path)
    before = path.read_bytes()
    OPENERS[name](stored, path).expect(2, error="newer_format")
    assert path.read_bytes() == before

"""Exporting the key, changing its passphrase, and backups."""

import contextlib
import html
import re
import sqlite3

import pytest

from world import Key
from world.outside import outside_folder
from world.programs import PASSPHRASE

# It differs from its NFKC form.
ODD_PASSPHRASE = "\u212b\u2126\u1e9b\u0323 \ufb01n"

NIP_49 = """
import { decrypt, encrypt } from 'nostr-tools/nip49';
const [ours, secret, passphrase] = process.argv.slice(1);
console.log(Buffer.from(decrypt(ours, passphrase)).toString('hex'));
console.log(encrypt(Buffer.from(secret, 'hex'), passphrase, 4));
"""


def test_nostr_tools_and_krog_open_each_others_keys(programs, tmp_path):
    ours, theirs = programs.wallet(key=Key()), Key()
    (tmp_path / "odd").write_text(ODD_PASSPHRASE + "\r\n")
    ours.run("key", "passwd", "--new-passphrase-file", "odd").expect(0, key=ours.key.hex)
    exported = ours.ok("key", "export")["ncryptsec"]
    node = ["env", "-C", outside_folder(), "node", "--input-type=module", "-e", NIP_49]
    answer = programs.run(*node, exported, theirs.secret, ODD_PASSPHRASE).expect(0)
    opened, locked = answer.out.split()
    assert opened == ours.key.secret
    importing = ["key", "import", "--passphrase-file", "odd"]
    programs.wallet().run(*importing, stdin=f" {locked}\r\n").expect(0, key=theirs.hex)
    ours.run("backup", "file").expect(1, error="wrong_passphrase")


def test_a_failed_passwd_keeps_the_key(programs, tmp_path):
    wallet = programs.wallet(key=Key())
    before = (wallet.home / "key.json").read_bytes()
    (tmp_path / "new").write_text("another one\n")
    passwd = ["key", "passwd", "--new-passphrase-file", "new"]
    for fault in ("fsync:error=ENOSPC", "rename,renameat,renameat2:signal=KILL"):
        tracer = ["strace", "-qq", "-o", "/dev/null", "-e", f"inject={fault}"]
        quiet = {"ASAN_OPTIONS": "detect_leaks=0"}
        assert wallet.run(*passwd, under=tracer, env=quiet).code != 0
        assert (wallet.home / "key.json").read_bytes() == before

    (wallet.home / "key.json").write_bytes(before[:40])
    wallet.run(*passwd).expect(2, error="bad_file")
    assert (wallet.home / "key.json").read_bytes() == before[:40]


def test_a_backup_brings_back_what_the_relays_cannot(wallet, programs, circle, bor):
    wallet.ok("contacts", "add", "Bor", bor)
    paid = wallet.pay("Bor", "12.50", "--once", "rent", "--memo", "for May").expect(0)
    request = wallet.ok("request", "3", "--memo", "eggs")
    wallet.ok("cap", "99")
    wallet.ok("backup", "file")
    content = (programs.folder / "file").read_bytes()
    assert not any(text in content for text in (b"for May", b"lb:", bor.hex.encode()))

    restored = programs.wallet()
    restored.run("restore", "file").expect(0, key=wallet.key.hex, can_sign=True)
    restored.run("balance").expect(0, balance="-1250")
    restored.pay("bor", "12.50", "--once", "rent").expect(0, note=paid["note"], memo="for May")
    assert [one["ref"] for one in restored.ok("requests")["requests"]] == [request["ref"]]
    restored.run("cap").expect(0, cap="9900")
    restored.pay("Bor", "1").expect(0)


def test_a_backup_overwrites_nothing_and_is_refused_whole(programs, circle):
    wallet, other = programs.wallet(circle), programs.wallet(key=Key())
    wallet.ok("backup", "file")
    content = (programs.folder / "file").read_bytes()
    other.run("backup", "file").expect(2, error="exists")
    other.run("restore", "file").expect(2, error="key_exists")

    empty = programs.wallet()
    flipped = bytearray(content)
    flipped[len(content) // 2] ^= 1
    for damaged in (b"", content[:-9], flipped):
        (programs.folder / "damaged").write_bytes(damaged)
        empty.run("restore", "damaged").expect(2, error="bad_file")
    (programs.folder / "wrong").write_text(PASSPHRASE + "s\n")
    empty.run("restore", "file", "--passphrase-file", "wrong").expect(1, error="wrong_passphrase")
    assert empty.run("key", "show")["error"] == "no_key"
    assert empty.run("link")["error"] == "no_circle"


@pytest.mark.slow
def test_no_backup_is_written_that_could_not_be_restored(programs, wallet):
    wallet.ok("backup", "file")
    content = (programs.folder / "file").read_bytes()
    with contextlib.closing(sqlite3.connect(f"{wallet.home}/wallet.db")) as db, db:
        db.execute("INSERT INTO memos VALUES (x'00', hex(zeroblob(256 << 20)))")
    wallet.run("backup", "file", timeout=600).expect(2, error="too_large")
    assert (programs.folder / "file").read_bytes() == content


def test_the_sheet_is_enough_to_start_again(wallet, programs, world):
    page = wallet.text("sheet").expect(0).out
    npub, locked, link = map(html.unescape, re.findall("<pre>(.*?)</pre>", page))
    assert npub == wallet.key.npub and page.count("<svg") == 2
    fresh = programs.wallet()
    fresh.run("key", "import", stdin=locked).expect(0, key=wallet.key.hex)
    fresh.add(link)
    fresh.run("balance").expect(0, status="proven")

    odd = programs.wallet(world.circle("<script>Co & op"))
    assert "<script>" not in odd.text("sheet").expect(0).out

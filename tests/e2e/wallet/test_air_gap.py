"""Preparing on one machine, signing on another, and sending."""

import copy
import json
import random
import re
from datetime import UTC, datetime

import pytest

from treasury import Treasury, forge_by_retired, statuses
from world import Key, entries, events
from world.programs import faked_clock

# LeakSanitizer can't run under a tracer.
TRACEABLE = {"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}


def load(path):
    return json.loads(path.read_text())


def rehash(event):
    fields = ("pubkey", "created_at", "kind", "tags", "content")
    event["id"] = events.hash_of(*(event[name] for name in fields))


def set_tag(event, name, value):
    events.tags_named(event["tags"], name)[0][1] = value
    rehash(event)


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat()


def test_the_treasurers_month(programs, circle, tmp_path):
    treasury = Treasury(programs, circle, joined=False)
    box, online, key = treasury.box, treasury.online, treasury.key
    staff = circle.members(25)
    traces = []

    def on_box(*arguments):
        traces.append(tmp_path / f"trace-{len(traces)}")
        tracer = ["strace", "-f", "-qq", "-e", "trace=%network,openat", "-o", traces[-1]]
        return box.run(*arguments, under=tracer, env=TRACEABLE).expect(0)

    def trip(*what):
        review = on_box("sign", treasury.prepare(*what), "--yes")
        assert all(events.is_authentic(json.loads(line)) for line in review.out.splitlines())
        return review, treasury.file(review.out)

    online.run("send", trip("join")[1]).expect(0, status="member")
    review, name = trip("name", "Valley Co-op")
    assert "Valley Co-op" in review.err
    online.ok("send", name)
    assert online.ok("find", "valley")["members"][0]["key"] == key.hex

    on_box("--offline", "contacts", "add", "Ana", staff[0])
    wages = [(member, f"{1 + row}.50", f"wage {row}") for row, member in enumerate(staff[:24])]
    payroll = treasury.payroll([*wages, wages[0]])
    review, signed = trip("pay", "--batch", payroll, "--once", "december")
    assert re.search(r"1 +1.50 EUR +Ana", review.err) and f"NEW {staff[1]}" in review.err
    assert re.search(r"Total +313.50 EUR", review.err)
    on_box("backup", tmp_path / "box.backup")

    elsewhere = online.copy()
    paid = online.ok("send", signed)
    assert statuses(paid) == ["paid"] * 25
    assert [payment["memo"] for payment in paid["payments"]][:2] == ["wage 0", "wage 1"]
    notes = [payment["note"] for payment in paid["payments"]]
    again = trip("pay", "--batch", payroll, "--once", "december")[1]
    for home, file in ((online, signed), (elsewhere, signed), (online, again)):
        assert [payment["note"] for payment in home.ok("send", file)["payments"]] == notes
    assert len(circle.paid_by(key)) == 25
    assert (circle.balance(staff[0]), circle.balance(staff[23])) == (2 * 150, 2450)
    on_box("verify", treasury.file(online.ok("receipt", notes[0]).out))

    for trace in traces:
        calls = set(re.findall(r"^\d+ +(\w+)\(", trace.read_text(), re.MULTILINE))
        assert calls == {"openat"}
    locked = box.ok("key", "export")["ncryptsec"]
    secrets = [key.secret.encode(), bytes.fromhex(key.secret), b"nsec1", locked.encode()]
    for path in [*online.home.iterdir(), *programs.folder.glob("carried-*")]:
        assert not any(secret in path.read_bytes() for secret in secrets), path


def leaves(value, path=()):
    if isinstance(value, (dict, list)) and value:
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, name))
    else:
        yield path, value


def altered(value):
    """A value that is as like the old one as can be, and so the hardest to tell from it."""
    if isinstance(value, int):
        return value + 1
    if not isinstance(value, str):
        return [0]
    return value[:-1] + ("2" if value.endswith("1") else "1")


def test_every_changed_field_is_refused_or_shown(treasury, harbour):
    payee = harbour.pay_link(harbour.member(), ref="ab" * 8)
    original = load(treasury.prepare("pay", payee, "20"))
    treasury.sign(treasury.file(original)).expect(0)
    review = treasury.sign(treasury.file(original)).expect(0).err
    fields, shown = list(leaves(original)), []
    assert len(fields) > 200

    for path, value in fields:
        file = inner = copy.deepcopy(original)
        for name in path[:-1]:
            inner = inner[name]
        inner[path[-1]] = altered(value)
        if path[:2] == ("unsigned", 0) and path[2] != "id":
            rehash(file["unsigned"][0])  # as whoever meant the change would
        result = treasury.sign(treasury.file(file))
        if result.code == 0:
            assert result.err != review, path
            shown.append(original["unsigned"][0]["tags"][path[3]][0])
        else:
            result.expect(2 if path[0] in ("format", "version") else 1)
    assert shown == ["ref", "salt"]


def test_the_box_shows_what_it_derived(treasury, circle, harbour, bor):
    shop = harbour.member()
    file = treasury.prepare("pay", harbour.pay_link(shop), "20")
    review = treasury.sign(file).expect(0)
    cost = int(events.value_of(json.loads(review.out), "amount"))
    for text in ("NEW", shop.hex, "Harbour Circle", "20.00 USD", "1 EUR ="):
        assert text in review.err
    assert f"-{cost / 100:.2f} EUR, as of block" in review.err and "called back" in review.err
    treasury.online.run("send", treasury.file(review.out)).expect(0, status="paid")
    assert harbour.balance(shop) == 2000

    # The online home's names count for nothing, and the box's only in their own circle.
    treasury.online.ok("contacts", "add", "Bor", bor)
    assert "NEW" in treasury.sign(treasury.prepare("pay", "Bor", "1")).err
    treasury.box.ok("--offline", "contacts", "add", "Baker", bor)
    assert "Pay Baker" in treasury.sign(treasury.prepare("pay", "Bor", "2")).err
    harbour.join(bor)
    assert "NEW" in treasury.sign(treasury.prepare("pay", harbour.pay_link(bor), "2")).err


def test_the_box_refuses_what_does_not_follow(treasury, circle, harbour, bor, programs):
    original = load(treasury.prepare("pay", bor, "5"))

    def refusal(change, base=original):
        file = copy.deepcopy(base)
        change(file, file["unsigned"][0])
        for event in file["unsigned"]:
            rehash(event)
        return treasury.sign(treasury.file(file)).expect(1)["error"]

    assert refusal(lambda _, note: note.update(kind=1)) == "bad_note"
    assert refusal(lambda _, note: note["tags"].append(["t", "x"])) == "bad_note"
    assert refusal(lambda _, note: set_tag(note, "p", Key().hex)) == "bad_evidence"
    assert refusal(lambda _, note: set_tag(note, "amount", "50001")) == "no_cover"
    assert refusal(lambda file, note: file["unsigned"].append(dict(note))) == "bad_note"
    assert refusal(lambda file, _: file["circles"][0]["proofs"].pop()) == "bad_evidence"
    abroad = load(treasury.prepare("pay", harbour.pay_link(harbour.member()), "20"))
    assert refusal(lambda _, note: set_tag(note, "amount", "3000"), abroad) == "bad_quote"

    harbour.join(treasury.key, bor)
    foreign = programs.wallet(harbour, treasury.key).ok("prepare", "pay", bor, "5")
    treasury.sign(treasury.file(foreign.out)).expect(1, error="wrong_circle")
    treasury.sign(treasury.file({**original, "version": 2})).expect(2, error="newer_format")
    treasury.box.run("sign", treasury.file(original)).expect(2, error="needs_terminal")
    assert treasury.box.ok("log")["signed"] == []


def test_the_box_remembers_a_change_of_witnesses(treasury, circle, bor):
    retired = list(circle.ledger.office.signers)
    before = load(treasury.prepare("pay", bor, "5"))
    circle.change_office(witnesses=4)
    circle.member()
    after = load(treasury.prepare("pay", bor, "5"))
    treasury.sign(treasury.file(after)).expect(0)
    assert "out of date" in treasury.sign(treasury.file(before)).expect(0).err

    forge_by_retired(after["circles"][0], retired)
    assert "retired" in treasury.sign(treasury.file(after)).expect(1)["message"]


def test_the_log_warns_of_repeats_and_keeps_the_cap(treasury, bor):
    treasury.box.run("cap", "25").expect(0, cap="2500", used="0")
    first = treasury.prepare("pay", bor, "10", "--once", "rent")
    assert "repeat" not in treasury.sign(first).expect(0).err.lower()
    assert "books it only once" in treasury.sign(first).expect(0).err
    assert "this pays twice" in treasury.sign(treasury.prepare("pay", bor, "10")).expect(0).err

    next_week = treasury.prepare("pay", bor, "5.01", "--at", "+168h")
    treasury.sign(next_week).expect(1, error="over_cap")
    assert [entry["amount"] for entry in treasury.box.ok("log")["signed"]] == ["1000", "1000"]
    treasury.sign(next_week, env=faked_clock(25 * 3600)).expect(0)
    treasury.box.run("cap", "off").expect(0, cap=None)


@pytest.mark.parametrize("skew, warning", [(-86400 * 365, "is behind"), (3600, "past the window")])
def test_a_wrong_clock_on_the_box_only_warns(treasury, bor, skew, warning):
    review = treasury.sign(treasury.prepare("pay", bor, "5"), env=faked_clock(skew)).expect(0)
    assert warning in review.err
    treasury.online.run("send", treasury.file(review.out)).expect(0, status="paid")


def test_a_post_dated_note_is_sent_when_due(treasury, world, circle, harbour, bor):
    due = world.now() + 7200
    signed = treasury.signed("pay", bor, "5", "--at", iso(due))
    assert load(signed)["created_at"] == due
    early = treasury.online.run("send", signed).expect(3, status="pending")
    assert "--wait" in early.err and "Set the clock" not in early.out and circle.balance(bor) == 0

    world.skew = 7200
    late = faked_clock(due - int(datetime.now().timestamp()) - 1)
    treasury.online.run("send", signed, "--wait", env=late).expect(0, status="paid")
    shop = harbour.pay_link(harbour.member())
    refused = treasury.online.run("prepare", "pay", shop, "5", "--at", "+5h", env=late).expect(2)
    assert "quote can't be post-dated" in refused["message"]


def test_a_note_that_came_too_late_is_prepared_again(treasury, world, circle, bor):
    payroll = treasury.payroll([(bor, 1), (bor, 2)])
    signed = treasury.signed("pay", "--batch", payroll, "--once", "may")
    world.skew = 700
    later = faked_clock(700)
    assert statuses(treasury.online.run("send", signed, env=later).expect(1)) == ["expired"] * 2
    fresh = treasury.signed("pay", "--batch", payroll, "--once", "may")
    assert statuses(treasury.online.ok("send", fresh, env=later)) == ["paid"] * 2
    treasury.online.run("send", signed, env=later).expect(1)
    assert circle.balance(bor) == 300


def test_send_takes_the_events_alone(treasury, programs, circle, bor):
    note = circle.note(treasury.key, bor, 500).event
    for text in (json.dumps(note), json.dumps(note, indent=2), f"{json.dumps(note)}\r\n\r\n" * 2):
        treasury.online.run("send", "-", stdin="\ufeff" + text).expect(0, note=note["id"])
    assert circle.balance(bor) == 500

    forged = {**circle.note(treasury.key, bor, 7).event, "sig": note["sig"]}
    good = circle.note(treasury.key, bor, 9).event
    treasury.online.run("send", treasury.file([good, forged])).expect(1, error="bad_note")
    treasury.online.run("send", treasury.file(circle.note(bor, treasury.key, 5).event)).expect(1)
    unsigned = treasury.prepare("pay", bor, "1")
    assert "isn't signed yet" in treasury.online.run("send", unsigned).expect(2)["message"]
    assert circle.balance(bor) == 500


def test_a_file_survives_editors_and_scanners(treasury, circle, bor):
    file = treasury.prepare("pay", bor, "5")
    note = load(file)["unsigned"][0]["id"]
    pretty = json.dumps(load(file), indent=1).replace("\n", "\r\n")
    frames = treasury.online.text("frames", file).out.split()
    assert len(frames) > 2
    scanned = [f"QR-Code:{frame}\r\n" for frame in frames * 2]
    random.Random(1).shuffle(scanned)
    for form in (pretty.encode("utf-8-sig"), pretty.encode("utf-16"), "".join(scanned)):
        treasury.sign(treasury.file(form)).expect(0, id=note)
    missing = treasury.sign(treasury.file("\n".join(frames[:1] + frames[2:]))).expect(2)
    assert "2" in missing["message"]

    # A camera goes on for ever.
    endless = ["sh", "-c", 'while cat "$0"; do :; done | "$@"', treasury.file("".join(scanned))]
    signed = treasury.sign("-", under=endless).expect(0, id=note)
    back = treasury.box.text("frames", "-", stdin=signed.out).out
    treasury.online.run("send", "-", stdin=back).expect(0, status="paid")


def test_nothing_is_prepared_that_the_circle_would_refuse(treasury, circle, bor):
    treasury.online.run("prepare", "pay", bor, "500.01").expect(1, error="no_cover")
    circle.book(entries.leave(bor))
    treasury.online.run("prepare", "pay", bor, "1").expect(1, error="unknown_receiver")
    circle.node.fail(proof="wrong")
    treasury.online.run("prepare", "pay", circle.member(), "1").expect(3, error="bad_proof")

"""The test world itself, against the vectors: it can judge Krog only if it is right."""

import datetime
import json
import types

import pytest

from world import Key, entries, events, names, notes, seals
from world.booker import convert
from world.ledger import Ledger
from world.office import Office
from world.programs import SOURCE
from world.tree import Tree


def vectors(name):
    return json.loads((SOURCE / "tests" / "vectors" / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def keys():
    return {each["key"]: Key(each["secret"]) for each in vectors("chain")["keys"]}


def office_of(entry, keys):
    """The Office of a genesis or roles entry."""
    tags = {tag[0]: tag[1] for tag in entry["mirror"]}
    return Office(
        tags["name"],
        tags["currency"],
        keys[tags["founder"]],
        keys[tags["circle_key"]],
        tuple(keys[tag[1]] for tag in events.tags_named(entry["mirror"], "signer")),
        tuple(tuple(tag[1:]) for tag in events.tags_named(entry["mirror"], "relay")),
        tags["api"],
        height=int(tags["mirror_of"]),
    )


def rewritten(entry, lines):
    """The entry as the world would write it from the same facts."""
    kind = entry["t"]
    if kind in ("join", "limit"):
        return getattr(entries, kind)(entry["key"], lines[entry["key"]]["limit"])
    if kind == "leave":
        return entries.leave(entry["key"])
    if "note" in entry:
        more = [entry[name] for name in ("leg", "reason") if name in entry]
        return getattr(entries, kind)(notes.Note(entry["note"]), *more)
    return entries.Entry(entry)


def replay(name, keys, monkeypatch):
    """Books the vectors' entries again. Mirrors and found acts are taken as they stand."""
    blocks = vectors("chain")[f"{name}_blocks"]
    contents = [json.loads(each["block"]["content"]) for each in blocks]
    first = contents[0]["entries"][0]
    monkeypatch.setattr(Office, "found_act", lambda *_: first["found"])
    monkeypatch.setattr(Office, "mirror", lambda *_: first["mirror"])
    ledger = Ledger(office_of(first, keys), blocks[0]["block"]["created_at"])
    for each, content in zip(blocks[1:], contents[1:]):
        lines = {line["acct"]: line for line in content["lines"]}
        ledger.append(
            [rewritten(entry, lines) for entry in content["entries"]], each["block"]["created_at"]
        )
        ledger.offices += [
            office_of(entry, keys) for entry in content["entries"] if entry["t"] == "roles"
        ]
    return ledger, blocks


@pytest.mark.parametrize("name", ["valley", "harbour"])
def test_the_same_entries_give_the_same_chain(name, keys, monkeypatch):
    ledger, blocks = replay(name, keys, monkeypatch)
    assert [block.digest for block in ledger.blocks] == [each["digest"] for each in blocks]
    assert all(events.is_authentic(block.event) for block in ledger.blocks)


def test_the_same_days_give_the_same_seals(keys, monkeypatch):
    ledger, _ = replay("valley", keys, monkeypatch)
    made = None
    for day, expected in zip((23, 24), vectors("seals")["days"]):
        made = seals.seal(ledger, datetime.date(2026, 12, day), made, lines_a_chunk=4)
        assert made.digest == expected["digest"]
        assert [chunk["id"] for chunk in made.chunks] == [
            chunk["id"] for chunk in expected["chunks"]
        ]


def test_roots_and_proofs():
    cases, tree = vectors("tree"), Tree()
    for line, root in zip(cases["lines"], cases["roots"][1:]):
        tree = tree.updated([line])
        assert tree.root == root
    assert Tree().updated(cases["lines"]).root == tree.root
    for case in cases["proofs"]:
        assert (tree.proof(case["acct"], 1) == case["proof"]) == (case["verdict"] != "invalid"), (
            case["name"]
        )


def test_ids_and_salts():
    cases = vectors("events")
    assert all(events.is_authentic(case["event"]) for case in cases["ids"])
    for case in cases["salts"]:
        assert notes.token_salt(case["circle"], case["payer"], case["token"]) == case["salt"]


def test_no_invalid_note_is_taken():
    circle = vectors("chain")["valley"]["id"]
    for case in vectors("events")["notes"]:
        try:
            note = notes.Note(case["note"])
            taken = note.is_sound(600) and note.circle == circle
        except ValueError:
            taken = False
        assert taken == case["valid"] or "order" in case["name"], case["name"]


def test_conversions():
    for case in vectors("quotes")["conversions"]:
        quote = {"tags": [["rate", "AAA", case["r_from"]], ["rate", "BBB", case["r_to"]]]}
        result = convert(quote, int(case["amount"]), "AAA", "BBB")
        assert (str(result) if 0 < result < 10**15 else None) == case["to_amount"]


def test_names(keys, monkeypatch):
    cases = vectors("names")
    for case in cases["words"]:
        assert names.words_of(case["profile"]) == case["words"]
    ledger, _ = replay("valley", keys, monkeypatch)
    case = types.SimpleNamespace(**cases["homes"][0])
    signer = keys[events.value_of(case.home, "attest")]
    monkeypatch.setattr(Office, "proposer", signer)
    profile = json.loads(case.profile["content"])
    _, home = names.profile_and_home(
        ledger, keys[case.home["pubkey"]], profile, case.home["created_at"]
    )
    assert home["tags"] == case.home["tags"]

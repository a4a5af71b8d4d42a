#!/usr/bin/python3
"""Writes OUTDIR/fuzz_X/ for each fuzz target: seeds from the vectors, and tests/fuzz/seeds/X/."""

import base64
import hashlib
import json
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
KIND_BLOCK = 43911
NIP49_EXAMPLE = (
    "ncryptsec1qgg9947rlpvqu76pj5ecreduf9jxhselq2nae2kghhvd5g7dgjtcxfqtd67p9m0w57lspw8gsq6yphnm"
    "8623nsl8xn9j4jdzz84zm3frztj3z7s35vpzmqf6ksu8r89qk5z2zxfmu5gv8th8wclt0h4p"
)

Seeds = Iterator[str | bytes]


def vectors(name: str) -> Any:
    return json.loads((HERE.parent / "vectors" / f"{name}.json").read_bytes())


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def events_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "sig" in value:
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from events_in(child)


def events(*names: str) -> Iterator[dict[str, Any]]:
    return events_in([vectors(name) for name in names])


def frame() -> Seeds:
    for event in events("events"):
        yield compact(["EVENT", "1", event])
        yield json.dumps(["OK", event["id"], True, "duplicate: have it"])
    yield from ('["NEG-MSG","4","6100000200"]', '["NEG-ERR","4","blocked: too many"]')
    yield from ('["EOSE","12"]', '["CLOSED","3","error: slow down"]', '["NOTICE","hello"]')


def event() -> Seeds:
    """The target signs as valley, so harbour's quotes are made valley's."""
    chain = vectors("chain")
    valley = chain["valley"]["id"]
    found = [e for e in events("events", "founding", "names", "seals") if e["kind"] != KIND_BLOCK]
    found.append(json.loads(chain["valley_blocks"][0]["block"]["content"])["entries"][0]["found"])
    yield from map(compact, found)
    for quote in events("quotes"):
        yield compact(quote).replace(chain["harbour"]["id"], valley)
    fork = [["c", valley], ["t", "equivocation"], ["block", "2", valley], ["block", "3", valley]]
    yield compact({**found[0], "kind": 43924, "tags": [*fork, ["v", "3"]], "content": ""})
    yield compact(
        {**found[0], "kind": 38888, "tags": [["d", "main"], ["relay", "wss://a.example"]]}
    )


def policy() -> Seeds:
    for found in events("events", "chain", "founding", "names", "seals"):
        tags = {f"#{tag[0]}": tag[1:2] for tag in found["tags"] if len(tag[0]) == 1}
        wanted = {"kinds": [found["kind"]], "since": 1, **tags}
        yield compact({"event": found, "filter": wanted, "sourceInfo": "2001:db8::1"})
    deletion = {"kind": 5, "tags": [["e", found["id"]], ["a", f"0:{found['pubkey']}:"]]}
    yield compact({"event": {**found, **deletion}, "filter": {}, "sourceType": "Sync"})


def block() -> Seeds:
    for found in events("blocks", "chain", "founding", "heart"):
        if found["kind"] == KIND_BLOCK:
            tags = [tag for tag in found["tags"] if tag[0] != "qs"]
            yield compact(tags) + "\n" + found["content"]


def act() -> Seeds:
    for found in (*events("acts"), vectors("heart")["reference"]):
        yield compact(found["tags"])


def proof() -> Seeds:
    for case in vectors("tree")["proofs"]:
        yield compact(case["proof"])
        yield f"/proof?acct={case['acct']}&height=1"
    note = vectors("events")["notes"][0]["note"]
    home = vectors("names")["homes"][0]
    yield compact({"height": 1, "link": vectors("chain")["valley"]["link"], "note": note})
    yield compact({"act": note, "invite": "0" * 32, "quote": note, "profile": home["profile"]})
    yield compact({tag[0]: tag for tag in home["home"]["tags"] if tag[0] in ("attest", "join")})
    yield compact({"digest": note["id"], "height": 2, "error": "duplicate", "from": "EUR"})


def link() -> Seeds:
    yield from (case["text"] for case in vectors("links")["links"])
    yield from ("https://[::1]:8080/api", vectors("chain")["keys"][0]["key"])
    yield "nostr:npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"


def amount() -> Seeds:
    cases = vectors("amounts")
    yield from (case["text"] for case in cases["typed"] + cases["hours"])


def key_file() -> Seeds:
    key = vectors("chain")["keys"][0]
    for locked in (None, NIP49_EXAMPLE):
        yield compact({"format": "krog-key", "version": 1, "key": key["key"], "ncryptsec": locked})
    yield from (key["secret"], NIP49_EXAMPLE, "geslo žﬁ".encode() + b"\x02\x01" + bytes(89))
    yield "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"
    vault = b"krog-vault\x01\x01" + bytes(70)
    yield vault + hashlib.sha256(vault).digest()


def csv() -> Seeds:
    table = 'Plače\r\n\r\nMemo|TO|amount\r\n"a ""b""\nc"|Kovačič|"12,50"\r\n||\r\n=1|x|2\r\n'
    for separator in ",;\t":
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"):
            yield table.replace("|", separator).encode(encoding)
    yield "sep=|\n" + table


def bbqr() -> Seeds:
    file = compact(vectors("chain")["quote"]).encode()
    packer = zlib.compressobj(wbits=-10)
    packed = packer.compress(file) + packer.flush()
    forms = {
        "H": base64.b16encode(file),
        "2": base64.b32encode(file),
        "Z": base64.b32encode(packed),
    }
    for letter, encoded in forms.items():
        data = encoded.decode().rstrip("=")
        yield f"QR-Code:B${letter}J0201{data[160:]}\nB${letter}J0200{data[:160]}\n"


def main(out: Path) -> None:
    makers = (frame, event, policy, block, act, proof, link, amount, key_file, csv, bbqr)
    made = {maker.__name__: list(maker()) for maker in makers}
    for kept in sorted(HERE.glob("seeds/*/*")):
        made.setdefault(kept.parent.name, []).append(kept.read_bytes())
    for name, seeds in made.items():
        folder = out / f"fuzz_{name}"
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / f"seed-{number}").write_bytes(
                seed.encode() if isinstance(seed, str) else seed
            )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: seeds.py OUTDIR")
    main(Path(sys.argv[1]))

"""Nostr events as plain dictionaries."""

import json

from .keys import sha256, verify

PROFILE = 0
RECORD = 30910
HEAD = 30915
HOME = 30916
DIRECTORY = 38888
NOTE = 43910
BLOCK = 43911
ACT = 43916
SEAL = 43917
CHUNK = 43918
QUOTE = 43919
STATEMENT = 43924

VERSION = ["v", "3"]
_FIELDS = {"id", "pubkey", "created_at", "kind", "tags", "content", "sig"}

canonical = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def hash_of(author, created_at, kind, tags, content):
    return sha256(canonical([0, author, created_at, kind, tags, content]))


def digest_of(event):
    """The name of a block or seal: its hash without the witnesses' signatures."""
    tags = [tag for tag in event["tags"] if tag[0] != "qs"]
    return hash_of(event["pubkey"], event["created_at"], event["kind"], tags, event["content"])


def sign(key, kind, created_at, tags, content=""):
    event_id = hash_of(key.hex, created_at, kind, tags, content)
    return {
        "id": event_id,
        "pubkey": key.hex,
        "created_at": created_at,
        "kind": kind,
        "tags": tags,
        "content": content,
        "sig": key.sign_digest(event_id),
    }


def witness(author, signers, kind, created_at, tags, content=""):
    """A block or seal by `author` that carries a `qs` of each of `signers`, and its digest."""
    digest = hash_of(author.hex, created_at, kind, tags, content)
    domain = "lb-block/3|" if kind == BLOCK else "lb-seal/3|"
    signatures = [["qs", signer.hex, signer.sign(domain + digest)] for signer in signers]
    return sign(author, kind, created_at, tags + signatures, content), digest


def is_authentic(event):
    try:
        fields = [event[name] for name in ("pubkey", "created_at", "kind", "tags", "content")]
        return (
            set(event) == _FIELDS
            and event["id"] == hash_of(*fields)
            and verify(event["pubkey"], event["id"], event["sig"])
        )
    except (KeyError, TypeError, ValueError):
        return False


def tags_named(tags, name):
    return [tag for tag in tags if tag[0] == name]


def value_of(event, name):
    """The value of the first tag called `name`, or None."""
    return next((tag[1] for tag in event["tags"] if tag[0] == name), None)

"""The entries that a block can hold (section 5), each with the change that it makes to a line."""

from typing import NamedTuple

from . import events
from .notes import Note

# Each with a key without which it is malformed, and so of an unknown type.
_OF_THE_HEART = {
    **dict.fromkeys(("act", "project_pay", "project_close"), "act"),
    **dict.fromkeys(("invitation", "withdraw"), "invite"),
    "decision": "proposal",
    "partner": "partner",
}


class Entry(NamedTuple):
    content: dict  # as it stands in the block
    note: Note = None
    account: str = None  # has a line even if nothing moves
    change: dict = None  # to that line

    @property
    def is_of_the_heart(self):
        """Whether it is a Heart entry (section 12), which gives `origin` a line."""
        content = self.content
        if content["t"] in ("join", "limit"):
            act = content.get("act", {"tags": []})
            return "invite" in content or events.value_of(act, "t") == "admit"
        if content["t"] == "roles":
            return "change_notice_s" in content["params"]
        return _OF_THE_HEART.get(content["t"]) in content


def _moves(source, target, amount):
    return [{"amount": str(amount), "from": str(source), "to": str(target)}]


def _about(key, kind, change):
    return Entry({"t": kind, "key": str(key), "moves": []}, None, str(key), change)


def _with_note(kind, note, moves, account=None, **more):
    return Entry({"t": kind, "note": note.event, "moves": moves, **more}, note, account, {})


def written(content, limit=None):
    """The Entry for any content. A `join` or `limit` needs the limit that it sets."""
    if "note" in content:
        note = Note(content["note"])
        return Entry(content, note, note.payer if content["t"] == "xdone" else None, {})
    if content["t"] in ("join", "limit", "leave"):
        change = {"left": True} if content["t"] == "leave" else {"limit": str(limit)}
        return Entry(content, None, content["key"], change)
    return Entry(content)


def genesis(found, office):
    moves = _moves("origin", "reserve", 100000)
    return Entry(
        {**roles(found["id"], office).content, "t": "genesis", "found": found, "moves": moves}
    )


def roles(circle_id, office):
    mirror = office.mirror(circle_id)
    return Entry({"t": "roles", "mirror": mirror, "params": office.params, "moves": []})


def join(key, limit):
    return _about(key, "join", {"limit": str(limit)})


def limit(key, amount):
    return _about(key, "limit", {"limit": str(amount)})


def leave(key):
    return _about(key, "leave", {"left": True})


def unknown(kind, source, target, amount):
    """An entry of a type that the protocol doesn't name. Its move counts, unsigned."""
    return Entry({"t": kind, "moves": _moves(source, target, amount)})


def pay(note):
    return _with_note("pay", note, _moves(note.payer, note.receiver, note.amount))


def xout(note):
    return _with_note("xout", note, _moves(note.payer, "world", note.amount))


def xin(note, leg):
    return _with_note("xin", note, _moves("world", note.receiver, note.to_amount), leg=leg)


def rej(note, leg, reason):
    return _with_note("rej", note, [], leg=leg, reason=reason)


def xdone(note, leg):
    return _with_note("xdone", note, [], note.payer, leg=leg)


def xundo(note, leg, reason):
    moves = _moves("world", note.payer, note.amount)
    return _with_note("xundo", note, moves, leg=leg, reason=reason)

"""Notes (section 4): writing them, and reading a wallet's strictly."""

import os
import re

from . import events
from .keys import sha256

_HEX64, _AMOUNT, _TIME = "[0-9a-f]{64}", "[1-9][0-9]{0,14}", "[1-9][0-9]{0,15}"

# A note's tags, one a line and in the order that writers keep.
_FORM = re.compile(
    f"c (?P<circle>{_HEX64})  from\n"
    f"(c (?P<to_circle>{_HEX64})  to\ng (?P<to_genesis>{_HEX64})( wss?://\\S+){{2,4}}\n)?"
    f"p (?P<receiver>{_HEX64})\n"
    f"amount (?P<amount>{_AMOUNT})\n"
    f"(?(to_circle)to_amount (?P<to_amount>{_AMOUNT})\n(e (?P<quote>{_HEX64})  quote\n)?)"
    f"expires (?P<expires>{_TIME})\n"
    "(ref (?P<ref>[0-9a-f]{16,32})\n)?"
    "salt (?P<salt>[0-9a-f]{32})\n"
    "v 3"
)
_LONGEST = 2000


def token_salt(circle_id, payer, token):
    return sha256(f"lb-once/3|{circle_id}|{payer}|{token}")[:32]


class Note:
    """A well-formed note; anything else raises ValueError. The signature is not checked here."""

    def __init__(self, event):
        form = _FORM.fullmatch("\n".join(" ".join(tag) for tag in event["tags"]))
        if not form or event["kind"] != events.NOTE or event["content"]:
            raise ValueError("not the form of a note")
        self.event, self.id = event, event["id"]
        self.payer, self.receiver = event["pubkey"], form["receiver"]
        self.circle, self.to_circle = form["circle"], form["to_circle"]
        self.to_genesis, self.quote = form["to_genesis"], form["quote"]
        self.amount = int(form["amount"])
        self.to_amount = int(form["to_amount"] or self.amount)
        self.created_at, self.expires = event["created_at"], int(form["expires"])
        self.salt, self.ref = form["salt"], form["ref"]

    def is_sound(self, note_ttl_s):
        return (
            events.is_authentic(self.event)
            and len(events.canonical(self.event)) <= _LONGEST
            and 0 < self.expires - self.created_at <= note_ttl_s
            and self.to_circle != self.circle
            and (self.to_circle is not None or self.payer != self.receiver)
            and (self.quote is not None or self.to_amount == self.amount)
        )


def write(circle_id, payer, receiver, amount, at, life, salt=None, ref=None, abroad=None):
    """`abroad` is (the receiver's circle, to_amount, the quote's id or None)."""
    tags = [["c", circle_id, "", "from"]]
    if abroad:
        other, to_amount, quote = abroad
        tags += [["c", other.id, "", "to"], ["g", other.genesis, *other.hints[:2]]]
    tags += [["p", str(receiver)], ["amount", str(amount)]]
    if abroad:
        tags += [["to_amount", str(to_amount)]] + ([["e", quote, "", "quote"]] if quote else [])
    tags += [["expires", str(at + life)]] + ([["ref", ref]] if ref else [])
    tags += [["salt", salt or os.urandom(16).hex()], events.VERSION]
    return Note(events.sign(payer, events.NOTE, at, tags))

"""A chain of blocks and the true state behind it. It books whatever it is given, without I/O."""

import bisect
import copy
import dataclasses
from typing import NamedTuple

from . import entries, events
from .tree import Tree

PROOF_HEIGHTS = 1024


class Block(NamedTuple):
    height: int
    digest: str
    at: int
    root: str
    event: dict


class Booking(NamedTuple):
    type: str
    seq: int
    height: int
    note: object


class Ledger:
    def __init__(self, office, at):
        self.found = office.found_act(at)
        self.id = self.found["id"]
        self.scope = self.id[:16]
        self.offices = [office]
        self.blocks = []
        self.lines = {}  # account: all its lines, oldest first
        self.bookings = {}  # note id: its Bookings, oldest first
        self.salts = {}  # (payer, salt): the Booking of its pay or xout
        self.trees = {0: Tree()}  # height: Tree, for the newest PROOF_HEIGHTS
        self.next_seq = 1
        self.genesis = self.append([entries.genesis(self.found, office)], at).digest

    @property
    def office(self):
        return self.offices[-1]

    @property
    def tip(self):
        return self.blocks[-1]

    def line(self, account, height=None):
        """The account's line as of `height` (by default the tip), or None."""
        lines = self.lines.get(str(account), [])
        if height is not None:
            lines = lines[: bisect.bisect_right(lines, height, key=lambda line: line["h"])]
        return lines[-1] if lines else None

    def is_member(self, account):
        line = self.line(account)
        return line is not None and "left" not in line

    def booking(self, note_id, *types):
        return next((each for each in self.bookings.get(note_id, []) if each.type in types), None)

    def leg(self, block):
        return {
            "circle": self.id,
            "digest": block.digest,
            "genesis": self.genesis,
            "height": block.height,
        }

    def branch(self):
        """A copy that can go its own way, to make forks and forgeries with."""
        other = copy.copy(self)
        for name in ("offices", "blocks", "salts", "trees"):
            setattr(other, name, copy.copy(getattr(self, name)))
        for name in ("lines", "bookings"):
            setattr(other, name, {key: list(each) for key, each in getattr(self, name).items()})
        return other

    def change_office(self, at, **changes):
        office = dataclasses.replace(self.office, height=len(self.blocks) + 1, **changes)
        block = self.append([entries.roles(self.id, office)], at)
        self.offices.append(office)
        return block

    def append(self, booked, at, signers=None, tamper=None):
        """Adds a block of the entries `booked`, signed by `signers` or else the office's quorum.

        `tamper(tags, content)` may change both in place before they are signed.
        """
        height = len(self.blocks) + 1
        lines = self._lines_after(booked, height)
        tree = self.trees[height - 1].updated(lines)
        tags = self._tags(booked, lines, height, at, tree.root)
        content = {"entries": [entry.content for entry in booked], "lines": lines}
        if tamper:
            content = copy.deepcopy(content)
            tamper(tags, content)
        signers = signers or self.office.quorum
        event, digest = events.witness(
            signers[0], signers, events.BLOCK, at, tags, events.canonical(content)
        )
        self.blocks.append(Block(height, digest, at, tree.root, event))
        self.trees[height] = tree
        self.trees.pop(height - PROOF_HEIGHTS, None)
        self._remember(booked, lines, height)
        return self.tip

    def _lines_after(self, booked, height):
        lines = {}

        def touch(account):
            if account not in lines:
                last = self.line(account) or {"acct": account, "bal": "0", "h": 0}
                lines[account] = {**last, "h": height, "prev": last["h"], "was": last["bal"]}
            return lines[account]

        for entry in booked:
            if entry.account:
                touch(entry.account).update(entry.change)
            if entry.content["t"] == "join":
                lines[entry.account].pop("left", None)
            if entry.is_of_the_heart:
                touch("origin")
            for move in entry.content["moves"]:
                for account, sign in ((move["from"], -1), (move["to"], 1)):
                    line = touch(account)
                    line["bal"] = str(int(line["bal"]) + sign * int(move["amount"]))
        return [lines[account] for account in sorted(lines)]

    def _tags(self, booked, lines, height, at, root):
        tags = [
            ["c", self.id],
            ["h", f"{self.scope}:{height}"],
            ["m", f"{self.scope}:{self.office.day_of(at)}"],
            ["seq", str(self.next_seq)],
        ]
        if height > 1:
            tags += [
                ["prev", str(height - 1), self.tip.digest],
                ["genesis", self.genesis],
                ["mirror_of", str(self.office.height)],
            ]
        tags += [["at", str(at)], ["root", root]]
        if any(entry.content["t"] == "roles" for entry in booked):
            tags.append(["t", f"{self.scope}:roles"])
        if any(entry.is_of_the_heart for entry in booked):
            tags.append(["i", f"{self.scope}:heart"])
        tags += [["p", line["acct"]] for line in lines if "limit" in line]
        tags += [
            ["e", note_id]
            for note_id in dict.fromkeys(entry.note.id for entry in booked if entry.note)
        ]
        return tags + [events.VERSION]

    def _remember(self, booked, lines, height):
        for line in lines:
            self.lines.setdefault(line["acct"], []).append(line)
        for seq, entry in enumerate(booked, self.next_seq):
            if entry.note:
                booking = Booking(entry.content["t"], seq, height, entry.note)
                self.bookings.setdefault(entry.note.id, []).append(booking)
                if booking.type in ("pay", "xout"):
                    self.salts[entry.note.payer, entry.note.salt] = booking
        self.next_seq += len(booked)

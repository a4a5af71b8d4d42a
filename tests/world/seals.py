"""Seals, their snapshots and the head (section 10)."""

import bisect
from typing import NamedTuple

from . import events


class Seal(NamedTuple):
    day: object
    digest: str
    event: dict
    chunks: list
    head: dict


def seal(ledger, day, previous, lines_a_chunk=200):
    """Seals `day`, which follows the Seal `previous` (None for the first)."""
    start, until = (ledger.office.start_of(day.fromordinal(day.toordinal() + n)) for n in (0, 1))
    below, last = (bisect.bisect_left(ledger.blocks, t, key=lambda b: b.at) for t in (start, until))
    office = [each for each in ledger.offices if each.height <= last][-1]
    lines = list(filter(None, (ledger.line(account, last) for account in sorted(ledger.lines))))
    where = [["c", ledger.id], ["m", f"{ledger.scope}:{day}"]]
    chunks = [
        events.sign(
            office.proposer,
            events.CHUNK,
            until,
            where + [["i", f"{ledger.scope}:{day}:{index}"], events.VERSION],
            events.canonical(lines[first : first + lines_a_chunk]),
        )
        for index, first in enumerate(range(0, len(lines), lines_a_chunk))
    ]
    tags = where + [
        ["genesis", ledger.genesis],
        *([["prev", str(previous.day), previous.digest]] if previous else []),
        ["covers", str(start), str(until)],
        ["range", str(below + 1), str(last)],
        ["head", str(last), ledger.blocks[last - 1].digest],
        ["root", ledger.blocks[last - 1].root],
        ["chunks", str(len(chunks))],
        ["signers", *(signer.hex for signer in office.signers)],
        ["circle_key", office.circle_key.hex],
        events.VERSION,
    ]
    event, digest = events.witness(office.proposer, office.quorum, events.SEAL, until, tags)
    head_tags = event["tags"] + [["d", ledger.id], ["seal", digest, str(day)]]
    return Seal(
        day, digest, event, chunks, events.sign(office.proposer, events.HEAD, until, head_tags)
    )

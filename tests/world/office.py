"""Who runs a circle (section 3), and the circle's days."""

import dataclasses
import datetime
import zoneinfo

from . import events
from .keys import Key


@dataclasses.dataclass(frozen=True)
class Office:
    name: str
    currency: str
    founder: Key
    circle_key: Key
    signers: tuple  # of Key; the first proposes
    relays: tuple  # of (url, operator)
    api: str
    tz: str = "UTC"
    morning: int = 4
    bootstrap: bool = False
    note_ttl_s: int = 600
    quote_ttl_s: int = 600
    xcheck_s: int = 604800
    stewards: tuple = ()  # of Key, once there is a Heart
    required: int = 1
    heart: dict = None  # its parameters
    height: int = 1  # of the block that books it

    @property
    def proposer(self):
        return self.signers[0]

    @property
    def quorum(self):
        """The q signers who sign each block."""
        return self.signers[: len(self.signers) // 3 * 2 + 1]

    @property
    def params(self):
        names = ("note_ttl_s", "quote_ttl_s", "xcheck_s")
        return {**{name: getattr(self, name) for name in names}, **(self.heart or {})}

    def mirror(self, circle_id):
        since = "1" if self.height == 1 else str(self.height + 1)
        return [
            ["d", circle_id],
            ["code", self.circle_key.hex[:6]],
            ["name", self.name],
            ["currency", self.currency],
            ["tz", self.tz],
            ["tzdata", "2026a"],
            ["morning", str(self.morning)],
            ["mirror_of", str(self.height)],
            ["founder", self.founder.hex],
            ["circle_key", self.circle_key.hex],
            *(["signer", key.hex, f"witness {key.hex[:8]}", since, ""] for key in self.signers),
            ["quorum", str(len(self.quorum)), str(len(self.signers))],
            ["proposer", self.proposer.hex, since],
            *(["steward", key.hex] for key in self.stewards or [self.founder]),
            ["stewards_required", str(self.required)],
            *(["relay", url, operator] for url, operator in self.relays),
            *([["bootstrap", "Q14"]] if self.bootstrap else []),
            ["rate_source", "ecb", "ECB daily reference rate"],
            ["api", self.api],
            ["definitions", "0.3.0"],
            events.VERSION,
        ]

    def found_act(self, at):
        tags = [["c", ""], ["t", "found"], ["proposer", self.proposer.hex], events.VERSION]
        return events.sign(self.founder, events.ACT, at, tags)

    def record(self, circle_id, genesis, at):
        tags = self.mirror(circle_id)
        blessing = self.founder.sign(f"lb-genesis/3|{circle_id}|{genesis}")
        tags.insert(tags.index(["mirror_of", str(self.height)]), ["g", genesis, blessing])
        return events.sign(self.circle_key, events.RECORD, at, tags)

    def day_of(self, at):
        local = datetime.datetime.fromtimestamp(at, zoneinfo.ZoneInfo(self.tz))
        return (local - datetime.timedelta(hours=self.morning)).date()

    def start_of(self, day):
        morning = datetime.time(self.morning, tzinfo=zoneinfo.ZoneInfo(self.tz))
        return int(datetime.datetime.combine(day, morning).timestamp())

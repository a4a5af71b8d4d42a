"""The mirrors that a Heart books (sections 13 and 14)."""

import urllib.parse

from . import events
from .accounts import Accounts, column

_AMOUNTS = {"member_limit", "steward_budget"}

# A mirror's tags in the order of section 3, and how many values each has.
_MIRROR = {
    **dict.fromkeys("d code name currency tz tzdata morning mirror_of founder".split(), 1),
    **{"parent": 2, "circle_key": 1, "signer": 4, "quorum": 2, "proposer": 2, "steward": 1},
    **{"stewards_required": 1, "relay": 2, "archive": 1, "bootstrap": 1, "rate_source": 2},
    **dict.fromkeys(("api", "definitions", "v"), 1),
}


def relay_named(url):
    parts = urllib.parse.urlsplit(url)
    port = parts.port or {"ws": 80, "wss": 443}.get(parts.scheme)
    return parts.scheme, parts.hostname, port, parts.path.removesuffix("/"), parts.query


def is_sound(mirror):
    """Whether it keeps the counts and sizes of section 3."""
    signers = [tag for tag in events.tags_named(mirror, "signer") if tag[4] == ""]
    count, relays = len(signers), column(mirror, "relay")
    return (
        len({tag[1] for tag in signers}) == len({tag[2] for tag in signers}) == count <= 31
        and count % 3 == 1
        and ["quorum", str(count // 3 * 2 + 1), str(count)] in [tag[:3] for tag in mirror]
        and 4 <= len(set(map(relay_named, relays))) == len(relays) <= 16
        and len(set(column(mirror, "relay", 2))) >= (2 if column(mirror, "bootstrap") else 3)
        and len(events.canonical(mirror).encode()) <= 16000
    )


def flat(tags):
    return [[name, *values] for name in tags for values in tags[name]]


class MirrorRules(Accounts):
    def _make_proposer(self, tags, key, api):
        if tags["proposer"][0][0] != key:
            tags["proposer"] = [[key, str(self.height + 1)]]
        if api:
            tags["api"] = [[api]]

    def _seat(self, tags, seats):
        since = {signer[0]: signer[2] for signer in tags["signer"]}
        tags["signer"] = [
            [key, operator, since.get(key, str(self.height + 1)), ""] for key, operator, *_ in seats
        ]
        tags["quorum"] = [[str(len(seats) // 3 * 2 + 1), str(len(seats))]]

    def _tidied(self):
        """The values of each tag of a mirror that this block books, by name."""
        tags = {
            name: [tag[1 : 1 + count] for tag in events.tags_named(self.mirror, name)]
            for name, count in _MIRROR.items()
        }
        tags["signer"] = [signer for signer in tags["signer"] if signer[3] == ""]
        tags["mirror_of"], tags["definitions"] = [[str(self.height)]], [["0.3.0"]]
        return tags

    def _office_after(self, act):
        """The mirror and params that the proposal leads to; None if it changes neither."""
        tags = self._tidied()
        params = dict(self.params)
        match act.type:
            case "rekey" if act.key in self.stewards:
                tags["steward"][self.stewards.index(act.key)] = [act.new_key]
            case "relay_change":
                names = [*map(relay_named, self.listed("relay")), relay_named(act.url)]
                place = names.index(names[-1])
                tags["relay"][place : place + 1] = [[act.url, act.operator]] if act.operator else []
            case "api":
                tags["api"] = [[act.url]]
            case "circle_key_change":
                tags["circle_key"] = [[act.new_key]]
            case "stewards":
                tags["steward"] = [[key] for key in act.stewards]
                tags["stewards_required"] = [[str(act.required)]]
            case "set":
                params[act.name] = str(act.value) if act.name in _AMOUNTS else act.value
            case "witnesses" if act.seats:
                self._seat(tags, act.seats)
                self._make_proposer(tags, act.seats[0][0], act.seats[0][2])
            case "recovery" if act.seats:
                [seat] = act.seats
                self._seat(tags, [seat if old[0] == act.key else old for old in tags["signer"]])
                if [act.key] == self.listed("proposer"):
                    self._make_proposer(tags, seat[0], seat[2])
            case _:
                return None
        return flat(tags), params

    @staticmethod
    def _may_adopt(mirror):
        others = column(mirror, "founder") + column(mirror, "signer") + column(mirror, "steward")
        return (
            is_sound(mirror)
            and column(mirror, "circle_key")[0] not in others
            and column(mirror, "proposer")[0] in column(mirror, "signer")
        )

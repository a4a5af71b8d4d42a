"""Acts (section 11): writing them, and reading them strictly."""

import re

from . import events
from .accounts import LARGEST
from .keys import Key, sha256, verify

# The parameters of section 13.
BOUNDS = {
    "change_notice_s": (1, 7776000),
    "act_ttl_s": (60, 2592000),
    "vote_ttl_s": (60, 7776000),
    "member_limit": (0, LARGEST),
    "steward_budget": (0, LARGEST),
    "open": (0, 1),
    "note_ttl_s": (60, 518400),
    "quote_ttl_s": (180, 86400),
    "xcheck_s": (3600, 7776000),
}

_KEY, _SIG = "[0-9a-f]{64}", "[0-9a-f]{128}"
_AMOUNT, _LIMIT, _NUMBER = "[1-9][0-9]{0,14}", "0|[1-9][0-9]{0,14}", "0|[1-9][0-9]{0,15}"
_URL = "wss?://[!-~]{1,249}"
_API, _OPERATOR = "https?://[!-~]{1,247}", "[^\t\n]{1,127}"
_SEAT = f"signer\t{_KEY}\t{_OPERATOR}\t({_API})?(\t[1-9][0-9]{{0,15}}\t{_SIG})?\n"
_HINTS = f"\t{_KEY}(\t{_URL}){{2,4}}"

_E, _P = f"e\t(?P<subject>{_KEY})\n", f"p\t(?P<key>{_KEY})\n"
_SUM, _CAP = f"amount\t(?P<amount>{_AMOUNT})\n", f"limit\t(?P<limit>{_LIMIT})\n"
_INVITE, _NEW = f"invite\t(?P<invite>{_KEY})", f"key\t(?P<new_key>{_KEY})\n"

# The tags between `t` and `expires`: one a line, with tabs between the values.
_FORMS = {
    "join": f"replacing\t(?P<replacing>{_KEY})\n(?!expires)"
    f"|({_INVITE}\t(?P<proof>{_SIG})\n(opening\t(?P<opening>-?{_AMOUNT})\n)?)?"
    f"(reference\t({_NUMBER})\t{_KEY}{_HINTS}\n)?",
    "leave": f"amount\t(?P<amount>{_LIMIT})\n(?=expires)",
    "object": _E,
    "project_pay": f"{_E}{_P}{_SUM}salt\t(?P<salt>[0-9a-f]{{32}})\n(?=expires)",
    "project_close": _E,
    "admit": _P + _CAP,
    "invite": f"{_INVITE}\n{_CAP}until\t(?P<until>{_NUMBER})\n",
    "withdraw": f"{_INVITE}\n",
    "vote": f"{_E}vote\t(?P<vote>for|against)\n",
    "project_propose": _SUM,
    "project_end": _E,
    "limit": _P + _CAP,
    "partner": f"partner\t(?P<partner>{_KEY})(\t(?P<genesis>{_KEY})(\t{_URL}){{2,4}}\n{_CAP}|\n)",
    "rekey": f"{_P}{_NEW}request\t(?P<asked_at>{_NUMBER})\t(?P<proof>{_SIG})\n",
    "close": _P,
    "fee": _SUM,
    "relay_change": f"relay\t(?P<url>{_URL})(\t(?P<operator>{_OPERATOR}))?\n",
    "api": f"api\t(?P<url>{_API})\n",
    "stewards": f"(steward\t{_KEY}\n){{1,31}}stewards_required\t(?P<required>{_NUMBER})\n",
    "set": f"param\t(?P<name>{'|'.join(BOUNDS)})\t(?P<value>{_NUMBER})\n",
    "circle_key_change": f"{_NEW}pop\t(?P<proof>{_SIG})\n",
    "witnesses": f"({_SEAT}){{0,31}}",
    "recovery": f"block\t(?P<height>{_NUMBER})\t{_KEY}\t(?P<key>{_KEY})\n({_SEAT})?",
}
_NUMBERS = set("amount limit opening until asked_at required value expires height".split())


class Act:
    """A well-formed act; anything else raises ValueError. A value that it lacks is None."""

    def __init__(self, event):
        self.event, self.id, self.author = event, event["id"], event["pubkey"]
        self.type, self.created_at = events.value_of(event, "t"), event["created_at"]
        self._form = self.type in _FORMS and re.fullmatch(
            f"c\t(?P<circle>{_KEY})\nt\t{self.type}\n({_FORMS[self.type]})"
            f"(expires\t(?P<expires>{_NUMBER})\n)?v\t3",
            "\n".join("\t".join(tag) for tag in event["tags"]),
        )
        self.stewards = [tag[1] for tag in events.tags_named(event["tags"], "steward")]
        self.seats = [tag[1:] for tag in events.tags_named(event["tags"], "signer")]
        if (
            not self._form
            or re.search("[\0-\x1f\x7f]", "".join(map("".join, event["tags"])))
            or len(events.canonical(event).encode()) > 10000
            or (event["kind"], event["content"]) != (events.ACT, "")
            or (self.expires is not None and self.expires <= self.created_at)
            or len(set(self.stewards)) < len(self.stewards)
            or (self.required or 0) > 31
        ):
            raise ValueError("not the form of an act")

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._form.groupdict().get(name)
        return int(value) if value and name in _NUMBERS else value

    def __deepcopy__(self, _):
        return self

    def is_signed(self):
        if not events.is_authentic(self.event):
            return False
        for key, operator, api, at, signature in (seat for seat in self.seats if seat[3:]):
            tags = _tags(self.circle, "offer", _offer(operator, api))
            if not verify(key, events.hash_of(key, int(at), events.ACT, tags, ""), signature):
                return False
        if self.type == "rekey":
            tags = _tags(self.circle, "join", [["replacing", self.key]])
            request = events.hash_of(self.new_key, self.asked_at, events.ACT, tags, "")
            return verify(self.new_key, request, self.proof)
        if self.type == "circle_key_change":
            text = _possession(self.circle, self.new_key, self.created_at)
            return verify(self.new_key, sha256(text), self.proof)
        if self.proof:
            text = _joining(self.circle, self.author, self.opening)
            return verify(self.invite, sha256(text), self.proof)
        return True


def _tags(circle_id, kind, tags):
    return [["c", circle_id], ["t", kind], *([*map(str, tag)] for tag in tags), events.VERSION]


def _offer(operator, api):
    return [["operator", operator], *([["api", api]] if api else [])]


def _joining(circle_id, applicant, opening):
    return f"lb-join/3|{circle_id}|{applicant}|{opening or 0}"


def _possession(circle_id, key, at):
    return f"lb-circle-key/3|{circle_id}|{key}|{at}"


def write(circle_id, author, kind, at, *tags):
    return Act(events.sign(author, events.ACT, at, _tags(circle_id, kind, tags)))


def invitation(circle_id, token):
    return Key(sha256(f"lb-invite/3|{circle_id}|{token}"))


def invited(circle_id, invite, applicant, opening=0):
    """The tags of a join that uses the invitation whose Key is `invite`."""
    signed = ["invite", invite, invite.sign(_joining(circle_id, applicant, opening))]
    return [signed, ["opening", opening]] if opening else [signed]


def replacing(circle_id, old, new, at):
    """The tags of a rekey, with the request of the Key `new`."""
    request = write(circle_id, new, "join", at, ["replacing", old])
    return [["p", old], ["key", new], ["request", at, request.event["sig"]]]


def possessing(circle_id, key, at):
    """The tags of a circle_key_change that is dated `at`."""
    return [["key", key], ["pop", key.sign(_possession(circle_id, key, at))]]


def seat(circle_id, key, operator, api, at):
    """The tag of a seat that rests on an offer by the Key `key`."""
    offer = events.sign(key, events.ACT, at, _tags(circle_id, "offer", _offer(operator, api)))
    return ["signer", key, operator, api, at, offer["sig"]]

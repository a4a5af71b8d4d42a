"""The rule book (section 12), and the judge of a whole chain that it makes."""

import collections
import json

from . import events
from .accounts import Refused, column
from .acts import BOUNDS, Act
from .heart_rules import HeartRules, Invitation, has_majority
from .keys import sha256, verify
from .mirror_rules import is_sound
from .notes import Note
from .tree import Tree

_NOTES = {"pay", "xout", "xin", "rej", "xdone", "xundo"}
_OF_OPERATORS = set("join limit leave clearing withdraw invitation partner roles".split())
_ONLY_WITHIN_STEPS = {"genesis", "opening", "reference"}
_KEYS = (
    "t moves key act note invite proposal result why to joined published took_part mirror params"
).split()
_ACTS, _DECISIONS, _PAYMENTS = range(3)


class RuleBook(HeartRules):
    """Give `judge` each block's event in turn. After it has raised Refused, the state is spoilt."""

    def __init__(self):
        super().__init__()
        self.digests, self.seq, self.tree = [], 1, Tree()
        self.booked = set()  # (type, note id), and (payer, salt)
        self.net = collections.Counter()

    def judge(self, event):
        content = json.loads(event["content"])
        self.need(events.canonical(content) == event["content"], "not canonical")
        booked, lines = content["entries"], {line["acct"]: line for line in content["lines"]}
        self.begin(event["created_at"])
        self.has_unknown = False
        try:
            if self.height == 1:
                self._genesis(booked[0])
            self._check_quorum(event)
            self._follow(booked, lines)
        except (ValueError, LookupError) as error:
            raise Refused("malformed") from error
        for name, line in lines.items():
            if self.has_unknown and "limit" in line:
                self.touch(name).limit = int(line["limit"])
        if not self.governed:
            for name in lines.keys() & self.accounts.keys():
                self.touch(name)
        self.need(self.lines() == content["lines"], "wrong lines")
        self.tree = self.tree.updated(content["lines"])
        self._check_tags(event, content)
        self.digests.append(events.digest_of(event))
        self.seq += len(booked)
        self.mirror, self.params = self.roles or (self.mirror, self.params)

    def _genesis(self, entry):
        self.mirror, self.params, found = entry["mirror"], entry["params"], entry["found"]
        self.need(events.is_authentic(found) and found["id"] == self.circle, "unsigned")
        self.enter("genesis", ("origin", "reserve", 100000), mirror=self.mirror, params=self.params)

    def _check_quorum(self, event):
        signers = {tag[1] for tag in events.tags_named(self.mirror, "signer") if tag[4] == ""}
        signed = sha256("lb-block/3|" + events.digest_of(event))
        firsts = {tag[1]: tag[2] for tag in reversed(events.tags_named(event["tags"], "qs"))}
        count = sum(verify(key, signed, firsts[key]) for key in signers & firsts.keys())
        self.need(events.is_authentic(event) and event["pubkey"] in signers, "no quorum")
        self.need(count >= int(self.listed("quorum")[0]), "no quorum")

    def _check_tags(self, event, content):
        scope, height = self.circle[:16], self.height
        notes = dict.fromkeys(each["note"]["id"] for each in self.entries if "note" in each)
        wanted = {
            "c": [[self.circle]],
            "h": [[f"{scope}:{height}"]],
            "seq": [[str(self.seq)]],
            "prev": [[str(height - 1), digest] for digest in self.digests[-1:]],
            "genesis": [[digest] for digest in self.digests[:1]],
            "mirror_of": [self.listed("mirror_of")] if height > 1 else [],
            "at": [[str(self.at)]],
            "root": [[self.tree.root]],
            "t": [[f"{scope}:roles"]] if self.roles else [],
            "p": [[line["acct"]] for line in content["lines"] if "limit" in line],
            "e": [[note] for note in notes],
            "v": [["3"]],
            "expiration": [],
            "-": [],
        }
        for name, values in wanted.items():
            found = [
                tag[1 : 2 + (name == "prev")] for tag in events.tags_named(event["tags"], name)
            ]
            self.need(found == values, f"wrong {name}")

    def _follow(self, booked, lines):
        """Works out each step from its first entry, and holds it against what is booked."""
        stage, compared = _ACTS, 0
        while True:
            for mine in self.entries[compared:]:
                theirs = booked[compared] if compared < len(booked) else {}
                self.need(all(mine.get(key) == theirs.get(key) for key in _KEYS), "wrong step")
                compared += 1
            entry = booked[compared] if compared < len(booked) else None
            if self.governed:
                stage = self._governed_step(entry, stage)
            elif entry:
                self._operators_step(entry, booked[compared + 1 :], lines)
            if not entry:
                return

    def _governed_step(self, entry, stage):
        if not entry or entry["t"] in _NOTES:
            wanted = _PAYMENTS
        elif entry["t"] in ("decision", "fee", "roles"):
            wanted = _DECISIONS
        else:
            self.need("act" in entry, "no_authority")
            wanted = _ACTS
        self.need(wanted >= stage, "steps out of order")
        if stage == _ACTS:
            self.need(wanted != _PAYMENTS or not self.next_due(), "what is due is left undone")
        if self.recovery and wanted == _PAYMENTS:
            self.need(self.recovery.status == "done", "not_passed")
            self.need(not entry, "more than a recovery")
        if wanted == _ACTS:
            self.act(Act(entry["act"]))
        elif entry and entry["t"] == "roles":
            self.deputise(column(entry["mirror"], "proposer")[0])
        elif wanted == _DECISIONS:
            self.need(entry["proposal"] in self.proposals, "no_proposal")
            self.decide(self.proposals[entry["proposal"]])
        elif entry:
            self.note(entry)
        return wanted

    # Notes

    def note(self, entry):
        """The step of an entry with a note; only its moves are not read."""
        kind, note = entry["t"], Note(entry["note"])
        keys = {name: value for name, value in entry.items() if name not in ("t", "moves")}
        is_timed = kind in ("pay", "xout", "xin")
        self.need(note.is_sound(self.params["note_ttl_s"] if is_timed else 2**53), "unsigned")
        self.need(not is_timed or note.created_at - 60 <= self.at, "early")
        self.need(not is_timed or self.at <= note.expires, "expired")
        is_inward = kind in ("xin", "rej")
        self.need((note.to_circle if is_inward else note.circle) == self.circle, "wrong_circle")
        self.need((kind == "pay") == (note.to_circle is None), "wrong_circle")
        self.need(not is_inward or note.to_genesis == self.digests[0], "wrong_circle")
        other = note.circle if is_inward else note.to_circle
        self.need("leg" not in entry or entry["leg"]["circle"] == other, "wrong_circle")
        once = ("in" if is_inward else "back", note.id)
        if kind in ("pay", "xout"):
            once = (note.payer, note.salt)
        self.need(once not in self.booked, "duplicate")
        self.booked.add(once)

        payer = self[note.payer]
        if kind in ("pay", "xout"):
            self.need(self.is_member(note.payer), "not_member")
        if kind in ("pay", "xin"):
            self.need(self.is_member(note.receiver), "unknown_receiver")
        if kind in ("pay", "xout"):
            self.need(payer.balance - note.amount >= -(payer.limit or 0), "no_cover")
            self.payers.add(note.payer)
        if kind in ("xdone", "xundo"):
            self.need(("out", note.id) in self.booked, "never_sent")
            self.touch(note.payer).open_legs -= 1

        match kind:
            case "pay":
                self.enter(kind, (note.payer, note.receiver, note.amount), **keys)
            case "xout":
                self._trade(other, note.to_genesis, -note.amount)
                self.booked.add(("out", note.id))
                payer.open_legs += 1
                self.enter(kind, (note.payer, "world", note.amount), **keys)
            case "xin":
                self._trade(other, entry["leg"]["genesis"], note.to_amount)
                self.enter(kind, ("world", note.receiver, note.to_amount), **keys)
            case "xundo":
                self.net[other] += note.amount
                self.enter(kind, ("world", note.payer, note.amount), **keys)
                if self.governed and not self.is_member(note.payer):
                    heir = self.heir(note.payer)
                    target = heir if self.is_member(heir) else "reserve"
                    self.enter("forward", (note.payer, target, note.amount), key=note.payer)
            case _:
                self.enter(kind, **keys)

    def _trade(self, other, genesis, change):
        self.net[other] += change
        if self.governed:
            listed, limit, *_ = self.partners.get(other, (None, 0))
            net = self.net[other] if change > 0 else -self.net[other]
            self.need(listed == genesis and net <= limit, "no_partner")

    # Under an operator

    def _operators_step(self, entry, later, lines):
        kind, key, invite = entry["t"], entry.get("key"), entry.get("invite")
        if kind in _NOTES:
            return self.note(entry)
        if kind == "resign":
            return self.act(Act(entry["act"]))
        if kind not in _OF_OPERATORS:
            self.need(kind not in _ONLY_WITHIN_STEPS, "no_authority")
            moves = ((move["from"], move["to"], int(move["amount"])) for move in entry["moves"])
            self.enter(kind, *moves)
            self.entries[-1] = entry
            self.has_unknown = True
            return None
        if invite:
            self.need(not self.invitations.get(invite, Invitation()).end, "invitation_used")
        if invite or kind == "partner":
            self.touch("origin")
        match kind:
            case "join" | "limit":
                why = "is_member" if kind == "join" else "not_member"
                self.need(self.is_member(key) == (kind == "limit"), why)
                more = {"invite": invite} if invite else {}
                self.enter_membership(kind, key, int(lines[key]["limit"]), **more)
                if invite:
                    self.invitations[invite] = Invitation(end="invitation_used")
                if invite and later and later[0]["t"] == "opening":
                    act = Act(later[0]["act"])
                    self.need(act.is_signed() and act.type == "join" and act.opening, "unsigned")
                    self.need(act.circle == self.circle, "wrong_circle")
                    self.need((act.author, act.invite) == (key, invite), "wrong_opening")
                    self.enter("opening", ("origin", key, act.opening), key=key, act=act.event)
            case "leave" | "clearing":
                self.need(self.is_member(key), "not_member")
                self.need(not self[key].open_legs, "open_leg")
                if kind == "clearing":
                    self.enter(kind, (key, "origin", self[key].balance), key=key)
                self.need(self[key].balance == 0, "has_balance")
                self.enter_membership("leave", key)
            case "withdraw":
                self.invitations[invite] = Invitation(end="invitation_withdrawn")
                self.enter(kind, invite=invite)
            case "invitation":
                terms = Invitation(int(entry["limit"]), int(entry["opening"]), entry["until"])
                self.need(terms != self.invitations.get(invite), "repeat")
                self.invitations[invite] = terms
                self.enter(kind, invite=invite)
            case "partner":
                circle, *link = entry["partner"]
                self.need(circle != self.circle, "wrong_circle")
                terms = (link[0], int(entry["limit"]), *link[1:]) if link else None
                self.need(terms != self.partners.pop(circle, None), "repeat")
                self.partners.update({circle: terms} if terms else {})
                self.enter(kind)
            case "roles":
                self._check_roles(entry["mirror"], entry["params"], later)
                self.enter_roles(entry["mirror"], entry["params"])
        return None

    def _check_roles(self, mirror, params, later):
        self.need(is_sound(mirror), "bad_office")
        fixed = ("d", "currency", "founder", "tz", "tzdata", "morning")
        self.need(all(column(mirror, name) == self.listed(name) for name in fixed), "bad_office")
        self.need(column(mirror, "mirror_of") == [str(self.height)], "bad_office")
        if "change_notice_s" not in params:
            return
        stewards = column(mirror, "steward")
        self.need(not later, "an entry follows the appointment")
        self.need(BOUNDS.keys() <= params.keys(), "out_of_bounds")
        for name, (least, most) in list(BOUNDS.items())[:6]:
            self.need(least <= int(params[name]) <= most, "out_of_bounds")
        self.need(
            has_majority(stewards, int(column(mirror, "stewards_required")[0])), "no_majority"
        )
        self.need(all(map(self.is_member, stewards)), "not_member")
        self.need(column(mirror, "circle_key")[0] not in stewards, "bad_office")


def judge(blocks):
    """The RuleBook after the events of a whole chain, lowest first."""
    book = RuleBook()
    for event in blocks:
        book.judge(event)
    return book

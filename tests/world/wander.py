"""A seeded walk through a governed circle: random acts, notes and waits, lawful or not."""

import random

from . import acts, entries
from .accounts import Refused
from .circle import DAY
from .keys import Key
from .stewards import Heart

_WAITS = [0] * 12 + [1] * 12 + [30, 61, 100, 101, 500, 1001, DAY, 30 * DAY]


class Wanderer:
    """`circle` must be old enough for the waits: a day for each block is plenty."""

    def __init__(self, circle, partner, seed):
        self.circle, self.partner, self.random = circle, partner, random.Random(seed)
        self.keys = [self._key() for _ in range(8)]
        self.invites, self.signed, self.sent = [self._key(), self._key()], [], []
        circle.join(*self.keys, limit=2000)
        terms = {"limit": "900", "opening": "-70", "until": circle.now(), "moves": []}
        link = [partner.id, partner.genesis, *partner.hints[:2]]
        before = [{"t": "invitation", "invite": key.hex, **terms} for key in self.invites]
        before.append({"t": "partner", "partner": link, "limit": "1500", "moves": []})
        self.heart = Heart(
            circle,
            self.keys[:3],
            2,
            before=[*map(entries.written, before)],
            at=circle.tip.at,
            change_notice_s=100,
            act_ttl_s=500,
            vote_ttl_s=1000,
            member_limit="2000",
            steward_budget="3000",
        )

    def step(self):
        """Books a block and gives None, or gives the refusal and the entries that overlook it."""
        heart, pick = self.heart, self.random.choice
        heart.at = min(heart.at + pick(_WAITS), self.circle.now())
        signed = [self._act() for _ in range(pick([0, 1, 1, 1, 2]))]
        notes = [self._note()] if self.random.random() < 0.3 else []
        try:
            heart.book(*signed, notes=notes)
        except Refused as refusal:
            try:
                return refusal.why, heart.draft(*signed, notes=notes, waive=[refusal.why])
            except (Refused, LookupError):
                return None
        self.signed += signed
        self.sent += [entry.note for entry in notes if entry.content["t"] == "xout"]
        return None

    def _key(self):
        return Key(self.random.randbytes(32).hex())

    def _newcomer(self):
        self.keys.append(self._key())
        return self.keys[-1]

    def _mostly(self, keys):
        """Most often a Key of those whose hex is given, and else any."""
        fitting = [key for key in self.keys if key.hex in keys]
        return self.random.choice(fitting if fitting and self.random.random() < 0.9 else self.keys)

    def _member(self):
        return self._mostly([*filter(self.heart.rules.is_member, self.heart.rules.accounts)])

    def _note(self):
        circle, partner, pick = self.circle, self.partner, self.random.choice
        payer, receiver, amount = self._member(), self._member(), pick([1, 70, 600, 1400])
        leg, at = partner.ledger.leg(partner.tip), self.heart.at
        kind = pick(["pay", "pay", "pay", "xout", "xin", "xdone", "xundo"])
        if kind == "xin":
            return entries.xin(partner.note(payer, receiver, amount, circle, at, life=60), leg)
        if kind == "xdone" and self.sent:
            return entries.xdone(pick(self.sent), leg)
        if kind == "xundo" and self.sent:
            return entries.xundo(pick(self.sent), leg, "unknown_receiver")
        if kind == "xout" or payer is receiver:
            return entries.xout(circle.note(payer, receiver, amount, partner, at, life=60))
        return entries.pay(circle.note(payer, receiver, amount, at=at, life=60))

    def _act(self):
        rules, pick, chance = self.heart.rules, self.random.choice, self.random.random()
        if chance < 0.02 and self.signed:
            return pick(self.signed[-3:])
        at = self.heart.at + pick([0] * 30 + [-501, -500, -1, 60, 61])
        circle_id = self.partner.id if chance > 0.99 else self.circle.id
        live = [each for each in rules.proposals.values() if each.deadline is not None]
        if live and chance < 0.45:
            proposal = pick(live if chance > 0.04 else [*rules.proposals.values()])
            voter = self._mostly(set(rules.stewards) - proposal.votes.keys() or rules.stewards)
            vote = ["vote", pick(["for"] * 5 + ["against"])]
            author, kind, *tags = voter, "vote", ["e", proposal.act.id], vote
        else:
            author, kind, *tags = pick(self._makers(rules, at, live))()
        return acts.write(circle_id, author, kind, at, *tags)

    def _makers(self, rules, at, live):
        """Each gives an act's author, type and tags."""
        pick, circle_id, partner = self.random.choice, self.circle.id, self.partner
        steward, member = self._mostly(rules.stewards), self._member()
        limit, soon = ["limit", pick([0, 500, 2000])], ["expires", at + 100]
        project = pick([*rules.projects] * 9 + [*rules.proposals][-1:] or [circle_id])
        lead = self._mostly([rules.heir(rules.projects.get(project))])
        relay = pick([*rules.listed("relay"), f"wss://relay{pick('123')}.example.org"])
        name = pick([*acts.BOUNDS, "open", "open"])
        heart = [*dict.fromkeys(self._member() for _ in range(pick([2, 3, 4])))]

        def someone():
            return self._newcomer() if self.random.random() < 0.7 else pick(self.keys)

        def invite():
            self.invites.append(self._key() if self.random.random() < 0.8 else pick(self.invites))
            until = at + pick([-70, 100, 40 * DAY, 40 * DAY, 367 * DAY])
            return steward, "invite", ["invite", self.invites[-1]], limit, ["until", until]

        def join():
            key, invite = someone(), pick(self.invites[:2] + self.invites[-3:])
            opening = (
                -70 if self.random.random() < (0.7 if invite in self.invites[:2] else 0.1) else 0
            )
            return key, "join", *acts.invited(circle_id, invite, key, opening)

        def stop():
            rekey = pick([each.act for each in live if each.act.type == "rekey"] or [None])
            subject = ["e", rekey.id if rekey else project]
            return self._mostly([rekey and rekey.key]), "object", subject

        def pay():
            tags = ["p", member], ["amount", pick([5, 100, 900])], ["salt", f"{pick(range(6)):032}"]
            return lead, "project_pay", ["e", project], *tags, soon

        def stewards():
            required = ["stewards_required", len(heart) // 2 + pick([0, 1, 1, 1])]
            return steward, "stewards", *(["steward", key] for key in heart), required

        credit = max(rules[member.hex].balance, 0) + pick([0, 0, 0, 1])
        link = ["partner", partner.id, partner.genesis, *partner.hints[:2]]
        value = pick([0, 1] if name == "open" else [1, 200, 4000])
        return [
            *(invite, join, join, stop, pay, pay, pay, stewards),
            lambda: (someone(), "join"),
            lambda: (member, "leave", ["amount", credit], soon),
            lambda: (lead, "project_close", ["e", project]),
            lambda: (steward, "admit", ["p", someone()], limit),
            lambda: (steward, "admit", ["p", someone()], limit),
            lambda: (steward, "withdraw", ["invite", pick(self.invites)]),
            lambda: (member, "project_propose", ["amount", pick([300, 1000, 200000])]),
            lambda: (member, "project_propose", ["amount", 1000]),
            lambda: (steward, "project_end", ["e", project]),
            lambda: (steward, "limit", ["p", member], limit),
            lambda: (steward, "partner", *pick([[link, limit], [link, limit], [link[:2]]])),
            lambda: (steward, "rekey", *acts.replacing(circle_id, member, someone(), at)),
            lambda: (steward, "close", ["p", member]),
            lambda: (steward, "fee", ["amount", pick([20, 120, 201])]),
            lambda: (
                (steward, "relay_change", ["relay", relay, "operator 9"][: pick([2, 3])])
                if "example" in relay
                else (steward, "relay_change", ["relay", relay + "/", f"operator {pick('189')}"])
            ),
            lambda: (steward, "api", ["api", self.circle.node.api]),
            lambda: (steward, "set", ["param", name, value]),
            lambda: (steward, "circle_key_change", *acts.possessing(circle_id, someone(), at)),
        ]

"""A Heart for a Circle of the world: it signs acts, and books them by the rule book."""

import copy
import dataclasses

from . import acts, entries, events
from .accounts import column
from .loop import on_loop
from .rule_book import RuleBook


class Heart:
    def __init__(self, circle, stewards, required, before=(), at=None, **params):
        """Appoints the Keys `stewards`, after a block of the entries `before`."""
        self.circle, self.stewards, self._book = circle, list(stewards), RuleBook()
        defaults = {
            "change_notice_s": 259200,
            "act_ttl_s": 259200,
            "vote_ttl_s": 1209600,
            "open": 0,
        }
        defaults.update(member_limit=str(circle.limit), steward_budget=str(10 * circle.limit))
        self.at = at or circle.now()  # the date of what it signs and books; move it on at will
        self._witnesses = {key.hex: key for key in circle.ledger.office.signers}
        if before:
            circle.book(*before, at=self.at)
        heart = {**defaults, **params}
        circle.change_office(stewards=tuple(stewards), required=required, heart=heart, at=self.at)

    @property
    def rules(self):
        """The RuleBook at the circle's tip."""
        for block in self.circle.ledger.blocks[self._book.height :]:
            self._book.judge(block.event)
        return self._book

    def sign(self, author, kind, *tags, at=None):
        return acts.write(self.circle.id, author, kind, at or self.at, *tags)

    def seat(self, key, api=""):
        """The tag of a seat for a Key that offers to serve, and signs once it is in office."""
        self._witnesses[key.hex] = key
        return acts.seat(self.circle.id, key, f"witness {key.hex[:8]}", api, self.at)

    def passed(self, kind, *tags, author=None):
        """A proposal's Act, and then every other steward's vote for it."""
        act = self.sign(author or self.stewards[0], kind, *tags)
        voters = [key for key in self.stewards if key.hex != act.author]
        return [act, *(self.sign(key, "vote", ["e", act.id], ["vote", "for"]) for key in voters)]

    def draft(self, *signed, notes=(), waive=(), decide=True, deputy=None):
        """The entries of the next block: the Acts, all that is due, then the entries `notes`.

        It raises Refused at the first rule that they break, unless `waive` names its refusal.
        """
        book = copy.deepcopy(self.rules, {id(self._book.tree): self._book.tree})
        book.waived = set(waive)
        book.begin(self.at)
        for act in signed:
            book.act(act)
        if deputy:
            book.deputise(deputy.hex)
        if book.recovery and decide:
            book.decide(book.recovery)
        while decide and book.may_decide() and not book.fee_step and not book.recovery:
            filled = (
                each
                for each in book.proposals.values()
                if each.waits_for_others and each.status == "notice" and each.due <= self.at
            )
            if not (proposal := book.next_due() or next(filled, None)):
                break
            book.decide(proposal)
        for entry in notes:
            book.note(entry.content)
        return [
            entries.written(content, book[content.get("key")].limit) for content in book.entries
        ]

    @on_loop
    def book(self, *signed, **how):
        block = self.circle.book(*(booked := self.draft(*signed, **how)), at=self.at)
        ledger = self.circle.ledger
        for roles in (entry.content for entry in booked if entry.content["t"] == "roles"):
            relays = tuple(tuple(tag[1:]) for tag in events.tags_named(roles["mirror"], "relay"))
            signers = tuple(self._witnesses[key] for key in column(roles["mirror"], "signer"))
            office = dataclasses.replace(
                ledger.office, height=block.height, relays=relays, signers=signers
            )
            ledger.offices.append(office)
        return block

    def decide(self, kind, *tags, author=None):
        """Has every steward vote for a proposal, waits out any notice, and gives the Act."""
        act, *votes = self.passed(kind, *tags, author=author)
        self.book(act, *votes)
        while (proposal := self.rules.proposals[act.id]).deadline is not None:
            self.at = max(self.at, proposal.due)
            self.book()
        return act

"""An honest node's rules (sections 8 and 9): which notes it books, its quotes, and legs."""

from . import entries, events
from .loop import on_loop

_EARLIEST_S = 60
_QUOTE_RENEWAL_S = 120
RATES = {"EUR": 1000000, "USD": 1085000, "JPY": 163420000}


class Refusal(Exception):
    def __init__(self, code, **more):
        super().__init__(code)
        self.code, self.more = code, more


def rate_of(quote, currency):
    rates = {tag[1]: int(tag[2]) for tag in events.tags_named(quote["tags"], "rate")}
    return {"EUR": 1000000, **rates}[currency]


def convert(quote, amount, source, target):
    return amount * rate_of(quote, target) // rate_of(quote, source)


class Booker:
    def __init__(self, circle):
        self.circle = circle
        self.rates = dict(RATES)
        self.rate_age_s = 3600
        self.quotes = {}
        self.open_legs = []  # notes whose xout has no xdone or xundo yet
        self.refused = {}  # note id: code

    @on_loop
    def book(self, note):
        """The block that books the Note, now or before; else raises Refusal."""
        circle, ledger = self.circle, self.circle.ledger
        if booked := ledger.booking(note.id, "pay", "xout"):
            return circle.block(booked.height)
        if not note.is_sound(ledger.office.note_ttl_s):
            raise Refusal("bad_note")
        if note.circle != ledger.id:
            raise Refusal("wrong_circle")
        if rival := ledger.salts.get((note.payer, note.salt)):
            raise Refusal("duplicate", height=rival.height)
        at = circle.now()
        self._check_time(note, at)
        if code := self.refused.get(note.id) or self._objection(note, at):
            self.refused[note.id] = code
            raise Refusal(code)
        if note.to_circle:
            self.open_legs.append(note)
        return circle.book(entries.xout(note) if note.to_circle else entries.pay(note), at=at)

    @on_loop
    def receive(self, note, leg, refusal=None):
        """Books the xin or rej for another circle's xout, once; gives its block and the reason."""
        circle, ledger = self.circle, self.circle.ledger
        if booked := ledger.booking(note.id, "xin", "rej"):
            return circle.block(booked.height), self.refused.get(note.id)
        at = circle.now()
        if at > note.expires:
            refusal = "expired"
        elif not ledger.is_member(note.receiver):
            refusal = "unknown_receiver"
        if refusal:
            self.refused[note.id] = refusal
        entry = entries.rej(note, leg, refusal) if refusal else entries.xin(note, leg)
        return circle.book(entry, at=at), refusal

    @on_loop
    def settle(self):
        """Carries each held payment to its circle, unless a node's faults hold it."""
        circle = self.circle
        for note in list(self.open_legs):
            other = circle.world.circles[note.to_circle]
            if circle.node.faults.hold_legs or other.node.faults.hold_legs:
                continue
            self.open_legs.remove(note)
            out = circle.block(circle.ledger.booking(note.id, "xout").height)
            block, reason = other.booker.receive(
                note, circle.ledger.leg(out), other.node.faults.reject_legs
            )
            other.publish(out.event)
            circle.publish(block.event, *([other.booker.quotes[note.quote]] if note.quote else []))
            leg = other.ledger.leg(block)
            circle.book(entries.xundo(note, leg, reason) if reason else entries.xdone(note, leg))

    @on_loop
    def quote(self):
        now, newest = self.circle.now(), next(reversed(self.quotes.values()), None)
        in_office = newest and newest["pubkey"] == self.circle.ledger.office.proposer.hex
        if in_office and int(events.value_of(newest, "expires")) - now >= _QUOTE_RENEWAL_S:
            return newest
        quote = self.write_quote(now)
        self.quotes[quote["id"]] = quote
        self.circle.publish(quote)
        return quote

    def write_quote(self, at, author=None):
        office = self.circle.ledger.office
        tags = [
            ["c", self.circle.id],
            ["source", "ecb", str(at - self.rate_age_s)],
            ["base", "EUR"],
        ]
        tags += [
            ["rate", currency, str(rate)]
            for currency, rate in self.rates.items()
            if currency != "EUR"
        ]
        tags += [
            ["expires", str(at + office.quote_ttl_s)],
            ["prev", next(reversed(self.quotes), "")],
        ]
        return events.sign(author or office.proposer, events.QUOTE, at, tags + [events.VERSION])

    def _check_time(self, note, at):
        if at > note.expires:
            if self.circle.ledger.tip.at <= note.expires:
                self.circle.book()
            raise Refusal("expired")
        if note.created_at - _EARLIEST_S > at:
            raise Refusal("clock")

    def _objection(self, note, at):
        ledger = self.circle.ledger
        if not ledger.is_member(note.payer):
            return "not_member"
        line = ledger.line(note.payer)
        if int(line["bal"]) - note.amount < -int(line["limit"]):
            return "no_cover"
        if note.to_circle:
            return self._objection_abroad(note, at)
        return None if ledger.is_member(note.receiver) else "unknown_receiver"

    def _objection_abroad(self, note, at):
        other = self.circle.world.circles.get(note.to_circle)
        if not other or other.genesis != note.to_genesis:
            return "no_partner"
        if note.expires - note.created_at > other.ledger.office.note_ttl_s:
            return "bad_note"
        if other.currency == self.circle.currency:
            return "bad_note" if note.quote else None
        quote = other.booker.quotes.get(note.quote)
        if not quote or note.to_amount != convert(
            quote, note.amount, self.circle.currency, other.currency
        ):
            return "bad_quote"
        return "stale_quote" if at > int(events.value_of(quote, "expires")) else None

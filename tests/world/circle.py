"""A world of circles, each a ledger with its relays and its node. Amounts are minor units."""

import datetime
import itertools
import time
import urllib.parse

from . import entries, events, loop, names, notes, seals
from .booker import Booker, convert
from .keys import Key
from .ledger import Ledger
from .loop import on_loop
from .node import Node
from .office import Office
from .programs import wait_for
from .relay import Relay
from .shelf import Item

DAY = 86400


class World:
    """Owns the servers and the circles' clock. With a tls.Authority, all of them use TLS."""

    def __init__(self, authority=None):
        self.circles = {}
        self.servers = []
        self.skew = 0  # seconds by which the circles' clock is ahead of the machine's
        self.tls = authority and authority.context()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def now(self):
        return int(time.time() + self.skew)

    def relays(self, count=4):
        """New relays, each of its own operator."""
        first = len(self.servers)
        self.servers += [Relay(f"operator {first + index + 1}", self.tls) for index in range(count)]
        return self.servers[first:]

    @on_loop
    def circle(
        self,
        name="Valley Circle",
        currency="EUR",
        witnesses=4,
        relays=4,
        limit=50000,
        age=3600,
        **office,
    ):
        """Founded `age` seconds ago. `relays` is a number or a list; see Office for the rest."""
        relays = self.relays(relays) if isinstance(relays, int) else relays
        circle = Circle(
            self,
            relays,
            limit,
            age,
            name=name,
            currency=currency,
            signers=_keys(witnesses),
            **office,
        )
        self.circles[circle.id] = circle
        self.servers.append(circle.node)
        return circle

    def heal(self):
        for server in self.servers:
            server.heal()

    def drain(self):
        """Waits until the servers have taken the last words of programs that have ended."""
        wait_for(lambda: not any(each.has_clients for each in self.servers), "clients to leave")

    def close(self):
        """Stops the servers. Fails if one crashed, or a client broke the limits of section 7."""
        for server in self.servers:
            server.close()
        crashes, loop.crashes[:] = list(loop.crashes), []
        if crashes:
            raise AssertionError(crashes[0]["message"]) from crashes[0].get("exception")
        breaches = {rule for server in self.servers for rule in getattr(server, "breaches", ())}
        assert not breaches, f"a client sent {breaches}"


def _keys(count):
    return tuple(Key() for _ in range(count))


def _listing(relays):
    return tuple((relay.url, relay.operator) for relay in relays)


class Circle:
    """Wherever a member is wanted, a Key or its hex will do; only payers must be Keys."""

    def __init__(self, world, relays, limit, age, **office):
        self.world, self.limit = world, limit
        self.relays = []
        self.copies = None  # a list of relays: new events go only to these, until spread()
        self.seals = []
        self._published = []
        self.booker = Booker(self)
        self.node = Node(self, world.tls)
        self._adopt(relays)
        office = Office(
            founder=Key(), circle_key=Key(), relays=_listing(relays), api=self.node.api, **office
        )
        self.ledger = Ledger(office, world.now() - age)
        self.id, self.genesis, self.currency = self.ledger.id, self.ledger.genesis, office.currency
        self.publish(
            self.ledger.found, self.tip.event, office.record(self.id, self.genesis, self.tip.at)
        )

    # What is true

    @property
    def tip(self):
        return self.ledger.tip

    def block(self, height):
        return self.ledger.blocks[height - 1]

    def now(self):
        return max(self.world.now(), self.tip.at)

    def balance(self, member, height=None):
        line = self.ledger.line(member, height)
        return int(line["bal"]) if line else None

    @on_loop
    def paid_by(self, member):
        """The Booking of each pay and xout that the member signed, oldest first."""
        return [
            booking for (payer, _), booking in self.ledger.salts.items() if payer == str(member)
        ]

    # Links

    @property
    def listened_to(self):
        """The relays with a live subscription. A wallet picks the quickest, so they vary."""
        return [relay for relay in self.relays if relay.listeners]

    @property
    def hints(self):
        return [relay.url for relay in self.relays]

    @property
    def link(self):
        return f"lb:circle?id={self.id}&g={self.genesis}" + "".join(
            f"&relay={url}" for url in self.hints
        )

    def pay_link(self, member, **request):
        """`request` may hold amount, ref, expires and memo."""
        more = "".join(
            f"&{name}={urllib.parse.quote(str(value))}" for name, value in request.items()
        )
        return self.link.replace("lb:circle?", f"lb:pay?to={member}&") + more

    # Booking

    @on_loop
    def book(self, *booked, at=None, **how):
        """Books and publishes a block of any entries.*, unchecked; see Ledger.append for `how`."""
        block = self.ledger.append(booked, at or self.now(), **how)
        self.publish(block.event)
        return block

    @on_loop
    def join(self, *members, limit=None, at=None):
        """Admits them in one block: a second after the tip, which leaves the past for grow()."""
        limit = self.limit if limit is None else limit
        at = at or min(self.tip.at + 1, self.now())
        return self.book(*(entries.join(member, limit) for member in members), at=at)

    def member(self, name=None, limit=None):
        """A new member's Key, with an attested name if one is given."""
        key = Key()
        self.join(key, limit=limit)
        if name:
            self.name(key, name)
        return key

    def members(self, count, limit=None):
        keys = _keys(count)
        for first in range(0, count, 150):
            self.join(*keys[first : first + 150], limit=limit)
        return keys

    @on_loop
    def name(self, member, name, at=None, **profile):
        self.publish(
            *names.profile_and_home(
                self.ledger, member, {"name": name, **profile}, at or self.now()
            )
        )

    def note(self, payer, receiver, amount, to=None, at=None, life=None, **more):
        """A signed Note; `to` is the receiver's Circle, and `more` may hold salt and ref."""
        if to and to.currency != self.currency:
            quote = to.booker.quote()
            more["abroad"] = (to, convert(quote, amount, self.currency, to.currency), quote["id"])
        elif to:
            more["abroad"] = (to, amount, None)
        life = life or self.ledger.office.note_ttl_s
        return notes.write(self.id, payer, receiver, amount, at or self.now(), life, **more)

    @on_loop
    def pay(self, payer, receiver, amount, at=None, **note):
        """Books a payment by the node's rules, or unchecked at the time `at`; gives its Note."""
        signed = self.note(payer, receiver, amount, at=at, **note)
        if at:
            self.book(entries.pay(signed), at=at)
        else:
            self.booker.book(signed)
            self.booker.settle()
        return signed

    @on_loop
    def grow(self, blocks, members, payments_a_block=1, until=None):
        """Books many blocks, spread in time from the tip to `until` (by default now).

        The members pay 0.01 each to the next, in a ring. Up to 40 payments fit a block.
        """
        start, ring = self.tip.at, itertools.cycle(zip(members, [*members[1:], members[0]]))
        span = (until or self.now()) - start
        for index in range(1, blocks + 1):
            at = start + span * index // blocks
            pairs = itertools.islice(ring, payments_a_block)
            self.book(*(entries.pay(self.note(*pair, 1, at=at)) for pair in pairs), at=at)

    @on_loop
    def change_office(self, witnesses=None, relays=None, **changes):
        """Books a roles entry: `witnesses` is a number of new ones, `relays` the new list.

        New relays are filled first. Dropped ones get this block, and nothing later.
        """
        if witnesses:
            changes["signers"] = _keys(witnesses)
        dropped = [relay for relay in self.relays if relays and relay not in relays]
        if relays:
            changes["relays"] = _listing(relays)
            self._adopt(relays)
        block = self.ledger.change_office(changes.pop("at", None) or self.now(), **changes)
        told = [block.event, self.ledger.office.record(self.id, self.genesis, block.at)]
        self.publish(*told)
        for relay in dropped:
            relay.add(*told)
        return block

    @on_loop
    def seal(self, lines_a_chunk=200):
        """Seals each day that has ended, publishes the snapshots, and gives all Seals so far."""
        office, one_day = self.ledger.office, datetime.timedelta(days=1)
        day = self.seals[-1].day + one_day if self.seals else office.day_of(self.block(1).at)
        while day < office.day_of(self.now()):
            made = seals.seal(
                self.ledger, day, self.seals[-1] if self.seals else None, lines_a_chunk
            )
            self.seals.append(made)
            self.publish(*made.chunks, made.event, made.head)
            day += one_day
        return self.seals

    @on_loop
    def fork(self, *booked, relays=None):
        """Books a block of `booked`, and shows a rival of it on `relays` (by default all)."""
        rival = self.ledger.branch().append([entries.join(Key(), 0)], self.now())
        block = self.book(*booked)
        for relay in relays or self.relays:
            relay.add(rival.event)
        return block, rival

    # Publishing

    @on_loop
    def publish(self, *new):
        """Puts events on the circle's relays, past any fault that refuses writes."""
        items = [Item(event) for event in new]
        self._published += items
        for relay in self.relays if self.copies is None else self.copies:
            relay.add(*items)

    @on_loop
    def spread(self):
        """Gives every listed relay everything, and lifts `copies`."""
        self.copies = None
        for relay in self.relays:
            relay.add(*self._published)

    def _adopt(self, relays):
        for relay in relays:
            if relay not in self.relays:
                relay.on_write.append(self.node.notice)
                relay.add(*self._published)
        self.relays = list(relays)


def hiding(*blocks):
    """For `relay.fail(hide=...)`."""
    ids = {block.event["id"] for block in blocks}
    return lambda event: event["id"] in ids


def resigned(block, author, signers):
    """The event of the same block with other witnesses' signatures."""
    event = block.event
    tags = [tag for tag in event["tags"] if tag[0] != "qs"]
    return events.witness(author, signers, events.BLOCK, block.at, tags, event["content"])[0]

"""What the rule book knows of accounts (section 12), and the entries that change them."""

import dataclasses

from . import events

LARGEST = 10**15 - 1


class Refused(Exception):
    """`why` is a refusal of sections 12 and 13, or says in words what else is wrong."""

    def __init__(self, why):
        super().__init__(why)
        self.why = why


def column(tags, name, index=1):
    return [tag[index] for tag in events.tags_named(tags, name)]


@dataclasses.dataclass
class Account:
    balance: int = 0
    limit: int = None  # None for a keyless account, and for a key that never joined
    left: bool = False
    line: dict = None  # its newest, before the block in hand
    open_legs: int = 0
    joined: tuple = (0, 0)  # height and time
    published: int = 0
    took_part: tuple = ()  # each project that was counted


class Accounts:
    """`begin` opens a block. Each step then adds to `entries`, and `lines` closes it."""

    def __init__(self):
        self.accounts = {}
        self.height, self.at = 0, 0
        self.mirror, self.params = [], {}
        self.waived = set()  # refusals to overlook, for writing forgeries

    def begin(self, at):
        self.need(at >= self.at, "time runs backward")
        self.height, self.at = self.height + 1, at
        self.entries, self.touched, self.payers = [], set(), set()

    def need(self, condition, why):
        if not condition and why not in self.waived:
            raise Refused(why)

    def __getitem__(self, name):
        return self.accounts.get(name) or Account()

    def touch(self, name):
        self.touched.add(name)
        return self.accounts.setdefault(name, Account())

    def listed(self, name):
        return column(self.mirror, name)

    @property
    def governed(self):
        return "change_notice_s" in self.params

    @property
    def stewards(self):
        return self.listed("steward") if self.governed else []

    def is_member(self, key):
        return self[key].limit is not None and not self[key].left

    def fits(self, source, target, amount):
        after = self[source].balance - amount, self[target].balance + amount
        return max(map(abs, after)) <= LARGEST

    def enter(self, kind, *moves, **keys):
        """Adds an entry. A move is (from, to, amount), and one below 0 goes the other way."""
        written = []
        for source, target, amount in moves:
            if amount < 0:
                source, target, amount = target, source, -amount
            if amount:
                self.need(self.fits(source, target, amount), "overflow")
                self.touch(source).balance -= amount
                self.touch(target).balance += amount
                written.append({"amount": str(amount), "from": source, "to": target})
        self.entries.append({"t": kind, "moves": written, **keys})

    def enter_membership(self, kind, key, limit=None, **keys):
        """A `join`, `limit` or `leave`."""
        self.need(key not in self.payers, "a membership changes after a payment")
        account = self.touch(key)
        account.left = kind == "leave"
        if kind != "leave":
            account.limit = limit
        if kind == "join":
            account.joined = (self.height, self.at)
        self.enter(kind, key=key, **keys)

    def lines(self):
        lines = []
        for name in sorted(self.touched):
            account = self.accounts[name]
            last = account.line or {"h": 0, "bal": "0"}
            line = {"acct": name, "bal": str(account.balance), "h": self.height}
            line.update(prev=last["h"], was=last["bal"])
            if account.limit is not None:
                line["limit"] = str(account.limit)
            if account.left:
                line["left"] = True
            lines.append(line)
            account.line = line
        return lines

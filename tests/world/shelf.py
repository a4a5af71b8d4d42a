"""A relay's stored events, and NIP-01 filters over them."""

import bisect
import collections
import itertools

from . import events

_arrivals = itertools.count()

# Sort keys: of events from one second, the lowest comes first.
TIES = {
    "newest": lambda item: -item.arrival,  # as strfry
    "oldest": lambda item: item.arrival,
    "low_id": lambda item: item.id,
    "high_id": lambda item: -int(item.id, 16),
}


class Item:
    """An event made ready for any number of shelves."""

    __slots__ = ("event", "id", "at", "text", "terms", "arrival")

    def __init__(self, event):
        self.event, self.id, self.at = event, event["id"], event["created_at"]
        self.text = events.canonical(event).encode()
        self.arrival = next(_arrivals)
        self.terms = {("ids", self.id), ("authors", event["pubkey"]), ("kinds", event["kind"])}
        self.terms.update(
            ("#" + tag[0], tag[1]) for tag in event["tags"] if len(tag) > 1 and len(tag[0]) == 1
        )

    @property
    def address(self):
        """What a replaceable event replaces, else None."""
        kind = self.event["kind"]
        if kind == events.PROFILE or 30000 <= kind < 40000:
            return kind, self.event["pubkey"], kind and (events.value_of(self.event, "d") or "")
        return None


class Filter:
    def __init__(self, fields):
        self.limit = fields.get("limit")
        self.since, self.until = fields.get("since", 0), fields.get("until", 1 << 62)
        self.wanted = [
            {(name, value) for value in values}
            for name, values in fields.items()
            if isinstance(values, list)
        ]

    def matches(self, item):
        return self.since <= item.at <= self.until and not any(
            map(item.terms.isdisjoint, self.wanted)
        )


class SubstringFilter(Filter):
    """Takes a wanted value anywhere in the text of an event's tags, as SQL's LIKE does."""

    def __init__(self, fields):
        super().__init__({name: value for name, value in fields.items() if name[0] != "#"})
        self._parts = [values for name, values in fields.items() if name[0] == "#"]

    def matches(self, item):
        if not super().matches(item):
            return False
        text = events.canonical(item.event["tags"])
        return all(any(part in text for part in parts) for parts in self._parts)


def _time(item):
    return item.at


class Shelf:
    def __init__(self):
        self.items = {}
        self._addressed = {}
        self._index = collections.defaultdict(list)  # term: its items, oldest first

    def add(self, item):
        """Whether the item was new."""
        if item.id in self.items:
            return False
        if address := item.address:
            held = self._addressed.get(address)
            if held and (-held.at, held.id) < (-item.at, item.id):
                return False
            if held:
                self.remove(held.id)
            self._addressed[address] = item
        self.items[item.id] = item
        for term in item.terms:
            listed = self._index[term]
            if listed and listed[-1].at > item.at:
                bisect.insort(listed, item, key=_time)
            else:
                listed.append(item)
        return True

    def remove(self, event_id):
        item = self.items.pop(event_id)
        self._addressed.pop(item.address, None)
        for term in item.terms:
            self._index[term].remove(item)

    def query(self, wanted, limit, ties="newest", hide=None):
        """The newest `limit` items that match the Filter `wanted`, newest first."""
        found = []
        for item in self._candidates(wanted) if limit else ():
            if len(found) >= limit and item.at < found[-1].at:
                break
            if wanted.matches(item) and not (hide and hide(item.event)):
                found.append(item)
        return sorted(found, key=lambda item: (-item.at, TIES[ties](item)))[:limit]

    def _candidates(self, wanted):
        choices = [
            [self._index[term] for term in terms if term in self._index] for terms in wanted.wanted
        ]
        lists = min(choices, key=lambda lists: sum(map(len, lists)), default=None)
        if lists and len(lists) == 1:
            end = bisect.bisect_right(lists[0], wanted.until, key=_time)
            return (lists[0][index] for index in reversed(range(end)))
        pool = self.items.values() if lists is None else set(itertools.chain(*lists))
        return sorted(pool, key=_time, reverse=True)

"""A Nostr relay on loopback that behaves as a stock strfry, until it is told to misbehave."""

import dataclasses
import email.utils
import itertools
import json
import struct
import time
from collections.abc import Callable

import wsproto
import wsproto.events as ws

from . import events, negentropy
from .loop import on_loop
from .server import Connection, Server
from .shelf import Filter, Item, Shelf, SubstringFilter

_LARGEST_EVENT = 65536
_TEXT, _BINARY, _CONTINUATION, _LAST = 1, 2, 0, 0x80

# Every message of a relay's own carries this, so that tests can see that it is never shown.
REMOTE_TEXT = "REMOTE-TEXT \x1b[31m"


@dataclasses.dataclass(frozen=True)
class RelayFaults:
    down: bool = False  # refuses connections
    no_handshake: bool = False  # accepts, and never answers the upgrade
    http_status: int = 0  # answers the upgrade with this, such as 429
    redirect: str = ""  # answers the upgrade with a 302 to this URL
    stall: float = 0  # seconds before everything that it sends
    silent: bool = False  # ignores every message
    closed: bool = False  # answers a REQ with CLOSED
    notice: bool = False  # answers a REQ with only a NOTICE
    hang_up: bool = False  # drops the connection at a REQ
    no_eose: bool = False
    empty: bool = False  # EOSE and no events
    partial: bool = False  # leaves out every other event
    cap: int = 500  # cuts each limit to this
    lagging: bool = False  # shows nothing that arrives from now on, until healed
    hide: Callable = None  # hides the events for which hide(event) is true
    ties: str = "newest"  # a key of shelf.TIES
    ignore_filters: bool = False  # adds its 50 newest events to each answer, and sends all live
    twice: bool = False  # sends each event twice
    mute_live: bool = False  # subscriptions die unseen
    rubbish: bool = False  # puts malformed messages and forged events before each answer
    raw: Callable = None  # answers a REQ with the frames of raw(subscription id)
    huge: int = 0  # answers with a message of this many bytes
    endless: bool = False  # answers with a message that never ends
    flood: bool = False  # repeats its answer's events for ever
    reject_writes: bool = False  # OK false
    swallow_writes: bool = False  # OK true, and keeps nothing
    drop_every: int = 0  # swallows every nth write
    refusal: str = "blocked:"  # what the reason of `reject_writes` starts with
    nip77: str = "yes"  # or "no", which gets a NOTICE, or "boasts", which claims to have all
    greeting: bool = False  # sends a NOTICE to each new connection
    timely: bool = False  # refuses events 900 s ahead of its clock, and ephemeral ones 60 s old
    no_eose_if_live: bool = False  # no EOSE when every limit is 0
    max_tag_values: int = 0  # a filter with more gets a NOTICE and no events, and EOSE follows
    substring_tags: bool = False  # a tag filter matches any part of an event's tags
    one_tag_key: str = ""  # of several tag keys in a filter, only this one counts, such as "#c"
    mute: bool = False  # OK false for an ephemeral event to which nobody listens
    guards_wraps: bool = False  # as newer strfry: shows a kind 1059 only to its receiver, by NIP-42
    max_filters: int = 0  # a REQ with more is refused
    max_subscriptions: int = 0  # so is one more than this
    messages_a_minute: int = 0  # past this, a message gets only a NOTICE "rate-limited:"
    events_an_hour: int = 0  # past this, OK false "rate-limited:"
    rate_limited: str = ""  # says so to every EVENT ("OK"), REQ ("CLOSED") or both ("NOTICE")


# The stock rules of other relays, as in `relay.fail(**KHATRU)`.
STRFRY = dict(timely=True)
NOSTR_RS_RELAY = dict(no_eose_if_live=True, nip77="no")
KHATRU = dict(max_tag_values=100, cap=100, mute=True, nip77="no")
KHATRU_ON_SQLITE = dict(KHATRU, substring_tags=True)
NOSTREAM = dict(max_filters=10, max_subscriptions=10, messages_a_minute=240, events_an_hour=720)

_RATE_LIMITED = "rate-limited: " + REMOTE_TEXT


def _is_past(times, allowed, seconds):
    """Counts one more use, and says whether the last `seconds` have seen too many."""
    if allowed:
        times.append(time.monotonic())
    return 0 < allowed < len(times) and times[-1] - times[-allowed - 1] < seconds


def _values(fields, prefix=""):
    """How many a filter has in the lists whose names start so."""
    lists = (each for name, each in fields.items() if name.startswith(prefix))
    return sum(len(each) for each in lists if isinstance(each, list))


def frame(payload, opcode=_TEXT, last=True, size=None):
    size, first = size or len(payload), opcode | (_LAST if last else 0)
    if size < 126:
        return struct.pack("!BB", first, size) + payload
    if size < 65536:
        return struct.pack("!BBH", first, 126, size) + payload
    return struct.pack("!BBQ", first, 127, size) + payload


def message(*parts):
    return frame(events.canonical(parts).encode())


def _event_frames(subscription, items):
    start = b'["EVENT",' + json.dumps(subscription).encode() + b","
    return b"".join(frame(start + item.text + b"]") for item in items)


def _rubbish(subscription, items):
    texts = [
        b"",
        b"{",
        b"null",
        b"[]",
        b'["EVENT"]',
        b'["EOSE"]',
        b'["OK",1,2]',
        b'["\\u0000"]',
        b"[" * 5000,
    ]
    frames = [frame(text) for text in texts] + [
        frame(b'["AUTH","\xff\xfe"]'),
        frame(b"\0\1", _BINARY),
    ]
    frames += [
        message("EVENT", subscription, junk) for junk in (None, 7, {}, {"id": "x", "tags": [[]]})
    ]
    frames += [
        message("EOSE", "another"),
        message("AUTH", REMOTE_TEXT),
    ]
    for item in items[:3]:
        # Under the true event's id, so that dropping repeats by id before checking would hide it.
        for change in (
            {"sig": "0" * 128},
            {"content": item.event["content"].replace('"bal":"', '"bal":"9')},
        ):
            frames.append(message("EVENT", subscription, {**item.event, **change}))
    return b"".join(frames)


class _Client(Connection):
    def __init__(self, relay):
        super().__init__(relay)
        self.subscriptions = {}
        self.login = None
        self._compared = {}
        self._socket = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
        self._pieces = []

    def receive(self, data):
        if self.server.sends_date and data.startswith(b"GET") and b"nostr+json" in data:
            date = email.utils.formatdate(time.time() + self.server.skew, usegmt=True)
            head = f"HTTP/1.1 200 OK\r\nDate: {date}\r\nContent-Length: 2\r\n\r\n"
            return self.send(head.encode() + b"{}")
        try:
            self._socket.receive_data(data)
        except wsproto.utilities.RemoteProtocolError:
            return self.drop()
        for event in self._socket.events():
            if isinstance(event, ws.Request):
                self._upgrade()
            elif isinstance(event, ws.TextMessage):
                self._pieces.append(event.data)
                if event.message_finished:
                    text, self._pieces = "".join(self._pieces), []
                    self._obey(*json.loads(text))
            elif isinstance(event, ws.Ping) and not self.server.faults.silent:
                self.send(frame(bytes(event.payload), 0xA))
            elif isinstance(event, ws.Pong):
                self.server.pongs += 1
            elif isinstance(event, ws.CloseConnection):
                self.send(None)

    def push(self, item):
        faults = self.server.faults
        for subscription, filters in self.subscriptions.items():
            if faults.ignore_filters or any(each.matches(item) for each in filters):
                self.send(_event_frames(subscription, [item] * (1 + faults.twice)))

    def _upgrade(self):
        faults = self.server.faults
        if faults.http_status or faults.redirect:
            headers = [(b"location", faults.redirect.encode())] if faults.redirect else []
            self.send(self._socket.send(ws.RejectConnection(faults.http_status or 302, headers)))
            self.send(None)
        elif not faults.no_handshake:
            self.send(self._socket.send(ws.AcceptConnection()))
            if faults.greeting:
                self.send(message("NOTICE", REMOTE_TEXT))

    def _obey(self, verb, *arguments):
        relay = self.server
        if relay.log is not None:
            relay.log.append([verb, *arguments])
        if relay.on_message:
            relay.on_message([verb, *arguments])
        too_often = _is_past(relay.message_times, relay.faults.messages_a_minute, 60)
        if verb == "CLOSE":
            self.subscriptions.pop(arguments[0], None)
        elif too_often or relay.faults.rate_limited == "NOTICE":
            self.send(message("NOTICE", _RATE_LIMITED))
        elif verb == "EVENT" and not relay.faults.silent:
            self.send(message("OK", arguments[0]["id"], *relay.take(arguments[0])))
        elif verb == "AUTH":
            (event,) = arguments
            holds = events.is_authentic(event) and event["kind"] == 22242
            holds = holds and sorted(event["tags"]) == [["challenge", "who?"], ["relay", relay.url]]
            self.login = event["pubkey"] if holds else None
            self.send(message("OK", event["id"], holds, ""))
        elif verb.startswith("NEG-") and not relay.faults.silent:
            self._compare(verb, *arguments)
        elif verb == "REQ" and not relay.faults.silent:
            self._note_breaches(arguments[1:])
            self._request(arguments[0], arguments[1:])

    def _compare(self, verb, name, *rest):
        relay = self.server
        if relay.faults.nip77 == "no":
            return self.send(message("NOTICE", REMOTE_TEXT))
        if verb == "NEG-CLOSE":
            return self._compared.pop(name, None)
        if verb == "NEG-OPEN":
            self._compared[name] = relay.inventory(Filter(rest[0]))
        boasts = relay.faults.nip77 == "boasts"
        text = "61" if boasts else negentropy.answer(self._compared[name], rest[-1])
        return self.send(message("NEG-MSG", name, text))

    def _note_breaches(self, filters):
        lists = [
            values for fields in filters for values in fields.values() if isinstance(values, list)
        ]
        rules = {
            "more than 20 filters a REQ": len(filters) > 20,
            "more than 100 values a filter": any(_values(fields) > 100 for fields in filters),
            "an empty list": not all(lists),
            "more than 16 subscriptions": len(self.subscriptions) >= 16,
            "a filter without a limit": any("limit" not in fields for fields in filters),
        }
        self.server.breaches.update(rule for rule, broken in rules.items() if broken)

    def _request(self, subscription, filters):
        faults = self.server.faults
        if faults.hang_up:
            self.drop()
        elif faults.guards_wraps and any(
            1059 in each.get("kinds", []) and each.get("#p") != [self.login] for each in filters
        ):
            self.send(message("AUTH", "who?"))
            self.send(message("CLOSED", subscription, "ERROR: auth-required: " + REMOTE_TEXT))
        elif faults.closed:
            self.send(message("CLOSED", subscription, "error: " + REMOTE_TEXT))
        elif faults.rate_limited == "CLOSED":
            self.send(message("CLOSED", subscription, _RATE_LIMITED))
        elif 0 < faults.max_filters < len(filters):
            self.send(message("NOTICE", "Subscription rejected: Too many filters"))
        elif 0 < faults.max_subscriptions <= len(self.subscriptions):
            self.send(message("NOTICE", "Subscription rejected: Too many subscriptions"))
        elif faults.notice:
            self.send(message("NOTICE", REMOTE_TEXT))
        elif faults.raw:
            self.pour(faults.raw(subscription))
        elif faults.huge:
            pieces = (b" " * min(65536, left) for left in range(faults.huge, 0, -65536))
            self.pour(itertools.chain([frame(b"", size=faults.huge)], pieces))
        elif faults.endless:
            more = frame(b" " * 65536, _CONTINUATION, last=False)
            self.pour(itertools.chain([frame(b"[", last=False)], itertools.repeat(more)))
        else:
            self._answer(subscription, filters)

    def _answer(self, subscription, asked):
        faults, filters = self.server.faults, []
        for fields in asked:
            if 0 < faults.max_tag_values < _values(fields, "#"):
                self.send(message("NOTICE", "too many tag values"))
                continue
            if faults.one_tag_key in fields:
                kept = [name for name in fields if name[0] != "#"] + [faults.one_tag_key]
                fields = {name: fields[name] for name in kept}
            filters.append((SubstringFilter if faults.substring_tags else Filter)(fields))
        items = self.server.select(filters)
        no_eose = faults.no_eose or (
            faults.no_eose_if_live and all(each.limit == 0 for each in filters)
        )
        self.subscriptions[subscription] = filters
        answer = _event_frames(subscription, items * (1 + faults.twice))
        if faults.flood:
            return self.pour(itertools.repeat(answer * 20) if items else ())
        before = _rubbish(subscription, items) if faults.rubbish else b""
        self.send(before + answer + (b"" if no_eose else message("EOSE", subscription)))


class Relay(Server):
    """Stands alone: `Relay().url` serves any client. See RelayFaults for `fail(...)`."""

    Faults = RelayFaults

    def __init__(self, operator="operator", tls=None):
        self.operator = operator
        self.log = []  # every message from clients; set it to None to keep none
        self.breaches = set()  # the limits of section 7 that a client has passed
        self.pongs = 0
        self.skew = 0  # seconds by which its clock is ahead of the machine's
        self.sends_date = False  # with its NIP-11 document, as a reverse proxy does
        self.message_times, self._write_times = [], []
        self.on_message = None  # called with each message, before it is obeyed
        self.on_write = []  # each is called with every new event from a client
        self._shelf = Shelf()
        self._backlog = []
        self._writes = 0
        super().__init__("ws", tls)

    def connect(self):
        return _Client(self)

    @on_loop
    def add(self, *new):
        """Stores events (or shelf Items) unchecked, whatever the faults."""
        for each in new:
            item = each if isinstance(each, Item) else Item(each)
            if self.faults.lagging:
                self._backlog.append(item)
            elif self._shelf.add(item) and self.connections and self._is_live(item):
                for client in self.connections:
                    client.push(item)

    @on_loop
    def delete(self, event):
        """It may lack the event already: a node that stops needn't have reached every relay."""
        if event["id"] in self._shelf.items:
            self._shelf.remove(event["id"])

    def holds(self, event):
        return event["id"] in self._shelf.items

    @on_loop
    def find(self, **fields):
        """The stored events, newest first: `find(kinds=[43910], p=[key.hex])`."""
        wanted = Filter(
            {("#" + name if len(name) == 1 else name): value for name, value in fields.items()}
        )
        return [item.event for item in self._shelf.query(wanted, wanted.limit or 1 << 30)]

    @property
    @on_loop
    def listeners(self):
        """The number of connections with a subscription that asks only for live events."""
        return sum(
            any(each.limit == 0 for filters in client.subscriptions.values() for each in filters)
            for client in self.connections
        )

    @on_loop
    def ping(self):
        for client in self.connections:
            client.send(frame(b"", 0x9))

    def faults_changed(self):
        backlog, self._backlog = self._backlog, []
        self.add(*backlog)

    def inventory(self, wanted):
        items = self._shelf.query(wanted, 1 << 30, hide=self.faults.hide)
        return sorted((item.at, bytes.fromhex(item.id)) for item in items)

    def select(self, filters):
        faults, found = self.faults, {}
        if faults.empty:
            return []
        for each in filters + [Filter({"limit": 50})] * faults.ignore_filters:
            limit = faults.cap if each.limit is None else min(each.limit, faults.cap)
            found.update(dict.fromkeys(self._shelf.query(each, limit, faults.ties, faults.hide)))
        return list(found)[1::2] if faults.partial else list(found)

    def take(self, event):
        """Judges a client's event; gives the last two values of its OK."""
        faults = self.faults
        self._writes += 1
        if faults.reject_writes:
            return False, f"{faults.refusal} {REMOTE_TEXT}"
        if _is_past(self._write_times, faults.events_an_hour, 3600) or faults.rate_limited == "OK":
            return False, _RATE_LIMITED
        if not events.is_authentic(event) or len(events.canonical(event).encode()) > _LARGEST_EVENT:
            self.breaches.add("an invalid or oversized event")
            return False, "invalid: " + REMOTE_TEXT
        ahead, ephemeral = (
            event["created_at"] - time.time() - self.skew,
            event["kind"] // 10000 == 2,
        )
        if faults.timely and ahead > 900:
            return False, "invalid: created_at too late"
        if faults.timely and ephemeral and ahead < -60:
            return False, "invalid: ephemeral event expired"
        if faults.mute and ephemeral and not self._is_awaited(Item(event)):
            return False, "mute: " + REMOTE_TEXT
        if self.holds(event):
            return True, "duplicate: " + REMOTE_TEXT
        if not (
            faults.swallow_writes or (faults.drop_every and self._writes % faults.drop_every == 0)
        ):
            self.add(event)
            for observer in self.on_write:
                observer(event)
        return True, ""

    def _is_awaited(self, item):
        return any(
            each.matches(item)
            for client in self.connections
            for filters in client.subscriptions.values()
            for each in filters
        )

    def _is_live(self, item):
        faults = self.faults
        hidden = faults.hide and faults.hide(item.event)
        return not (hidden or faults.mute_live or faults.silent or faults.empty)

"""A node's HTTP API (section 8), honest until it is told to lie."""

import contextlib
import dataclasses
import email.utils
import itertools
import json
import os
import re
import urllib.parse
from typing import NamedTuple

from . import events, names
from .booker import Refusal
from .keys import Key
from .loop import loop, on_loop
from .notes import Note
from .relay import REMOTE_TEXT
from .server import Connection, Server

_FINAL_COPIES = 3


@dataclasses.dataclass(frozen=True)
class NodeFaults:
    down: bool = False  # the API refuses connections; notes on the relays are still booked
    ignore_relays: bool = False  # notes on the relays aren't booked, until healed
    stall: float = 0  # seconds before each answer
    silent: bool = False  # neither acts nor answers
    http_status: int = 0  # answers everything with this and a page of HTML
    redirect: str = ""  # answers everything with a 307 to this URL
    body: str = ""  # each answer is "rubbish", "deep", "cut", "huge" or "endless"
    proof: str = (
        ""  # "wrong", "old", "relabelled" (old, under the new height), "other", "absent", "gone"
    )
    quote: str = ""  # "forged", "stranger", "expired", "tampered"
    lose_answer: bool = False  # books the note, and hangs up
    lose_note: bool = False  # hangs up without booking it
    claim: bool = False  # says that the note is booked, and keeps it in `withheld`
    refuse: str = ""  # answers a note with this code, and keeps it in `withheld`
    hold_legs: bool = False  # payments to or from other circles stay held, until healed
    reject_legs: str = ""  # books a rej with this reason for each payment from another circle
    waiting_list: bool = False  # admits nobody; Circle.join does


class Request(NamedTuple):
    method: str
    path: str  # below the API's own: "/note"
    query: dict
    body: dict


class _HangUp(Exception):
    pass


class _Client(Connection):
    def __init__(self, node):
        super().__init__(node)
        self._received = b""

    def receive(self, data):
        self._received += data
        head, complete, body = self._received.partition(b"\r\n\r\n")
        length = re.search(rb"(?im)^content-length: *(\d+)", head)
        if not complete or len(body) < (int(length[1]) if length else 0):
            return
        self._received = b""
        method, target = head.decode().split(" ")[:2]
        url = urllib.parse.urlsplit(target)
        query = dict(urllib.parse.parse_qsl(url.query))
        self._serve(Request(method, url.path.removeprefix("/api"), query, json.loads(body or "{}")))

    def _serve(self, request):
        node = self.server
        node.log.append(request)
        if node.on_request:
            node.on_request(request)
        faults = node.faults
        if faults.http_status:
            self._reply(faults.http_status, f"<h1>{REMOTE_TEXT}</h1>".encode())
        elif faults.redirect:
            self._reply(307, b"", f"Location: {faults.redirect}\r\n")
        elif not faults.silent:
            try:
                status, answer = node.answer(request)
            except _HangUp:
                return self.drop()
            self._reply_as(faults.body, status, events.canonical(answer).encode())

    def _reply_as(self, fault, status, body):
        if fault in ("huge", "endless"):
            size = "Content-Length: 4000000000" if fault == "huge" else "Transfer-Encoding: chunked"
            piece = b" " * 65536 if fault == "huge" else b"10000\r\n" + b" " * 65536 + b"\r\n"
            self.pour(itertools.chain([self._head(status, size + "\r\n")], itertools.repeat(piece)))
        elif fault == "cut":
            self.send(
                self._head(status, f"Content-Length: {len(body)}\r\n") + body[: len(body) // 2]
            )
            self.send(None)
        else:
            self._reply(
                status,
                {"": body, "rubbish": REMOTE_TEXT.encode() + b"\xff", "deep": b"[" * 10000}[fault],
            )

    def _reply(self, status, body, headers=""):
        self.send(self._head(status, f"{headers}Content-Length: {len(body)}\r\n") + body)
        self.send(None)

    def _head(self, status, headers):
        date = email.utils.formatdate(self.server.circle.world.now(), usegmt=True)
        common = f"Date: {date}\r\nContent-Type: application/json\r\nConnection: close\r\n"
        return f"HTTP/1.1 {status} Answer\r\n{common}{headers}\r\n".encode()


class Node(Server):
    """See NodeFaults for `fail(...)`."""

    Faults = NodeFaults

    def __init__(self, circle, tls=None):
        self.circle = circle
        self.log = []  # every Request
        self.on_request = None  # called with each Request, before it is served
        self.notes = {}  # every Note that has reached the API or a relay, by id
        self.withheld = []  # Notes that a fault kept from being booked
        self._unread = []
        super().__init__("http", tls)
        self.api = self.url + "/api"

    def connect(self):
        return _Client(self)

    @on_loop
    def book_withheld(self):
        """Books what the node had refused or claimed, where the rules still allow it."""
        withheld, self.withheld = self.withheld, []
        for note in withheld:
            with contextlib.suppress(Refusal):
                self._book(note)

    def notice(self, event):
        """Called with each event that a client puts on one of the circle's relays."""
        if event["kind"] == events.NOTE and (note := Note(event)).circle == self.circle.id:
            self.notes[note.id] = note
            self._unread.append(note)
            loop.call_soon(self._read_relays)

    def faults_changed(self):
        self._read_relays()
        for circle in self.circle.world.circles.values():
            circle.booker.settle()

    def answer(self, request):
        calls = {
            ("GET", "/proof"): lambda: self._proof(
                request.query["acct"], int(request.query["height"])
            ),
            ("POST", "/note"): lambda: self._note(Note(request.body["note"])),
            ("POST", "/quote"): lambda: self._quote(request.body["from"]),
            ("POST", "/act"): lambda: self._act(request.body["act"]),
            ("POST", "/attest"): lambda: self._attest(request.body["profile"]),
            ("POST", "/partner"): lambda: (400, {"error": "no_partner"}),
        }
        try:
            return calls[request.method, request.path]()
        except Refusal as refusal:
            status = {"busy": 429, "too_old": 410}.get(refusal.code, 400)
            return status, {"error": refusal.code, **refusal.more}

    def _read_relays(self):
        while self._unread and not self.faults.ignore_relays:
            with contextlib.suppress(Refusal):
                self._book(self._unread.pop(0))

    def _book(self, note):
        block = self.circle.booker.book(note)
        loop.call_soon(self.circle.booker.settle)
        return block

    def _booked(self, block):
        holders = [relay.url for relay in self.circle.relays if relay.holds(block.event)]
        status = 200 if len(holders) >= _FINAL_COPIES else 202
        return status, {"digest": block.digest, "height": block.height, "relays": holders}

    def _note(self, note):
        faults, ledger = self.faults, self.circle.ledger
        self.notes[note.id] = note
        if faults.lose_note:
            raise _HangUp
        if faults.claim or faults.refuse:
            self.withheld.append(note)
        if faults.refuse:
            raise Refusal(
                faults.refuse,
                **({"height": ledger.tip.height} if faults.refuse == "duplicate" else {}),
            )
        if faults.claim:
            return self._booked(ledger.tip._replace(digest=os.urandom(32).hex()))
        block = self._book(note)
        if faults.lose_answer:
            raise _HangUp
        return self._booked(block)

    def _proof(self, account, height):
        ledger, fault = self.circle.ledger, self.faults.proof
        if height > ledger.tip.height:
            raise Refusal("bad_request")
        if fault == "gone" or height not in ledger.trees:
            raise Refusal("too_old")
        proof = ledger.trees[height].proof(account, height)
        line = proof["line"]
        if fault == "wrong":
            line = line or {
                "acct": account,
                "bal": "0",
                "h": height,
                "limit": "1",
                "prev": 0,
                "was": "0",
            }
            proof.update(line={**line, "bal": "777777"}, other=None)
        elif fault in ("old", "relabelled"):
            older = max((line["h"] if line else height) - 1, min(ledger.trees))
            proof = ledger.trees[older].proof(account, older if fault == "old" else height)
        elif fault == "other":
            proof = ledger.trees[height].proof(min(set(ledger.lines) - {account}), height)
        elif fault == "absent":
            proof.update(line=None, other=None)
        return 200, proof

    def _quote(self, currency):
        booker, fault, now = self.circle.booker, self.faults.quote, self.circle.now()
        if currency not in booker.rates:
            raise Refusal("no_rate")
        quote = booker.quote()
        if fault == "forged":
            quote = {**quote, "sig": Key().sign_digest(quote["id"])}
        elif fault == "stranger":
            quote = booker.write_quote(now, author=Key())
        elif fault == "expired":
            quote = booker.write_quote(now - 2 * self.circle.ledger.office.quote_ttl_s)
        elif fault == "tampered":
            quote = {
                **quote,
                "tags": [[*tag[:2], "1"] if tag[0] == "rate" else tag for tag in quote["tags"]],
            }
        return 200, {"quote": quote}

    def _act(self, act):
        circle, key = self.circle, act["pubkey"]
        wanted = [["c", circle.id], ["t", "join"], events.VERSION]
        if (
            act["kind"] != events.ACT
            or not events.is_authentic(act)
            or any(t not in act["tags"] for t in wanted)
        ):
            raise Refusal("bad_request")
        if not circle.ledger.is_member(key):
            if self.faults.waiting_list:
                return 202, {"waiting": True}
            circle.join(key, at=circle.now())
        return self._booked(circle.block(circle.ledger.lines[key][0]["h"]))

    def _attest(self, profile):
        if not self.circle.ledger.is_member(profile["pubkey"]):
            raise Refusal("not_member")
        return 200, names.attest(
            self.circle.ledger, profile["pubkey"], json.loads(profile["content"])
        )

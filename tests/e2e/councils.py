"""A governed circle whose witnesses are real nodes, and what its stewards sign."""

import time

from boxes import Box
from real_node import Circle
from world import Key, events, wait_for

WITNESS_MESSAGE = 23911


class Witness(Box):
    """A box that may come to sign. `key` is in hex."""

    def __init__(self, programs, number):
        super().__init__(programs, f"W{number}")
        self.operator, self.api = f"operator {number}", f"http://127.0.0.1:{self.port}"
        self.key, self.options, self.env = None, (), None

    def start(self):
        listen = f"127.0.0.1:{self.port}"
        command = self.command("run", "--listen", listen, *self.options)
        self.process = self.programs.start(*command, env=self.env)
        assert self.process.json()["listening"] == listen
        return self

    @property
    def runs(self):
        return self.process is not None and self.process.popen.poll() is None

    def await_log(self, text):
        try:
            wait_for(lambda: text in self.process.err, f"{self.home.name} to log {text!r}")
        except AssertionError as failure:
            raise AssertionError(f"{failure}\n{self.process.err[-3000:]}") from None

    def secret(self):
        return Key((self.home / "keys" / "witness-1.key").read_text().split()[-1])


class Council(Circle):
    """Founded by the first box, on `relays` or else on four boxes. It has one witness so far."""

    def __init__(self, programs, relays=None, options=()):
        self.programs, self.relays = programs, relays
        self.boxes = first, *others = [Witness(programs, number) for number in range(4)]
        urls = [each.url for each in relays or self.boxes]
        link = first.init(urls, "--limit", "500", *options, port=first.port).expect(0)["link"]
        super().__init__(link, first.port)
        self.stewards, self.skew = [Key() for _ in range(4)], 0
        self.in_office, self.written = [first], []
        for relay in relays or []:
            relay.on_write.append(self.written.append)

    def said_by(self, box):
        """Its messages to the other witnesses, if the relays are the world's."""
        return [e for e in self.written if (e["kind"], e["pubkey"]) == (WITNESS_MESSAGE, box.key)]

    def open(self):
        first, *others = self.boxes
        first.start()
        for box in others if not self.relays else []:
            box.ok("host", self.link)
            box.start()
        first.await_log("Signing from block")
        for key in self.stewards:
            first.ok("admit", key.hex)
        first.key = first.ok("status")["key"]
        return self

    def appoint(self):
        keys = [key.hex for key in self.stewards]
        self.boxes[0].ok("heart", "appoint", *keys, "--required", "3", "--notice", "1")
        return self

    def now(self):
        return int(time.time()) + self.skew

    def at(self, box):
        """The circle by this box's API, and by the relays that are up."""
        circle = Circle(self.link, box.port)
        if not self.relays:
            circle.hints = [each.url for each in self.boxes[:4] if each.runs]
        return circle

    def ledger(self):
        return self.at(self.boxes[0]).chain()

    def act(self, key, name, *tags):
        tags = [["c", self.id], ["t", name], *map(list, tags), events.VERSION]
        return events.sign(key, events.ACT, self.now(), tags)

    def motion(self, *proposal):
        """A proposal by the first steward, and the votes of the next two."""
        first = self.act(self.stewards[0], *proposal)
        votes = (("e", first["id"]), ("vote", "for"))
        return [first, *(self.act(key, "vote", *votes) for key in self.stewards[1:3])]

    def decide(self, *proposal, by=None):
        api = self.at(by or next(box for box in self.in_office if box.runs))
        for act in self.motion(*proposal):
            answer = wait_for(
                lambda: (got := api.call("/act", {"act": act}))[0] not in (202, 429) and got
            )
            assert answer[0] == 200, answer

    def enlist(self, box):
        """Gives the box's seat."""
        box.key = box.ok("witness", self.link, "--operator", box.operator, "--api", box.api)["key"]
        if not box.runs:
            box.start()
        box.await_log("Serving W0")
        offers = self.at(box).find(events.ACT, t=["offer"])
        offer = max((o for o in offers if o["pubkey"] == box.key), key=lambda o: o["created_at"])
        return ["signer", box.key, box.operator, box.api, str(offer["created_at"]), offer["sig"]]

    def seat(self, boxes):
        seats = [self.enlist(box) for box in boxes]
        self.decide("witnesses", *seats)
        keys = [box.key for box in boxes]
        for box in boxes:
            wait_for(
                lambda: self.signers(box) == keys and box.ok("status")["signing"], "the change"
            )
        self.in_office = list(boxes)
        return self

    def signers(self, box):
        return [each["key"] for each in box.ok("status")["signers"]]

    def leader(self):
        author = self.ledger().blocks[-1]["pubkey"]
        return next(box for box in self.in_office if box.key == author)

    def pay_by(self, box, amount=1):
        return self.at(box).pay(*self.stewards[:2], amount, at=self.now())


def four_witnesses(programs, relays=None, options=()):
    council = Council(programs, relays, options).open().appoint()
    return council.seat(council.boxes)

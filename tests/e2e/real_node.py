"""A real krog-node under test, and a reading of its ledger that shares no code with it."""

import http.client
import json
import signal
import socket
import time
import urllib.parse

import wsproto
import wsproto.events as ws

from world import Key, events, notes, wait_for
from world.programs import PATIENCE_S, SOURCE
from world.server import bound
from world.tree import Tree

RATES = SOURCE / "data" / "sample-rates.xml"


_port_holders = []


def free_port():
    """Stays bound, though not listened on, so that nothing else takes it while a node restarts."""
    _port_holders.append(bound("127.0.0.1", 0))
    return _port_holders[-1].getsockname()[1]


def talk(url, request, last):
    """Sends a relay one message, and gives its answers up to the one of type `last`."""
    place = urllib.parse.urlsplit(url)
    client, answers, text = wsproto.WSConnection(wsproto.ConnectionType.CLIENT), [], ""
    with socket.create_connection((place.hostname, place.port), PATIENCE_S) as line:
        line.sendall(client.send(ws.Request(place.netloc, "/")))
        while data := line.recv(1 << 20):
            client.receive_data(data)
            for event in client.events():
                if isinstance(event, ws.AcceptConnection):
                    line.sendall(client.send(ws.TextMessage(json.dumps(request))))
                elif isinstance(event, ws.TextMessage):
                    text += event.data
                    if event.message_finished:
                        answers.append(json.loads(text))
                        text = ""
                        if answers[-1][0] == last:
                            return answers
    raise AssertionError(f"{url} hung up")


class Chain:
    """The blocks on some relays, checked for gaps, rivals, arithmetic and roots."""

    def __init__(self, found):
        by_height = {}
        for event in found:
            height = int(events.value_of(event, "h").split(":")[1])
            assert events.is_authentic(event)
            assert by_height.setdefault(height, event)["id"] == event["id"], (
                f"two blocks at {height}"
            )
        self.blocks = [by_height[height] for height in range(1, len(by_height) + 1)]
        self.lines, self.entries, tree = {}, [], Tree()
        for height, block in enumerate(self.blocks, 1):
            content = json.loads(block["content"])
            if height > 1:
                assert [
                    "prev",
                    str(height - 1),
                    events.digest_of(self.blocks[height - 2]),
                ] in block["tags"]
            assert events.value_of(block, "seq") == str(len(self.entries) + 1)
            self._apply(content)
            tree = tree.updated(content["lines"])
            assert events.value_of(block, "root") == tree.root

    def _apply(self, content):
        moves = [move for entry in content["entries"] for move in entry["moves"]]
        for line in content["lines"]:
            account = line["acct"]
            change = sum(
                int(m["amount"]) * ((m["to"] == account) - (m["from"] == account)) for m in moves
            )
            assert int(line["bal"]) == self.balance(account) + change
            self.lines[account] = line
        self.entries += content["entries"]
        assert sum(map(self.balance, self.lines)) == 0

    def balance(self, account):
        return int(self.lines.get(str(account), {"bal": 0})["bal"])

    def of_type(self, *types):
        return [entry for entry in self.entries if entry["t"] in types]

    def notes(self, *types):
        return [entry["note"]["id"] for entry in self.of_type(*types)]


class Circle:
    """A circle as its API and its relays show it."""

    def __init__(self, link, port):
        query = urllib.parse.parse_qs(link.partition("?")[2])
        self.link, self.port = link, port
        self.id, self.genesis, self.hints = query["id"][0], query["g"][0], query["relay"]

    def call(self, path, body=None):
        """The status and the JSON of the API's answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            text = body if isinstance(body, (bytes, type(None))) else json.dumps(body)
            connection.request("GET" if body is None else "POST", path, text)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def note(self, payer, receiver, amount, at=None, life=120, **more):
        return notes.write(
            self.id, payer, receiver, amount, at or int(time.time()), life, **more
        ).event

    def send(self, note):
        return self.call("/note", {"note": note})

    def refusal(self, note):
        status, answer = self.send(note)
        assert 400 <= status < 500, answer
        return answer["error"]

    def pay(self, payer, receiver, amount, **note):
        """Gives the height of a payment that must become final."""
        signed = self.note(payer, receiver, amount, **note)
        return wait_for(lambda: (got := self.send(signed))[0] == 200 and got[1], "a final payment")[
            "height"
        ]

    def join(self, key, **more):
        act = events.sign(
            key, events.ACT, int(time.time()), [["c", self.id], ["t", "join"], events.VERSION]
        )
        return self.call("/act", {"act": act, **more})

    def member(self):
        key = Key()
        wait_for(lambda: self.join(key)[0] == 200, "a final join")
        return key

    def find(self, kind, relays=None, **tags):
        wanted = {
            "kinds": [kind],
            "limit": 500,
            **{"#" + name: values for name, values in tags.items()},
        }
        answers = [
            answer
            for url in relays or self.hints
            for answer in talk(url, ["REQ", "q", wanted], "EOSE")
        ]
        return list(
            {answer[2]["id"]: answer[2] for answer in answers if answer[0] == "EVENT"}.values()
        )

    def chain(self, relays=None):
        return Chain(self.find(events.BLOCK, relays, c=[self.id]))

    def pay_link(self, member):
        return self.link.replace("lb:circle?", f"lb:pay?to={member}&")


class Home:
    """A folder for krog-node, which may hold nothing yet."""

    def __init__(self, programs, name):
        self.programs, self.home = programs, programs.folder / name

    def command(self, *arguments, json=True):
        return [
            self.programs.krog_node,
            "--home",
            self.home,
            "--allow-local",
            *["--json"] * json,
            *arguments,
        ]

    def run(self, *arguments, json=True, **how):
        return self.programs.run(*self.command(*arguments, json=json), **how)

    def ok(self, *arguments, **how):
        __tracebackhide__ = True
        return self.run(*arguments, **how).expect(0)

    def init(self, urls, *options, currency="EUR", port=1, **how):
        relays = [
            word
            for index, url in enumerate(urls)
            for word in ("--relay", f"{url}=operator {index}")
        ]
        wishes = [
            "--name",
            self.home.name,
            "--currency",
            currency,
            "--api",
            f"http://127.0.0.1:{port}",
        ]
        return self.run("init", *wishes, *relays, *options, **how)


class Node(Home, Circle):
    """Founded at once, and run by start(). `relays` are the world's, or URLs."""

    def __init__(self, programs, relays, *options, name="Valley", closed=False, **how):
        Home.__init__(self, programs, name)
        self.relays, self.process, port = relays, None, free_port()
        urls = [getattr(relay, "url", relay) for relay in relays]
        for relay in relays:
            if "env" in how and not isinstance(relay, str):
                relay.sends_date = True  # or a circle from the past wouldn't believe the present
        options = [*options, "--limit", "500", *["--open"] * (not closed)]
        Circle.__init__(self, self.init(urls, *options, port=port, **how).expect(0)["link"], port)
        if not closed:  # as in a practice circle, so that member() needs no invitation
            policy = self.home / "keys" / "policy.json"
            policy.write_text(
                json.dumps(json.loads(policy.read_text()) | {"unasked_limit": "50000"})
            )

    def start(self, *options, env=None, wait=True):
        command = self.command("run", "--listen", f"127.0.0.1:{self.port}", *options)
        self.process = self.programs.start(*command, env=env)
        assert self.process.json()["listening"] == f"127.0.0.1:{self.port}"
        if wait:
            self.await_log("Signing from block")
        return self

    def await_log(self, text):
        wait_for(lambda: text in self.process.err, f"the log to say {text!r}")

    def stop(self):
        self.process.stop().expect(0)

    def kill(self):
        self.process.stop(signal.SIGKILL)

    def wallet(self):
        wallet = self.programs.wallet(key=Key())
        wallet.add(self.link)
        return wallet

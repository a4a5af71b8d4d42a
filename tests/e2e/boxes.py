"""Homes that run as boxes, and a relay's client that says exactly what a test tells it to."""

import collections
import json
import shutil
import signal
import socket
import urllib.parse

import wsproto
import wsproto.events as ws

from real_node import Circle, Home, free_port
from world import wait_for
from world.programs import PATIENCE_S


class Line:
    """One WebSocket, which is read only when asked."""

    def __init__(self, url, client=None):
        place = urllib.parse.urlsplit(url)
        self.socket = socket.create_connection((place.hostname, place.port), PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._wire = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)
        self._heard, self._text = collections.deque(), ""
        headers = [(b"X-Forwarded-For", client.encode())] if client else []
        self.socket.sendall(self._wire.send(ws.Request(place.netloc, "/", extra_headers=headers)))
        assert self.receive() == "open"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def frames(self, *messages):
        return b"".join(
            self._wire.send(ws.TextMessage(json.dumps(message, separators=(",", ":"))))
            for message in messages
        )

    def send(self, *messages):
        self.socket.sendall(self.frames(*messages))

    def receive(self):
        """The next message, or None once the relay has hung up."""
        while not self._heard:
            try:
                data = self.socket.recv(1 << 18)
            except ConnectionResetError:
                return None
            if not data:
                return None
            self._wire.receive_data(data)
            for event in self._wire.events():
                if isinstance(event, ws.AcceptConnection):
                    self._heard.append("open")
                elif isinstance(event, ws.TextMessage):
                    self._text += event.data
                    if event.message_finished:
                        self._heard.append(json.loads(self._text))
                        self._text = ""
        return self._heard.popleft()

    def ask(self, *wanted):
        """The events that it sends, and whether it then answers for there being no more."""
        self.send(["REQ", "q", *wanted])
        found = []
        while (answer := self.receive())[0] == "EVENT":
            found.append(answer[2])
        self.send(["CLOSE", "q"])
        return found, answer[0] == "EOSE"

    def offer(self, event):
        """An empty text if it takes the event, or else the reason."""
        self.send(["EVENT", event])
        kind, name, is_taken, reason = self.receive()
        assert (kind, name) == ("OK", event["id"])
        return "" if is_taken else reason


class Box(Home):
    def __init__(self, programs, name):
        super().__init__(programs, name)
        self.port, self.process = free_port(), None
        self.url = f"ws://127.0.0.1:{self.port}"

    def start(self, under=(), env=None):
        listen = f"127.0.0.1:{self.port}"
        self.process = self.programs.start(
            *under, *self.command("run", "--listen", listen), env=env
        )
        assert self.process.json()["listening"] == listen
        return self

    def memory_mb(self, name):
        """VmRSS is what it has now, and VmHWM the most that it has had."""
        with open(f"/proc/{self.process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith(name)) / 1024

    def kill(self):
        self.process.stop(signal.SIGKILL)

    def wipe(self):
        self.kill()
        shutil.rmtree(self.home)

    def ask(self, *wanted):
        with Line(self.url) as line:
            return line.ask(*wanted)

    def offer(self, event):
        with Line(self.url) as line:
            return line.offer(event)


def found_on(boxes, *options):
    """Gives the circle, and what `init` on the first box said."""
    first = boxes[0]
    founded = first.init([box.url for box in boxes], "--limit", "500", *options, port=first.port)
    return Circle(founded.expect(0)["link"], first.port), founded


def running_circle(programs, *options, under=()):
    """Four boxes that run, and their circle once it books."""
    boxes = first, *others = [Box(programs, name) for name in "ABCD"]
    circle, _ = found_on(boxes, *options)
    first.start(under)
    for box in others:
        box.ok("host", circle.link).expect(filled=True)
        box.start(under)
    wait_for(lambda: "Signing from block" in first.process.err, "the node to sign")
    return boxes, circle

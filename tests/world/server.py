"""What a relay and a node's API share: a loopback port, faults, delay and byte counters."""

import asyncio
import collections
import contextlib
import dataclasses
import select
import socket
import time

from .loop import loop, on_loop


def bound(address, port):
    made = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        made.bind((address, port))
    except OSError:
        made.close()
        raise
    made.setblocking(False)
    return made


class Connection(asyncio.Protocol):
    """One client. Subclasses define `receive(data)`."""

    def __init__(self, server):
        self.server = server
        self._transport = None
        self._outbox = collections.deque()
        self._source = None
        self._paused = False

    def connection_made(self, transport):
        self._transport = transport
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.server.connections.add(self)
        if self.server.faults.down:
            self.drop()

    def connection_lost(self, _):
        self.server.connections.discard(self)
        self._outbox.clear()
        self._source = None

    def data_received(self, data):
        self.server.bytes_in += len(data)
        self.receive(data)

    def send(self, data):
        """Sends `data` in order, after the server's delay. None closes the connection."""
        wait = self.server.delay + self.server.faults.stall
        if not wait and not self._outbox:
            return self._write(data)
        self._outbox.append(data)
        loop.call_later(wait, lambda: self._outbox and self._write(self._outbox.popleft()))

    def pour(self, pieces):
        """Sends the pieces, perhaps without end, as fast as the client takes them."""
        self._source = iter(pieces)
        self._pour_one()

    def drop(self):
        self._transport.abort()

    def pause_writing(self):
        self._paused = True

    def resume_writing(self):
        self._paused = False
        loop.call_soon(self._pour_one)

    def _pour_one(self):
        if self._source and not self._paused and not self._transport.is_closing():
            piece = next(self._source, None)
            if piece is not None:
                self._write(piece)
                loop.call_soon(self._pour_one)

    def _write(self, data):
        if self._transport.is_closing():
            return
        if data is None:
            return self._transport.close()
        self.server.bytes_out += len(data)
        self._transport.write(data)


class Server:
    """Subclasses define `Faults` (a dataclass with `down` and `stall`) and `connect()`.

    `delay` is added to each round trip, in seconds. Byte counts leave out TLS's own bytes.
    """

    def __init__(self, scheme, tls):
        self.faults = self.Faults()
        self.delay = 0
        self.bytes_in = self.bytes_out = 0
        self.connections = set()
        self.accepted = []  # the monotonic time of each connection
        self.tls = tls
        # These stay bound while the server is down, so that no other program gets the port.
        self._holders = [bound("127.0.0.1", 0)]
        self.port = self._holders[0].getsockname()[1]
        if tls:
            with contextlib.suppress(OSError):
                self._holders.append(bound("::1", self.port))
        self.url = (
            f"{scheme}s://localhost:{self.port}" if tls else f"{scheme}://127.0.0.1:{self.port}"
        )
        self._listeners, self._arriving = [], set()
        self.fail()

    @on_loop
    def fail(self, **faults):
        """Turns the named faults on (or off), and leaves the others as they are."""
        self.faults = dataclasses.replace(self.faults, **faults)
        if self.faults.down:
            self._stop_listening()
            self.drop_connections()
        elif not self._listeners:
            self._listen()
        self.faults_changed()

    @on_loop
    def heal(self):
        self.faults = self.Faults()
        self.fail()

    def faults_changed(self):
        """For subclasses."""

    @on_loop
    def drop_connections(self):
        for connection in list(self.connections):
            connection.drop()

    @property
    @on_loop
    def has_clients(self):
        return bool(
            self.connections or self._arriving or select.select(self._listeners, [], [], 0)[0]
        )

    @on_loop
    def close(self):
        self.fail(down=True)
        for holder in self._holders:
            holder.close()

    def _listen(self):
        for holder in self._holders:
            listener = bound(holder.getsockname()[0], self.port)
            listener.listen(256)
            loop.add_reader(listener, self._accept, listener)
            self._listeners.append(listener)

    def _stop_listening(self):
        while self._listeners:
            listener = self._listeners.pop()
            loop.remove_reader(listener)
            listener.close()

    def _accept(self, listener):
        with contextlib.suppress(BlockingIOError):
            client, _ = listener.accept()
            self.accepted.append(time.monotonic())
            task = loop.create_task(
                loop.connect_accepted_socket(self.connect, client, ssl=self.tls)
            )
            self._arriving.add(task)
            task.add_done_callback(self._arriving.discard)

"""A real terminal for the screens: tmux on a private socket, with a shell that starts the program.

    def test_help(terminals, wallet):
        screen = terminals.wallet(wallet)
        screen.expect("Proven at block")
        screen.press("?").expect("On the home screen")

A test file gets the fixture with `from terminal import terminals`.

However slow the machine, `lines()` gives a whole frame, and a key returns once the program has
acted on it. What the program then does on another thread is the test's to wait for, by a text that
only its end brings.
"""

import fcntl
import os
import re
import select
import shlex
import shutil
import signal
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

import pytest

from world.programs import PASSPHRASE, PATIENCE_S, wait_for

_GAP_S = 0.03  # longer than the program waits for more of a paste or an escape sequence
_AFTER_END_S = 10  # for the last words of a program that has ended
_HALVES = {" ": (0, 0), "▄": (0, 1), "▀": (1, 0), "█": (1, 1)}


class Terminal:
    def __init__(self, command, environment, folder, size):
        self._folder = Path(tempfile.mkdtemp(prefix="krog-tmux-"))
        self._environment, self.pid = environment, None
        words = [f"{name}={value}" for name, value in environment.items()] + list(map(str, command))
        (self._folder / "run").write_text(
            f"echo $$ >{self._folder}/pid\nexec env -i {shlex.join(words)}\n"
        )
        # dash, unlike bash, leaves the terminal's modes as a program left them.
        self._tmux(
            *("start-server", ";", "set", "-g", "status", "off", ";"),
            *("set", "-s", "set-clipboard", "on", ";"),
            *("new-session", "-d", "-x", size[0], "-y", size[1], "-c", folder),
            *("env", "PS1=$ ", "dash", "-i"),
        )
        self._tty = os.open(self.ask("pane_tty"), os.O_RDONLY | os.O_NOCTTY)
        self.expect("$")
        self._modes = termios.tcgetattr(self._tty)  # only now has tmux set its own
        self.shell(f"clear; sh {self._folder}/run")
        self.pid = int(wait_for(lambda: self._read("pid"), "the program to start"))

    # Looking

    def lines(self, *options):
        """A whole frame: the same before and after a moment when nothing was being drawn."""
        seen = [self._capture(*options)]

        def is_whole():
            was_asleep = self._is_asleep()
            seen.append(self._capture(*options))
            return was_asleep and seen[-1] == seen[-2]

        wait_for(is_whole, "a whole frame")
        return seen[-1].splitlines()

    def text(self):
        """What is on the screen."""
        return "\n".join(self.lines())

    def words(self):
        """The same on one line, so that wrapping doesn't matter."""
        return _one_line(self.text())

    def transcript(self):
        """All that was printed, with wrapped lines joined as selecting joins them."""
        return "\n".join(line.rstrip() for line in self.lines("-J", "-S", "-")).rstrip()

    def expect(self, *wanted):
        """Waits until the screen has all of these texts or compiled patterns, however wrapped."""
        return self._await(
            self._capture, lambda seen: all(_has(seen, one) for one in wanted), wanted
        )

    def expect_gone(self, text):
        return self._await(self.text, lambda seen: not _has(seen, text), f"{text!r} to go")

    def ask(self, variable):
        """One of tmux's format variables, such as window_bell_flag."""
        return self._tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def clipboard(self):
        return self._tmux("show-buffer")

    def scan(self):
        """What zbarimg reads in the half blocks on the screen, drawn on black as they are there."""
        rows = [re.search(r"\x1b\[48;5;231m([ ▄▀█]+)", line) for line in self.lines("-e", "-N")]
        cells = [row[1] for row in rows if row]
        assert cells, f"no QR code on the screen:\n{self.text()}"
        dots = [[_HALVES[cell][half] for cell in row] for row in cells for half in (0, 1)]
        edge = [[1] * len(dots[0])] * 2
        dots = [[1, 1, *row, 1, 1] for row in edge + dots + edge]
        pixels = "\n".join(" ".join(f"{dot} " * 4 for dot in row) for row in dots for _ in range(4))
        picture = self._folder / "code.pbm"
        picture.write_text(f"P1\n{len(dots[0]) * 4} {len(dots) * 4}\n{pixels}\n")
        return scan_picture(picture)

    # Acting

    def press(self, *keys):
        """Presses each key by its tmux name: "p", "Enter", "Escape", "Down", "C-u"."""
        for key in keys:
            self._tmux("send-keys", key)
            self._settle(gaps=key == "Escape")
        return self

    def type(self, text):
        """Sends text all at once, as a terminal without bracketed paste pastes it."""
        return self._send(text)

    def paste(self, text):
        return self._send(text, "-p")

    def enter(self, text):
        """Fills in a field or answers a prompt."""
        return self.type(text).press("Enter")

    def unlock(self):
        return self.expect("Passphrase").enter(PASSPHRASE)

    def confirm(self):
        """Types back the digits that the last line asks for."""
        asked = wait_for(lambda: re.search(r"Type (\d+) to confirm:$", self.transcript()), "digits")
        return self.enter(asked[1])

    def shell(self, line):
        self._tmux("send-keys", "-l", line, ";", "send-keys", "Enter")
        return self

    def resize(self, width, height):
        self._tmux("resize-window", "-x", width, "-y", height)
        wanted = struct.pack("HH", height, width)
        wait_for(lambda: fcntl.ioctl(self._tty, termios.TIOCGWINSZ, bytes(8))[:4] == wanted)
        return self

    def survives_resizing(self, *wanted):
        """Shrinks to 20 by 5 and back, and expects the texts before and after."""
        self.expect(*wanted).resize(20, 5)
        narrow = ("Krog", "FORK", "The window is too")
        self._await(self._capture, lambda seen: seen.startswith(narrow), "a narrow layout")
        self.resize(80, 24)
        self._await(self._capture, lambda seen: seen.splitlines()[-1].strip(), "the keys' line")
        return self.expect(*wanted)

    # Ending

    def is_restored(self):
        modes = self.ask("alternate_on}#{mouse_any_flag}#{cursor_flag")
        return modes == "001" and termios.tcgetattr(self._tty) == self._modes

    def is_running(self):
        return Path(f"/proc/{self.pid}").exists()

    def exit_status(self):
        """Waits for the program to end."""
        wait_for(lambda: not self.is_running(), "the program to end")
        self.shell(f"echo $? >{self._folder}/status")
        return int(wait_for(lambda: self._read("status"), "its exit status"))

    def close(self):
        """Lets the program end in order, so that a leak checker has its say."""
        try:
            if self.is_running():
                # A needless SIGCONT can cancel the stop that the leak checker waits for.
                is_stopped = self._state() == "T"
                os.kill(self.pid, signal.SIGTERM)
                if is_stopped:
                    os.kill(self.pid, signal.SIGCONT)
                wait_for(lambda: not self.is_running(), "the program to end")
        except ProcessLookupError:
            pass
        finally:
            os.close(self._tty)
            self._tmux("kill-server")
            shutil.rmtree(self._folder)

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._folder / "socket", *arguments]
        environment = {"PATH": self._environment["PATH"], "LANG": "C.UTF-8"}
        return subprocess.run(
            list(map(str, command)), env=environment, check=True, capture_output=True
        ).stdout.decode()

    def _read(self, name):
        path = self._folder / name
        return path.exists() and path.read_text().strip()

    def _send(self, text, *options):
        (self._folder / "text").write_text(text)
        self._tmux("load-buffer", self._folder / "text", ";", "paste-buffer", "-d", *options)
        self._settle(gaps=2)  # it looks for more, and then takes a quick key as pasted too
        return self

    def _state(self):
        """The kernel's letter for the thread that reads keys and draws; X if it is gone."""
        try:
            return re.search(r"^State:\s+(\w)", Path(f"/proc/{self.pid}/status").read_text(), re.M)[
                1
            ]
        except (FileNotFoundError, ProcessLookupError):
            return "X"

    def _is_asleep(self):
        return self._state() not in "RD"

    def _settle(self, gaps):
        """Waits until the program has acted on all input, and then outlasts its short waits."""
        # Unlike FIONREAD, select() also sees what the kernel has yet to hand to the terminal.
        wait_for(lambda: not select.select([self._tty], [], [], 0)[0], "a read")
        wait_for(self._is_asleep, "the program to rest")
        for _ in range(gaps):
            time.sleep(_GAP_S)
            wait_for(self._is_asleep, "the program to rest")

    def _capture(self, *options):
        return self._tmux("capture-pane", "-p", *options)

    def _await(self, look, holds, what):
        __tracebackhide__ = True
        deadline, pause = time.monotonic() + PATIENCE_S, 0.005
        while not holds(seen := look()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}:\n{seen}"
            if self.pid and not self.is_running():
                deadline = min(deadline, time.monotonic() + _AFTER_END_S)
            time.sleep(pause)
            pause = min(pause * 2, 0.25)
        return self


def _one_line(text):
    return " ".join(text.split())


def _has(text, wanted):
    words = _one_line(text)
    return _one_line(wanted) in words if isinstance(wanted, str) else wanted.search(words)


def scan_picture(path):
    # Left to seek every kind of code, it now and then finds a bar code among the modules too.
    command = ["zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", str(path)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.rstrip("\n")


class Terminals:
    def __init__(self, programs):
        self._programs, self._open = programs, []

    def start(self, *command, env=None, size=(80, 24)):
        environment = {**self._programs.environment, "TERM": "tmux-256color", **(env or {})}
        self._open.append(Terminal(command, environment, self._programs.folder, size))
        return self._open[-1]

    def wallet(self, wallet, *arguments, **how):
        """`krog` on this home, once it has drawn. It asks for the passphrase: see unlock()."""
        terminal = self.start(self._programs.krog, "--home", wallet.home, *arguments, **how)
        wait_for(lambda: "Krog" in terminal.transcript(), "the first screen")
        return terminal

    def close(self):
        for terminal in self._open:
            terminal.close()


@pytest.fixture
def terminals(programs):
    made = Terminals(programs)
    yield made
    made.close()

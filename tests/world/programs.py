"""Running the built programs as a user would, in a clean environment."""

import glob
import itertools
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

from .keys import Key

PASSPHRASE = "correct horse battery staple"
PATIENCE_S = 60  # generous, because no test may depend on the machine's speed
SOURCE = Path(__file__).resolve().parents[2]

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")
_CRASHES = {
    -signal.SIGSEGV,
    -signal.SIGABRT,
    -signal.SIGBUS,
    -signal.SIGILL,
    -signal.SIGFPE,
    -signal.SIGPIPE,
}


def wait_for(condition, what="a condition", timeout=PATIENCE_S):
    """Polls until `condition()` gives something true, and gives that."""
    deadline, pause = time.monotonic() + timeout, 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def faked_clock(seconds):
    """The environment in which a program's wall clock is `seconds` ahead."""
    (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    return {"LD_PRELOAD": library, "FAKETIME": f"{seconds:+d}", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


class Result:
    """A finished command. `result["key"]` reads its JSON."""

    def __init__(self, command, code, out, err):
        self.command, self.code, self.out, self.err = command, code, out, err

    @property
    def json(self):
        try:
            return json.loads(self.out)
        except ValueError:
            raise AssertionError(f"not one JSON object: {self}") from None

    def __getitem__(self, key):
        assert key in self.json, f"no {key}: {self}"
        return self.json[key]

    def __repr__(self):
        output = f"stdout: {self.out[-3000:]}\nstderr: {self.err[-3000:]}"
        return f"{' '.join(self.command)}\nexit {self.code}\n{output}"

    def expect(self, code=0, **values):
        """Asserts the exit status and the given JSON values."""
        __tracebackhide__ = True
        assert self.code == code, f"wanted exit {code}: {self}"
        for key, value in values.items():
            assert self[key] == value, f"wanted {key} = {value!r}: {self}"
        return self


class Process:
    """A command that is still running."""

    def __init__(self, command, environment, stdin, folder, errors):
        self.command, self._errors = command, errors
        self._lines, self._out = queue.Queue(), []
        with open(errors, "wb") as file:
            self.popen = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=file,
                env=environment,
                cwd=folder,
                start_new_session=True,
            )
        self.pid = self.popen.pid
        self._reader = threading.Thread(target=self._pump, args=[stdin], daemon=True)
        self._reader.start()

    @property
    def err(self):
        return self._errors.read_text(errors="replace")

    def line(self, timeout=PATIENCE_S):
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise AssertionError(f"no line from {self.command}\nstderr: {self.err}") from None
        assert line is not None, f"ended early: {self.wait()}"
        return line

    def json(self, timeout=PATIENCE_S):
        return json.loads(self.line(timeout))

    def is_quiet(self):
        """Whether every line printed so far has been read."""
        return self._lines.empty()

    def send(self, number):
        if self.popen.poll() is None:
            self.popen.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        self.send(number)
        return self.wait()

    def wait(self, timeout=PATIENCE_S):
        self._reader.join(timeout)
        assert not self._reader.is_alive(), f"still running: {self.command}\nstderr: {self.err}"
        result = Result(self.command, self.popen.wait(), "".join(self._out), self.err)
        assert result.code not in _CRASHES and not _SANITIZER_REPORT.search(result.err), (
            f"crashed: {result}"
        )
        return result

    def _pump(self, stdin):
        if stdin is not None:
            try:
                with self.popen.stdin as pipe:
                    pipe.write(stdin if isinstance(stdin, bytes) else stdin.encode())
            except BrokenPipeError:
                pass  # it refused the input without reading it all
        with self.popen.stdout as pipe:
            for line in pipe:
                self._out.append(line.decode(errors="replace"))
                self._lines.put(self._out[-1])
        self._lines.put(None)


class Programs:
    """`krog` and `krog-node` from $KROG_BUILD, with everything that they write under `folder`."""

    def __init__(self, folder, build=None):
        self.folder = Path(folder)
        self.build = Path(build or os.environ.get("KROG_BUILD") or SOURCE / "build").resolve()
        self.krog, self.krog_node = self.build / "krog", self.build / "krog-node"
        self._running = set()
        self._numbers = itertools.count(1)
        for name in ("user", "tmp", "logs"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        self.passphrase_file = self.folder / "passphrase"
        self.passphrase_file.write_text(PASSPHRASE + "\n")
        self.passphrase_file.chmod(0o600)
        report = f"log_path={self.folder}/logs/sanitizer:exitcode=99"
        # Built from nothing, so that no proxy, home or language of the caller's gets through.
        self.environment = {
            "PATH": f"{self.build}:{os.environ['PATH']}",
            "HOME": str(self.folder / "user"),
            "TMPDIR": str(self.folder / "tmp"),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "ASAN_OPTIONS": f"{report}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": f"{report}:print_stacktrace=1",
            "TSAN_OPTIONS": report,
        }

    @property
    def is_sanitized(self):
        return re.search(rb"__[at]san_init", self.krog.read_bytes()) is not None

    def start(self, *command, stdin=None, env=None):
        errors = self.folder / "logs" / f"stderr-{next(self._numbers)}"
        environment = {**self.environment, **(env or {})}
        process = Process([str(part) for part in command], environment, stdin, self.folder, errors)
        self._running.add(process)
        return process

    def run(self, *command, timeout=PATIENCE_S, kill_after=None, **how):
        process = self.start(*command, **how)
        if kill_after is not None:
            time.sleep(kill_after)
            process.send(signal.SIGKILL)
        result = process.wait(timeout)
        self._running.discard(process)
        return result

    def wallet(self, circle=None, key=None, limit=None):
        """With no arguments, an empty home. With a Circle, a member who has added it."""
        wallet = Wallet(self, self.folder / f"home-{next(self._numbers)}")
        if circle or key:
            wallet.import_key(key or Key())
        if circle:
            if not circle.ledger.line(wallet.key):
                circle.join(wallet.key, limit=limit)
            wallet.add(circle.link)
        return wallet

    def close(self):
        """Ends what is still running. Fails if anything crashed or a sanitizer spoke."""
        for process in self._running:
            if process.popen.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        for process in self._running:
            process.wait()
        reports = [path.read_text() for path in (self.folder / "logs").glob("sanitizer*")]
        reports = [report for report in reports if _SANITIZER_REPORT.search(report)]
        assert not reports, reports[0]


class Wallet:
    """One home. `how` may hold stdin, env, and `under`: a command that wraps krog."""

    def __init__(self, programs, home, key=None):
        self.programs, self.home, self.key = programs, Path(home), key

    def command(self, *arguments, json=True, under=()):
        options = ["--home", self.home] + ["--json"] * json
        if "--passphrase-file" not in arguments:
            options += ["--passphrase-file", self.programs.passphrase_file]
        return [*under, self.programs.krog, *options, *arguments]

    def run(self, *arguments, json=True, under=(), **how):
        return self.programs.run(*self.command(*arguments, json=json, under=under), **how)

    def start(self, *arguments, json=True, under=(), **how):
        return self.programs.start(*self.command(*arguments, json=json, under=under), **how)

    def ok(self, *arguments, **how):
        """Runs a command that must exit 0."""
        __tracebackhide__ = True
        return self.run(*arguments, **how).expect(0)

    def text(self, *arguments, **how):
        """Runs a command without --json."""
        return self.run(*arguments, json=False, **how)

    def pay(self, *arguments, **how):
        return self.run("pay", *arguments, "--yes", **how)

    def import_key(self, key):
        self.key = key
        self.run("key", "import", stdin=key.ncryptsec(PASSPHRASE)).expect(key=key.hex)

    def add(self, link):
        return self.ok("add", link, "--allow-local")

    def copy(self, name="copy"):
        """The same home as restored from a copy made now."""
        home = self.home.with_name(f"{self.home.name}-{name}")
        shutil.copytree(self.home, home)
        return Wallet(self.programs, home, self.key)

"""A treasurer's two homes: one online that watches the key, and a signing box that holds it."""

import itertools
import json

import pytest

from world import Key, events


class Treasury:
    def __init__(self, programs, circle, joined=True, limit=None):
        self.programs, self.key = programs, Key()
        self._numbers = itertools.count(1)
        if joined:
            circle.join(self.key, limit=limit)
        self.box = programs.wallet(key=self.key)
        self.box.ok("--offline", "add", circle.link, "--allow-local")
        self.online = programs.wallet()
        self.online.ok("key", "watch", self.key)
        self.online.add(circle.link)

    def file(self, content):
        """Writes text, bytes or JSON to a new file, and gives its path."""
        path = self.programs.folder / f"carried-{next(self._numbers)}"
        content = json.dumps(content) if isinstance(content, (dict, list)) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def prepare(self, *arguments):
        return self.file(self.online.ok("prepare", *arguments).out)

    def sign(self, path, **how):
        return self.box.run("--offline", "sign", path, "--yes", **how)

    def signed(self, *arguments):
        """Prepares and signs, and gives the file to send."""
        return self.file(self.sign(self.prepare(*arguments)).expect(0).out)

    def payroll(self, rows):
        return self.file(payroll_text(rows))


def payroll_text(rows):
    return "to,amount,memo\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def forge_by_retired(side, retired):
    """Makes one circle of a file look as if its first witnesses had never been replaced."""
    block = side["block"]
    tags = [tag for tag in block["tags"] if tag[0] != "qs"]
    events.tags_named(tags, "mirror_of")[0][1] = "1"
    side["block"], _ = events.witness(
        retired[0], retired, events.BLOCK, block["created_at"], tags, block["content"]
    )
    del side["offices"][1:]


def statuses(result):
    return [payment["status"] for payment in result["payments"]]


@pytest.fixture
def treasury(programs, circle):
    return Treasury(programs, circle)

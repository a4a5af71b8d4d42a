"""Listings as other clients write them, and messages by nostr-tools."""

import json
import subprocess
from typing import Any

from . import events
from .circle import Circle
from .keys import Key
from .outside import outside_folder

DELETION = 5
WRAP = 1059
INBOX = 10050
LISTING = 30402

Event = dict[str, Any]


def listing(
    circle: Circle, key: Key, title: str, *tags: list[str], text: str = "", age: int = 0
) -> Event:
    """Its `d` is its title, unless a tag says otherwise."""
    named = [] if any(tag[0] == "d" for tag in tags) else [["d", title]]
    own = [*named, ["c", circle.id], ["title", title], *tags]
    return events.sign(key, LISTING, circle.now() - age, own, text)


def nostr_tools(*jobs: Event) -> list[Event]:
    """See tests/outside-relay/letters.mjs."""
    script = outside_folder() / "letters.mjs"
    done = subprocess.run(
        ["node", script], input=json.dumps(jobs), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)

"""Relays written by others: tests/outside-relay, as processes."""

from .programs import SOURCE


def outside_relays(programs, count=4):
    """Starts them, and gives their URLs. They end with `programs`."""
    folder = SOURCE / "tests" / "outside-relay"
    assert (folder / "node_modules").is_dir(), f"run `npm install --ignore-scripts` in {folder}"
    started = [programs.start("node", folder / "relay.mjs") for _ in range(count)]
    return [process.line().strip() for process in started]

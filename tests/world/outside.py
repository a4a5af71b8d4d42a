"""Software written by others: the npm packages of tests/outside-relay."""

from .programs import SOURCE


def outside_folder():
    """Where a script can import those packages. Nothing is skipped if they are missing."""
    folder = SOURCE / "tests" / "outside-relay"
    assert (folder / "node_modules").is_dir(), f"run `npm install --ignore-scripts` in {folder}"
    return folder


def outside_relays(programs, count=4):
    """Starts the relays, and gives their URLs. They end with `programs`."""
    started = [programs.start("node", outside_folder() / "relay.mjs") for _ in range(count)]
    return [process.line().strip() for process in started]

"""What a relay of the world keeps for a real node."""

from world import events


def kept(relay):
    """The ids of its events, but for the trials of the doctor and of the clock."""
    trials = ("krog-doctor", "krog-clock")
    return {e["id"] for e in relay.find() if not (events.value_of(e, "d") or "").startswith(trials)}

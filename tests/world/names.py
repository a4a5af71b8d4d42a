"""Names: the words of a profile, their attestation, and the member's home (section 9)."""

import unicodedata

from . import events

_MOST_WORDS = 9
_LONGEST_WORD = 255


def words_of(profile):
    names = [profile.get(field) for field in ("name", "display_name")]
    letters = []
    for character in unicodedata.normalize(
        "NFKD", " ".join(n for n in names if isinstance(n, str))
    ):
        category = unicodedata.category(character)[0]
        if category != "M":
            letters.append(character.lower()[0] if category in "LN" else " ")
    words = [
        word for word in "".join(letters).split(" ") if 0 < len(word.encode()) <= _LONGEST_WORD
    ]
    return list(dict.fromkeys(words))[:_MOST_WORDS]


def attestation_text(circle_id, key, join, day, words):
    return f"lb-home/3|{circle_id}|{key}|{join}|{day}|{' '.join(words)}"


def attest(ledger, key, profile):
    """The `join` and `attest` tags for a member's home."""
    join = ledger.lines[str(key)][0]["h"]
    day = str(ledger.office.day_of(ledger.blocks[join - 1].at))
    signer = ledger.office.proposer
    signature = signer.sign(attestation_text(ledger.id, key, join, day, words_of(profile)))
    return {"join": ["join", str(join)], "attest": ["attest", signer.hex, day, signature]}


def profile_and_home(ledger, key, profile, at):
    attested = attest(ledger, key, profile)
    tags = [
        ["d", "letsbalance"],
        ["c", ledger.id],
        ["g", ledger.genesis],
        attested["join"],
        attested["attest"],
    ]
    tags += [["n", word] for word in words_of(profile)] + [events.VERSION]
    return [
        events.sign(key, events.PROFILE, at, [], events.canonical(profile)),
        events.sign(key, events.HOME, at, tags),
    ]

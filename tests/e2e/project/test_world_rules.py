"""The world's rule book against the vectors: it can judge Krog only if it is right."""

import copy
import json

import pytest

from world import acts
from world.accounts import Refused
from world.programs import SOURCE
from world.rule_book import judge


def vectors(name):
    return json.loads((SOURCE / "tests" / "vectors" / f"{name}.json").read_text())


def is_taken(book, event):
    try:
        copy.deepcopy(book).judge(event)
    except Refused:
        return False
    return True


@pytest.mark.parametrize("name", ["valley", "harbour"])
def test_the_chains_are_sound(name):
    blocks = vectors("chain")[f"{name}_blocks"]
    book = judge(each["block"] for each in blocks)
    assert book.digests == [each["digest"] for each in blocks]


@pytest.mark.parametrize(
    ("chain", "blocks", "name"),
    [("chain", "valley_blocks", "blocks"), ("heart", "blocks", "heart")],
)
def test_only_a_valid_block_is_taken(chain, blocks, name):
    book = judge(each["block"] for each in vectors(chain)[blocks])
    for case in vectors(name)["cases"]:
        assert is_taken(book, case["block"]) == (case["verdict"] == "valid"), case["name"]


def test_the_heart_ends_with_the_same_proposals():
    heart = vectors("heart")
    book = judge(each["block"] for each in heart["blocks"])
    for case, mine in zip(heart["proposals"], book.proposals.values(), strict=True):
        assert (case["id"], case["status"]) == (mine.act.id, mine.status)
        assert sorted(mine.votes.values()) == [False] * case["against"] + [True] * case["for"]
        assert case["due"] == (mine.status != "stopped" and mine.due or 0)


def test_acts_are_read_alike():
    cases = vectors("acts")
    for case in cases["acts"]:
        try:
            verdict = "signed" if acts.Act(case["act"]).is_signed() else "unsigned"
        except ValueError:
            verdict = "malformed"
        assert verdict == case["verdict"], case["name"]
    invitation = cases["invitation"]
    assert acts.invitation(invitation["circle"], invitation["token"]).hex == invitation["key"]

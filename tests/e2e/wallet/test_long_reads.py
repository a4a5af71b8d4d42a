"""Reading many blocks: each is fetched about once, and nothing is missed for that."""

import pytest

from world import entries
from world.circle import hiding

PAGES_AT_ONCE, PAGE = 8, 25


@pytest.fixture
def members(circle):
    """The first pages of an audit come from every relay, while it learns who has NIP-77."""
    pair = circle.members(2)
    circle.grow((PAGES_AT_ONCE + 1) * PAGE, pair, until=circle.now() - 1200)
    return pair


def audit(programs, circle):
    home = programs.wallet()
    home.add(circle.link)
    for relay in circle.relays:
        relay.log.clear()
    return home.run("audit")


def fetches(circle, height):
    """How many relays were asked for the block itself."""
    tag = f"'{circle.ledger.scope}:{height}'"
    return sum(
        any(verb == "REQ" and tag in str(rest) for verb, *rest in relay.log)
        for relay in circle.relays
    )


@pytest.mark.threads
def test_copies_are_counted_by_lists_and_by_fetching_where_there_are_none(
    programs, circle, members
):
    circle.grow(4 * PAGE, members, until=circle.now() - 600)
    tip, lost = circle.tip.height, circle.block(310)
    result = audit(programs, circle).expect(0, status="ok")
    assert [relay["held"] for relay in result["relays"]] == [tip] * 4
    assert fetches(circle, 290) == 1

    circle.relays[0].fail(nip77="no")
    circle.relays[1].fail(nip77="boasts", hide=hiding(lost))
    circle.relays[2].fail(hide=hiding(lost))
    result = audit(programs, circle).expect(0, status="ok", not_final=1, first_not_final=310)
    assert [relay["held"] for relay in result["relays"]] == [tip, tip - 1, tip - 1, tip]
    assert fetches(circle, 290) == 3


@pytest.mark.parametrize("has_both", [True, False])
def test_a_rival_on_one_relay_is_found_whoever_sends_the_page(programs, circle, members, has_both):
    circle.grow(PAGE, members, until=circle.now() - 600)
    block, _ = circle.fork(relays=circle.relays[3:])
    circle.grow(2 * PAGE, members)
    if not has_both:
        circle.relays[3].fail(hide=hiding(block))
    audit(programs, circle).expect(4, status="fork", height=block.height)


@pytest.mark.parametrize("fault", ["closed", "partial", "empty", "rubbish"])
def test_relays_that_list_well_and_send_badly_change_no_verdict(programs, circle, members, fault):
    circle.grow(5 * PAGE, members, until=circle.now() - 600)
    for relay in circle.relays[:2]:
        relay.fail(**{fault: True})
    result = audit(programs, circle).expect(0, status="ok", blocks=circle.tip.height)
    assert result["relays"][3]["held"] == circle.tip.height
    if fault == "empty":
        assert result["relays"][0]["held"] == 0


def test_an_old_entry_still_names_all_its_witnesses(circle, wallet, bor):
    note = circle.note(bor, wallet.key, 1, at=circle.tip.at)
    circle.book(entries.pay(note), at=circle.tip.at, signers=circle.ledger.office.signers)
    circle.grow((PAGES_AT_ONCE + 1) * PAGE, [wallet.key, bor])
    oldest = min(wallet.ok("history")["entries"], key=lambda entry: entry["height"])
    wallet.run("entry", oldest["seq"]).expect(0, confirmed=4, witnesses=4)


def test_a_restored_wallet_proves_its_payments_from_its_lines_alone(programs, circle, wallet, bor):
    (programs.folder / "rows.csv").write_text(f"{bor.hex},1\n" * 12)
    wallet.pay("--batch", "rows.csv").expect(0)
    wallet.ok("backup", "file")
    circle.node.log.clear()
    restored = programs.wallet()
    restored.ok("restore", "file")
    assert [each["status"] for each in restored.ok("payments")["payments"]] == ["paid"] * 12
    assert "/note" not in str(circle.node.log)

"""A fork, and nothing else, raises an alarm that stays, stops payments and can be passed on."""

import pytest

from verdicts import assert_proven
from world import Key, entries, events
from world.circle import resigned


def assert_alarm(wallet, *blocks):
    wallet.run("balance").expect(4, status="fork")
    report = wallet.run("alarm").expect(4)
    assert all(block.digest in report.out for block in blocks), report


def statement(circle, *blocks):
    tags = [["c", circle.id], ["t", "equivocation"]]
    tags += [["block", str(block.height), block.digest] for block in blocks]
    return events.sign(Key(), events.STATEMENT, circle.now(), tags + [events.VERSION])


def fork_below_the_verified_tip(wallet, circle):
    """Gives a block that the wallet has verified, and its rival, which nobody has published."""
    rival = circle.ledger.branch().append([entries.join(Key(), 0)], circle.tip.at)
    block = circle.book(at=circle.tip.at)
    assert_proven(wallet, circle)
    return block, rival


@pytest.mark.threads
def test_the_alarm_is_stored_and_stops_payments(wallet, circle, bor):
    block, rival = circle.fork()
    assert_alarm(wallet, block, rival)
    for relay in circle.relays:
        relay.delete(rival.event)
    circle.book()
    assert_alarm(wallet, block, rival)
    wallet.run("balance", "--offline").expect(4, status="fork")
    wallet.pay(bor, "1").expect(4)
    assert not circle.node.notes


def test_a_backup_keeps_the_alarm_that_the_relays_have_lost(programs, wallet, circle, bor):
    circle.change_office(witnesses=4)
    block, rival = fork_below_the_verified_tip(wallet, circle)
    circle.publish(rival.event)
    assert_alarm(wallet, block, rival)
    wallet.ok("backup", "file")
    for relay in circle.relays:
        relay.delete(rival.event)
    circle.pay(bor, wallet.key, 700)

    restored = programs.wallet()
    restored.ok("restore", "file")
    assert_alarm(restored, block, rival)
    restored.pay(bor, "1").expect(4)
    restored.ok("alarm", "dismiss")
    restored.ok("restore", "file")
    restored.run("balance").expect(0, status="proven", balance="700", alarm=True)


def test_each_half_of_the_relays_has_its_own_branch(wallet, circle):
    circle.copies = circle.relays[::2]
    blocks = circle.fork(relays=circle.relays[1::2])
    for relay in circle.relays[2:]:
        relay.fail(down=True)
    assert_alarm(wallet, *blocks)


def test_a_rival_of_the_last_verified_block_that_comes_later(wallet, circle):
    block, rival = fork_below_the_verified_tip(wallet, circle)
    circle.book()
    circle.publish(rival.event)
    assert_alarm(wallet, block, rival)


def test_a_block_whose_prev_contradicts_a_verified_one(wallet, circle):
    other = circle.ledger.branch()
    block, _ = fork_below_the_verified_tip(wallet, circle)
    other.append([entries.join(Key(), 0)], circle.now())
    child = other.append([], circle.now())
    circle.publish(child.event)
    assert_alarm(wallet, block, child)


def test_a_change_of_office_forged_below_the_real_one(wallet, circle):
    forged = circle.ledger.branch()
    block = circle.book()
    circle.change_office(witnesses=4)
    rival = forged.change_office(circle.now(), signers=tuple(Key() for _ in range(4)))
    circle.publish(rival.event, forged.append([], circle.now()).event)
    assert_alarm(wallet, block, rival)


def test_a_statement_leads_to_an_old_fork_but_proves_nothing_alone(wallet, circle):
    block, rival = fork_below_the_verified_tip(wallet, circle)
    for _ in range(3):
        circle.book()
    circle.publish(statement(circle, block, rival))
    assert_proven(wallet, circle)
    circle.publish(rival.event)
    assert_alarm(wallet, block, rival)


def test_two_sets_of_signatures_are_one_block(wallet, circle, bor):
    circle.pay(bor, wallet.key, 100)
    office = circle.ledger.office
    circle.publish(resigned(circle.tip, office.proposer, office.signers[1:]))
    assert_proven(wallet, circle)
    wallet.ok("alarm")
    wallet.pay(bor, "1").expect(0)


def test_a_rival_without_a_quorum_is_noise(wallet, circle):
    rival = circle.ledger.branch().append(
        [entries.join(Key(), 0)], circle.now(), circle.ledger.office.signers[:2]
    )
    circle.publish(rival.event, statement(circle, circle.book(), rival))
    assert_proven(wallet, circle)
    wallet.ok("alarm")


def test_exported_evidence_is_checked_elsewhere(programs, wallet, circle):
    elsewhere, file = programs.wallet(circle), programs.folder / "fork.json"
    circle.change_office(witnesses=4)
    block, rival = circle.fork()
    assert_alarm(wallet, block, rival)
    wallet.ok("alarm", "export", file)
    evidence = file.read_text()

    signature = events.tags_named(rival.event["tags"], "qs")[0][2]
    file.write_text(evidence.replace(signature, "0" * 128))
    elsewhere.run("alarm", "check", file, "--offline").expect(1)
    elsewhere.ok("alarm", "--offline")

    file.write_text(evidence, "utf-16")  # as PowerShell saves it
    checked = elsewhere.run("alarm", "check", file, "--offline").expect(4)
    assert block.digest in checked.out and rival.digest in checked.out


def test_publishing_the_alarm_warns_other_wallets(programs, wallet, circle):
    block, rival = fork_below_the_verified_tip(wallet, circle)
    circle.publish(rival.event)
    assert_alarm(wallet, block, rival)
    for relay in circle.relays:
        relay.delete(rival.event)
    circle.book()
    other = programs.wallet(circle)
    assert_proven(other, circle)

    wallet.ok("alarm", "publish")
    published = [event for relay in circle.relays for event in relay.find(kinds=[events.STATEMENT])]
    assert sorted(published[0]["tags"]) == sorted(statement(circle, block, rival)["tags"])
    assert published[0]["content"] == ""
    assert_alarm(other, block, rival)


@pytest.mark.parametrize("fault", ["reject_writes", "swallow_writes", "down"])
def test_a_statement_that_no_relay_keeps_is_a_failure(wallet, circle, fault):
    assert_alarm(wallet, *circle.fork())
    for relay in circle.relays:
        relay.fail(**{fault: True})
    wallet.run("alarm", "publish").expect(1, error="not_published")


def test_after_dismissal_the_verified_branch_is_followed(wallet, circle, bor):
    other = circle.ledger.branch()
    circle.pay(bor, wallet.key, 100, at=circle.tip.at + 1)
    block = circle.tip
    assert_proven(wallet, circle)
    rival = other.append([entries.unknown("gift", "reserve", wallet.key, 9999)], block.at + 1)
    circle.publish(rival.event)
    assert_alarm(wallet, block, rival)

    wallet.ok("alarm", "dismiss")
    assert assert_proven(wallet, circle).expect(balance="100")["alarm"]
    wallet.pay(bor, "1").expect(0)
    assert assert_proven(wallet, circle)["alarm"]
    assert_alarm(wallet, *circle.fork())

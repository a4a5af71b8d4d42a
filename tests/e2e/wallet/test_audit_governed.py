"""`krog audit` and the world's rule book must agree on each block of a governed circle."""

import shutil

import pytest

from world import Key, entries
from world.accounts import Refused
from world.circle import DAY, hiding
from world.rule_book import judge
from world.stewards import Heart
from world.wander import Wanderer


class Court:
    """Puts forged blocks before both judges, each as the only block above the true tip."""

    def __init__(self, circle, programs):
        self.circle, self.home, self.forged = circle, programs.wallet(), []
        self.home.add(circle.link)

    def acquit(self):
        self.home.run("audit").expect(0, status="ok", height=self.circle.tip.height)

    def convict(self, booked, at, why):
        circle, home = self.circle, self.home.home
        branch = circle.ledger.branch()
        self.forged.append(branch.append(booked, at))
        if why:
            with pytest.raises(Refused, match=why):
                judge(block.event for block in branch.blocks)
        shutil.copytree(home, f"{home}.before")
        circle.publish(branch.tip.event)
        self.home.run("audit").expect(1, status="broken", height=branch.tip.height)
        for relay in circle.relays:
            relay.fail(hide=hiding(*self.forged))
        shutil.rmtree(home)
        shutil.move(f"{home}.before", home)


def test_a_quorum_of_witnesses_has_no_authority(world, programs):
    circle = world.circle(age=10 * DAY)
    ana, bor, cene, dora = circle.members(4)
    heart = Heart(circle, [ana, bor, cene], 2, at=circle.tip.at, change_notice_s=60)
    project = heart.decide("project_propose", ["amount", 900], author=dora)
    close = heart.sign(ana, "close", ["p", dora])
    payment = entries.pay(circle.note(dora, ana, 700, at=heart.at))
    heart.book(close, heart.sign(bor, "vote", ["e", close.id], ["vote", "for"]), notes=[payment])
    court = Court(circle, programs)
    court.acquit()

    def changed(entry, **changes):
        return entry._replace(content={**entry.content, **changes})

    def moving(entry, **changes):
        return changed(entry, moves=[{**entry.content["moves"][0], **changes}])

    salt, expires = ["salt", "0" * 32], ["expires", heart.at + 600]
    wage = heart.sign(
        dora, "project_pay", ["e", project.id], ["p", bor], ["amount", 5], salt, expires
    )
    [wage], [admission] = (
        heart.draft(act) for act in (wage, heart.sign(ana, "admit", ["p", Key()], ["limit", 5]))
    )
    payment = entries.pay(circle.note(ana, bor, 1, at=heart.at))
    unsigned = {**admission.content["act"], "sig": "1" * 128}
    for booked, why in [
        ([entries.limit(ana, 999999)], "no_authority"),
        ([entries.join(Key(), 0)], "no_authority"),
        ([entries.unknown("levy", ana, "reserve", 1)], "no_authority"),
        ([payment._replace(account=cene.hex, change={})], "wrong lines"),
        ([payment._replace(account=ana.hex, change={"limit": "999999"})], "wrong lines"),
        ([admission._replace(change={"limit": "6"})], "wrong lines"),
        ([changed(admission, act=unsigned)], "unsigned"),
        ([moving(wage, amount="6")], "wrong step"),
        ([moving(wage, to=cene.hex)], "wrong step"),
        ([payment, wage], "steps out of order"),
    ]:
        court.convict(booked, heart.at, why)

    heart.at += 60
    decision, write_off, leave = heart.draft()
    for booked, at, why in [
        ([decision, write_off, leave], heart.at - 1, "not due"),
        ([payment], heart.at, "left undone"),
        ([decision], heart.at, "wrong step"),
        ([write_off, leave], heart.at, "no_authority"),
        ([decision, moving(write_off, **{"from": ana.hex}), leave], heart.at, "wrong step"),
        ([changed(decision, result="failed", why="not_member")], heart.at, "wrong step"),
    ]:
        court.convict(booked, at, why)
    heart.book()
    court.acquit()
    assert (circle.balance(dora), circle.balance("reserve")) == (0, 100000 - 900 - 700)


def test_witnesses_change_only_by_the_hearts_word(world, programs):
    circle = world.circle(age=10 * DAY, witnesses=1)
    stewards, keys, api = circle.members(4), [Key() for _ in range(5)], circle.node.api
    heart = Heart(circle, stewards, 3, at=circle.tip.at, change_notice_s=60)
    court = Court(circle, programs)

    def forge(why, *signed, **how):
        court.acquit()
        court.convict(heart.draft(*signed, waive=[why], **how), heart.at, why)

    def recovery(author, *seat, height=None):
        stalled = ["block", height or circle.tip.height + 1, "1" * 64, author]
        return heart.passed("recovery", stalled, *seat)

    seats = [heart.seat(key, f"{api}/{index}") for index, key in enumerate(keys)]
    forge("no_offer", heart.sign(stewards[0], "witnesses", seats[0][:4], *seats[1:4]))
    forge("bad_witnesses", heart.sign(stewards[0], "witnesses", *seats[:3]))
    heart.decide("witnesses", *seats[:4])
    few = [["steward", key] for key in stewards[:3]]
    forge("few_stewards", heart.sign(stewards[0], "stewards", *few, ["stewards_required", 2]))

    heart.book(deputy=keys[1])
    heart.at += DAY - 1
    forge("deputy_today", deputy=keys[2])
    heart.at += 1
    forge("not_stalled", *recovery(keys[1], height=2))
    forge("not_passed", *recovery(keys[1])[:2], decide=False)
    payment = entries.pay(circle.note(*stewards[:2], 1, at=heart.at))
    forge("more than a recovery", *recovery(keys[1]), notes=[payment])
    heart.book(*recovery(keys[1], seats[4]))
    heart.book(*recovery(keys[2]))
    forge("no_authority", deputy=keys[2])
    heart.book(deputy=keys[3], notes=[payment])
    court.acquit()
    assert heart.rules.listed("signer") == [keys[index].hex for index in (0, 4, 2, 3)]
    assert heart.rules.listed("api") == [f"{api}/3"]


@pytest.mark.parametrize(
    ("seed", "steps"),
    [(1, 60), *(pytest.param(n, 500, marks=pytest.mark.slow) for n in (2, 3, 4))],
)
def test_both_judge_a_random_walk_alike(world, programs, seed, steps):
    circle = world.circle(age=1000 * DAY, witnesses=1)
    wanderer = Wanderer(circle, world.circle("Harbour Circle", witnesses=1), seed)
    court, tried = Court(circle, programs), set()
    for _ in range(steps):
        why, booked = wanderer.step() or (None, None)
        if why and why not in tried:
            tried.add(why)
            court.acquit()
            court.convict(booked, wanderer.heart.at, None)
    court.acquit()
    assert len(tried) > 8 and circle.tip.height > steps / 3

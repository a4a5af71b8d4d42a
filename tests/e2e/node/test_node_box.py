"""Boxes: the embedded relay, hosting and refilling, and the write policy as strfry's plugin."""

import pytest

from boxes import Box, found_on
from world import Key, events, wait_for


def named_member(programs, first, name):
    wallet = programs.wallet(key=Key())
    wallet.add(first.ok("invite", name)["link"])
    wallet.ok("join")
    wallet.ok("name", name)
    return wallet


@pytest.mark.threads
def test_four_empty_homes_become_a_circle_and_a_wiped_box_refills_itself(programs):
    boxes = first, *others = [Box(programs, name) for name in "ABCD"]
    others[0].start()
    circle, founded = found_on(boxes)
    assert others[1].url in founded.err and others[0].url not in founded.err
    assert first.ok("status")["next"] == "run"
    early = others[1].ok("host", circle.link)
    assert not early["filled"] and early["trouble"]

    first.start()
    first.ok("status").expect(next="host", waiting_for=[box.url for box in others])
    others[0].ok("status").expect(running=True, hosted=[], next="host")
    others[0].ok("host", circle.link).expect(filled=True, name="A", height=1)
    others[1].start()
    others[2].ok("host", circle.link).expect(filled=True)
    others[2].start()
    wait_for(lambda: first.ok("status")["next"] == "invite", "every box to host it")
    wait_for(lambda: "Signing from block" in first.process.err)

    ana, bor = (named_member(programs, first, name) for name in ("Ana Novak", "Bor"))
    ana.pay(bor.key.hex, "12.50").expect(0, status="paid")

    wiped = others[0]
    wiped.wipe()
    ana.pay(bor.key.hex, "1").expect(0, status="paid")
    wiped.start()
    tip = {"kinds": [events.BLOCK], "#c": [circle.id], "limit": 1}
    assert wiped.ask(tip) == ([], False)
    hosting = programs.start(*wiped.command("host", circle.link))
    for amount in (1, 2, 3):
        circle.pay(ana.key, bor.key, amount)
    hosting.wait().expect(0, filled=True)

    wait_for(lambda: circle.chain([wiped.url]).balance(bor.key) == 1356)
    for kind in (events.PROFILE, events.HOME):
        found, is_whole = wiped.ask({"kinds": [kind], "authors": [ana.key.hex, bor.key.hex]})
        assert is_whole and len(found) == 2

    wiped.ok("host", "remove", circle.id[:16])
    assert wiped.ask(tip)[1] is False
    assert wiped.offer(circle.note(ana.key, bor.key, 1)).startswith("restricted:")
    first.run("host", "remove", circle.link).expect(2)

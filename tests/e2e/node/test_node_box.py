"""Boxes: the embedded relay, hosting and refilling, and the write policy as strfry's plugin."""

import email.utils
import hashlib
import json
import os
import pty
import shutil
import subprocess
import time

import pytest

from boxes import Box, found_on, running_circle
from real_node import Circle, Node
from world import Key, events, wait_for
from world.circle import DAY
from world.programs import faked_clock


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
    wait_for(lambda: first.ok("status")["running"])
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
    doctor = wait_for(lambda: (got := first.run("doctor")).code == 0 and got, "a clean doctor")
    assert {check["level"] for check in doctor["checks"] if check["url"]} == {"ok"}

    wiped.ok("host", "remove", circle.id[:16])
    assert wiped.ask(tip)[1] is False
    assert wiped.offer(circle.note(ana.key, bor.key, 1)).startswith("restricted:")
    first.run("host", "remove", circle.link).expect(2)


def test_the_first_box_comes_back_from_its_keys_and_a_fifth_is_listed(programs, tmp_path):
    (first, *_), circle = running_circle(programs)
    ana = named_member(programs, first, "Ana")
    invitation = first.ok("invite", "Bor")["link"]
    shutil.copytree(first.home / "keys", tmp_path / "kept" / "keys")
    first.wipe()
    shutil.copytree(tmp_path / "kept", first.home)
    first.ok("restore", circle.link)
    first.start()
    bor = programs.wallet(key=Key())
    bor.add(invitation)
    wait_for(lambda: "Signing from block" in first.process.err)
    bor.ok("join")
    ana.pay(bor.key.hex, "1").expect(0, status="paid")
    wait_for(lambda: first.ask({"kinds": [events.HOME], "#c": [circle.id]})[0], "Ana's name")

    fifth = Box(programs, "E").start()
    assert "host LINK" in first.run("relay", "add", f"{fifth.url}=fifth").expect(1)["message"]
    fifth.ok("host", circle.link)
    first.ok("relay", "add", f"{fifth.url}=fifth")
    wait_for(lambda: circle.chain([fifth.url]).of_type("roles"), "the new list")


def test_two_circles_share_four_boxes_and_trade(programs):
    boxes = first, second, *rest = [Box(programs, name) for name in "ABCD"]
    ours, theirs = found_on(boxes)[0], found_on([second, first, *rest])[0]
    first.start(), second.start()
    for box in boxes:
        for circle in (ours, theirs):
            box.ok("host", circle.link).expect(filled=True)
    for box in rest:
        box.start()
    for box, other in ((first, theirs), (second, ours)):
        wait_for(lambda box=box: "Signing from block" in box.process.err)
        box.ok("partner", "add", other.link, "--limit", "100")
    ana, bor = named_member(programs, first, "Ana"), named_member(programs, second, "Bor")
    ana.pay(theirs.pay_link(bor.key), "3").expect(0, status="paid")
    bor.ok("balance").expect(balance="300")


def test_a_node_reaches_its_own_relay_without_its_proxy(programs):
    boxes = first, second, third, _ = [Box(programs, name) for name in "ABCD"]
    circle, _ = found_on(boxes, "--open")
    first.start()
    for box in (second, third):
        box.ok("host", circle.link)
        box.start()
    first.kill()
    first.port = circle.port = Box(programs, "elsewhere").port
    first.start()
    circle.member()


def test_a_founder_without_a_listed_box_needs_one_open_relay(programs, world):
    founder, boxes = Box(programs, "A"), [Box(programs, name).start() for name in "BCDE"]
    urls = [box.url for box in boxes]
    assert f"--relay {founder.url}=" in founder.init(urls, port=founder.port).expect(2)["message"]
    assert not founder.home.exists()

    urls[3] = world.relays(1)[0].url
    circle = Circle(founder.init(urls, "--open", port=founder.port).expect(0)["link"], founder.port)
    founder.start().ok("status").expect(next="host", waiting_for=urls[:3])
    for box in boxes[:3]:
        box.ok("host", circle.link).expect(filled=True)
    circle.member()
    founder.ok("status").expect(next="appoint", waiting_for=[])


def test_root_relays_get_the_head_at_the_circles_own_second(programs, world):
    morning = (int(time.time()) // DAY - 2) * DAY + 4 * 3600
    node = Node(programs, world.relays(), env=faked_clock(morning - 3600 - int(time.time())))
    root, late = world.relays(2)
    written = []
    root.on_write.append(written.append)
    late.fail(down=True)
    offset = int(hashlib.sha256(node.id.encode()).hexdigest()[:8], 16) % DAY

    def run_at(moment):
        roots = ["--root-relay", root.url, "--root-relay", late.url]
        node.start("--force", *roots, env=faked_clock(moment - int(time.time())))

    node.run("run", "--listen", "127.0.0.1:0", "--root-relay", "https://root").expect(2)
    if offset > 600:
        run_at(morning + 2)
        node.await_log(email.utils.formatdate(morning + offset, usegmt=True))
        node.await_log(f"{root.url} holds the circle's record")
        node.stop()
        assert not root.find(kinds=[events.HEAD])
    run_at(morning + offset)
    node.await_log(f"Can't publish to the root relay {late.url}")
    late.heal()
    for relay in root, late:
        node.await_log(f"{relay.url} holds the circle's head")
        assert relay.find(kinds=[events.HEAD])[0]["created_at"] >= morning
    assert {event["kind"] for event in written} == {events.ACT, events.RECORD, events.HEAD}

    lines = "".join(json.dumps({"type": "new", "event": event}) + "\n" for event in written)
    command = Box(programs, "root").command("policy", "--root", "--others", "reject", json=False)
    answers = subprocess.check_output(command, input=lines, text=True, env=programs.environment)
    assert [json.loads(line)["action"] for line in answers.splitlines()] == ["accept"] * len(
        written
    )


def test_init_asks_on_a_terminal_and_founds_nothing_unconfirmed(programs):
    box, others = Box(programs, "box"), [Box(programs, name) for name in "BCD"]
    answers = ["Valley", "E", "euro", "500", "Nowhere/Land", "", f"http://127.0.0.1:{box.port}"]
    answers += ["us", others[0].url, *(f"{other.url}={other.home.name}" for other in others), ""]

    def converse(*lines):
        ours, theirs = pty.openpty()
        os.write(ours, "".join(f"{line}\n" for line in lines).encode())
        command, terminal = box.command("init", json=False), {"stdin": theirs, "stderr": theirs}
        done = subprocess.run(command, env=programs.environment, stdout=subprocess.PIPE, **terminal)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen:
            said = b""
            while b"[y/N]" not in said:
                said += screen.read(1 << 16)
        return done.returncode, said.decode()

    code, said = converse(*answers, "")
    assert code == 1 and not box.home.exists()
    assert "three to eight letters" in said and "EURO is no ISO code" in said
    assert converse(*answers, "y")[0] == 0
    status = box.ok("status").expect(name="Valley", currency="EURO", next="run")
    assert [relay["url"] for relay in status["relays"]] == [each.url for each in (box, *others)]

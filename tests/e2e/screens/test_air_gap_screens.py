"""The screens for carrying, payrolls, receipts, keys and backups."""

import json
import re

from treasury import payroll_text
from world.programs import PASSPHRASE


def save(screen, name):
    screen.expect("Save as").press("C-u").enter(name).expect("Saved as").press("Escape")


def test_a_payroll_crosses_the_gap(terminals, treasury, circle):
    staff = circle.members(25)
    treasury.box.ok("--offline", "contacts", "add", "Ana", staff[0])
    payroll = treasury.payroll([(member, "2.50") for member in staff])
    online = terminals.wallet(treasury.online)
    online.expect("Proven at block").press("g").survives_resizing("prepare a payroll").press("P")
    online.survives_resizing("Prepare a payroll", "payroll-20").enter(payroll.name)
    online.press("Enter", "Enter").survives_resizing("25 payments", "62.50 EUR")
    code = re.search(r"Code (\w{4} \w{4} \w{4} \w{4})", online.words())[1]
    save(online, "out.json")

    box = terminals.wallet(treasury.box, "--offline")
    box.survives_resizing("Signing box").press("s").survives_resizing("Sign a prepared file")
    box.enter("missing.json").expect("missing.json", "No such file").press("C-u").enter("out.json")
    box.survives_resizing("25 payments", "62.50 EUR", "2.50 EUR Ana", "24 rows pay none", code)
    box.press("PageDown", "End").enter("wrong").expect("passphrase").unlock()
    save(box.expect("Signed"), "back.jsonl")
    box.press("l").survives_resizing("What was signed here", "62.50 EUR").press("Escape")
    box.press("c").enter("70").expect("The cap is 70.00 EUR")
    box.press("c").enter("off").enter("wrong").expect("passphrase is wrong")
    box.unlock().expect("There is no cap")

    online.press("e").enter("back.jsonl").survives_resizing("25 signed payments").press("Enter")
    online.survives_resizing("Paid 25 of 25")
    assert circle.balance(treasury.key) == -6250


def test_frames_and_pastes_carry_a_payment(terminals, treasury, circle, bor):
    online = terminals.wallet(treasury.online)
    online.expect("Proven at block").press("p").survives_resizing("Prepare a payment")
    save(online.enter(bor.hex).enter("5").enter("+1m").expect("can't be called back"), "out.json")
    frames = treasury.online.text("frames", "out.json").out.split()
    box = terminals.wallet(treasury.box, "--offline", size=(160, 60))
    box.expect("Signing box").press("s")
    for count, frame in enumerate(reversed(frames)):
        box.expect(f"Frames: {count} of" if count else "scan its frames").type(frame + "\n")
    box.expect("NEW", bor.hex, "5.00 EUR").unlock().expect("Signed").press("C-g")
    signed = treasury.file(box.expect("Frame 1 of 1").scan())
    box.survives_resizing("They repeat").expect(re.compile("Frame 2 of"))

    online.expect("Proven at block").press("g", "e").paste(signed.read_text()).press("Enter")
    online.expect("1 signed payment").press("Enter").expect("Paid · block")
    assert circle.balance(bor) == 500


def test_a_long_paste_reaches_the_sign_command(terminals, treasury, bor):
    text = treasury.prepare("pay", bor, "5").read_text()
    screen = terminals.start(*treasury.box.command("sign", "-", json=False))
    screen.expect("paste the text").type(text).press("C-d")
    screen.expect("5.00 EUR", "Sign this?").confirm()
    assert screen.exit_status() == 0 and len(text) > 4096


def test_the_frames_command_draws_until_it_is_stopped(terminals, programs, tmp_path):
    (tmp_path / "short").write_text('{"a":1}\n')
    screen = terminals.start(programs.krog, "frames", "short")
    screen.expect("Frame 1 of 1", "█▀▀▀▀▀█").press("C-c")
    assert screen.exit_status() == 0 and screen.is_restored()


def test_a_payroll_and_its_receipt(terminals, wallet, circle, bor, tmp_path):
    (tmp_path / "may.csv").write_text(payroll_text([(bor, 1, "first"), (bor, 1, "second")]))
    screen = terminals.wallet(wallet)
    screen.expect("Proven at block").press("B").enter("may.csv").press("Enter")
    screen.survives_resizing("2 payments", "2.00 EUR").unlock().expect("Paid 2 of 2")
    screen.press("Enter").expect("first").press("r").survives_resizing("A receipt")
    save(screen, "receipt.json")
    assert json.loads((tmp_path / "receipt.json").read_text())["note"] in circle.node.notes
    screen.press("Escape", "Escape").expect("Proven at block").press("g", "v").enter("receipt.json")
    screen.survives_resizing("The receipt holds", "1.00 EUR").press("Escape", "Escape")

    screen.expect("Proven at block").press("B").enter("may.csv").press("Enter")
    screen.expect("Paid 2 of 2", "nothing new was signed")
    assert circle.balance(bor) == 200


def test_the_reminder_lasts_until_a_backup_that_restores(terminals, programs, wallet):
    screen = terminals.wallet(wallet)
    screen.expect("no backup yet").press("k").survives_resizing(wallet.key.npub).press("e")
    screen.expect("ncryptsec1").press("Escape").press("p").survives_resizing("New passphrase")
    screen.enter(PASSPHRASE).enter("new words").enter("other words").expect("differ")
    screen.press("Escape").press("b").survives_resizing("Make a backup").press("C-u").enter("saved")
    screen.unlock().expect("Backed up").press("Escape").expect("Proven at block")
    screen.expect_gone("no backup yet")

    fresh = terminals.wallet(programs.wallet())
    fresh.expect("link").press("C-r").survives_resizing("Restore a backup").enter("saved").unlock()
    fresh.expect("Valley Circle", "Proven at block").expect_gone("no backup yet")

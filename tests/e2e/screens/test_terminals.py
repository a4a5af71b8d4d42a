"""The screens in every kind of terminal, and the terminal after every kind of end."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from world.programs import PASSPHRASE, wait_for

COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])[;m]")


@pytest.mark.parametrize("name", ["TERM", "HUP", "INT", "QUIT", "USR1"])
def test_the_terminal_is_restored_after_a_signal(terminals, programs, name):
    screen = terminals.wallet(programs.wallet()).expect("Welcome")
    assert not screen.is_restored()
    os.kill(screen.pid, signal.Signals[f"SIG{name}"])
    assert screen.exit_status() == (128 + signal.SIGUSR1 if name == "USR1" else 0)
    assert screen.is_restored()


def test_suspending_gives_the_terminal_back_and_resuming_takes_it(terminals, programs):
    screen = terminals.wallet(programs.wallet()).expect("Welcome").type("half typed").press("C-z")
    screen.expect("Stopped")
    wait_for(screen.is_restored, "the shell's terminal")
    screen.shell("fg").expect("Welcome", "half typed").press("C-w", "x").expect("half x")
    screen.press("Escape")
    assert screen.exit_status() == 0 and screen.is_restored()


def test_a_suspended_wallet_can_be_ended_from_the_shell(terminals, programs):
    screen = terminals.wallet(programs.wallet()).expect("Welcome").press("C-z").expect("Stopped")
    screen.shell(f"kill {screen.pid}; bg; wait; echo over $((6 * 7))").expect("over 42")
    assert not screen.is_running() and screen.is_restored()


def test_no_terminal_or_a_dumb_one_gets_a_message(terminals, programs):
    assert "krog --plain" in programs.run(programs.krog).expect(2).err
    for name in ("dumb", "no-such-terminal"):
        screen = terminals.start(programs.krog, env={"TERM": name}).expect("krog --plain")
        assert screen.exit_status() == 2 and screen.is_restored()


def test_no_color_has_no_colours(terminals, wallet):
    for value, has_colours in (("", True), ("1", False)):
        screen = terminals.wallet(wallet, env={"NO_COLOR": value}).expect("live on 2")
        assert bool(COLOUR.search("\n".join(screen.lines("-e")))) == has_colours


def test_a_c_locale_gets_ascii_and_loses_no_keys(terminals, programs, world):
    wallet = programs.wallet(world.circle("Soča Valley"))
    screen = terminals.wallet(wallet, env={"LC_ALL": "C"}).expect("Krog - Soca Valley", "live on 2")
    assert screen.text().isascii()
    screen.press("p").type("Žiga K").expect("To Ziga K")


def test_the_linux_console(terminals, wallet):
    screen = terminals.wallet(wallet, env={"TERM": "linux"}).expect("Balance 0.00 EUR", "live on 2")
    screen.press("?").expect("On the home screen").press("q").expect("Balance").press("q")
    assert screen.exit_status() == 0 and screen.is_restored()


def test_the_wheel_and_vi_keys_scroll(terminals, wallet):
    screen = terminals.wallet(wallet, size=(80, 14)).expect("Balance")
    assert screen.ask("mouse_any_flag") == "0"
    screen.press("?").expect("On the home screen", "more ↓")
    assert screen.ask("mouse_any_flag") == "1"
    screen.type("\x1b[<65;5;5M").expect_gone("On the home screen")
    screen.press("G").expect("never confirms", "more ↑").press("g").expect("On the home screen")


def test_a_link_is_copied_and_can_be_selected_unbroken(terminals, wallet):
    screen = terminals.wallet(wallet).expect("Proven at").press("r").expect("Amount in").enter("4")
    screen.expect("copy the link").press("c").expect("on the clipboard")
    link = screen.clipboard()
    assert link.startswith(f"lb:pay?to={wallet.key.hex}") and len(link) > 160
    assert screen.ask("mouse_any_flag") == "0"
    wait_for(lambda: link in screen.transcript().splitlines(), "the link as one line")


def test_the_window_that_a_qr_code_asks_for_is_enough(terminals, wallet):
    screen = terminals.wallet(wallet).expect("Proven at").press("r").expect("Amount in").enter("4")
    screen.expect("Code").resize(60, 18)
    size = re.search(r"window of (\d+) by (\d+)", screen.expect("needs a window of").words())
    screen.resize(int(size[1]), int(size[2])).expect("█▀▀▀▀▀█")
    wait_for(lambda: "Esc" in screen.lines()[-1], "the whole window")
    assert screen.scan().startswith(f"LB:PAY:{wallet.key.hex.upper()}:")


def test_a_screen_without_a_clock_never_wakes(terminals, programs):
    screen = terminals.wallet(programs.wallet()).expect("Welcome", "Esc quit")

    def switches():
        return re.findall(r"ctxt_switches:\s+(\d+)", Path(f"/proc/{screen.pid}/status").read_text())

    def sleeps_through():
        before = switches()
        time.sleep(1.2)
        return switches() == before

    wait_for(sleeps_through, "it to be idle")


def choose(screen, label):
    """Answers the newest menu by the number of this entry."""

    def number():
        text = screen.transcript()
        return text.endswith("Number:") and re.findall(rf"^(\d+)\. {label}$", text, re.M)

    return screen.enter(wait_for(number, label)[-1])


def test_plain_only_appends_and_is_silent_while_idle(terminals, wallet, circle, bor):
    screen = terminals.wallet(wallet, "--plain", env={"TERM": "dumb"})
    screen.expect("Balance: you have 0.00 EUR", "live on 2")
    choose(screen, "pay").expect("To (").enter(bor.hex)
    screen.expect("Amount in EUR (").enter("37.50").expect("You pay: 37.50 EUR")
    screen.expect("Passphrase").press("Enter").unlock()
    choose(screen, "sign and pay").expect("to confirm:").type("1\n").expect("isn't the number")
    assert not circle.node.notes
    choose(screen, "sign and pay").confirm().expect("Paid · block")
    choose(screen, "done").expect("you owe 37.50 EUR")
    circle.pay(bor, wallet.key, 1000)
    screen.expect("+10.00, Received", "you owe 27.50 EUR")

    def stays_silent():
        before = screen.transcript()
        time.sleep(1.2)
        return screen.transcript() == before

    wait_for(stays_silent, "silence")
    assert screen.ask("alternate_on") == "0" and PASSPHRASE not in screen.transcript()
    choose(screen, "quit")
    assert screen.exit_status() == 0 and screen.is_restored()


def test_plain_takes_a_script_and_prints_no_escapes(programs, circle, bor):
    wallet = programs.wallet()
    result = wallet.text("--plain", "--allow-local", stdin=f"nonsense\n{circle.link}\n1\n").expect(
        0
    )
    assert "Make a new key" in result.out and not re.search("[\x1b\r\b]", result.out)
    result = programs.wallet(circle).text("--plain", stdin=f"p\n{bor.hex}\n2\n1\n").expect(0)
    assert "you have 0.00 EUR" in result.out and "Paid · block" in result.out
    assert circle.balance(bor) == 200

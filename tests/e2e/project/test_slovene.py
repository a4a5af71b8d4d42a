"""The Slovene translation: complete, true to the locale, kept out of JSON, and within 80 by 24."""

import re
import subprocess

import pytest

from world.programs import PASSPHRASE, SOURCE

CATALOGUE = SOURCE / "po" / "sl.po"
COLUMNS = 80
# An ellipsis that is meant stands after a space, or ends a digest in brackets.
CUT_OR_OUT_OF_SIGHT = re.compile(r"\S…(?!\))|.{79}…|več ↓")
KEYS = re.compile(r" (Enter|\^?[A-Za-z]) \w")
MONTH = "(jan|feb|mar|apr|maj|jun|jul|avg|sep|okt|nov|dec)"


def tool(*command):
    result = subprocess.run(command, cwd=SOURCE, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def slovene(tmp_path_factory):
    """The environment of a user in Slovenia, whichever locales this machine has."""
    folder = tmp_path_factory.mktemp("locales")
    tool("localedef", "--inputfile=sl_SI", "--charmap=UTF-8", folder / "sl_SI.UTF-8")
    return {"LOCPATH": str(folder), "LANG": "sl_SI.UTF-8"}


def test_every_text_of_the_sources_is_translated(tmp_path):
    options = re.search(r"^XGETTEXT_OPTIONS = (.*)", (SOURCE / "po/Makevars").read_text(), re.M)
    template = tmp_path / "krog.pot"
    tool("xgettext", *options[1].split(), "--files-from=po/POTFILES.in", "-o", template)
    tool("msgcmp", "--no-fuzzy-matching", CATALOGUE, template)  # refuses fuzzy and empty entries


def test_every_source_with_a_text_is_searched_for_them():
    marked = {
        str(path.relative_to(SOURCE))
        for path in SOURCE.glob("src/**/*.[ch]")
        if re.search(r'\b(N?_|ngettext)\(\s*"', path.read_text())
    }
    assert marked and marked <= set((SOURCE / "po/POTFILES.in").read_text().split())


def test_the_catalogue_is_sound_and_says_who_made_it(tmp_path):
    tool("msgfmt", "--check", "-o", tmp_path / "krog.mo", CATALOGUE)
    header = CATALOGUE.read_text().split("\n\n")[0]
    assert "nplurals=4" in header and "Translated by a language model" in header


def test_a_count_takes_each_of_the_four_forms(wallet, circle, bor, slovene):
    for wanted in ("1 vknjižba", "2 vknjižbi", "3 vknjižbe", "4 vknjižbe", "5 vknjižb"):
        circle.pay(bor, wallet.key, 100)
        assert f"{wanted} · " in wallet.text("history", env=slovene).expect(0).out


def test_amounts_and_dates_follow_the_locale_and_json_does_not(wallet, circle, slovene):
    circle.pay(circle.member(limit=200000), wallet.key, 123450)
    assert "Stanje 1.234,50 EUR" in wallet.text("balance", env=slovene).expect(0).out
    entry = str(wallet.ok("history")["entries"][0]["seq"])
    details = wallet.text("entry", entry, env=slovene).expect(0).out
    assert re.search(rf"Kdaj\W+\d+\. {MONTH} \d{{4}}", details), details

    for relay in circle.relays[2:]:
        relay.fail(down=True)  # so that each balance counts the same answers
    for command in (["balance"], ["history"], ["link"], ["history", "--format", "csv"]):
        assert wallet.ok(*command, env=slovene).out == wallet.ok(*command).out


def test_of_a_failure_in_json_only_the_message_is_translated(wallet, bor, slovene):
    english, translated = (wallet.pay(bor.hex, "600", env=env).expect(1) for env in ({}, slovene))
    assert "Stalo bi 600,00 EUR" in translated["message"]
    assert {**translated.json, "message": ""} == {**english.json, "message": ""}


@pytest.mark.parametrize("name", ["krog", "krog-node"])
def test_help_fits_the_width(programs, slovene, name):
    commands = programs.run(name, "--help", "--json").expect(0)["commands"]
    names = {command["name"].partition(" --")[0] for command in commands if command["options"]}
    for words in {"", *names}:
        text = programs.run(name, *words.split(), "--help", env=slovene).expect(0).out
        assert text.startswith("Uporaba:")
        assert [line for line in text.splitlines() if len(line) > COLUMNS] == []


def fits(screen, *wanted):
    """The screen has these texts, nothing cut or out of sight, and its keys on one line."""
    lines = screen.expect(*wanted).lines()
    assert not CUT_OR_OUT_OF_SIGHT.search("\n".join(lines)), screen.text()
    assert not KEYS.match(lines[-2]), screen.text()
    return screen


def test_the_first_run_fits(terminals, programs, circle, slovene):
    screen = terminals.wallet(programs.wallet(), "--allow-local", env=slovene)
    fits(screen, "Prilepite povezavo svojega kroga ali celo sporočilo").enter(circle.link)
    fits(screen, "4 priče", "za vedno", "sprejmi ta krog").press("Enter")
    fits(screen, "Ustvarite nov ključ").press("Enter")
    fits(screen, "Izberite geslo").enter(PASSPHRASE).enter(PASSPHRASE)
    fits(screen, "ključek USB").press("Escape")
    fits(screen, "Včlanite se v krog")


def test_paying_and_the_screens_of_the_menu_fit(terminals, wallet, circle, harbour, slovene):
    screen = terminals.wallet(wallet, harbour.pay_link(harbour.member(), amount=2000), env=slovene)
    fits(screen, "Prejme 20,0", "velja še", "Geslo").enter(PASSPHRASE)
    fits(screen, "Plačano · blok", "končaj").press("Enter")
    for key, wanted in {
        "m": "Zaključi mesec ali četrtletje",
        "p": "Komu želite plačati?",
        "r": "Zahtevek za plačilo",
        "h": "Poslano v drug krog",
        "c": "Stiki",
        "t": "0 prodaj",
        "x": "Prejšnje četrtletje",
        "g": "Preveri tuje potrdilo",
        "k": "Spremeni geslo ključa",
        "n": "Kako je bilo stanje dokazano",
    }.items():
        fits(screen, "Dokazano v bloku", "q izhod").press(key)
        fits(screen, wanted, "Esc nazaj").press("Escape")

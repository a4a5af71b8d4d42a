"""The man pages, --help, the completions and the desktop entry agree with the programs."""

import configparser
import re
import runpy
import shlex

import pytest

from world.programs import SOURCE

COMPLETIONS = SOURCE / "data" / "completions"
OPTION = re.compile(r"--([a-z][a-z-]*)")

COMPLETE = """
source "$1" && shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
"_${1/-/_}" "$1" "${COMP_WORDS[-1]}"
echo "${COMPREPLY[@]}"
"""


class Manual:
    """What a program says of itself in `--help --json`."""

    def __init__(self, programs, name):
        self.programs, self.name = programs, name
        self.json = programs.run(name, "--help", "--json").expect(0).json
        self.common = {option["name"] for option in self.json["options"]}
        self.commands = {}
        for command in self.json["commands"]:
            options = self.commands.setdefault(command["name"].partition(" --")[0], set())
            options.update(option["name"] for option in command["options"])

    def help(self, *words):
        return self.programs.run(self.name, *words, "--help").expect(0).out

    def section(self, title):
        page = (SOURCE / "doc" / f"{self.name}.1").read_text().replace("\\-", "-")
        return page.split(f"\n.SH {title}\n")[1].split("\n.SH ")[0]

    def complete(self, *words):
        script = COMPLETIONS / "bash" / self.name
        answer = self.programs.run("bash", "-c", COMPLETE, "bash", script, self.name, *words)
        return set(answer.expect(0).out.split())


@pytest.fixture(params=["krog", "krog-node"])
def manual(request, programs):
    return Manual(programs, request.param)


def test_the_man_page_has_each_command_with_its_options_and_no_other(manual):
    parts = re.split(r'\.TP\n\.BI? "?([a-z][a-z -]*[a-z])', manual.section("COMMANDS"))
    described = {name: set(OPTION.findall(text)) for name, text in zip(parts[1::2], parts[2::2])}
    assert described == manual.commands
    assert set(re.findall(r"\.TP\n\.BI? --(\S+)", manual.section("OPTIONS"))) == manual.common


def test_help_has_each_command_with_its_options(manual):
    overview = manual.help()
    assert set(re.findall(r"(?m)^  --(\S+)", overview)) == manual.common
    listed = re.findall(r"(?m)^  ([a-z]+(?:[ -][a-z]+)*)", overview)
    assert set(listed) == set(manual.commands)
    for name, options in manual.commands.items():
        if options:
            usages = manual.help(*name.split()).split("Usage: ")
            named = re.compile(rf".*(?<!prepare) {name}(?! [a-z])")  # and none of its subcommands
            own = "".join(usage for usage in usages if named.match(usage))
            shown = re.findall(r"(?m)^  --(\S+)", own)
            assert set(shown) - manual.common == options, name


def test_the_completions_are_up_to_date(manual):
    completions = runpy.run_path(COMPLETIONS / "write.py")["completions"]
    for path, text in completions(manual.name, manual.json).items():
        assert path.read_text() == text, "run: python3 data/completions/write.py build"


def test_bash_offers_each_command_and_its_options(manual):
    assert manual.complete("") == {name.split()[0] for name in manual.commands}
    for name, options in manual.commands.items():
        offered = manual.complete("--home", "link", *name.split(), "--")
        assert offered == {f"--{option}" for option in options | manual.common}, name


def test_bash_offers_subcommands_files_and_folders(programs):
    krog = Manual(programs, "krog")
    (programs.folder / "wages.csv").touch()
    (programs.folder / "wallet").mkdir()
    assert krog.complete("project", "") == {"propose", "pay", "close"}
    assert krog.complete("pay", "--batch", "wa") == {"wages.csv", "wallet"}
    assert krog.complete("alarm", "check", "wag") == {"wages.csv"}
    assert krog.complete("--home", "=", "wa") == {"wallet"}
    assert krog.complete("history", "--format", "") == {"csv", "hledger", "html"}
    assert krog.complete("pay", "--memo", "") == set()


def test_a_link_from_the_desktop_only_opens_a_review(terminals, programs, wallet, circle, bor):
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(SOURCE / "data" / "krog.desktop", encoding="utf-8")
    assert entry["Desktop Entry"]["MimeType"] == "x-scheme-handler/lb;"
    link = circle.pay_link(bor, amount=1250)
    command = [word.replace("%u", link) for word in shlex.split(entry["Desktop Entry"]["Exec"])]

    # Even with the passphrase at hand.
    command[1:1] = ["--passphrase-file", programs.passphrase_file]
    screen = terminals.start(*command, env={"KROG_HOME": str(wallet.home)})
    screen.expect("12.50 EUR", "sign and pay").press("C-c")
    screen.exit_status()
    assert wallet.ok("payments")["payments"] == [] and not circle.node.notes


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_leads_to_a_file_and_its_heading():
    pages = [SOURCE / "README", *SOURCE.glob("doc/*.md"), SOURCE / "tests" / "README.md"]
    links = [
        (page, page.parent / path if path else page, anchor)
        for page in pages
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > len(pages)
    assert not [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_the_limits_name_only_constants_that_exist():
    sources = "".join(path.read_text() for path in SOURCE.glob("src/**/*.[ch]"))
    named = set(re.findall(r"`([A-Z]+_[A-Z_]+)`", (SOURCE / "doc" / "limits.md").read_text()))
    assert named and not named - set(re.findall(r"\b[A-Z_]+\b", sources))

"""Writes the shell completions from what the programs say in `--help --json`.

Usage: python3 data/completions/write.py BUILD

The results are kept in the repository, so that building and packaging run neither Python nor Krog.
"""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

HERE = Path(__file__).parent
PROGRAMS = ("krog", "krog-node")
FILE_NAMES = {"bash": "{}", "zsh": "_{}", "fish": "{}.fish"}
FILES = ("FILE", "FILE_OR_URL")
FOLDER = "DIR"
CHOICES = {
    "FORMAT": "csv hledger html",
    "LAYOUT": "csv html",
    "csv": "csv",
    "[AMOUNT | off]": "off",
}


@dataclass
class Option:
    name: str
    value: str | None
    help: str


@dataclass
class Place:
    """What may follow some words of a command: "", "key" or "key new"."""

    help: str = ""
    arguments: str | None = None
    words: dict[str, "Place"] = field(default_factory=dict)
    options: dict[str, Option] = field(default_factory=dict)

    def describe(self) -> str:
        return self.help or ", ".join(self.words)


class Grammar:
    def __init__(self, manual: dict[str, Any]) -> None:
        self.common = [Option(**option) for option in manual["options"]]
        self.places = {"": Place()}
        for command in manual["commands"]:
            # "pay --batch" is a form of "pay".
            place = self._place(command["name"].partition(" --")[0])
            place.help = place.help or command["help"]
            place.arguments = place.arguments or command["arguments"]
            for option in command["options"]:
                place.options.setdefault(option["name"], Option(**option))
        own = [option for place in self.places.values() for option in place.options.values()]
        self.values = {f"--{one.name}": one.value for one in self.common + own if one.value}

    def _place(self, name: str) -> Place:
        if name not in self.places:
            parent, _, word = name.rpartition(" ")
            self.places[name] = self._place(parent).words[word] = Place()
        return self.places[name]


def offer(value: str | None, files: str, folders: str, choices: str) -> str:
    """Picks a shell's way to complete such a value, or "" if it can only be typed."""
    if value in FILES:
        return files
    if value == FOLDER:
        return folders
    return choices.format(CHOICES[value]) if value in CHOICES else ""


def case_arms(steps: dict[str, list[str]]) -> str:
    """The arms of a `case`, from the steps for each word."""
    arms = {shlex.quote(word): "; ".join(filter(None, some)) for word, some in steps.items()}
    return "\n".join(f"    {word}) {body} ;;" for word, body in arms.items() if body)


def bash_parts(grammar: Grammar, _program: str) -> dict[str, str]:
    def value(name: str | None) -> str:
        return offer(name, "paths=-f", "paths=-d", "words='{}'")

    def steps(place: Place) -> list[str]:
        words = " ".join(place.words)
        options = " ".join(f"--{name}" for name in place.options)
        lists = [words and f"words='{words}'", options and f"own='{options}'"]
        return [*lists, value(place.arguments)]

    return {
        "common": " ".join(f"--{option.name}" for option in grammar.common),
        "values": case_arms({name: [value(kind)] for name, kind in grammar.values.items()}),
        "places": case_arms({name: steps(place) for name, place in grammar.places.items()}),
    }


def zsh_parts(grammar: Grammar, _program: str) -> dict[str, str]:
    def value(name: str | None) -> str:
        return offer(name, "action=(_files)", "action=(_files -/)", "action=(compadd {})")

    def array(name: str, described: dict[str, str]) -> str:
        rows = [f"        {shlex.quote(f'{word}:{text}')}\n" for word, text in described.items()]
        return f"{name}+=(\n{''.join(rows)}    )" if rows else ""

    def flags(options: list[Option]) -> str:
        return array("flags", {f"--{option.name}": option.help for option in options})

    def steps(place: Place) -> list[str]:
        words = array("choices", {word: one.describe() for word, one in place.words.items()})
        return [value(place.arguments), words, flags(list(place.options.values()))]

    return {
        "common": flags(grammar.common),
        "values": case_arms({name: [value(kind)] for name, kind in grammar.values.items()}),
        "places": case_arms({name: steps(place) for name, place in grammar.places.items()}),
    }


def fish_parts(grammar: Grammar, program: str) -> dict[str, str]:
    def value(name: str | None) -> str:
        return offer(name, "-F", "-a '(__fish_complete_directories)'", "-a '{}'")

    def flag(option: Option) -> str:
        takes = option.value and ("-r" if option.value in FILES else "-x")
        parts = [f"-l {option.name}", takes, value(option.value), f"-d {shlex.quote(option.help)}"]
        return " ".join(filter(None, parts))

    rules = [flag(option) for option in grammar.common]
    for name, place in grammar.places.items():
        own = [f"-a {word} -d {shlex.quote(one.describe())}" for word, one in place.words.items()]
        own += [*map(flag, place.options.values()), value(place.arguments)]
        condition = f"__{program.replace('-', '_')}_is {name}".strip()
        rules += [f"-n '{condition}' {rule}" for rule in own if rule]
    return {"rules": "\n".join(f"complete -c {program} {rule}" for rule in rules)}


class Frame(Template):
    """A shell's fixed part, with @@name where a program's own goes."""

    delimiter = "@@"


def completions(program: str, manual: dict[str, Any]) -> dict[Path, str]:
    """The text that each shell's file should have."""
    grammar, texts = Grammar(manual), {}
    shared = {
        "program": program,
        "function": program.replace("-", "_"),
        "commands": " ".join(shlex.quote(name) for name in grammar.places if name),
        "valued": " ".join(grammar.values),
    }
    for shell, parts in {"bash": bash_parts, "zsh": zsh_parts, "fish": fish_parts}.items():
        frame = Frame((HERE / f"{shell}.in").read_text())
        path = HERE / shell / FILE_NAMES[shell].format(program)
        texts[path] = frame.substitute(shared | parts(grammar, program))
    return texts


def main(build: Path) -> None:
    for program in PROGRAMS:
        command: list[str | Path] = [build.resolve() / program, "--help", "--json"]
        manual = json.loads(subprocess.check_output(command, env=os.environ | {"LC_ALL": "C"}))
        for path, text in completions(program, manual).items():
            path.write_text(text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

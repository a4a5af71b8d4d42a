"""The organiser's commands, while the node runs and while it doesn't."""

import csv
import io
import stat
import urllib.parse

import pytest

from real_node import RATES, Home, Node
from world import Key, events, wait_for

LETS = (
    "Name;Balance;Limit\r\nAna Novak;120,50;200\r\n=Bor;-100,00;-50\r\n"
    "Cene;-20,50;\r\nDana;;\r\n---;;\r\nTotal;0,00;\r\n```"
)


def invite_of(link):
    return urllib.parse.parse_qs(link)["invite"][0]


@pytest.fixture
def node(programs, world):
    return Node(programs, world.relays(), closed=True)


def test_init_publishes_the_founding_and_keeps_its_keys_private(node):
    for relay in node.relays:
        assert [event["id"] for event in relay.find(kinds=[events.ACT])] == [node.id]
        assert len(relay.find(kinds=[events.BLOCK])) == len(relay.find(kinds=[events.RECORD])) == 1
    assert events.digest_of(node.chain().blocks[0]) == node.genesis
    assert node.ok("link", json=False).out == node.link + "\n"
    assert all(
        not stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [node.home, *node.home.rglob("*")]
    )
    node.init(node.hints).expect(2, error="exists")


def test_a_bad_founding_leaves_nothing_behind(programs, world):
    home, relays = Home(programs, "Valley"), world.relays()
    urls = [relay.url for relay in relays]
    for wrong, cause in [
        (["--tz", "Mars/Olympus"], "Mars/Olympus"),
        (["--morning", "24"], "0 to 23"),
        (["--limit", "1,234"], "1,234"),
        (["--currency", "E"], "currency"),
        (["--name", "a\x1b[31m"], "plain text"),
        (["--relay", urls[0]], "operates"),
        (["--colour"], "--colour"),
    ]:
        assert cause in home.init(urls, *wrong).expect(2)["message"]
    assert "relays" in home.init(urls[:3]).expect(2)["message"]
    relays[2].fail(down=True)
    assert urls[2] in home.init(urls).expect(1)["message"]
    assert not home.home.exists()
    home.run("status").expect(2, error="no_circle")


def test_one_process_a_home(node):
    node.start().run("run", "--listen", "127.0.0.1:0").expect(1, error="in_use")


def test_an_applicant_is_admitted_by_the_code_that_their_wallet_shows(node):
    wallet = node.start().wallet()
    shown = wallet.text("join").expect(3)
    (waiting,) = node.ok("pending")["pending"]
    assert waiting["key"] == wallet.key.hex and waiting["code"] in shown.out + shown.err
    node.run("admit", "000-00").expect(2, error="not_found")
    node.ok("admit", waiting["code"].replace("-", " "), "--limit", "75")
    wallet.run("balance").expect(0, status="proven", limit="7500")
    assert node.ok("pending")["pending"] == []


@pytest.mark.parametrize("running", [True, False])
def test_members_come_and_go(node, running):
    ana, bor = Key(), Key()
    if running:
        node.start()
    height = node.ok("admit", ana.npub)["height"]
    assert node.ok("admit", ana.hex)["height"] == height
    node.ok("admit", bor.hex)
    node.ok("limit", ana.hex, "1 234,50")
    node.run("limit", Key().hex, "5").expect(1, error="not_member")
    node.run("limit", ana.hex, "-5").expect(2, error="bad_amount")
    node.ok("leave", bor.hex)

    lines = node.chain().lines
    assert lines[ana.hex]["limit"] == "123450" and lines[bor.hex]["left"] is True
    rows = {
        row["key"]: row
        for row in csv.DictReader(
            io.StringIO(node.ok("members", "--format", "csv", json=False).out)
        )
    }
    assert rows[ana.hex]["limit"] == "1234.50" and rows[bor.hex]["left"] == "yes"
    node.run("status").expect(
        0, running=running, members=1, sum="0", height=height + 3, final=height + 3
    )


def test_commands_at_once_all_get_through(node):
    keys = [Key().hex for _ in range(5)]
    for process in [node.programs.start(*node.command("admit", key)) for key in keys]:
        process.wait().expect(0)
    assert sorted(entry["key"] for entry in node.chain().of_type("join")) == sorted(keys)


def test_nobody_leaves_with_a_balance_or_comes_back_unasked(node):
    node.start().ok("admission", "--open", "--limit", "10")
    ana, bor = node.member(), node.member()
    node.ok("limit", ana.hex, "10")
    node.pay(ana, bor, 1000)
    assert "-10.00 EUR" in node.run("leave", ana.hex).expect(1)["message"]
    node.pay(bor, ana, 1000)
    node.ok("leave", ana.hex)
    assert node.refusal(node.note(bor, ana, 1)) == "unknown_receiver"
    assert node.join(ana) == (202, {"waiting": True})


def test_an_invitation_admits_one_person(node):
    invite = invite_of(node.start().ok("invite", "Ana", "--limit", "20")["link"])
    ana = Key()
    first = node.join(ana, invite=invite)
    assert node.join(ana, invite=invite)[1]["height"] == first[1]["height"]
    assert node.join(Key(), invite=invite) == (202, {"waiting": True, "invitation": "used"})
    (member,) = node.ok("members")["members"]
    assert (member["key"], member["name"], member["limit"]) == (ana.hex, "Ana", "2000")


def test_a_lets_comes_over_with_nobody_debited_unasked(node, tmp_path):
    (sheet := tmp_path / "lets.csv").write_text(LETS, encoding="utf-16")
    node.start().run("import", sheet, "--dry-run").expect(0, rows=4, credit="12050")
    assert len(node.chain().blocks) == 1 and node.ok("invitations")["invitations"] == []

    rows = node.ok("import", sheet)["invitations"]
    assert node.ok("import", sheet)["invitations"] == rows
    assert [row["request"] is not None for row in rows] == [False, True, True, False]
    assert "'=Bor" in node.ok("invitations", "--csv", json=False).out
    wallets = [node.programs.wallet(key=Key()) for _ in rows]
    for wallet, row in zip(wallets[:3], rows):
        wallet.add(node.link)
        node.join(wallet.key, invite=invite_of(row["link"]))
    wait_for(lambda: node.chain().balance(wallets[0].key) == 12050)
    assert node.chain().balance(wallets[1].key) == 0
    remaining = [
        (row["name"], row["joined"], row["remaining"]) for row in node.ok("status")["remaining"]
    ]
    assert remaining == [("=Bor", True, "-10000"), ("Cene", True, "-2050"), ("Dana", False, "0")]

    for index in (1, 2):
        wallets[index].pay(rows[index]["request"]).expect(0, status="paid")
    assert [row["name"] for row in node.ok("status")["remaining"]] == ["Dana"]
    assert [
        member["balance"] for member in node.ok("members")["members"] if member["clearing"]
    ] == ["0"]
    assert not any("Novak" in str(event) for relay in node.relays for event in relay.find())

    node.stop()
    for path in node.home.glob("*.db*"):
        path.unlink()
    node.ok("restore", node.link)
    assert [row["name"] for row in node.ok("status")["remaining"]] == ["Dana"]
    assert node.ok("import", sheet)["invitations"][3] == rows[3]

    for path in node.home.glob("*.db*"):
        path.unlink()
    for relay in node.relays:
        for page in relay.find(kinds=[30078]):
            relay.delete(page)
    node.ok("restore", node.link)
    assert "imported before" in node.run("import", sheet).expect(2)["message"]


def test_an_early_member_still_gets_their_old_balance(node, tmp_path):
    (sheet := tmp_path / "lets.csv").write_text(LETS)
    ana = Key()
    node.start().join(ana, invite=invite_of(node.ok("invite", "Ana")["link"]))
    node.join(ana, invite=invite_of(node.ok("import", sheet)["invitations"][0]["link"]))
    wait_for(lambda: node.chain().balance(ana) == 12050)


def test_a_debtor_without_a_limit_of_their_own_can_pay_the_debt(node, tmp_path):
    (sheet := tmp_path / "lets.csv").write_text("name,balance\nAna,900\nBor,-800\nCene,-100\n")
    bor, cene = Key(), Key()
    for key, row in zip((bor, cene), node.start().ok("import", sheet)["invitations"][1:]):
        node.join(key, invite=invite_of(row["link"]))
    limits = {member["key"]: member["limit"] for member in node.ok("members")["members"]}
    assert (limits[bor.hex], limits[cene.hex]) == ("80000", "50000")


def test_a_bad_sheet_names_its_fault_and_changes_nothing(node, tmp_path):
    for text, cause in [
        ("name,balance\nAna,5\nBor,-4\n", "sum to 1.00 EUR"),
        ("name,balance\nAna,5\nBor,five\n", 'Row 3: The column "balance" has "five"'),
        ("name,balance\nAna,5\nAna,-5\n", '"Ana"'),
        ("name,balance\n,5\nAna,-5\n", "Row 2"),
        ("name,limit\nAna,5\n", "balance"),
        ("name,balance\n", "members"),
    ]:
        (sheet := tmp_path / "lets.csv").write_text(text)
        assert cause in node.run("import", sheet).expect(2)["message"]
    assert len(node.chain().blocks) == 1 and node.ok("invitations")["invitations"] == []


def test_the_doctor_finds_what_is_wrong_and_repairs_copies(node):
    def problems(*options, code):
        checks = node.run("doctor", *options).expect(code)["checks"]
        return [(check["check"], check["url"]) for check in checks if check["level"] == "problem"]

    assert problems(code=1) == [("api", f"http://127.0.0.1:{node.port}")]
    node.start("--rates", RATES)
    assert problems(code=0) == []
    node.stop()
    node.relays[1].delete(node.chain().blocks[0])
    node.relays[2].fail(down=True)
    assert problems(code=1)[1:] == [("copies", node.hints[1]), ("reach", node.hints[2])]
    node.relays[2].heal()
    assert problems("--repair", code=1)[1:] == []
    assert len(node.chain([node.hints[1]]).blocks) == 1


def test_help_names_every_command_and_option(programs):
    table = programs.run(programs.krog_node, "--help", "--json").expect(0)
    overview = programs.run(programs.krog_node, "--help").expect(0).out
    for command in table["commands"]:
        assert command["name"] in overview
        own = programs.run(programs.krog_node, *command["name"].split(), "--help").expect(0).out
        assert all(f"--{option['name']}" in own for option in command["options"])
    programs.run(programs.krog_node, "--json").expect(2, error="usage")
    programs.run(programs.krog_node, "status", "--dry-run", "--json").expect(2, error="usage")

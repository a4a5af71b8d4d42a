"""`krog members` and `krog report`, against a year whose figures are worked out by hand."""

import csv
import datetime
import html.parser
import io
import types

import pytest

from world import Key, acts, entries, events
from world.circle import DAY, hiding
from world.stewards import Heart

YEAR = datetime.date.today().year - 2
HOSTILE = "=<img src=x>&amp;"


@pytest.fixture
def past(world, programs):
    """A circle with a Heart from March of YEAR on, and a home without a key that watches it."""
    circle = world.circle(age=1500 * DAY, tz="Europe/Ljubljana")
    harbour = world.circle("Harbour Circle", witnesses=1)
    ana, bor, cene, dora, eva, new_bor = keys = [Key() for _ in range(6)]

    def day(month, number=15, year=YEAR):
        return circle.ledger.office.start_of(datetime.date(year, month, number))

    circle.join(ana, bor, cene, dora, at=day(6, year=YEAR - 1))
    circle.pay(dora, ana, 7000, at=day(1, 1) - 1)
    circle.pay(ana, bor, 1000, at=day(1, 1))
    circle.pay(bor, cene, 250, at=day(2, 1) - 1)
    circle.book(entries.unknown("pay\u200b", cene, "reserve", 11), at=day(2))

    link = [harbour.id, harbour.genesis, *harbour.hints[:2]]
    partner = entries.written({"t": "partner", "partner": link, "limit": "9000", "moves": []})
    heart = Heart(circle, [ana, cene], 2, before=[partner], at=day(3), change_notice_s=60)
    heart.book(heart.sign(ana, "admit", ["p", eva], ["limit", 0]))
    project = heart.decide("project_propose", ["amount", 5000], author=bor)
    spending = ["p", cene], ["amount", 1200], ["salt", "0" * 32], ["expires", heart.at + 60]
    heart.book(heart.sign(bor, "project_pay", ["e", project.id], *spending))
    leg, sale = harbour.ledger.leg(harbour.tip), harbour.note(Key(), ana, 300, circle, heart.at)
    bought, undone = (circle.note(ana, Key(), each, harbour, heart.at) for each in (500, 40))
    trade = entries.xin(sale, leg), entries.xout(bought), entries.xout(undone)
    heart.book(notes=[*trade, entries.xundo(undone, leg, "unknown_receiver")])
    heart.at = day(5)
    heart.decide("fee", ["amount", 100])
    heart.decide("rekey", *acts.replacing(circle.id, bor, new_bor, heart.at))
    heart.decide("close", ["p", dora])
    heart.at = day(1, 1, YEAR + 1)
    heart.book(
        heart.sign(new_bor, "project_close", ["e", project.id]),
        notes=[entries.pay(circle.note(cene, eva, 5, at=heart.at))],
    )
    heart.decide("limit", ["p", ana], ["limit", 77])

    for key, name in ((ana, "Ana"), (cene, HOSTILE), (new_bor, "Bor")):
        circle.name(key, name)
    title = [["d", f"lb-project:{project.id}"], ["c", circle.id], ["title", "<b>Roof"], ["v", "3"]]
    circle.publish(events.sign(bor, 30078, heart.at, title))
    home = programs.wallet()
    home.add(circle.link)
    return types.SimpleNamespace(circle=circle, harbour=harbour, home=home, keys=keys)


def balances(members):
    return [(member["key"], int(member["balance"])) for member in members]


def test_the_figures_of_a_year(past):
    ana, _, cene, _, eva, bor = (key.hex for key in past.keys)
    report = past.home.run("report", str(YEAR)).expect(
        0, status="proven", height=past.circle.tip.height, over=True, turnover="1250", payments=2
    )
    report.expect(0, members=4, joined=1, left=1, active=3, dormant_count=1, unsigned="11")
    assert [span["turnover"] for span in report["spans"]] == ["1250"] + ["0"] * 11
    assert balances(report["credits"]) == [(ana, 5700), (cene, 1339), (bor, 650)]
    assert balances(report["debts"]) == balances(report["dormant"]) == [(eva, -100)]
    assert report["credits"][2]["joined"] == f"{YEAR - 1}-06-15"
    assert {name: int(amount) for name, amount in report["reserve"].items() if amount != "0"} == {
        **{"opening": 100000, "other": 11, "granted": -5000, "fees": 500, "closed": -7100},
        "closing": 88411,
    }
    assert {name: int(amount) for name, amount in report["accounts"].items()} == {
        **{"credits": 7689, "debts": -100, "reserve": 88411, "projects": 3800},
        **{"world": 200, "origin": -100000, "former": 0},
    }
    assert report["partners"] == [
        {"circle": past.harbour.id, "sold": "300", "bought": "540", "returned": "40", "net": "-200"}
    ]
    facts = ("title", "granted", "spent", "balance", "status")
    assert [[each[name] for name in facts] for each in report["projects"]] == [
        ["<b>Roof", "5000", "1200", "3800", "open"]
    ]
    assert [(each["type"], each["status"], each["for"]) for each in report["decisions"]] == [
        (kind, "done", 2) for kind in ("project", "fee", "rekey", "close")
    ]

    later = past.home.run("report", str(YEAR + 1)).expect(0, turnover="5", active=2, unsigned="0")
    assert [later["projects"][0][name] for name in facts[2:]] == ["0", "0", "closed"]
    assert (later["reserve"]["opening"], later["reserve"]["returned"]) == ("88411", "3800")
    past.home.run("report", str(YEAR + 2)).expect(0, over=False, projects=[], decisions=[])
    past.home.run("report").expect(0, turnover="8255", joined=5, left=1)
    past.home.run("report", "1999").expect(2, error="bad_time")


def test_members_and_entries_are_the_ledgers_on_any_day(past, tmp_path):
    circle, home = past.circle, past.home
    for day in (f"{YEAR - 1}-12-31", f"{YEAR}-05-15", f"{YEAR + 9}-01-01"):
        last = datetime.date.fromisoformat(day)
        height = sum(circle.ledger.office.day_of(each.at) <= last for each in circle.ledger.blocks)
        lines = [circle.ledger.line(key, height) for key in past.keys]
        listed = home.ok("members", "--at", day)["members"]
        assert sorted((each["key"], each["balance"], each["limit"]) for each in listed) == sorted(
            (line["acct"], line["bal"], line["limit"])
            for line in lines
            if line and "left" not in line
        )

    home.ok("key", "watch", past.keys[2])
    home.ok("contacts", "add", "My landlord", circle.pay_link(past.keys[0]))
    home.ok("members", "--output", tmp_path / "members.csv")
    with open(tmp_path / "members.csv", encoding="utf-8-sig") as file:
        rows = {row["name"]: row["balance"] for row in csv.DictReader(file)}
    assert rows == {"Ana": "57.00", "Bor": "6.50", "'" + HOSTILE: "13.34", "": "-0.95"}
    home.run("members", "--output", tmp_path / "members.csv").expect(2, error="exists")

    rows = list(csv.DictReader(io.StringIO(home.ok("report", "--format", "csv").out)))
    assert {int(row["seq"]) for row in rows} == set(range(1, circle.ledger.next_seq))
    for account in circle.ledger.lines:
        signs = ((row["to"] == account) - (row["from"] == account) for row in rows)
        amounts = (int(row["amount"].replace(".", "") or 0) for row in rows)
        assert sum(map(int.__mul__, signs, amounts)) == circle.balance(account)
    assert home.ok("report", f"{YEAR}-01", "--format", "csv").out.count("\n") == 3


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_page_and_the_text_keep_others_text_as_text(past, tmp_path):
    past.home.ok("key", "watch", Key())
    for index, key in enumerate(past.keys):
        past.home.ok("contacts", "add", f"Private {index}", past.circle.pay_link(key))
    past.home.ok("report", str(YEAR), "--output", tmp_path / "year.html")
    page = Page((tmp_path / "year.html").read_text())
    assert not {"img", "b", "script", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes and "url(" not in page.text
    assert (page.tags.count("svg"), page.tags.count("rect")) == (2, 12 + 4)
    text = past.home.text("report", str(YEAR)).expect(0).out
    assert "Private" not in text + page.text
    assert f"Close the account of {past.keys[3].hex[:4]}" in page.text
    assert max(map(len, text.splitlines())) <= 80
    for wanted in (
        HOSTILE,
        "<b>Roof",
        "Harbour Circle",
        "12.50 EUR",
        "3 of 4",
        "0.11 EUR from members",
        "884.11",
    ):
        assert wanted in page.text and wanted in text


def test_nothing_is_shown_unless_the_audit_passes(circle, wallet, bor):
    payment = circle.book(entries.pay(circle.note(bor, wallet.key, 5)))
    circle.book()
    for relay in circle.relays:
        relay.fail(hide=hiding(payment))
    for command in ("members", "report"):
        assert "members" not in wallet.run(command).expect(3, error="incomplete").json
    circle.world.heal()
    wallet.run("report").expect(0, turnover="5", payments=1)
    circle.book(entries.pay(circle.note(bor, wallet.key, 60000)))
    for command in (["members"], ["report"], ["report", "--format", "csv"]):
        wallet.run(*command).expect(1, error="broken")


def test_a_sum_past_15_digits_is_refused(circle, wallet):
    ana, bor = circle.members(2, limit=10**15 - 1)
    circle.pay(ana, bor, 10**15 - 1)
    assert "9999999999999.99" in wallet.ok("report", "--format", "html").out
    circle.pay(bor, ana, 1)
    wallet.run("report").expect(2, error="too_large")
    assert len(wallet.ok("members")["members"]) == 3


def test_the_screens(circle, wallet, terminals, tmp_path):
    circle.pay(circle.member("Bor"), wallet.key, 1250)
    screen = terminals.wallet(wallet).expect("Proven")
    screen.press("M").expect("2 members on", "Bor", "-12.50", "limit 500.00 · you")
    screen.press("d").expect("which day?").enter("2001").expect("0 members on 2001-12-31")
    screen.press("Escape").expect("You can spend").press("y").expect("A report for which days?")
    screen.enter("2001..").expect("Turnover: 12.50 EUR", "Active members: 2 of 2")
    (tmp_path / "reports").mkdir()
    for key, name, wanted in (("p", "page.html", "<svg"), ("c", "all.csv", "pay,12.50")):
        screen.press(key).expect("~/krog-report").press("C-u", "Enter").expect("Give the file a")
        screen.type(str(tmp_path / "repo")).press("Tab").enter(name).expect("Saved as")
        assert wanted in (tmp_path / "reports" / name).read_text()

"""A shop's day, its books, and standing orders."""

import datetime
import json
import subprocess

from world.programs import faked_clock


def income_statement(journal):
    command = ["hledger", "-f", "-", "--strict", "incomestatement", "--flat", "-O", "csv"]
    done = subprocess.run(command, input=journal, capture_output=True, text=True, check=True)
    rows = [json.loads(f"[{line}]") for line in done.stdout.splitlines()]
    return {row[0]: row[1].removesuffix(" EUR") for row in rows if ":circle" in row[0]}


def figures(home):
    takings = home.ok("takings")
    return [takings[key] for key in ("sales", "refunds", "net", "unmatched")]


def till_of(programs, circle, wallet):
    till = programs.wallet()
    till.ok("key", "watch", wallet.key.hex)
    till.add(circle.link)
    return till


def test_a_code_pays_its_request(programs, circle, wallet):
    shop = circle.member("Ana's Bakery")
    till = programs.wallet()
    till.ok("key", "watch", shop.hex)
    till.add(circle.link)
    made = till.ok("request", "99.99", "--memo", "cake")
    code = made["code"]
    assert len(code) <= 12

    def pay(to, typed):
        return wallet.run("pay", to, "--code", typed, "--yes")

    pay("bakery", code[:-1] + ("2" if code[-1] != "2" else "3")).expect(2, error="bad_link")
    pay("bakery", code.lower().replace("-", " ")).expect(0, status="paid", amount="9999")
    till.run("requests", made["ref"]).expect(0, status="paid")
    assert "cake" not in wallet.text("history").out

    code = till.ok("request", "1")["code"]
    circle.member("Bakery Two")
    assert "Several" in pay("bakery", code).expect(2)["message"]
    short = f"LB:PAY:{shop.hex}:{circle.id[:16]}:{code}:".upper()
    wallet.pay(short + "1000").expect(1, status="refused")
    wallet.pay(short + "0").expect(0, amount="100")
    assert figures(till) == ["10099", "0", "10099", "0"]


def test_the_day_adds_up_in_both_homes_and_in_hledger(programs, circle, wallet, bor):
    till = till_of(programs, circle, wallet)
    over, bare, slip, short = (till.ok("request", n)["ref"] for n in ("3.50", "7.20", "72", "5"))
    too_much = circle.pay(bor, wallet.key, 500, ref=over)
    no_ref = circle.pay(bor, wallet.key, 720)
    too_little = circle.pay(bor, wallet.key, 200, ref=short)
    assert figures(till) == ["700", "0", "700", "720"]
    till.run("requests", "match", over, no_ref.id).expect(2)
    till.run("requests", "match", bare, too_much.id).expect(2)
    till.run("requests", "match", slip, no_ref.id).expect(0, status="short")
    till.ok("requests", "unmatch", no_ref.id)
    till.run("requests", "match", bare, no_ref.id).expect(0, status="paid")
    till.run("requests", "cancel", bare).expect(2)
    till.run("requests", "cancel", slip).expect(0, status="cancelled")
    circle.pay(bor, wallet.key, 33, ref=slip)

    wallet.ok("refund", too_much.id, "1.50", "--yes")
    wallet.ok("refund", too_little.id, "--yes")
    till.run("requests", over).expect(0, status="paid", refunded="150")
    assert [each["ref"] for each in till.ok("takings")["open"]] == [short]
    assert "amount=500" in till.run("requests", short).expect(0, status="open")["link"]
    assert figures(till) == ["1420", "350", "1070", "33"]

    wallet.ok("contacts", "add", "Mill", circle.member().hex)
    wallet.ok("contacts", "category", "mill", "supplies:flour")
    wallet.pay("mill", "4").expect(0)
    loan = wallet.pay("mill", "9").expect(0)["note"]
    wallet.run("category", loan, "a  b; c").expect(2)
    wallet.ok("category", loan, "liabilities:loan")
    for giver, taker in ((till, wallet), (wallet, till)):
        giver.ok("labels", "export", "labels.json")
        assert taker.ok("labels", "import", "labels.json")["added"] > 0
        assert figures(taker) == ["1420", "350", "1070", "33"]
        assert income_statement(taker.text("history", "--format", "hledger").out) == {
            "income:circle": "0.33",
            "income:circle:sales": "10.70",
            "expenses:circle:supplies:flour": "4.00",
        }
    till.run("labels", "import", "labels.json").expect(0, added=0)
    programs.wallet(circle).run("labels", "import", "labels.json").expect(2, error="bad_file")
    assert "Revenue, net of refunds: 11.03" in wallet.text("history", "today").out

    wallet.ok("label", no_ref.id, "<script>")
    for command in ("takings", "history"):
        wallet.ok(command, "--output", f"{command}.html")
        page = (programs.folder / f"{command}.html").read_text()
        assert "14.20" in page and "&#60;script" in page and "<script" not in page
    wallet.ok("receipt", no_ref.id, "--output", "receipt.html")
    assert "7.20 EUR" in (programs.folder / "receipt.html").read_text()
    till.run("verify", "receipt.html").expect(0, valid=True, amount="720")


def test_a_standing_order_pays_each_period_once(circle, wallet, bor):
    today = datetime.date.fromisoformat(wallet.ok("takings")["period"][:10])
    start = str(today - datetime.timedelta(days=15))
    wallet.run("standing", "add", "veg", bor.hex, "2", "--every", "day").expect(2)
    wallet.run("standing", "add", "veg", bor.hex, "2", "--from", "2001-01-01").expect(2)
    wallet.ok("standing", "add", "veg", bor.hex, "2", "--every", "week", "--from", start)
    wallet.run("standing", "add", "VEG", bor.hex, "3").expect(2, error="exists")
    wallet.ok("standing", "add", "rent", bor.hex, "30")
    wallet.run("standing", "skip", "veg").expect(0, skipped=start)
    wallet.run("due").expect(2)
    assert circle.balance(bor) == 0

    racing = [home.start("due", "--yes") for home in (wallet, wallet.copy())]
    for process in racing:
        process.wait()
    wallet.ok("due", "--yes")
    assert circle.balance(bor) == 3400
    wallet.ok("standing", "remove", "rent")
    wallet.run("standing", "add", "Rent", bor.hex, "31").expect(0, due=False)
    wallet.run("due", "--yes", env=faked_clock(40 * 86400)).expect(0, payments=[])
    assert circle.balance(bor) == 3400

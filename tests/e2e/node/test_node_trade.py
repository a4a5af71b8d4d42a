"""Payments between circles that real nodes run."""

import datetime

import pytest

from real_node import RATES, Node
from verdicts import OPEN
from world import Key, entries, events, notes, seals, wait_for
from world.outside import outside_relays
from world.programs import faked_clock

DAY = 86400


def partners(programs, relays, other_relays, limit="1000", **how):
    valley = Node(programs, relays, **how)
    harbour = Node(programs, other_relays, name="Harbour", currency="USD", **how)
    valley.ok("partner", "add", harbour.link, "--limit", "1000")
    harbour.ok("partner", "add", valley.link, "--limit", limit)
    return valley, harbour


def priced(valley, harbour, payer, receiver, amount, off_by=0, **more):
    quote = harbour.call("/quote", {"from": "EUR"})[1]["quote"]
    return valley.note(
        payer,
        receiver,
        amount,
        abroad=(harbour, amount * 1085 // 1000 + off_by, quote["id"]),
        **more,
    )


def ending(node, note):
    """The xdone or xundo of a note, once there is one."""
    return wait_for(
        lambda: [e for e in node.chain().of_type("xdone", "xundo") if e["note"] == note],
        "an ending",
    )[0]


@pytest.fixture
def pair(programs, world):
    return [
        node.start("--rates", RATES)
        for node in partners(programs, world.relays(), world.relays(), limit="30")
    ]


def test_two_circles_trade_on_outside_relays_while_each_is_killed_in_turn(programs):
    urls = outside_relays(programs, 4)
    nodes = [node.start("--rates", RATES) for node in partners(programs, urls, urls[::-1])]
    wallets = [node.wallet() for node in nodes]
    for wallet in wallets:
        wallet.ok("join")

    for turn, (payer, victim) in enumerate([(0, 1), (1, 0), (0, 0), (1, 1)]):
        order = [nodes[1 - payer].pay_link(wallets[1 - payer].key), "10", "--once", f"turn {turn}"]
        booked = len(nodes[payer].chain().of_type("xout"))
        paying = wallets[payer].start("pay", *order, "--yes")
        wait_for(lambda: len(nodes[payer].chain().of_type("xout")) > booked)
        nodes[victim].kill()
        nodes[victim].start("--rates", RATES)
        first = paying.wait()
        # A slow restart may outlast the command, which then says that the payment is open.
        assert first["status"] in ("paid", *OPEN), first
        first.expect(0 if first["status"] == "paid" else 3)
        again = wait_for(lambda: (got := wallets[payer].pay(*order)).code != 3 and got)
        again.expect(0, status="paid", note=first["note"])

    wait_for(
        lambda: all(
            node.ok("status")["open_legs"] == 0 and len(node.chain().notes("xdone")) == 2
            for node in nodes
        )
    )
    valley, harbour = (node.chain() for node in nodes)
    assert valley.notes("xout") == harbour.notes("xin") == valley.notes("xdone")
    assert harbour.notes("xout") == valley.notes("xin") == harbour.notes("xdone")
    assert not valley.of_type("rej", "xundo") and not harbour.of_type("rej", "xundo")
    wallets[0].run("balance").expect(0, balance=str(2 * (1000 - 922)))
    wallets[1].run("balance").expect(0, balance=str(2 * (1000 - 1085)))


@pytest.mark.threads
def test_each_circle_republishes_what_it_relied_on(pair):
    valley, harbour = pair
    ana, mia = valley.member(), harbour.member()
    note = priced(valley, harbour, ana, mia, 1000)
    height = valley.send(note)[1]["height"]
    done = ending(valley, note)

    theirs = harbour.chain()
    (arrival,) = theirs.of_type("xin")
    ours = valley.chain().blocks[height - 1]
    assert done["t"] == "xdone" and theirs.balance(mia) == 1085
    assert done["leg"]["digest"] == events.digest_of(theirs.blocks[-1])
    assert arrival["leg"] == {
        "circle": valley.id,
        "digest": events.digest_of(ours),
        "genesis": valley.genesis,
        "height": height,
    }
    wait_for(lambda: all(relay.holds(ours) for relay in harbour.relays))
    wait_for(
        lambda: all(
            relay.holds(theirs.blocks[-1]) and relay.find(kinds=[events.QUOTE])
            for relay in valley.relays
        )
    )
    assert harbour.call("/leg", {"height": height, "link": valley.link, "note": note})[1][
        "height"
    ] == len(theirs.blocks)
    assert [node.ok("status")["partners"][0]["net"] for node in pair] == ["-1000", "1085"]
    for node in pair:
        node.stop()


def test_what_the_receiver_refuses_comes_back(pair):
    valley, harbour = pair
    ana, mia = valley.member(), harbour.member()

    def outcome(receiver, amount):
        note = priced(valley, harbour, ana, receiver, amount)
        assert "height" in valley.send(note)[1]
        return ending(valley, note).get("reason", "done")

    assert outcome(Key(), 100) == "unknown_receiver"
    assert outcome(mia, 2000) == "done"
    assert outcome(mia, 1000) == "no_partner"
    harbour.ok("partner", "remove", "valley")
    assert outcome(mia, 100) == "no_partner"
    assert valley.chain().balance(ana) == -2000 and len(harbour.chain().of_type("rej")) == 3


def test_the_payers_circle_checks_the_price_and_its_own_limit(pair):
    valley, harbour = pair
    ana, mia = valley.member(), harbour.member()
    assert valley.refusal(priced(valley, harbour, ana, mia, 1000, off_by=1)) == "bad_quote"
    assert valley.refusal(valley.note(ana, mia, 1000, abroad=(harbour, 1000, None))) == "bad_quote"
    assert (
        valley.refusal(valley.note(ana, mia, 1000, abroad=(harbour, 1085, "ab" * 32)))
        == "bad_quote"
    )
    valley.ok("partner", "add", harbour.link, "--limit", "9.99")
    assert valley.refusal(priced(valley, harbour, ana, mia, 1000)) == "no_partner"
    valley.ok("partner", "remove", harbour.link)
    assert valley.refusal(priced(valley, harbour, ana, mia, 1)) == "no_partner"
    assert valley.chain().of_type("xout") == []


def test_a_leg_without_its_xout_books_nothing(pair):
    valley, harbour = pair
    note = priced(valley, harbour, valley.member(), harbour.member(), 1000)
    assert harbour.call("/leg", {"height": 2, "link": valley.link, "note": note}) == (
        400,
        {"error": "bad_note"},
    )
    assert harbour.call("/leg", {"height": 2, "link": harbour.link, "note": note})[1] == {
        "error": "wrong_circle"
    }
    assert harbour.chain().of_type("xin", "rej") == []


def test_a_leg_that_comes_too_late_is_returned(pair):
    valley, harbour = pair
    ana = valley.member()
    note = priced(valley, harbour, ana, harbour.member(), 1000)
    harbour.stop()
    assert "height" in valley.send(note)[1]
    assert "on its way" in valley.ok("status", json=False).out
    valley.kill()
    harbour.start(env=faked_clock(200))
    valley.start()
    assert ending(valley, note)["reason"] == "expired"
    assert valley.chain().balance(ana) == 0


def without_search_by_note(select):
    """For a relay that finds nothing by "#e", though it gives each block by its height."""

    def asks_by_note(each):
        return any(name == "#e" for terms in each.wanted for name, _ in terms)

    return lambda filters: select([each for each in filters if not asks_by_note(each)])


class TestSettlement:
    """The other circle is the world's, whose node takes no legs. The xout is eight days old."""

    @pytest.fixture
    def held(self, programs, world):
        world.skew = -8 * DAY
        self.other = world.circle("Harbour", witnesses=1)
        self.other.node.fail(down=True)
        self.valley = Node(programs, world.relays(), env=faked_clock(world.skew))
        self.valley.ok("partner", "add", self.other.link, "--limit", "100")
        self.valley.start(env=faked_clock(world.skew))
        self.ana = self.valley.member()
        note = self.valley.note(
            self.ana, self.other.member(), 500, at=world.now(), abroad=(self.other, 500, None)
        )
        booked = self.valley.send(note)[1]
        self.valley.stop()
        self.sent_at = world.now()
        self.leg = {
            "circle": self.valley.id,
            "digest": booked["digest"],
            "genesis": self.valley.genesis,
            "height": booked["height"],
        }
        self.other.book()
        self.other.book()
        world.skew = 0
        return note

    def stays_held(self, cause):
        self.valley.start().await_log(cause)
        self.valley.stop()
        assert self.valley.chain().of_type("xdone", "xundo") == []

    def test_a_time_out_needs_every_seal_and_block(self, held):
        self.stays_held("is missing")
        sealed = self.other.seal()
        hidden = self.other.block(3).event
        for relay in self.other.relays:
            relay.delete(hidden)
        self.stays_held("lock 3")

        self.other.spread()
        undone = ending(self.valley.start(), held)
        last = next(seal for seal in sealed if str(seal.day) == undone["seals"][-1][0])
        assert (undone["t"], undone["reason"], undone["seals"][-1][1]) == (
            "xundo",
            "expired",
            last.digest,
        )
        assert ["head", str(undone["leg"]["height"]), undone["leg"]["digest"]] in last.event["tags"]
        assert self.valley.chain().balance(self.ana) == 0

    def test_nothing_is_undone_before_seven_days(self, held):
        self.other.seal()
        self.valley.start(env=faked_clock(-2 * DAY)).await_log("are held")
        assert self.valley.chain().of_type("xundo") == []

    @pytest.mark.parametrize(
        "answers, end, balance",
        [(["xin"], "xdone", -500), (["rej"], "xundo", 0), (["xin", "rej"], "xdone", -500)],
    )
    def test_an_answer_that_only_the_sealed_blocks_show_counts(
        self, held, monkeypatch, answers, end, balance
    ):
        note = notes.Note(held)
        made = {
            "xin": entries.xin(note, self.leg),
            "rej": entries.rej(note, self.leg, "no_partner"),
        }
        at = max(self.sent_at, self.other.tip.at)
        blocks = [self.other.book(made[answer], at=at) for answer in answers]
        self.other.seal()
        for relay in self.other.relays:
            monkeypatch.setattr(relay, "select", without_search_by_note(relay.select))

        ended = ending(self.valley.start(), held)
        assert (ended["t"], ended["leg"]) == (end, self.other.ledger.leg(blocks[0]))
        assert "seals" not in ended and self.valley.chain().balance(self.ana) == balance

    def test_rival_seals_decide_nothing(self, held):
        sealed = self.other.seal()
        day = self.other.ledger.office.day_of(self.sent_at)
        index = [seal.day for seal in sealed].index(day)
        previous = sealed[index - 1] if index else None
        rival = seals.seal(self.other.ledger, day, previous, lines_a_chunk=1)
        self.other.publish(rival.event)
        self.stays_held(f"two different seals for {day}")

    def test_a_seal_of_another_branch_decides_nothing(self, held):
        at = max(self.sent_at, self.other.tip.at)
        ledger, branch = self.other.ledger, self.other.ledger.branch()
        branch.append([entries.join(Key(), 0)], at)
        self.other.book(at=at)
        first, seal = ledger.office.day_of(self.other.block(1).at), None
        for days in range(3):
            seal = seals.seal(branch, first + datetime.timedelta(days), seal)
            self.other.publish(seal.event)
        self.stays_held("name another block 5")

"""The wallet under the stock rules of relays other than strfry."""

import pytest

from verdicts import assert_nothing_remote, assert_proven, patiently
from world import Key, entries, events
from world.programs import wait_for
from world.relay import KHATRU, NOSTR_RS_RELAY, NOSTREAM


def fail(relays, **fault):
    for relay in relays:
        relay.fail(**fault)


def junk_homes(circle, word, times):
    tags = [["d", "letsbalance"], ["c", circle.id], ["n", word], events.VERSION]
    circle.publish(*(events.sign(Key(), events.HOME, at, tags) for at in times))


def keys_found(result):
    return [member["key"] for member in result["members"]]


def test_a_long_ledger_is_read_whole_from_khatru(programs, circle, bor):
    ana = circle.member()
    circle.grow(230, [ana, bor])
    for _ in range(210):
        circle.book()
    circle.node.fail(down=True)
    fail(circle.relays, **KHATRU, max_filters=NOSTREAM["max_filters"], greeting=True)
    wallet = programs.wallet(circle, ana)
    assert_proven(wallet, circle)
    assert len(wallet.ok("history").expect(complete=True)["entries"]) == 230
    wallet.ok("audit").expect(status="ok", height=circle.tip.height)


def test_a_block_under_a_page_of_khatrus_size_is_not_taken_for_absent(wallet, circle, bor):
    assert_proven(wallet, circle)
    circle.book(at=circle.tip.at + 1)
    rogue, second = circle.ledger.office.signers[:1], circle.tip.at + 1
    gifts = (entries.unknown("gift", "reserve", wallet.key, amount) for amount in range(1, 111))
    noise = [circle.ledger.branch().append([gift], second, rogue).event for gift in gifts]
    circle.pay(bor, wallet.key, 100, at=second)
    circle.publish(*noise)
    fail(circle.relays, **KHATRU)
    wallet.run("balance").expect(3, status="stale")


def test_a_notice_and_then_eose_is_no_answer(wallet, circle, bor):
    circle.pay(bor, wallet.key, 100)
    fail(circle.relays, max_tag_values=1)
    result = wallet.run("balance").expect(3, answered=0)
    assert "too few filters, values" in wallet.text("balance").expect(3).out, result


def test_watch_goes_live_where_limits_of_zero_get_no_eose(wallet, circle):
    fail(circle.relays, **NOSTR_RS_RELAY)
    watching = wallet.start("watch")
    wait_for(lambda: "Live:" in watching.err)
    watching.stop()


@pytest.mark.parametrize("frame", ["OK", "CLOSED", "NOTICE"])
def test_a_rate_limit_is_the_relays_and_not_the_nodes(wallet, circle, bor, frame):
    def limit_relays(*_):
        fail(circle.relays, rate_limited=frame)

    assert_proven(wallet, circle)
    circle.node.fail(down=True)
    for relay in circle.relays:
        relay.on_message = lambda message: message[0] == "EVENT" and limit_relays()
    order = ("pay", bor, "1", "--once", "rent", "--yes")
    result = patiently(wallet, *order, until=lambda each: each.json.get("reason") == "rate_limited")
    assert_nothing_remote(result.expect(3, status="pending"))
    if frame != "OK":
        assert "limits how often" in wallet.text("balance").expect(3).out


@pytest.mark.parametrize("rules", [{}, KHATRU, {"one_tag_key": "#c"}], ids=str)
def test_find_digs_a_member_out_of_a_crowd(wallet, circle, rules):
    ana = circle.member()
    circle.name(ana, "Ana Novak", at=circle.now() - 300)
    junk_homes(circle, "ana", range(circle.now() - 130, circle.now()))
    junk_homes(circle, "bor", [circle.now()] * 110)
    fail(circle.relays, **rules)
    assert keys_found(wallet.ok("find", "ana").expect(complete=True)) == [ana.hex]


def test_a_search_that_a_crowd_stops_says_so(wallet, circle):
    ana, hidden = circle.member(), circle.member()
    second = circle.now()
    circle.name(ana, "Ana Novak", at=second - 5)
    circle.name(hidden, "Ana Kos", at=second)
    junk_homes(circle, "ana", [second] * 110)
    fail(circle.relays, **KHATRU)
    assert keys_found(wallet.ok("find", "ana").expect(complete=False)) == [ana.hex]
    assert "incomplete" in wallet.text("find", "ana", "ko").expect(3).out
    fail(circle.relays, cap=500)
    assert keys_found(wallet.ok("find", "ana").expect(complete=True)) == [hidden.hex, ana.hex]

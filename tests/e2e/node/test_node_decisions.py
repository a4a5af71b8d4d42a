"""Decisions that go all the way: from a steward's command, through a real node, into effect."""

from real_node import free_port
from valley import Valley
from world import events, wait_for
from world.rule_book import judge


def decide_together(valley, *proposals):
    """Their notices overlap, so each is carried out on an office that another has just changed."""
    names = [valley.bor.ok("heart", "propose", *words, "--yes")["id"] for words in proposals]
    for name in names:
        valley.cene.ok("heart", "vote", name, "for", "--yes")

    def results():
        decisions = valley.node.chain().of_type("decision")
        return [each["result"] for each in decisions if each["proposal"] in names]

    wait_for(lambda: len(results()) == len(names), "the decisions")
    assert set(results()) == {"done"}


def test_stewards_move_the_circle_and_replace_themselves(programs, world):
    valley = Valley(programs, world)
    node, (ana, bor, cene, dana, eva) = valley.node, valley.wallets
    (new,), old, port = world.relays(1), node.relays[0], free_port()

    project = valley.fund(dana, "A bench", "90")
    dana.ok("project", "pay", project, eva.key.hex, "20", "--yes")
    reserve, made = valley.balance("reserve"), node.ok("heart", "circle-key")
    ana.run("heart", "propose", "relay", "remove", old.url, "--yes").expect(1)  # four must remain
    decide_together(
        valley,
        ["circle-key", made["offer"]],
        ["relay", "add", f"{new.url}=The", "Library"],
        ["set", "member_limit", "12.50"],
        ["project-end", project[:8]],
    )
    assert valley.balance("reserve") == reserve + 7000
    dana.run("project", "pay", project, eva.key.hex, "1", "--yes").expect(1)
    wait_for(lambda: made["key"] in [each["pubkey"] for each in node.find(events.RECORD)])

    node.hints = [relay.url for relay in (*node.relays[1:], new)]
    decide_together(
        valley,
        ["relay", "remove", old.url],
        ["stewards", bor.key.hex, cene.key.hex, dana.key.hex, "--required", "2"],
        ["api", f"http://127.0.0.1:{port}"],
    )
    node.stop()
    old.fail(down=True)
    node.port = port
    node.start()

    # Only the API takes an applicant in at once, and this link names the relay that is gone.
    newcomer = node.wallet()
    code = newcomer.run("join").expect(3, status="waiting")["code"]
    ana.run("heart", "admit", code, "--yes").expect(1)
    dana.ok("heart", "admit", code, "--yes")
    newcomer.pay(eva.key, "12.50").expect(0, status="paid")

    # Eva's wallet has seen none of the six new offices.
    eva.ok("balance").expect(balance="3250")
    relays = {relay["url"]: relay["operator"] for relay in eva.ok("network")["relays"]}
    assert list(relays) == node.hints and relays[new.url] == "The Library"
    assert eva.ok("heart")["params"]["member_limit"] == "1250"
    eva.ok("audit")
    judge(node.chain([new.url]).blocks)

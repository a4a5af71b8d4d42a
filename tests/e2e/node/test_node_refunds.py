"""Refunds between circles that real nodes run."""

from real_node import RATES, Node


def test_a_partners_member_is_refunded_without_a_link(programs, world):
    valley = Node(programs, world.relays())
    harbour = Node(programs, world.relays(), name="Harbour", currency="USD")
    for node, partner in ((valley, harbour), (harbour, valley)):
        node.ok("partner", "add", partner.link, "--limit", "100")
        node.start("--rates", RATES)
    shop, guest = valley.wallet(), harbour.wallet()
    shop.ok("join")
    guest.ok("join")
    note = guest.pay(valley.pay_link(shop.key), "10").expect(0)["note"]
    shop.run("refund", note, "4", "--yes").expect(0, status="paid", to_circle=harbour.id)
    assert valley.call("/partner", {"circle": "0" * 64}) == (400, {"error": "no_partner"})

"""What an operator tells wallets: partners and names; and the practice circles' market."""

from real_node import Node
from world import Key, wait_for


def test_wallets_learn_partners_and_names(programs, world):
    valley = Node(programs, world.relays())
    harbour = Node(programs, world.relays(), name="Harbour", currency="USD")
    tom, mia = Key(), Key()
    valley.ok("signpost", tom.hex, "Old Tom")
    valley.ok("partner", "add", harbour.link, "--limit", "10")
    harbour.ok("signpost", mia.hex, "Old Mia")
    assert "&name=Liam" in valley.ok("invite", "Liam")["link"]
    wallet = programs.wallet(key=Key())
    wallet.add(valley.link)

    def found():
        return [member["key"] for member in wallet.ok("find", "old")["members"]]

    assert found() == [tom.hex, mia.hex]
    assert wallet.ok("find", "clearing")["members"][0]["name"] == "Clearing account"
    valley.ok("signpost", tom.hex)
    valley.ok("partner", "remove", "Harbour")
    assert found() == []


def test_a_made_up_member_answers_with_a_bill(programs):
    practice = programs.start(programs.krog_node, "practice", "--json")
    wallet = programs.wallet(key=Key())
    wallet.add(practice.json()["links"][0])
    (tyre,) = wait_for(lambda: wallet.ok("market", "--partners", "new", "fitted")["listings"])
    assert (tyre["price"], tyre["cost"]) == ("2000", "1844")
    wallet.ok("message", tyre["key"], "A new tyre, please")
    (bill,) = wait_for(lambda: wallet.ok("bills")["bills"])
    assert (bill["bill"]["amount"], bill["bill"]["currency"]) == ("2000", "USD")

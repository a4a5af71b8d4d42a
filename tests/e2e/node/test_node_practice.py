"""`krog-node practice`: what it prints, what its members do, and how it ends."""

import json
import signal
import subprocess
import urllib.parse

import pytest

from real_node import Circle
from world import Key, events, wait_for


def circle_of(link):
    circle = Circle(link, None)
    mirror = json.loads(circle.chain().blocks[0]["content"])["entries"][0]["mirror"]
    circle.mirror = {tag[0]: tag[1:] for tag in mirror}
    circle.port = urllib.parse.urlsplit(circle.mirror["api"][0]).port
    return circle


def leftovers(programs):
    return list((programs.folder / "tmp").iterdir())


@pytest.mark.threads
def test_made_up_members_welcome_pay_back_and_pay_requests(programs):
    command = [str(programs.krog_node), "practice", "--json"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=programs.environment, text=True
    ) as process:
        try:
            ready = json.loads(process.stdout.readline())
            valley, harbour = map(circle_of, ready["links"])
            assert (valley.mirror["currency"], valley.mirror["quorum"]) == (["EUR"], ["3", "4"])
            assert (harbour.mirror["currency"], harbour.mirror["quorum"]) == (["USD"], ["1", "1"])
            assert "Sample" in harbour.mirror["rate_source"][1]
            assert all("made up" in member["name"] for member in ready["members"])
            assert len(valley.find(events.HOME, n=["made"])) == len(ready["members"])

            wallet = programs.wallet(key=Key())
            wallet.add(valley.link)
            wallet.ok("join")
            bakery, shop = (m for m in ready["members"] if m["name"].startswith(("Bakery", "Bike")))
            paid = wallet.pay(bakery["request"]).expect(0, status="paid", amount="350")
            assert paid["confirmed"] >= 3  # the author publishes with the first quorum
            wallet.pay(shop["request"]).expect(0, status="paid", amount="1844", to_amount="2000")
            process.stdin.write(valley.pay_link(wallet.key) + f"&amount=777&ref={'ab' * 8}\n")
            process.stdin.close()

            wait_for(lambda: valley.chain().balance(wallet.key) == -1844 + 111 + 777)
            assert any(
                ["ref", "ab" * 8] in entry["note"]["tags"]
                for entry in valley.chain().of_type("pay")
            )
        finally:
            process.terminate()
    assert process.returncode == 0 and leftovers(programs) == []


def test_ctrl_c_leaves_nothing_behind(programs):
    process = programs.start(programs.krog_node, "practice")
    assert "made up" in process.line()
    assert leftovers(programs)
    process.stop(signal.SIGINT).expect(0)
    assert leftovers(programs) == []


def test_it_ends_with_its_parent(programs):
    parent = programs.start(
        "sh", "-c", '"$0" practice --json --with-parent & wait', programs.krog_node
    )
    assert len(parent.json()["links"]) == 2
    parent.stop(signal.SIGKILL)
    assert leftovers(programs) == []

"""Stewards seat four witnesses, and recover a lost block, with their wallets."""

from councils import Council, Witness
from world import events, wait_for


def test_stewards_seat_witnesses_and_recover_a_lost_block(terminals, programs, world, tmp_path):
    council = Council(programs, world.relays()).open().appoint()
    ana, bor, cene = (programs.wallet(key=key) for key in council.stewards[:3])
    for wallet in ana, bor, cene:
        wallet.add(council.link)
    lost, *others = council.boxes
    spare = Witness(programs, 4)
    for box in *council.boxes, spare:
        council.enlist(box)
    propose = ["heart", "propose", "witnesses", lost.key[:6]]
    ana.run(*propose, ana.key.hex, "--yes").expect(2, error="not_found")
    ana.run(*propose, others[0].key, "--yes").expect(1)
    ana.run("heart", "propose", "recovery", "--yes").expect(1, error="declined")
    seating = ana.ok(*propose, *(box.key for box in others), "--yes")["id"]
    for wallet in bor, cene:
        wallet.ok("heart", "vote", seating, "for", "--yes")
    for box in council.boxes:
        wait_for(lambda: len(council.signers(box)) == 4 and box.ok("status")["signing"], "seats")
    ana.pay(bor.key.hex, "1").expect(0, status="paid")
    network = ana.ok("network")
    assert [each["operator"] for each in network["witnesses"]] == [
        box.operator for box in council.boxes
    ]
    assert sum(each["signed"] for each in network["witnesses"]) >= 3 * network["recent_blocks"] > 0

    height = len(council.ledger().blocks) + 1
    slot = ["h", f"{council.id[:16]}:{height}"]
    for relay in council.relays:
        relay.fail(
            hide=lambda e: (
                (e["kind"], e["pubkey"]) == (events.BLOCK, lost.key) and slot in e["tags"]
            )
        )
    payment = ana.start("pay", bor.key.hex, "2", "--yes", "--timeout", "100")
    lost.await_log(f"Booked block {height} ")
    lost.kill()

    screen = terminals.wallet(ana).expect("Heart").press("v").expect("3 of 4").press("p")
    screen.expect("What do you").press("G", "Enter").expect("New witness").enter(spare.key)
    screen.expect(f"without block {height}", "two ledgers").unlock().expect("Waiting on the relays")

    online = programs.wallet()
    online.ok("key", "watch", bor.key.hex)
    online.add(council.link)
    recovery = online.ok("heart")["proposals"][-1]
    assert (recovery["type"], recovery["booked"], recovery["for"]) == ("recovery", False, 1)
    file = tmp_path / "vote"
    file.write_text(online.ok("prepare", "heart", "vote", recovery["id"], "for").out)
    signed = bor.text("sign", file, "--yes", "--offline").expect(0)
    assert "two ledgers" in signed.err
    file.write_text(signed.out)
    online.ok("send", file).expect(booked=False, **{"for": 2})

    screen = terminals.wallet(cene).expect("awaits your vote").press("v").expect("Your vote?")
    screen.press("y").expect("two ledgers").unlock().expect("3 for").press("Enter")
    screen.expect("Carried out Go on without")
    payment.wait().expect(0, status="paid")
    assert council.signers(others[0])[0] == spare.key

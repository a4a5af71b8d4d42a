"""All that a circle publishes beside its ledger, through the write policy of four real boxes."""

from councils import Council
from world import Key, events, wait_for

DELETION, WRAP, INBOX, TITLE, LISTING, REFERENCE = 5, 1059, 10050, 30078, 30402, 43921


def test_a_circle_lives_on_boxes_alone(programs):
    council = Council(programs).open()
    first, second, _, last = council.boxes
    wallets = [programs.wallet(key=key) for key in council.stewards]
    ana, bor, cene, dana = wallets
    for wallet in wallets:
        wallet.add(council.link)
    council.appoint()
    first.ok("status").expect(next="witness")
    council.seat(council.boxes)

    def held_by(box, kind, **tags):
        return council.find(kind, [box.url], **tags)

    def decide(proposal, *stewards):
        for steward in stewards:
            steward.ok("heart", "vote", proposal["id"], "for", "--yes")

    # A steward's invitation, a name, and a project with its title.
    eva = programs.wallet(key=Key())
    eva.add(ana.ok("heart", "invite", "Eva", "--limit", "70", "--yes")["link"])
    eva.ok("join")
    eva.ok("name", "Eva Kos")
    decide(eva.ok("project", "propose", "A bench", "5", "--yes"), ana, bor, cene)
    assert [each["title"] for each in dana.ok("projects")["projects"]] == ["A bench"]

    # The signpost, listings, a deletion, and messages both ways.
    first.ok("signpost", cene.key.hex, "Old Cene")
    assert [each["key"] for each in bor.ok("find", "cene")["members"]] == [cene.key.hex]
    eva.ok("offer", "Eggs", "--price", "2")
    eva.ok("listing", "remove", eva.ok("want", "A ladder")["id"])
    assert [each["title"] for each in bor.ok("market").expect(relays=4)["listings"]] == ["Eggs"]
    bor.ok("message", eva.key.hex, "Six, please")
    eva.ok("messages")
    eva.ok("message", bor.key.hex, "Tomorrow")
    anew = programs.wallet(key=bor.key)
    anew.add(council.link)
    texts = sorted(each["text"] for each in anew.ok("messages")["messages"])
    assert texts == ["Six, please", "Tomorrow"]

    # With no API to call, a note, a leaving and a stranger's request wait on the relays.
    first.kill()
    council.hints = council.hints[1:]
    wait_for(lambda: bor.pay(eva.key.hex, "2", "--once", "eggs").code == 0, "the payment")
    heir = programs.wallet(key=Key())
    heir.add(council.link)
    heir.run("join", "--replacing", dana.key.hex).expect(3)
    assert heir.key.hex in {act["pubkey"] for act in held_by(last, events.ACT, t=["join"])}
    assert eva.run("leave", "--yes").code in (0, 3)
    wait_for(lambda: council.chain().of_type("leave"), "Eva's leaving")
    first.start()
    wait_for(lambda: held_by(last, REFERENCE), "Eva's reference")

    # The stewards' votes on a lost block can't be booked, and are kept.
    lost = ["block", str(10**6), "ab" * 32, first.key]
    assert [second.offer(act) for act in council.motion("recovery", lost)] == [""] * 3

    # All of it reaches a box that starts empty.
    last.wipe()
    last.ok("host", council.link).expect(filled=True)
    last.start()
    kinds = (TITLE, events.PROFILE, REFERENCE, events.ACT, LISTING, DELETION, INBOX)
    for kind, tags in [*((kind, {}) for kind in kinds), (WRAP, {"p": [bor.key.hex]})]:
        had, has = ({e["id"] for e in held_by(box, kind, **tags)} for box in (second, last))
        assert had and had <= has, kind

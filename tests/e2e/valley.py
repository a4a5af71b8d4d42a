"""A real node whose circle has a Heart."""

from real_node import Node
from world import wait_for


class Valley:
    """Ana, Bor and Cene are stewards, of whom two decide; Dana and Eva are members."""

    def __init__(self, programs, world, notice=1, founder=None):
        ours = programs.krog_node
        programs.krog_node = founder or ours
        self.node = Node(programs, world.relays(), closed=True)
        self.wallets = [self.node.wallet() for _ in range(5)]
        self.ana, self.bor, self.cene, self.dana, self.eva = self.wallets
        for wallet in self.wallets:
            self.node.ok("admit", wallet.key.hex)
        programs.krog_node = ours
        self.node.start()
        stewards = [wallet.key.hex for wallet in self.wallets[:3]]
        self.node.ok("heart", "appoint", *stewards, "--required", 2, "--notice", notice)

    def status(self, proposal):
        listed = self.cene.ok("heart")["proposals"]
        return next(each["status"] for each in listed if each["id"] == proposal)

    def decide(self, *words):
        proposal = self.ana.ok("heart", "propose", *words, "--yes")
        proposal.expect(status="open", against=0, due=None, **{"for": 1})
        return self.carry(proposal["id"], self.bor)

    def carry(self, proposal, *stewards):
        for steward in stewards:
            steward.ok("heart", "vote", proposal[:8], "for", "--yes")
        wait_for(lambda: self.status(proposal) != "notice", "the notice to end")
        assert self.status(proposal) == "done"
        return proposal

    def fund(self, lead, title, amount):
        proposal = lead.ok("project", "propose", *title.split(), amount, "--yes")
        return self.carry(proposal.expect(**{"for": 0})["id"], self.ana, self.bor)

    def balance(self, account):
        return self.node.chain().balance(account)

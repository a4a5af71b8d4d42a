"""The Heart (section 13): the steps of acts and of decisions."""

import collections
import dataclasses
import hashlib

from . import events
from .accounts import LARGEST, Refused, column
from .acts import BOUNDS, Act
from .mirror_rules import MirrorRules, flat, relay_named

MONTH = 2592000
_WITH_NOTICE = set(
    "rekey close fee relay_change api stewards set circle_key_change witnesses".split()
)
_PROPOSALS = _WITH_NOTICE | {"project_propose", "project_end", "limit", "partner", "recovery"}
_OF_STEWARDS = _PROPOSALS - {"project_propose"} | {"admit", "invite", "withdraw", "vote"}
_FEE_PAYERS = 80


@dataclasses.dataclass
class Invitation:
    limit: int = 0
    opening: int = 0
    until: int = 0
    steward: str = None
    end: str = None  # the refusal, once it is spent


@dataclasses.dataclass
class Proposal:
    act: Act
    expiry: int
    status: str = "open"
    votes: dict = dataclasses.field(default_factory=dict)  # steward: whether for
    voted_at: dict = dataclasses.field(default_factory=dict)
    due: int = None
    deadline: int = None  # None once it is over
    started: int = None  # a fee's first block
    last_payer: bytes = b""

    @property
    def waits_for_others(self):
        """Whether relays or witnesses must get ready, so that it is taken out of turn."""
        return self.act.operator is not None or self.act.type == "witnesses"


def _path(key):
    return hashlib.sha256(key.encode()).digest()


def _are_few(stewards, required, witnesses):
    return witnesses > 1 and (stewards < 4 or required == stewards)


def has_majority(stewards, required):
    return len(set(stewards)) == len(stewards) <= 31 and required <= len(stewards) < 2 * required


class HeartRules(MirrorRules):
    def __init__(self):
        super().__init__()
        self.acts = set()  # ids, and the (project, salt) of each project_pay
        self.last_act = {}  # steward: its date
        self.grants = collections.defaultdict(list)  # steward: (at, limit)
        self.fees = []  # (at, amount)
        self.invitations = {}
        self.partners = {}  # circle id: (genesis digest, limit, …)
        self.proposals = {}
        self.projects = {}  # the id of an open one: its proposer
        self.retired = {}  # key: the one that replaced it, or None
        self.barred, self.named_apis, self.deputy_at = set(), {}, None

    def begin(self, at):
        super().begin(at)
        self.roles = None  # (mirror, params), once this block has booked them
        self.fee_step = None  # "started" or "fee", likewise
        self.recovery = None  # its Proposal, likewise

    @property
    def circle(self):
        return self.listed("d")[0]

    def heir(self, key):
        while self.retired.get(key):
            key = self.retired[key]
        return key

    def holds(self, project):
        return self[f"project:{project}"].balance

    def _of_late(self, dated):
        return sum(amount for at, amount in dated if at > self.at - MONTH)

    # Acts

    def act(self, act):
        self.need(act.is_signed(), "unsigned")
        self.need(act.circle == self.circle, "wrong_circle")
        self.need(act.id not in self.acts, "repeat")
        self.need(act.created_at - 60 <= self.at, "early")
        life = self.params["act_ttl_s"] if self.governed else 259200
        self.need(self.at <= min(act.created_at + life, act.expires or self.at), "expired")
        self.need(self.governed or act.type == "leave", "not_governed")
        if act.type in _OF_STEWARDS:
            self.need(act.author in self.stewards, "not_steward")
            self.need(act.created_at >= self.last_act.get(act.author, 0), "out_of_order")
            self.last_act[act.author] = act.created_at
        self.need(act.type == "join" or self.is_member(act.author), "not_member")
        is_on_recovery = self.recovery and (act.type, act.subject) == ("vote", self.recovery.act.id)
        self.need(is_on_recovery or not self.recovery, "more than a recovery")
        self.acts.add(act.id)
        getattr(self, "_propose" if act.type in _PROPOSALS else f"_{act.type}")(act)

    def _grant(self, act):
        left = int(self.params["steward_budget"]) - self._of_late(self.grants[act.author])
        self.need(act.limit <= max(left, 0), "over_budget")
        self.grants[act.author].append((self.at, act.limit))

    def _admit(self, act):
        self.need(not self.is_member(act.key), "is_member")
        self.need(act.key not in self.retired, "key_used")
        self._grant(act)
        self.enter_membership("join", act.key, act.limit, act=act.event)
        self.touch("origin")

    def _invite(self, act):
        self.need(act.invite not in self.invitations, "key_used")
        self.need(self.at <= act.until <= act.created_at + 31622400, "out_of_bounds")
        self._grant(act)
        self.invitations[act.invite] = Invitation(act.limit, 0, act.until, act.author)
        self._record(act)

    def _spend_invitation(self, act, end):
        self.need(act.invite in self.invitations, "invitation_unknown")
        invitation = self.invitations.setdefault(act.invite, Invitation(until=self.at))
        self.need(not invitation.end, invitation.end)
        self.need(invitation.steward in (None, *self.stewards), "invitation_withdrawn")
        self.need(self.at <= invitation.until, "invitation_expired")
        invitation.end = end
        return invitation

    def _withdraw(self, act):
        self._spend_invitation(act, "invitation_withdrawn")
        self._record(act)

    def _join(self, act):
        key = act.author
        if not act.invite:
            is_new = key not in self.accounts and not act.replacing
            self.need(self.params["open"] == 1 and is_new, "not_admitted")
            self.enter_membership("join", key, 0, act=act.event)
            return
        invitation = self._spend_invitation(act, "invitation_used")
        self.need(invitation.opening == (act.opening or 0), "wrong_opening")
        self.need(key not in self.retired, "key_used")
        self.need(act.opening or not self.is_member(key), "is_member")
        kind, limit = "join", invitation.limit
        if self.is_member(key):
            kind, limit = "limit", max(limit, self[key].limit)
        self.enter_membership(kind, key, limit, act=act.event, invite=act.invite)
        if act.opening:
            self.enter("opening", ("origin", key, act.opening), key=key, act=act.event)
        self.touch("origin")

    def _leave(self, act):
        key, account = act.author, self[act.author]
        self.need(key not in self.stewards, "is_steward")
        self.need(not account.open_legs, "open_leg")
        self.need(account.balance >= 0, "has_debt")
        self.need(max(account.balance, 0) == act.amount, "wrong_credit")
        self.enter("resign", (key, "reserve", account.balance), key=key, act=act.event)
        counts = {"published": account.published, "took_part": len(account.took_part)}
        self.enter("reference", key=key, joined=account.joined[1], **counts)
        self.enter_membership("leave", key)

    def _need_lead(self, act):
        self.need(act.subject in self.projects, "no_project")
        self.need(self.heir(self.projects.get(act.subject, act.author)) == act.author, "not_yours")

    def _project_pay(self, act):
        self.need((act.subject, act.salt) not in self.acts, "duplicate")
        self._need_lead(act)
        self.need(self.holds(act.subject) >= act.amount, "project_short")
        self.need(self.is_member(act.key), "unknown_receiver")
        self.acts.add((act.subject, act.salt))
        self._record(act, "project_pay", (f"project:{act.subject}", act.key, act.amount))
        if act.subject not in self[act.key].took_part[-100:]:
            self[act.key].took_part += (act.subject,)

    def _project_close(self, act):
        self._need_lead(act)
        self._record(act, "project_close", self._wind_up(act.subject))

    def _wind_up(self, project):
        self.projects.pop(project, None)
        return f"project:{project}", "reserve", self.holds(project)

    def _record(self, act, kind="act", *moves):
        self.enter(kind, *moves, act=act.event)
        self.touch("origin")

    # Votes

    def _propose(self, act):
        is_recovery = act.type == "recovery"
        self.need(not is_recovery or (act.height, self.entries) == (self.height, []), "not_stalled")
        why = self._failure(act)
        self.need(why in (None, "reserve_short"), why)
        is_project = act.type == "project_propose"
        alike = [
            each.act.author
            for each in self.proposals.values()
            if each.deadline is not None and (each.act.type == "project_propose") == is_project
        ]
        self.need(is_recovery or alike.count(act.author) < (3 if is_project else 20), "too_many")
        is_vouched_for = self[act.author].limit or act.author in self.stewards
        self.need(not is_project or len(alike) < (100 if is_vouched_for else 50), "too_many")
        self[act.author].published += is_project
        expiry = self.at + self.params["vote_ttl_s"]
        proposal = self.proposals[act.id] = Proposal(act, expiry, deadline=expiry + 1)
        if is_recovery:
            self.recovery = proposal
        self._record(act)
        if act.author in self.stewards:
            self._cast(proposal, act, True)

    def is_live(self, proposal):
        if proposal.status == "open":
            return self.at <= proposal.expiry
        return proposal.status == "notice" and not proposal.started

    def _live_proposal(self, act):
        if act.subject not in self.proposals:
            raise Refused("no_proposal")
        self.need(self.is_live(self.proposals[act.subject]), "voting_over")
        return self.proposals[act.subject]

    def _vote(self, act):
        proposal = self._live_proposal(act)
        self.need(act.created_at > proposal.voted_at.get(act.author, -1), "out_of_order")
        self._record(act)
        self._cast(proposal, act, act.vote == "for")

    def _object(self, act):
        proposal = self._live_proposal(act)
        self.need((proposal.act.type, proposal.act.key) == ("rekey", act.author), "not_yours")
        proposal.status, proposal.deadline = "stopped", None
        self._record(act)

    def _cast(self, proposal, act, is_for):
        proposal.votes[act.author], proposal.voted_at[act.author] = is_for, act.created_at
        self._count(proposal, int(self.listed("stewards_required")[0]))

    def _count(self, proposal, required):
        votes = list(proposal.votes.values())
        passes = votes.count(True) >= required
        if proposal.act.type in ("witnesses", "recovery"):
            passes = passes and len(votes) >= 3 and all(votes)
        if proposal.status == "open" and passes:
            notice = self.params["change_notice_s"] if proposal.act.type in _WITH_NOTICE else 0
            proposal.status, proposal.due = "notice", self.at + notice
            grace = self.params["vote_ttl_s"] + 1 if proposal.waits_for_others else 0
            proposal.deadline = proposal.due + grace
        elif votes.count(False) >= required if proposal.status == "open" else not passes:
            proposal.status, proposal.deadline = "stopped", None

    # Decisions

    def next_due(self):
        """The proposal whose turn it is, if its deadline has come."""
        waiting = [each for each in self.proposals.values() if each.deadline is not None]
        first = min(waiting, key=lambda each: each.deadline, default=None)
        return first if first and first.deadline <= self.at else None

    def may_decide(self):
        return not self.roles and self.fee_step != "started"

    def decide(self, proposal):
        act = proposal.act
        is_filled = (
            proposal.waits_for_others and proposal.status == "notice" and proposal.due <= self.at
        )
        if self.recovery:
            self.need(proposal is self.recovery and proposal.status == "notice", "not_passed")
        else:
            self.need(proposal is self.next_due() or is_filled, "not due")
        self.need(self.may_decide(), "a decision after roles or the start of a fee")
        if proposal.started and (payers := self._payers(proposal)):
            self.need(not self.fee_step, "two steps of a fee")
            self.enter("fee", *((key, "reserve", act.amount) for key in payers), proposal=act.id)
            self.fee_step, proposal.last_payer = "fee", _path(payers[-1])
            return
        result, why = "done", None
        if proposal.status == "open" and "not due" not in self.waived:
            result = "expired"
        elif proposal.waits_for_others and proposal.deadline <= self.at:
            result, why = "failed", "not_ready" if act.type == "witnesses" else "not_filled"
        elif not proposal.started and (why := self._failure(act)):
            result = "failed"
        elif act.type == "fee" and not proposal.started:
            result = "started"
        self.enter("decision", proposal=act.id, result=result, **({"why": why} if why else {}))
        self.touch("origin")
        if result == "started":
            self.fee_step, proposal.started, proposal.deadline = result, self.height, 0
            self.fees.append((self.at, act.amount))
            return
        proposal.status, proposal.deadline = result, None
        if result == "done":
            self._carry_out(act)

    def _payers(self, fee):
        payers, amount = [], fee.act.amount
        for key in sorted(filter(self.is_member, self.accounts), key=_path):
            if len(payers) == _FEE_PAYERS:
                break
            if (
                _path(key) > fee.last_payer
                and self[key].joined[0] <= fee.started
                and self[key].balance - amount >= -LARGEST
                and self["reserve"].balance + amount * (len(payers) + 1) <= LARGEST
            ):
                payers.append(key)
        return payers

    def _failure(self, act):
        """Why the proposal couldn't be carried out now, or None."""
        key, reasons = act.key, []
        office = self._office_after(act)
        bad_office = ("bad_office", office and not self._may_adopt(office[0]))
        signers = {tag[1]: tag[2] for tag in events.tags_named(self.mirror, "signer") if not tag[4]}
        heart = len(self.stewards), int(self.listed("stewards_required")[0])
        no_offer = any(len(seat) == 3 and signers.get(seat[0]) != seat[1] for seat in act.seats)
        match act.type:
            case "witnesses":
                first, _, api, *_ = act.seats[0] if act.seats else (None, None, None)
                leads = api or [first] == self.listed("proposer")
                reasons = [
                    ("few_stewards", heart[0] < 3 or _are_few(*heart, len(act.seats))),
                    ("no_offer", no_offer),
                    ("bad_witnesses", not leads or bad_office[1]),
                ]
            case "recovery":
                is_stuck = not act.seats and not signers.keys() - self.barred - {key}
                is_seated = any(seat[0] in signers for seat in act.seats)
                reasons = [
                    ("few_stewards", heart[0] < 3),
                    ("no_offer", no_offer),
                    ("bad_witnesses", key not in signers or is_stuck or is_seated or bad_office[1]),
                ]
            case "project_propose":
                reasons = [
                    ("not_member", not self.is_member(self.heir(act.author))),
                    ("reserve_short", self["reserve"].balance < act.amount),
                ]
            case "project_end":
                account = f"project:{act.subject}"
                reasons = [
                    ("no_project", act.subject not in self.projects),
                    ("overflow", not self.fits(account, "reserve", self[account].balance)),
                ]
            case "limit":
                reasons = [("not_member", not self.is_member(key))]
            case "partner":
                reasons = [
                    ("wrong_circle", act.partner == self.circle),
                    ("no_partner", not act.genesis and act.partner not in self.partners),
                ]
            case "rekey":
                reasons = [
                    ("key_used", act.new_key == key or act.new_key in self.retired),
                    bad_office,
                    ("not_member", not self.is_member(key)),
                    ("key_used", act.new_key in self.accounts),
                ]
            case "close":
                reasons = [
                    ("is_steward", key in self.stewards),
                    ("not_member", not self.is_member(key)),
                    ("overflow", not self.fits(key, "reserve", self[key].balance)),
                ]
            case "fee":
                most = int(self.params["member_limit"]) // 10
                reasons = [("over_fee", self._of_late(self.fees) + act.amount > most)]
            case "relay_change":
                listed = relay_named(act.url) in map(relay_named, self.listed("relay"))
                reasons = [("bad_office", not act.operator and not listed), bad_office]
            case "api" | "circle_key_change":
                reasons = [bad_office]
            case "stewards":
                reasons = [
                    ("no_majority", not has_majority(act.stewards, act.required)),
                    ("few_stewards", _are_few(len(act.stewards), act.required, len(signers))),
                    bad_office,
                    ("not_member", not all(map(self.is_member, act.stewards))),
                ]
            case "set":
                least, most = BOUNDS[act.name]
                reasons = [("out_of_bounds", not least <= act.value <= most), bad_office]
        return next((why for why, holds in reasons if holds and why not in self.waived), None)

    def _carry_out(self, act):
        key, account = act.key, self[act.key]
        match act.type:
            case "project_propose":
                self.projects[act.id] = act.author
                grant = ("reserve", f"project:{act.id}", act.amount)
                self.enter("project_open", grant, proposal=act.id)
            case "project_end":
                self.enter("project_end", self._wind_up(act.subject), proposal=act.id)
            case "limit":
                self.enter_membership("limit", key, act.limit)
            case "partner" if act.genesis:
                self.partners[act.partner] = (act.genesis, act.limit)
            case "partner":
                del self.partners[act.partner]
            case "rekey":
                new = act.new_key
                self.enter_membership("join", new, account.limit)
                for name in ("joined", "published", "took_part"):
                    setattr(self[new], name, getattr(account, name))
                self.grants[new] = self.grants.pop(key, [])
                self.enter("rekey", (key, new, account.balance), key=key, to=new, proposal=act.id)
            case "close":
                self.enter("close", (key, "reserve", account.balance), key=key, proposal=act.id)
            case "api" if self.listed("proposer")[0] in self.named_apis:
                self.named_apis[self.listed("proposer")[0]] = act.url
            case "recovery":
                self.barred.add(key)
                self.named_apis.pop(key, None)
        for witness, _, api, *_ in act.seats:
            self.barred.discard(witness)
            self.named_apis.pop(witness, None)
            self.named_apis.update({witness: api} if api else {})
        if act.type in ("rekey", "close"):
            self.enter_membership("leave", key)
            self.retired[key] = act.new_key
        if office := self._office_after(act):
            self.enter_roles(*office)

    def deputise(self, key):
        self.need(self.may_decide() and not self.recovery, "steps out of order")
        tags = self._tidied()
        is_other = [key] != self.listed("proposer") and key in (seat[0] for seat in tags["signer"])
        self.need(is_other and key in self.named_apis, "no_authority")
        self.need(self.deputy_at is None or self.at >= self.deputy_at + 86400, "deputy_today")
        self.deputy_at = self.at
        self._make_proposer(tags, key, self.named_apis.get(key))
        self.enter_roles(flat(tags), self.params)

    def enter_roles(self, mirror, params):
        self.need(not self.roles, "two roles entries")
        self.roles = (mirror, params)
        self.enter("roles", mirror=mirror, params=params)
        if "change_notice_s" not in params:
            return
        self.touch("origin")
        stewards = column(mirror, "steward")
        for proposal in filter(self.is_live, self.proposals.values()):
            proposal.votes = {key: vote for key, vote in proposal.votes.items() if key in stewards}
            self._count(proposal, int(column(mirror, "stewards_required")[0]))

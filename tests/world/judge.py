"""The simulation's invariants: what a wallet says, held against the true ledgers."""

import collections
import signal
from typing import NamedTuple

from .loop import on_loop

OPEN = ("pending", "booked", "held")
_EXITS = {"paid": 0, "refused": 1, "expired": 1, "returned": 1, **dict.fromkeys(OPEN, 3)}
_FINAL_COPIES = 3
_PRICE_STEP = 10  # wide enough that a conversion's rounding can't blur two orders


class Order(NamedTuple):
    """One intended payment. Its price names it in the ledger, whatever salt the wallet uses."""

    number: int
    payer: object
    circle: object
    receiver: object

    def arguments(self):
        price = self.number * _PRICE_STEP
        return [
            self.circle.pay_link(self.receiver),
            f"{price // 100}.{price % 100:02}",
            "--once",
            f"t{self.number}",
        ]


def _is_final(circle, height):
    return sum(relay.holds(circle.block(height).event) for relay in circle.relays) >= _FINAL_COPIES


def _final_tip(circle):
    return next(
        block for block in reversed(circle.ledger.blocks) if _is_final(circle, block.height)
    )


class Judge:
    """Judges the payers of one circle."""

    def __init__(self, circle):
        self._circle = circle
        self._orders = {}
        self._verdicts = {}  # note id: the last status that wasn't open
        self._counts = collections.Counter()
        self._is_lying, self._lies = False, 0

    def expect(self, order):
        self._orders[order.number] = order

    def relays_lie(self, circle, is_lying):
        if circle is self._circle:
            self._is_lying = is_lying
            self._lies += is_lying

    @on_loop
    def snapshot(self):
        """What `balance` needs to know of the time before the command."""
        return _final_tip(self._circle).height, None if self._is_lying else self._lies

    @on_loop
    def balance(self, key, before, result):
        final_height, lies = before
        status = result["status"]
        assert result.code == {"proven": 0, "stale": 3, "unknown": 3}.get(status), (
            f"a wrong status: {result}"
        )
        if status != "unknown":
            truth = self._circle.balance(key, result["height"])
            assert result["balance"] == str(truth), f"the true balance was {truth}: {result}"
        # Relays that withhold blocks can make the past look like the present; silent ones can't.
        if status == "proven" and lies == self._lies:
            assert result["height"] >= final_height, (
                f"block {final_height} was final before: {result}"
            )
        self._counts[f"balances {status}"] += 1

    @on_loop
    def payment_command(self, order, result):
        if result.code == -signal.SIGKILL:
            return
        status = result.json.get("status")
        assert result.code == _EXITS[status] if status else result.code in (1, 3), (
            f"a wrong exit status: {result}"
        )
        if result.json.get("note"):
            self.payment(result.json)
            note = self._circle.node.notes.get(result["note"])
            assert not note or note.to_amount // _PRICE_STEP == order.number, (
                f"another order's note: {result}"
            )
        else:
            assert status != "paid", f"paid without a note: {result}"

    @on_loop
    def payment(self, payment):
        circle, status, note_id = self._circle, payment["status"], payment["note"]
        out = circle.ledger.booking(note_id, "pay", "xout")
        if status in ("paid", "returned", "booked", "held"):
            assert out and out.height == payment["height"], f"not booked at that height: {payment}"
        if status == "paid":
            assert _is_final(circle, out.height), f"paid, but not final: {payment}"
            assert out.type == "pay" or self._has_arrived(out.note, payment), (
                f"paid without a final xin: {payment}"
            )
        elif status == "returned":
            undone = circle.ledger.booking(note_id, "xundo")
            assert undone and _is_final(circle, undone.height), (
                f"returned without a final xundo: {payment}"
            )
        elif status in ("expired", "refused"):
            assert not out, f"called dead, but booked: {payment}"
            note = circle.node.notes.get(note_id)
            assert not note or self._is_dead(note), (
                f"called dead while it could be booked: {payment}"
            )
        if status not in OPEN:
            self._verdicts[note_id] = status

    @on_loop
    def close(self):
        """The checks that need the whole run; gives the counts."""
        ledger = self._circle.ledger
        booked = collections.Counter(
            each.note.to_amount // _PRICE_STEP for each in ledger.salts.values()
        )
        for number, times in booked.items():
            assert times == 1, f"token t{number} was booked {times} times"
        for booking in ledger.salts.values():
            note, order = booking.note, self._orders[booking.note.to_amount // _PRICE_STEP]
            assert (note.payer, note.receiver) == (
                order.payer.hex,
                order.receiver.hex,
            ), f"not as ordered: {order}"
            verdict = self._verdicts.get(note.id)
            assert verdict in (
                "paid",
                "returned",
            ), f"note {note.id} is booked, and its verdict is {verdict}"
        self._counts.update(f"notes {status}" for status in self._verdicts.values())
        self._counts.update(tokens=len(self._orders), blocks=ledger.tip.height)
        return self._counts

    def _has_arrived(self, note, payment):
        other = self._circle.world.circles[note.to_circle]
        arrival = other.ledger.booking(note.id, "xin")
        return (
            arrival and arrival.height == payment["to_height"] and _is_final(other, arrival.height)
        )

    def _is_dead(self, note):
        rival = self._circle.ledger.salts.get((note.payer, note.salt))
        return _final_tip(self._circle).at > note.expires or (
            rival and _is_final(self._circle, rival.height)
        )

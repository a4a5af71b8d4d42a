"""Assertions that hold a wallet's answers against the true ledger."""

from world.relay import REMOTE_TEXT

OPEN = ("pending", "booked", "held")
DEAD = ("expired", "refused")


def assert_proven(wallet, circle, **how):
    """`krog balance` proves the true balance at the true tip."""
    __tracebackhide__ = True
    result = wallet.run("balance", **how)
    assert_nothing_remote(result)
    return result.expect(
        0, status="proven", balance=str(circle.balance(wallet.key)), height=circle.tip.height
    )


def assert_true_at_its_height(result, circle, key):
    """Whatever its status, a balance never shows a figure that the ledger didn't have."""
    __tracebackhide__ = True
    assert_nothing_remote(result)
    assert result.code == {"proven": 0, "stale": 3, "unknown": 3}.get(result["status"]), result
    if result["status"] == "unknown":
        assert result["balance"] is None, result
    else:
        assert result["balance"] == str(circle.balance(key, result["height"])), result


def assert_nothing_remote(result):
    __tracebackhide__ = True
    assert REMOTE_TEXT.split()[0] not in result.out + result.err, result


def assert_nothing_signed(wallet, circle):
    __tracebackhide__ = True
    assert not circle.node.notes
    assert wallet.ok("payments")["payments"] == []


def patiently(wallet, *arguments, until, **how):
    """Runs a repeatable command that can only time out, allowing it longer until `until(result)`.

    A fast machine waits a second, and a slow one still gets far enough.
    """
    __tracebackhide__ = True
    for seconds in (1, 2, 4, 8, 16):
        result = wallet.run(*arguments, "--timeout", seconds, **how)
        if until(result):
            return result
    raise AssertionError(f"never got there: {result}")


def has_status(*statuses):
    return lambda result: result.json.get("status") in statuses


def only_payment(wallet, **how):
    (payment,) = wallet.ok("payments", **how)["payments"]
    return payment

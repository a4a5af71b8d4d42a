"""The sparse Merkle tree over the accounts' lines. Versions share their unchanged nodes."""

from hashlib import sha256
from typing import NamedTuple

from .events import canonical

_EMPTY = bytes(32)


class _Leaf(NamedTuple):
    hash: bytes
    path: bytes
    value: bytes
    line: dict


class _Branch(NamedTuple):
    hash: bytes
    left: tuple
    right: tuple


def _leaf(line):
    path = sha256(line["acct"].encode()).digest()
    value = sha256(canonical(line).encode()).digest()
    return _Leaf(sha256(b"\0" + path + value).digest(), path, value, line)


def _hash(node):
    return node.hash if node else _EMPTY


def _bit(path, depth):
    return path[depth >> 3] >> (7 - (depth & 7)) & 1


def _insert(node, leaves, depth):
    if type(node) is _Leaf:
        if all(leaf.path != node.path for leaf in leaves):
            leaves = leaves + [node]
        node = None
    if node is None and len(leaves) == 1:
        return leaves[0]
    sides = ([], [])
    for leaf in leaves:
        sides[_bit(leaf.path, depth)].append(leaf)
    left, right = (node.left, node.right) if node else (None, None)
    left = _insert(left, sides[0], depth + 1) if sides[0] else left
    right = _insert(right, sides[1], depth + 1) if sides[1] else right
    return _Branch(sha256(b"\1" + _hash(left) + _hash(right)).digest(), left, right)


class Tree:
    """One immutable version of the tree."""

    def __init__(self, top=None):
        self._top = top
        self.root = _hash(top).hex()

    def updated(self, lines):
        return Tree(_insert(self._top, [_leaf(line) for line in lines], 0)) if lines else self

    def proof(self, account, height):
        path = sha256(account.encode()).digest()
        node, siblings = self._top, []
        while type(node) is _Branch:
            goes_right = _bit(path, len(siblings))
            siblings.append(_hash(node.left if goes_right else node.right).hex())
            node = node.right if goes_right else node.left
        proof = {"height": height, "line": None, "other": None, "siblings": siblings}
        if node and node.path == path:
            proof["line"] = node.line
        elif node:
            proof["other"] = {"path": node.path.hex(), "value": node.value.hex()}
        return proof

"""A second implementation of the circle protocol, with faults, for testing Krog from outside.

It is written from doc/protocol.md and shares no code with src/. tests/README.md shows its use.
"""

from .circle import Circle, World
from .keys import Key
from .programs import PASSPHRASE, Programs, Wallet, wait_for
from .relay import Relay

__all__ = ["PASSPHRASE", "Circle", "Key", "Programs", "Relay", "Wallet", "World", "wait_for"]

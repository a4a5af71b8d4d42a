"""A quick set of the simulation; world/simulation.py runs any seed and size."""

import pytest

from world.simulation import Simulation


@pytest.mark.parametrize("seed", [1, 2])
def test_random_faults(world, programs, seed):
    counts = Simulation(world, programs, seed).run(payments=40, payers=4)
    notes = sum(count for name, count in counts.items() if name.startswith("notes"))
    assert notes >= 40 and counts["notes paid"] > 0 and counts["balances proven"] >= 8

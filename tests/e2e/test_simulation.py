"""A quick set of the simulation; world/simulation.py runs any seed and size."""

import pytest

from world.simulation import Simulation


@pytest.mark.parametrize("seed", [1, 2])
def test_random_faults(world, programs, seed):
    counts = Simulation(world, programs, seed).run(payments=48, payers=4)
    assert counts["tokens"] == 48 and counts["balances proven"] >= 8

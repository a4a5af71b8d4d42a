"""Fixtures for the end-to-end tests; tests/README.md describes them."""

import os

import pytest

from terminal import terminals  # noqa: F401
from treasury import treasury  # noqa: F401
from world import Programs, World
from world.tls import Authority

for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--every", type=int, default=1, help="run only one test in so many")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]
    items[:] = items[:: config.getoption("--every")]


@pytest.fixture
def world():
    with World() as made:
        yield made


@pytest.fixture
def programs(tmp_path, world):
    """Asks for `world` so that the programs end before the servers that they talk to."""
    made = Programs(tmp_path)
    yield made
    made.close()


@pytest.fixture
def authority(tmp_path, world, programs):
    """A test CA that the programs trust. Servers made from now on use TLS."""
    made = Authority(tmp_path / "authority")
    world.tls = made.context()
    programs.environment["SSL_CERT_FILE"] = str(made.file)
    return made


@pytest.fixture
def circle(world):
    """Valley Circle: EUR, four witnesses, four relays, a limit of 500.00."""
    return world.circle()


@pytest.fixture
def harbour(world):
    """Harbour Circle: USD, one witness, four other relays."""
    return world.circle("Harbour Circle", "USD", witnesses=1)


@pytest.fixture
def bor(circle):
    """The Key of another member of `circle`."""
    return circle.member()


@pytest.fixture
def wallet(programs, circle):
    """A member of `circle`, whose home has the key and the circle."""
    return programs.wallet(circle)

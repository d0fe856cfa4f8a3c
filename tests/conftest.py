import os

import numpy as np
import pytest
from hypothesis import settings

from hairline.detection.model import load_model
from tests.browser import App, chromium, served
from tests.walls import jagged, save, wall

# Tests run side by side, and PyTorch's threads would spin while they wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    # One of the two longest starts first, or both could end up last and on one worker.
    items.sort(key=lambda item: item.path.name != "test_controls_phone.py")
    for item in items:
        if not ("browser" in item.fixturenames or item.get_closest_marker("slow")):
            item.add_marker("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def model():
    return load_model(provider="cpu")


@pytest.fixture(scope="module")
def browser():
    with chromium() as each:
        yield each


@pytest.fixture
def url(tmp_path):
    with served(tmp_path, "app", "--web") as address:
        yield address


@pytest.fixture
def app(browser, url):
    opened = App(browser, url)
    yield opened
    opened.page.close()


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A labelled set called walls, with its three splits."""
    root = tmp_path_factory.mktemp("data")
    for seed, split in enumerate(["train"] * 4 + ["val", "test"]):
        pixels, mask = wall([jagged((10, 40 + 20 * seed), (250, 150), 2 + seed % 3, seed)], (256, 192))
        save(root / f"walls/{split}/images/{seed}.jpg", pixels)
        save(root / f"walls/{split}/masks/{seed}.png", mask)
    return root

from importlib.util import find_spec

import pytest

# The `test` extra leaves these packages out on systems for which they have no wheels.
collect_ignore_glob = [] if find_spec("supersuit") else ["test_learning.py"]
if not find_spec("stable_baselines3"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(autouse=True)
def one_thread():
    """Torch's threads only slow small networks down, and compete with other test workers."""
    pytest.importorskip("torch").set_num_threads(1)

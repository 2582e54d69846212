"""The kernels' own tests again, with every index checked, on a checked heap, beside a thread that
allocates. They compile once more for this, so it takes minutes: `make test-memory`."""

import pytest

from support.apart import run_apart
from support.heap import HEAP_CHECKS

SUITES = {
    "kinematics": ["kinematics", "--ignore=kinematics/test_node.py"],
    "motion": [
        "motion",
        "programs/test_playback.py",
        "programs/test_teaching.py",
        "--ignore=motion/test_warm_up.py",
    ],
    "controller": [
        f"controller/test_{name}.py"
        for name in ("link", "loops", "paths", "plant", "following", "truth", "feed_forward")
    ],
    "threads": ["memory/test_threads.py"],
}


@pytest.mark.parametrize("suite", SUITES)
def test_no_index_is_out_of_bounds(suite):
    checks = HEAP_CHECKS | {"NUMBA_BOUNDSCHECK": "1", "MEMORY_RUNS": "20"}
    print(run_apart("-m", "pytest", "-q", "-p", "support.heap", *SUITES[suite], **checks))

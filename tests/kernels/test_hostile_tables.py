"""No legal table takes a kernel out of its arrays."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_every_kernel_stays_within_its_arrays():
    # Checked kernels are compiled apart from the usual ones, and quickest without optimising.
    settings = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    run = subprocess.run(
        [sys.executable, "-m", "tests.kernels.sweep"],
        cwd=Path(__file__).parents[2],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, f"{run.stderr}\nThe last case: {run.stdout.splitlines()[-1:]}"

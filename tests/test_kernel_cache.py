import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")

MODULE = """
import gc

from pyensemble.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
assert gc.isenabled()
"""


def run_in_read_only_install(folder, home):
    if not (folder / "module.py").exists():
        (folder / "module.py").write_text(MODULE)
    # Permissions do not bind root, but nobody can write below a plain file.
    (folder / "__pycache__").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, folder / "module.py"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_kernels_are_cached_in_the_users_folder(tmp_path):
    runs = [run_in_read_only_install(tmp_path, tmp_path / "home") for _ in range(2)]
    assert [run.stdout for run in runs] == ["42 0\n", "42 1\n"]


def test_with_nowhere_to_write_kernels_still_run(tmp_path):
    run = run_in_read_only_install(tmp_path, tmp_path / "__pycache__" / "home")
    assert run.stdout == "42 0\n"
    assert "NUMBA_CACHE_DIR" in run.stderr

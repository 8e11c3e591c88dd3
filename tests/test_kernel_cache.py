import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pyensemble

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder"),
]

MODULE = """
import gc

from pyensemble.core.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
assert gc.isenabled()
"""

PACKAGE = Path(pyensemble.__file__).parent

INNER = """
from typing import NamedTuple

from pyensemble.core.compiled import step

class Box(NamedTuple):
    value: int

@step
def scaled(box):
    return 2 * box.value
"""

OUTER = """
from pyensemble.core.compiled import kernel
from pyensemble.inner import Box, scaled

@kernel
def unpack(box):
    return scaled(box)

print(unpack(Box(21)), sum(unpack.stats.cache_hits.values()))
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


@pytest.fixture
def run_copy(tmp_path):
    """Runs code beside a copy of the package, to which a kernel, its step and a tuple are added."""
    package = tmp_path / "pyensemble"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "inner.py").write_text(INNER)
    (package / "outer.py").write_text(OUTER)

    def run(code="import pyensemble.outer", **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True
        )
        return done.stdout.strip() or done.stderr

    return run


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_only_edits_that_reach_a_kernel_recompile_it(run_copy, tmp_path):
    assert run_copy() == "42 0"
    edit(tmp_path / "pyensemble" / "sonar_example.py", "107", "108")
    assert run_copy() == "42 1"
    edit(tmp_path / "pyensemble" / "inner.py", "2 * ", "3 * ")
    assert run_copy() == "63 0"
    for name in ("inner.py", "outer.py"):
        edit(tmp_path / "pyensemble" / name, "Box", "Crate")
    assert run_copy() == "63 0"


def test_a_damaged_entry_is_compiled_again(run_copy, tmp_path):
    run_copy()
    (entry,) = tmp_path.rglob("*.kernel")
    entry.write_bytes(entry.read_bytes()[:500])
    assert [run_copy(), run_copy()] == ["42 0", "42 1"]


def test_an_upgrade_under_a_running_process_leaves_no_old_code(run_copy):
    upgrade = (
        "import pathlib, pyensemble.inner as inner; file = pathlib.Path(inner.__file__);"
        "file.write_text(file.read_text().replace('2 * ', '3 * ')); import pyensemble.outer"
    )
    assert [run_copy(upgrade), run_copy()] == ["42 0", "63 0"]


def test_cached_fits_are_keyed_on_the_sources(run_copy, tmp_path):
    fit = (
        "import pyensemble as pe; control = pe.train_control('none');"
        "model = pe.train([[1.0], [2.0]], [1.0, 3.0], method='null', tr_control=control,"
        "cache_dir='fits', rng=1); print(model.predict().iloc[0])"
    )
    shared = {"NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", "")}
    assert run_copy(fit, **shared) == "2.0"
    edit(tmp_path / "pyensemble" / "sonar_example.py", "107", "108")
    assert run_copy(fit, **shared) == "2.0"
    assert len(list((tmp_path / "fits").iterdir())) == 2


def test_an_untried_numba_runs_without_our_pipelines(run_copy):
    code = (
        "import sys, numba; numba.version_info = numba.version_info._replace(short=(9, 9));"
        "import pyensemble.outer; print([name for name in sys.modules if name.endswith('linking')])"
    )
    assert run_copy(code).split("\n") == ["42 0", "[]"]


def test_interpreting_the_kernels_is_refused_by_name(run_copy):
    printed = run_copy("import pyensemble as pe; pe.runif(1)", NUMBA_DISABLE_JIT="1")
    assert "MissingDependencyError: NUMBA_DISABLE_JIT is set" in printed

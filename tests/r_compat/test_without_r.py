import importlib.util
import shutil
import subprocess
import sys
import types

import pytest
from sklearn.linear_model import Ridge

import pyensemble as pe
import r_compat
from r_compat import session
from r_compat.__main__ import main

IRIS = pe.datasets.load_iris()


@pytest.fixture
def no_r(monkeypatch):
    """A machine with neither R nor rpy2, even if this one has them."""
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(session, "_started", session._started.__wrapped__)
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n, *a: None if n == "rpy2" else find_spec(n, *a)
    )
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.delenv("R_HOME", raising=False)
    return monkeypatch


def validate(**arguments):
    return r_compat.validate(
        "Sepal.Length ~ .", data=IRIS, **{"seed": 1, "method_list": ["lm"]} | arguments
    )


def test_importing_leaves_r_alone():
    code = "import sys, r_compat; r_compat.r_method, r_compat.to_r; print('rpy2' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert printed.stdout.strip() == "False"


@pytest.mark.parametrize("use", [validate, lambda: r_compat.to_r(IRIS)])
def test_without_r_the_error_says_how_to_get_it(no_r, use):
    with pytest.raises(pe.MissingDependencyError, match=r"R was not found.*conda install"):
        use()


def test_with_r_but_no_rpy2_the_error_names_the_extra(no_r):
    no_r.setattr(shutil, "which", lambda name: "/usr/bin/R")
    with pytest.raises(pe.MissingDependencyError, match="pip install rpy2"):
        session.r()


def test_an_rpy2_that_does_not_fit_its_r_is_named(no_r):
    class CffiError(Exception):
        pass

    def load(name):
        raise CffiError("symbol 'R_getVar' not found")

    rpy2 = types.ModuleType("rpy2")
    rpy2.__getattr__ = load
    no_r.setitem(sys.modules, "rpy2", rpy2)
    no_r.setattr(session, "_check_installation", lambda: None)
    with pytest.raises(pe.MissingDependencyError, match=r"(?s)R_getVar.*needs R 4.5"):
        session.r()


def test_a_stale_r_home_is_named(no_r, tmp_path):
    no_r.setenv("R_HOME", str(tmp_path / "gone"))
    with pytest.raises(pe.MissingDependencyError, match=r"R_HOME is .*gone"):
        session.r()


def test_the_command_says_what_is_missing(no_r, capsys):
    assert main([]) == 2
    assert "conda install" in capsys.readouterr().err


def own_summary(data, lev, model):
    return {"RMSE": 1.0}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method_list": ["lm", Ridge()]}, "'Ridge'.*no counterpart in caret"),
        ({"stack": "nnls"}, "no counterpart in caret.*stack=None"),
        ({"stack": pe.caret_model_spec("lm", original_features=["a"])}, "original_features"),
        ({"tr_control": pe.train_control(summary_function=own_summary)}, "summary_function"),
        ({"tr_control": pe.train_control(selection_function=min)}, "selection_function"),
        ({"tr_control": pe.train_control("none")}, "needs held-out predictions"),
        ({"seed": None}, "seed must be a whole number"),
        ({"rng": 1}, "seed=, not rng="),
        ({"methodList": ["lm"]}, "Did you mean 'method_list'"),
    ],
)
def test_what_r_cannot_run_is_refused_before_anything_starts(no_r, arguments, cause):
    with pytest.raises(pe.PyensembleError, match=cause):
        validate(**arguments)

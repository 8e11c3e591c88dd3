import os
import signal

import pytest
from rpy2.robjects import default_converter, pandas2ri

import pyensemble as pe
from r_compat import RError, from_r_frame, to_r
from r_compat.session import call, r, require_packages


def test_an_error_names_the_cause_that_caret_hides():
    iris = pe.datasets.load_iris()
    control = call("caret::trainControl", "cv", 2)
    with pytest.raises(RError, match="glm models can only use 2-class") as raised:
        call(
            "caret::train", to_r(iris.iloc[:, :4]), to_r(iris["Species"]), "glm", trControl=control
        )
    assert "Stopping" not in str(raised.value)


def test_warnings_arrive_and_printing_does_not(capfd):
    noisy = r().r("function() { print(1); message('note'); warning('careful'); 2 }")
    with pytest.warns(pe.PyensembleWarning, match="R warns: careful"):
        assert call(noisy)[0] == 2
    assert capfd.readouterr() == ("", "")


def test_a_missing_package_comes_with_its_command():
    with pytest.raises(pe.MissingDependencyError, match=r'install.packages\(c\("notThere"\)\)'):
        require_packages("stats", "notThere")


def test_a_name_is_never_evaluated():
    with pytest.raises(RError, match="not found"):
        call("identity(sum)", 1)


def test_rpy2s_own_pandas_conversion_does_not_interfere():
    iris = pe.datasets.load_iris()
    with (default_converter + pandas2ri.converter).context():
        assert from_r_frame(call("identity", to_r(iris))).equals(iris)


@pytest.mark.parametrize("waiting", ["for (i in 1:1e8) try(sqrt(i))", "Sys.sleep(30)"])
def test_ctrl_c_stops_r_and_leaves_it_usable(waiting):
    handler, scope = signal.getsignal(signal.SIGINT), call("new.env")
    work = r().r(
        f"""function(scope) {{
          system("(sleep 0.2; kill -INT {os.getpid()})", wait = FALSE)
          {waiting}
          scope$finished <- TRUE
        }}"""
    )
    with pytest.raises(KeyboardInterrupt):
        call(work, scope)
    assert not list(call("ls", scope))
    assert r().r("sink.number()")[0] == 0
    assert signal.getsignal(signal.SIGINT) is handler


def test_caret_does_not_offer_to_install_a_package():
    info = r().r('modifyList(caret::getModelInfo("lm", FALSE)[[1]], list(library = "notThere"))')
    iris = pe.datasets.load_iris()
    assert not call("interactive")[0]
    with pytest.raises(RError, match="notThere"):
        call("caret::train", to_r(iris.iloc[:, :3]), to_r(iris.iloc[:, 3]), info)

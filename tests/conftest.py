import functools
import platform
import signal

import pytest

from pyensemble.methods import registry
from tests.support.r_values import load_case

SAME_ARITHMETIC_AS_R = (platform.system(), platform.machine()) == ("Linux", "x86_64")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")
    parser.addoption("--notebooks", action="store_true", help="execute the vignettes")
    parser.addoption(
        "--live-r",
        action="store_true",
        help="compute R's values afresh through rpy2, and run tests/against_r; fails without R",
    )


def pytest_configure():
    # A shell's background jobs inherit an ignored SIGINT, which the tests of Ctrl-C need.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_ignore_collect(collection_path, config):
    option = {"against_r": "--live-r", "vignettes": "--notebooks"}.get(collection_path.name)
    return True if option and not config.getoption(option) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not (config.getoption("--all") or config.getoption("--live-r")):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    for item in items:
        if "r_case" in getattr(item, "fixturenames", ()) or "against_r" in item.path.parts:
            item.add_marker(pytest.mark.r)
        if item.get_closest_marker("identical") and not SAME_ARITHMETIC_AS_R:
            item.add_marker(pytest.mark.skip(reason="identity with R holds on Linux x86-64"))


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    """What a test or a snippet registers would otherwise hide a built-in method from later ones."""
    monkeypatch.setattr(registry, "_registered", {})


@pytest.fixture(scope="session")
def r_case(request):
    """`r_case(name)` is the value of tests/r_cases/<name>.R: stored, or live under --live-r."""
    live = request.config.getoption("--live-r")
    return functools.cache(functools.partial(load_case, live=live))

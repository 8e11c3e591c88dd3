import pytest

import pyensemble as pe
from pyensemble.core.departure_table import DEPARTURES
from pyensemble.core.errors import collected_warnings
from tests.random_workflows import scripts
from tests.random_workflows.announcements import ANNOUNCEMENTS, published_text
from tests.random_workflows.running import verdicts
from tests.random_workflows.verdicts import AGREES, CRASH, UNANNOUNCED, judge
from tests.random_workflows.workflows import draw_workflow
from tests.support.segfault import die_at_zero


def test_a_hundred_workflows_hold_no_crash_and_no_unannounced_difference():
    judged = dict(verdicts(1, range(100)))
    faults = {number: verdict for number, verdict in judged.items() if verdict.is_fault}
    assert not faults, "See python -m tests.random_workflows --seed 1 --only NUMBER"
    assert sum(verdict.kind == AGREES for verdict in judged.values()) >= 70


@pytest.mark.parametrize("announcement", ANNOUNCEMENTS, ids=lambda known: known.cause)
def test_an_announcement_has_words_that_tell_the_user(announcement):
    assert announcement.departure or announcement.listed or announcement.we_say
    assert (
        not announcement.departure
        or DEPARTURES[announcement.departure].situation in published_text()
    )
    assert announcement.listed in published_text()


@pytest.fixture(scope="module")
def plain():
    drawn = (draw_workflow(2, number, "lm") for number in range(100))
    return next(w for w in drawn if w.control["method"] == "cv" and judge(w).kind == AGREES)


@pytest.mark.parametrize(
    ("old", "new", "kind", "detail"),
    [
        ("pe.set_seed(", "pe.set_seed(1 + ", UNANNOUNCED, "'folds'"),
        ("control = ", "training['y'] *= 1 + 1e-5\ncontrol = ", UNANNOUNCED, "'held-out pred"),
        ("control = ", "new = new[::-1]\ncontrol = ", UNANNOUNCED, "'predictions'"),
        ("# end", "pe.runif(1)", UNANNOUNCED, "'next random number'"),
        ("# end", "pe.train_control('other')", UNANNOUNCED, "'only we refuse'"),
        ("# end", "[][0]", CRASH, "IndexError"),
    ],
)
def test_a_planted_fault_is_found_despite_a_warning(plain, monkeypatch, old, new, kind, detail):
    unrelated = "pe.train_control('boot', repeats=2)"
    code = f"{unrelated}\n{scripts.python_code(plain)}\n# end".replace(old, new, 1)
    monkeypatch.setattr(scripts, "python_code", lambda workflow: code)
    verdict = judge(plain)
    assert verdict.kind == kind
    assert detail in verdict.detail


def test_the_printed_script_runs_both_sides(plain, capfd):
    with collected_warnings(), pe.config_context():
        exec(scripts.reproduction(plain), {})
    assert capfd.readouterr().out.count("RMSESD") >= 2


def test_the_run_outlives_a_segfault():
    judged = dict(verdicts(1, [0, 1], judging=die_at_zero))
    assert judged[0].kind == CRASH
    assert judged[1].kind == AGREES

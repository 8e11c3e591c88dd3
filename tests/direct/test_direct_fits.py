"""`fit` against R's own functions; see tests/r_cases/direct_fits.R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.rng import as_stream
from tests.support.r_values import case_split

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")

HALVES, THIRDS = 1 + np.arange(1, 999) % 3 / 2, 1 + np.arange(1, 999) % 3
TREES = {
    "classes": {"cp": 0.001, "minsplit": 8},
    "numbers": {},
    "holes": {"control": {"minsplit": 10, "xval": 5}},
    "holes_numbers": {"weights": HALVES},
    "weighted": {"weights": HALVES, "parms": {"split": "information"}},
    "prior": {"parms": {"prior": [0.3, 0.7]}},
    "loss": {"parms": {"loss": [[0, 2, 1], [1, 0, 4], [3, 1, 0]]}},
    "calls": {"formula": "y ~ shop + factor(count > 1) + exp(smooth) + size"},
    "reordered": {"formula": "y ~ Vgain + Screw + Pgain", "xval": 0},
    "many": {},
    "on_a_cut": {"cp": 0.001, "minsplit": 2, "xval": 40},
    "unplaced": {"cp": 0.004, "minsplit": 4, "maxsurrogate": 1},
    "stump": {"cp": 0.5},
    "given_folds": {"xval": [1, 2, 3] * 50},
}
LINEAR = {
    "lm": {"formula": "y ~ . - shop - tied"},
    "weighted": {"formula": "y ~ wt + factor(am) - 1", "weights": THIRDS},
    "subset": {"formula": "y ~ smooth * colour", "subset": "count > 0"},
    "logistic": {"formula": "y ~ smooth + colour + size", "family": "binomial"},
    "origin": {"formula": "y ~ glu + bp - 1", "family": "binomial(probit)"},
    "gamma": {"formula": "y ~ wt + hp", "family": "Gamma(log)", "weights": THIRDS},
}
OTHERS = {
    **{name: {} for name in ("lda", "qda", "knn3", "knnreg")},
    **{name: {} for name in ("naiveBayes", "naive_bayes", "NaiveBayes")},
    "multinom": {"formula": "y ~ smooth + colour", "trace": False},
    "nnet": {"size": 2, "decay": 0.1},
    "avNNet": {"size": 2, "repeats": 2, "maxit": 10},
    "plsr": {"scale": True},
    "bagging": {"nbagg": 12, "coob": True},
    "treebag": {"nbagg": 12, "coob": True},
}


@pytest.fixture
def replay(r_case):
    """R's record of a case, our fit of it, and the test rows."""

    def run(group, name, method, formula="y ~ .", **arguments):
        record = r_case("direct_fits")[group][name]
        train, test = case_split(record["data"])
        if "weights" in arguments:
            arguments["weights"] = arguments["weights"][: len(train)]
        if "subset" in arguments:
            arguments["subset"] = train.eval(arguments["subset"])
        pe.set_seed(7)
        return record, pe.fit(formula, train, method=method, **arguments), test

    return run


def linear_model(replay, name):
    return replay("linear", name, "glm" if "family" in LINEAR[name] else "lm", **LINEAR[name])


def assert_same(ours, theirs, tolerance=1e-9):
    assert_allclose(np.squeeze(np.asarray(ours, float)), np.squeeze(theirs), tolerance, tolerance)


def assert_same_draws(record):
    assert as_stream(None).runif(1)[0] == record["after"]


def lines_of(text):
    return [line.rstrip() for line in (text.split("\n") if isinstance(text, str) else text)]


def words_of(lines):
    return [line.replace("\u2018", "'").replace("\u2019", "'").split() for line in lines]


@pytest.mark.parametrize("name", TREES)
def test_rpart_cross_validates_and_prunes(replay, name):
    record, tree, test = replay("trees", name, "rpart", **TREES[name])
    assert_same_draws(record)
    assert_same(tree.cp_table, record["cp"])
    pruned = tree.prune(0.05)
    assert_same(pruned.cp_table, record["pruned_cp"])
    assert_same(pruned.predict(test, "prob" if tree.levels else "raw"), record["pruned"])


@pytest.mark.parametrize("name", TREES)
def test_rpart_prints(replay, name):
    record, tree, _ = replay("trees", name, "rpart", **TREES[name])
    for ours, theirs in ((tree.prune(0.05), "printed"), (tree.printcp(), "printcp")):
        expected = lines_of(record[theirs])
        assert lines_of(repr(ours))[-len(expected) :] == expected
    importance = tree.summary().variable_importance.to_dict()
    assert importance == pytest.approx(dict(record["importance"] or {}), rel=1e-9)


@pytest.mark.parametrize("name", LINEAR)
def test_linear_models_estimate_and_predict(replay, name):
    record, model, test = linear_model(replay, name)
    assert list(model.coef().index) == list(record["names"])
    assert_same(model.coef(), record["coef"])
    assert_same(model.summary().coefficients, record["table"])
    made = model.predict(test, "response", se_fit=True)
    assert_same(made["fit"], record["response"])
    assert_same(made["se_fit"], record["se"])
    if model.method == "glm":
        assert_same(model.predict(test, "link"), record["link"])
    else:
        assert_same(model.predict(test, interval="prediction"), record["interval"])


@pytest.mark.parametrize("name", LINEAR)
def test_linear_summaries_have_the_lines_of_r(replay, name):
    record, model, _ = linear_model(replay, name)
    theirs = [line for line in lines_of(record["printed"]) if "deleted due" not in line]
    start = next(k for k, line in enumerate(theirs) if line.endswith(("Residuals:", "ients:")))
    ours = words_of(lines_of(repr(model.summary())))
    assert [line for line in words_of(theirs[start:]) if line and line not in ours] == []


@pytest.mark.parametrize("name", LINEAR)
def test_statsmodels_results_hold_the_numbers_of_r(replay, name):
    record, model, _ = linear_model(replay, name)
    results = model.as_statsmodels()
    assert list(results.params.index) == list(record["names"])
    table = np.column_stack([results.params, results.bse, results.tvalues, results.pvalues])
    assert_same(table, record["table"])
    assert_same([results.aic, results.bic], record["criteria"])
    assert "AIC" in str(results.summary2())
    assert record["names"][0] in str(results.summary())
    if name != "gamma":  # R's confint.default takes normal quantiles even for this family.
        assert_same(results.conf_int(), record["bounds"])
    if name in ("lm", "subset", "logistic", "weighted"):
        assert_same(results.get_influence().hat_matrix_diag, record["hat"], 1e-4)


@pytest.mark.parametrize("name", OTHERS)
def test_other_functions_predict_and_draw(replay, name):
    record, model, test = replay("others", name, name, **OTHERS[name])
    options = {"ncomp": 3} if name == "plsr" else {}
    assert_same(model.predict(test, "prob" if model.levels else "raw", **options), record["values"])
    if "oob" in record:
        assert_same(model.final_model.oob_error_, record["error"])
        if model.levels:
            assert list(model.predict()) == list(record["oob"])
        else:
            assert_same(model.predict(), record["oob"])
    assert_same_draws(record)
    assert name in repr(model)
    assert repr(model.summary())


def test_coefficients_of_other_functions(replay):
    record, model, _ = replay("others", "lda", "lda")
    assert_same(model.coef() * np.sign(model.coef().iloc[0] * record["coef"][0]), record["coef"])
    record, model, _ = replay("others", "multinom", "multinom", **OTHERS["multinom"])
    assert_same(model.coef(), record["coef"])
    assert_same(model.summary().standard_errors, record["errors"])
    assert_same(model.summary().aic, record["aic"])
    record, model, _ = replay("others", "nnet", "nnet", **OTHERS["nnet"])
    assert list(model.coef().index) == list(record["names"])
    assert_same(model.coef(), record["coef"])
    record, model, _ = replay("others", "plsr", "plsr", scale=True)
    assert_same(model.coef(), record["coef"])
    assert_same(model.summary().explained.loc["X"], record["x"])

"""Each departure that the switch undoes: R's numbers with it, and a record of it without."""

import inspect
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.core.departure_table import DEPARTURES
from pyensemble.core.errors import collected_warnings
from pyensemble.tuning.workers.pool import Pool
from tests.support.r_values import case_data
from tests.support.train_runs import assert_same_values

PIMA, CARS, GLASS = case_data("pima")[:90], case_data("cars"), case_data("glass")
GLASS = GLASS[GLASS["y"] != "Tabl"][::2]
GLASS = GLASS.assign(y=GLASS["y"].cat.remove_unused_categories())
RARE = PIMA.assign(rare=(np.arange(90) == 6) * 1.0)
FEW = PIMA.assign(rare=(np.arange(90) < 5) * 1.0)
LONE = case_data("iris").iloc[[*range(20), *range(50, 70), 100]]
GAPPY = CARS.assign(hp=CARS["hp"].mask(CARS.index.isin([2, 8, 19])))
W = np.arange(32) % 4 + 1
CV, PLAIN = pe.train_control("cv", 3, class_probs=True), pe.train_control("cv", 3)


def fit(rows, method, formula="y ~ .", tr_control=PLAIN, **arguments):
    return pe.train(formula, rows, method=method, tr_control=tr_control, n_jobs=1, **arguments)


def on_cars(methods=("lm", "knn"), **arguments):
    return pe.caret_list("y ~ wt + hp", CARS, method_list=methods, n_jobs=1, **arguments)


def on_pima(**arguments):
    return pe.caret_list("y ~ .", PIMA, method_list=["lda", "rpart"], n_jobs=1, **arguments)


def stacked(models, method="lm", **arguments):
    return pe.caret_stack(models, method=method, n_jobs=1, **arguments)


def reusing_the_control():
    control = pe.train_control("boot", index=pe.create_resample(CARS["y"], 3))
    return stacked(on_cars(tr_control=control), tr_control=control)


def in_groups():
    control = pe.train_control("cv", index=pe.group_k_fold(np.arange(32) % 8 + 1, 8))
    return stacked(on_cars(tr_control=control))


def with_strays():
    control = pe.train_control("cv", num=3, save_pred=True, trim=False)
    strays = {"ntr": 5, "n_tree": 9, "tune_len": 1, "pre_proc": "range", "foo": 1}
    return pe.train("y ~ .", CARS, meth="rf", tr_control=control, n_jobs=1, **strays)


def mean_error(data):
    return {"error": (data["obs"] - data["pred"]).abs().mean()}


SLICES = pe.train_control("timeslice", initial_window=12, horizon=5, skip=4)
OWN = pe.train_control("cv", 3, summary_function=mean_error)
# The calls of tests/r_cases/as_r.R, each named after its departure, and the rows to predict.
CALLS = {
    "shared_folds": (lambda: on_pima(tr_control=CV, metric="Accuracy"), PIMA),
    "moved_index": (reusing_the_control, CARS),
    "subtracted_gaps": (lambda: fit(GAPPY, "knn", "y ~ . - hp", na_action="omit"), CARS),
    "inherited_weights": (lambda: stacked(on_cars(["lm", "rpart"], weights=W)), CARS),
    "inherited_folds": (lambda: stacked(on_cars(tr_control=SLICES)), CARS),
    "inherited_folds_groups": (in_groups, CARS),
    "greedy_classes": (lambda: stacked(on_pima(), "greedy", tune_length=1), PIMA),
    "combiner_weights": (lambda: pe.caret_ensemble(on_cars(), weights=W), CARS),
    "normalized_nnls": (lambda: stacked(on_cars(), "nnls"), CARS),
    "computed_metric": (lambda: fit(PIMA, "rpart", tr_control=CV, metric="ROC"), PIMA),
    "computed_metric_misspelt": (lambda: fit(CARS, "knn", metric="rmse"), CARS),
    "own_metric": (lambda: fit(CARS, "knn", tr_control=OWN), CARS),
    "failed_candidates": (lambda: fit(FEW, "nb", tr_control=CV), PIMA.assign(rare=0.0)),
    "ignored_weights": (lambda: fit(CARS, "rf", ntree=5, weights=W), CARS),
    "stray_arguments": (with_strays, CARS),
    "scheme_case": (lambda: fit(CARS, "lm", "y ~ wt", pe.train_control("CV")), CARS),
    "scheme_case_loocv": (lambda: fit(CARS, "lm", "y ~ wt", pe.train_control("loocv")), CARS),
    "absent_class": (lambda: fit(LONE, "rf", ntree=5), LONE),
    "loose_tree_limits": (lambda: fit(PIMA, "rpart", tr_control=CV, minsplit=2), PIMA),
    "svm_pairs": (lambda: fit(GLASS, "svmLinear", tr_control=CV), GLASS.iloc[[0, 49, 79, 99]]),
    "constant_within_classes": (lambda: fit(RARE, "lda", tr_control=CV), RARE),
    "constant_component": (lambda: fit(RARE, "glm", tr_control=CV, pre_process="pca"), RARE),
    "constant_in_scaled_pls": (lambda: fit(RARE, "pls", tr_control=CV, scale=True), RARE),
}
REFUSED = ("computed_metric_misspelt", "own_metric", "ignored_weights", "stray_arguments")


def departure_of(case):
    return next(name for name in DEPARTURES if case.startswith(name))


def departure_warnings(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call()
    return result, [str(w.message) for w in caught if w.category is pe.DepartureWarning]


@pytest.mark.identical
@pytest.mark.parametrize("case", CALLS)
def test_the_switch_gives_r_s_numbers(r_case, case):
    (call, new), theirs = CALLS[case], r_case("as_r")[case]
    pe.set_seed(21)
    with pe.config_context(as_r=True), collected_warnings() as said:
        fitted = call()
    assert pe.runif(1)[0] == theirs["next_draw"]
    last = fitted[-1] if isinstance(fitted, pe.CaretList) else fitted.tuned
    assert (last.metric, fitted.departures) == (theirs["metric"], ())
    for name in last.results.columns.drop(list(last.best_tune)):
        assert_same_values(last.results[name], theirs["results"][name], 1e-9, name)
    assert_same_values(fitted.predict(new[:4]), theirs["predicted"], 1e-9, "predictions")
    if "warning" in DEPARTURES[departure_of(case)].as_r:
        assert any(" R" in message for message in said)


@pytest.mark.parametrize("case", [case for case in CALLS if case not in REFUSED])
def test_the_default_warns_once_and_lists_the_departure(case):
    pe.set_seed(21)
    fitted, said = departure_warnings(CALLS[case][0])
    name = departure_of(case)
    assert len(said) == 1
    assert name in said[0]
    assert "set_config(as_r=True)" in said[0]
    if name != "scheme_case":  # That one is settled in the control, before there is a model.
        assert fitted.departures == (name,)
        assert f"Unlike R ({name})" in str(fitted)


@pytest.mark.parametrize("case", REFUSED)
def test_the_default_still_refuses(case):
    with pytest.raises((pe.ArgumentError, pe.UnknownArgumentError)):
        CALLS[case][0]()


def test_an_ordinary_stack_departs_in_nothing():
    stack, said = departure_warnings(lambda: pe.caret_ensemble(on_pima()))
    assert (stack.departures, said) == ((), [])


@pytest.mark.parametrize("as_r", [False, True])
def test_what_the_user_chose_is_listed_without_a_warning(as_r):
    with pe.config_context(as_r=as_r):
        control = pe.train_control("cv", 3, share_folds=True)
        stack, said = departure_warnings(
            lambda: stacked(on_cars(tr_control=control), "nnls", normalize=True)
        )
    assert (stack.departures, said) == (("shared_folds", "normalized_nnls"), [])
    assert stack.models[0].folds.same_as(stack.models[1].folds)
    assert inspect.signature(pe.train_control).parameters["share_folds"].default is True


def test_rows_are_never_joined_by_position():
    with pe.config_context(as_r=True):
        models = on_cars(tr_control=pe.train_control("LGOCV", 1, p=0.4), rng=1)
        stack, said = departure_warnings(lambda: stacked(models, tr_control=PLAIN))
    assert stack.departures == ("rows_joined",)
    assert "does not change this" in said[0]
    held = [set(model.pred.index) for model in models.values()]
    assert set(stack.ens_model.dataset.index) == held[0] & held[1]


def test_departures_are_saved_and_come_back_from_a_cache(tmp_path):
    for _ in range(2):
        model, said = departure_warnings(lambda: fit(RARE, "lda", rng=1, cache_dir=tmp_path))
        assert (model.departures, len(said)) == (("constant_within_classes",), 1)
    pe.save(model, tmp_path / "model")
    assert pe.load(tmp_path / "model").departures == model.departures


def test_an_argument_that_r_acts_on_is_not_ignored():
    with pe.config_context(as_r=True):
        with pytest.raises(pe.UnknownArgumentError, match="R's lm acts on 'subset'"):
            fit(CARS, "lm", subset=[1, 2])
        with pytest.raises(pe.UnknownArgumentError, match="no argument 'index_final'"):
            pe.train_control(index_final=[1, 2])
        with pytest.raises(pe.UnknownArgumentError, match="'return_data', 'return_resamp'"):
            pe.train_control(ret=False)
        with pytest.raises(pe.ArgumentError, match="cannot use case weights"):
            fit(PIMA, "pda", weights=PIMA["age"])
        with pytest.raises(pe.UnknownArgumentError, match="tuning parameter"):
            fit(CARS, "rf", mtry=2)


def test_an_abbreviation_on_which_r_stops_is_completed():
    with pe.config_context(as_r=True):
        assert len(fit(CARS, "knn", tune_len=2).results) == 2


def test_unpaired_resamples_are_compared_as_in_r(r_case):
    theirs = r_case("as_r")["compared"]
    models = on_cars(tr_control=pe.train_control("cv", 3, share_folds=False), rng=21)
    with pytest.warns(pe.PyensembleWarning, match="'knn' differ from those of 'lm'.*unpaired"):
        compared = pe.resamples(models)
    statistics = compared.summary().statistics
    assert list(statistics) == list(theirs["statistics"])
    for metric, table in statistics.items():
        assert (list(table.index), list(table)) == (["lm", "knn"], list(theirs["headings"]))
        assert_allclose(table, theirs["statistics"][metric], rtol=1e-9)
    assert_allclose(pe.model_cor(compared), theirs["correlations"], rtol=1e-9)
    with pytest.raises(pe.DataError, match="even in number"):
        pe.resamples([models[0], fit(CARS, "lm", tr_control=pe.train_control("cv", 4))])


def test_a_context_ends_and_is_private_to_its_thread():
    seen = []
    with pe.config_context():
        pe.set_config(as_r=True)
        other = threading.Thread(target=lambda: seen.append(pe.get_config()))
        other.start()
        other.join()
        seen.append(pe.get_config())
    assert [*seen, pe.get_config()] == [{"as_r": False}, {"as_r": True}, {"as_r": False}]
    with pytest.raises(pe.ArgumentError, match="as_r must be True or False"):
        pe.set_config(as_r="FALSE")


def test_the_setting_reaches_workers():
    def setting(batch):
        yield pe.get_config()["as_r"]

    with pe.config_context(as_r=True), Pool(2) as pool:
        assert list(pool.results(setting, [[0]] * 4, shared=(), runs_in="threads")) == [True] * 4


def test_a_model_predicts_alike_under_either_setting():
    with pe.config_context(as_r=True), collected_warnings():
        model = fit(GLASS, "svmLinear", tr_control=CV, rng=1)
        inside = model.predict(GLASS, type="prob")
    pd.testing.assert_frame_equal(model.predict(GLASS, type="prob"), inside)


@pytest.mark.parametrize("kind", [{"kind": "L'Ecuyer-CMRG"}, {"normal_kind": "Box-Muller"}])
def test_other_generators_are_refused_by_name(kind):
    pe.set_seed(1, kind="Mersenne-Twister", normal_kind="default")
    with pytest.raises(pe.ArgumentError, match=f"{next(iter(kind.values()))}. is not available"):
        pe.set_seed(2, **kind)
    assert pe.runif(1)[0] == pe.runif(1, rng=1)[0]

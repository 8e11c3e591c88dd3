"""Levels that training lacked: a mapping's key falls back, and an encoder has its own rule."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

import pyensemble as pe
from tests.support.regions import NUMBERS, regions

X, Y = regions(60)
X = X.astype({"region": object})
NEW, NEW_Y = regions(30, seed=1)
NEW = NEW.assign(region=NEW["region"].astype(object).where(np.arange(30) % 5 > 0, "west"))
CONTROL = pe.train_control("cv", number=2)


def encoded(*steps):
    encoder = make_pipeline(*steps)
    columns = make_column_transformer((encoder, ["region"]), remainder="passthrough")
    return make_pipeline(columns, Ridge())


def ignoring():
    return encoded(OneHotEncoder(handle_unknown="ignore"))


@pytest.mark.parametrize(
    "member",
    [
        ignoring(),
        # A new level is no missing value, and it arrives under its own name.
        encoded(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")),
        encoded(
            OrdinalEncoder(
                categories=[["east", "north", "south", "west"]],
                handle_unknown="use_encoded_value",
                unknown_value=-9,
            )
        ),
    ],
)
def test_a_member_decides_alone(member):
    model = pe.train(X, Y, method=member, tr_control=CONTROL, n_jobs=1)
    assert_allclose(model.predict(NEW), member.fit(X, Y).predict(NEW))


def test_a_member_decides_in_a_list_and_in_a_stack():
    members = {"own": ignoring(), "lm": pe.caret_model_spec("lm", columns=NUMBERS)}
    models = pe.caret_list(X, Y, tune_list=members, tr_control=CONTROL, n_jobs=1)
    z = models.predict(NEW)
    assert_allclose(z["own"], ignoring().fit(X, Y).predict(NEW))
    for rows in ({}, {"new_x": NEW, "new_y": NEW_Y}):
        stack = pe.caret_stack(models, method="lm", tr_control=CONTROL, **rows)
        assert_allclose(stack.predict(NEW), stack.ens_model.predict(z))


def test_a_member_decides_in_a_super_learner():
    model = pe.SuperLearnerRegressor({"own": ignoring()}, cv=2, n_jobs=1, random_state=1).fit(X, Y)
    assert_allclose(model.predict(NEW), ignoring().fit(X, Y).predict(NEW))


@pytest.mark.parametrize("method", [encoded(OneHotEncoder()), Ridge(), "lm"])
def test_one_member_does_not_decide_for_another(method):
    members = {"own": ignoring(), "strict": method}
    models = pe.caret_list(X, Y, tune_list=members, tr_control=CONTROL, n_jobs=1)
    with pytest.raises(pe.DataError, match="west"):
        models.predict(NEW)


def test_a_strict_encoder_beside_a_lenient_one_refuses_by_name():
    both = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["region"]), (OrdinalEncoder(), ["region"])
    )
    model = pe.train(X, Y, method=make_pipeline(both, Ridge()), tr_control=CONTROL, n_jobs=1)
    with pytest.raises(pe.DataError, match="'west' in 'region'"):
        model.predict(NEW)


def test_a_mapped_member_decides_about_the_key_that_falls_back_to_it():
    model = pe.train(X, Y, method=pe.mapped(ignoring(), "region"), tr_control=CONTROL, n_jobs=1)
    west = NEW[NEW["region"] == "west"]
    with pytest.warns(pe.PyensembleWarning, match="6 row"):
        assert_allclose(model.predict(west), ignoring().fit(X, Y).predict(west))


def test_subset_gains_leave_out_the_rows_of_an_unseen_key():
    method = pe.mapped("lm", "region")
    model = pe.train("y ~ a + b", data=X.assign(y=Y), method=method, tr_control=CONTROL)
    with pytest.warns(pe.PyensembleWarning, match="missing or new"):
        figure = pe.plot_subset_gains(model, NEW, NEW_Y)
    known = NEW["region"] != "west"
    expected = pe.plot_subset_gains(model, NEW[known], NEW_Y[known])
    for drawn, wanted in zip(figure.axes[0].lines, expected.axes[0].lines, strict=True):
        assert_allclose(drawn.get_xdata(), wanted.get_xdata())

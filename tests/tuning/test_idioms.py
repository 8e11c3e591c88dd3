import pandas as pd
import pytest

import pyensemble as pe
from tests.support.r_values import case_data

CARS = case_data("cars")
HOLES = CARS.assign(wt=CARS["wt"].mask(CARS.index.isin([1, 8])))
CALLS = {
    "linout": ("y ~ wt", CARS, {"method": "nnet", "linout": 1, "maxit": 5}),
    "proximity": ("y ~ .", CARS, {"method": "rf", "ntree": 9, "proximity": True}),
    "exclude": ("y ~ wt", HOLES, {"method": "lm", "na_action": "exclude"}),
}


@pytest.mark.identical
@pytest.mark.filterwarnings("ignore:na_action")
@pytest.mark.parametrize("name", CALLS)
def test_a_common_spelling_gives_rs_numbers(r_case, name):
    formula, data, arguments = CALLS[name]
    pe.set_seed(1)
    control = pe.train_control("cv", 3)
    model = pe.train(formula, data, tr_control=control, tune_length=1, **arguments)
    assert model.results["RMSE"].item() == pytest.approx(r_case("idioms")[name]["rmse"], rel=1e-9)
    assert pe.runif(1)[0] == r_case("idioms")[name]["next_draw"]


def test_the_guides_recipe_replays_folds_that_r_drew_inside_the_call(r_case):
    pe.set_seed(1)
    pe.runif(2)
    control = pe.train_control(index=pe.create_folds(CARS["y"], 3, return_train=True))
    model = pe.train("y ~ wt", CARS, method="lm", tr_control=control)
    assert model.results["RMSE"].item() == pytest.approx(r_case("idioms")["inline_folds"]["rmse"])


def test_factor_orders_levels_as_r_does():
    labels = pd.Series(["ELK", "EL_DORADO", None, "davis"], index=[4, 3, 2, 1], name="city")
    ours = pe.factor(labels)
    assert ours.cat.categories.tolist() == ["davis", "EL_DORADO", "ELK"]
    assert (ours.name, ours.cat.codes.to_dict()) == ("city", {4: 2, 3: 1, 2: -1, 1: 0})
    assert pe.factor([10, 2, 10]).cat.categories.tolist() == [2, 10]
    assert pe.factor(pd.Categorical(["a", "c"], list("cba"))).cat.categories.tolist() == ["c", "a"]


def test_a_level_lost_in_a_split_is_explained_and_the_advice_works():
    table = CARS.assign(carb=CARS["carb"].map("c{:g}".format))
    rare = table["carb"] == "c8"
    with pytest.raises(pe.DataError, match="before splitting"):
        pe.train("y ~ carb", table[~rare], method="rpart", rng=1).predict(table[rare])
    table = table.assign(carb=pe.factor(table["carb"]))
    model = pe.train("y ~ carb", table[~rare], method="rpart", rng=1)
    assert model.predict(table[rare]).notna().all()

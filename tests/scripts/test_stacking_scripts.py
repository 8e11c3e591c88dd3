"""The R scripts beside this file, ported line by line, give R's `result` under `as_r`."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import pyensemble as pe

pytestmark = [
    pytest.mark.identical,
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]


@pytest.fixture
def in_r(r_case):
    with pe.config_context(as_r=True):
        yield r_case("stacking_scripts")


def assert_ends_as(theirs, result):
    assert_allclose(result, theirs["result"], rtol=0, atol=1e-9)
    assert pe.runif(1)[0] == theirs["next_draw"]


def test_e01_stacks_four_models_with_folds_of_their_own(in_r):
    df = in_r["diabetes"]
    pe.set_seed(123)
    in_train = pe.create_data_partition(df["diabetes"], p=0.7, list=False)
    training, testing = df.iloc[in_train], df.drop(df.index[in_train])

    control = pe.train_control(
        method="repeatedcv", number=5, repeats=2, save_predictions=True, class_probs=True
    )
    algos = ["lda", "rpart", "knn", "svmRadial"]
    pe.set_seed(123)
    models = pe.caret_list("diabetes~.", data=training, tr_control=control, method_list=algos)
    res = pe.resamples(models)
    res.summary()
    assert_allclose(pe.model_cor(res), in_r["e01"]["correlations"], atol=1e-9)
    res.plot("dot")
    res.plot("splom")

    stack_ctrl = pe.train_control(method="cv", number=5, save_predictions=True, class_probs=True)
    pe.set_seed(123)
    print(pe.caret_stack(models, method="rf", metric="Accuracy", tr_control=stack_ctrl, ntree=100))
    pe.set_seed(123)
    stack_glm = pe.caret_stack(models, method="glm", metric="Accuracy", tr_control=stack_ctrl)
    print(stack_glm)

    pred = stack_glm.predict(testing, return_class_only=True)
    pe.confusion_matrix(pred, testing["diabetes"], positive="pos")
    assert_ends_as(in_r["e01"], stack_glm.predict(testing)["pos"])


def test_e05_stacks_three_classes_under_the_members_control(in_r):
    iris = pe.datasets.load_iris()
    pe.set_seed(3456)
    picked = pe.create_data_partition(iris["Species"], p=0.7, list=False, times=1)
    flowers, holdout = iris.iloc[picked], iris.drop(iris.index[picked])

    control = pe.train_control(method="cv", number=10, class_probs=True, save_predictions="final")
    models = pe.caret_list(
        "Species ~ .",
        data=flowers,
        tr_control=control,
        metric="Accuracy",
        method_list=["rpart", "knn", "rf"],
    )
    pe.resamples(models).summary()
    models.predict(newdata=holdout)

    stack = pe.caret_stack(models, method="rf", metric="Accuracy", tr_control=control)
    stack.predict(newdata=holdout, return_class_only=True)
    assert_ends_as(in_r["e05"], stack.predict(newdata=holdout)["virginica"])


def test_e13_reads_a_file_and_stacks_with_a_network(in_r):
    dataset = pe.read_csv(Path(__file__).parent / "data" / "field_plots.csv")
    dataset = dataset.iloc[:, [*range(1, 10), 11]].copy()
    dataset["organic"] = dataset["organic"].fillna(dataset["organic"].mean())
    dataset["soil"] = pe.factor(dataset["soil"])
    dataset["spray"] = pe.factor(dataset["spray"], levels=["None", "Copper", "Sulfur"])
    dataset["blight"] = pe.factor(dataset["blight"], labels=pe.make_names(["0", "1"]))

    pe.set_seed(101)
    split = pe.sample_split(dataset["blight"], split_ratio=0.8)
    training_set, test_set = dataset[split], dataset[~split]

    scoring = {"class_probs": True, "summary_function": pe.two_class_summary}
    my_folds = pe.create_folds(training_set["blight"], k=3)
    ctrl = pe.train_control(method="cv", number=3, index=my_folds, save_predictions=True, **scoring)
    methods = ["rf", "glm", "rpart", "treebag"]
    models = pe.caret_list("blight ~ .", data=training_set, tr_control=ctrl, method_list=methods)
    output = pe.resamples(models)
    output.summary()
    output.plot("box")

    pe.set_seed(101)
    ctrl = pe.train_control(method="repeatedcv", number=5, repeats=2, **scoring)
    stack = pe.caret_stack(
        models, method="nnet", metric="ROC", tr_control=ctrl, trace=False, tune_length=2
    )
    y_pred = stack.predict(newdata=test_set.iloc[:, :9])
    pe.col_auc(y_pred["X1"], test_set["blight"])
    assert_ends_as(in_r["e13"], y_pred["X1"])

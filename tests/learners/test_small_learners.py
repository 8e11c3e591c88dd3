import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.learners import bayesglm, glmboost, kknn, lars, pcr, pda, robust, stepwise

LEARNERS = [
    *(lars.EnetRegressor(), lars.RidgeRegressor(0.1), pcr.PCRRegressor(10)),
    *(pda.PDAClassifier(), robust.RLMRegressor(), kknn.KknnClassifier(), kknn.KknnRegressor()),
    *(glmboost.GLMBoostClassifier(), glmboost.GLMBoostRegressor()),
    *(bayesglm.BayesGLMClassifier(), bayesglm.BayesGLMRegressor()),
    *(stepwise.StepLMRegressor(), stepwise.StepGLMRegressor(), stepwise.StepGLMClassifier()),
]
REASONS = {
    "GLMBoost": "as in R, the columns' centres ignore the weights",
    "BayesGLM": "as in R, the priors' scales ignore the weights",
    "StepLMRegressor": "the check has more columns than rows, which R refuses too",
    "StepGLMRegressor": "the check has more columns than rows",
}


def where_weights_are_not_repeats(estimator):
    found = [why for start, why in REASONS.items() if type(estimator).__name__.startswith(start)]
    return {"check_sample_weight_equivalence_on_dense_data": found[0]} if found else {}


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
@pytest.mark.slow
@parametrize_with_checks(LEARNERS, expected_failed_checks=where_weights_are_not_repeats)
def test_scikit_learn_checks(estimator, check):
    check(estimator)

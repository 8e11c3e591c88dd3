"""Meta-learners that weigh their members' predictions.

Their X is Z: for regression one column per member, and for classes every class's probability,
member by member (member m's class k is column m * K + k). A fitted combiner has `weights_`, and
`used_columns_`, which marks the only columns that prediction reads.
"""

from pyensemble.learners.combiners.averages import (
    MajorityVoteClassifier,
    MeanRegressor,
    SoftVoteClassifier,
)
from pyensemble.learners.combiners.greedy import GreedyClassifier, GreedyRegressor
from pyensemble.learners.combiners.least_squares import (
    ConvexClassifier,
    ConvexRegressor,
    DiscreteClassifier,
    DiscreteRegressor,
    NNLSClassifier,
    NNLSRegressor,
    RawNNLSRegressor,
)
from pyensemble.learners.combiners.searched import AUCClassifier, NNLogLikClassifier

__all__ = [
    "AUCClassifier",
    "ConvexClassifier",
    "ConvexRegressor",
    "DiscreteClassifier",
    "DiscreteRegressor",
    "GreedyClassifier",
    "GreedyRegressor",
    "MajorityVoteClassifier",
    "MeanRegressor",
    "NNLSClassifier",
    "NNLSRegressor",
    "NNLogLikClassifier",
    "RawNNLSRegressor",
    "SoftVoteClassifier",
]

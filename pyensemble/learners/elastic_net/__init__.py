"""The elastic net of Friedman, Hastie and Tibshirani (2010), with the numbers of R's glmnet."""

from pyensemble.learners.elastic_net.estimators import ElasticNetClassifier, ElasticNetRegressor

__all__ = ["ElasticNetClassifier", "ElasticNetRegressor"]

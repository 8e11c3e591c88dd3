from .baseline import NullClassifier, NullRegressor
from .bayes import NaiveBayesClassifier, NbClassifier
from .boosting import GBMClassifier, GBMRegressor
from .cart import RpartClassifier, RpartRegressor, TreeBagClassifier, TreeBagRegressor
from .discriminant import LDAClassifier, QDAClassifier
from .elastic_net import ElasticNetClassifier, ElasticNetRegressor
from .forest import RandomForestClassifier, RandomForestRegressor, RangerClassifier, RangerRegressor
from .glm import GLMClassifier, GLMRegressor, LMRegressor
from .neighbours import KnnClassifier, KnnRegressor
from .network import (
    AvNNetClassifier,
    AvNNetRegressor,
    MultinomClassifier,
    NNetClassifier,
    NNetRegressor,
    PCANNetClassifier,
    PCANNetRegressor,
)
from .pls import PLSClassifier, PLSRegressor
from .svm import SVMClassifier, SVMRegressor
from .xgb import XGBTreeClassifier, XGBTreeRegressor

__all__ = [
    "AvNNetClassifier",
    "AvNNetRegressor",
    "ElasticNetClassifier",
    "ElasticNetRegressor",
    "GBMClassifier",
    "GBMRegressor",
    "GLMClassifier",
    "GLMRegressor",
    "KnnClassifier",
    "KnnRegressor",
    "LDAClassifier",
    "LMRegressor",
    "MultinomClassifier",
    "NNetClassifier",
    "NNetRegressor",
    "NaiveBayesClassifier",
    "NbClassifier",
    "NullClassifier",
    "NullRegressor",
    "PCANNetClassifier",
    "PCANNetRegressor",
    "PLSClassifier",
    "PLSRegressor",
    "QDAClassifier",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RangerClassifier",
    "RangerRegressor",
    "RpartClassifier",
    "RpartRegressor",
    "SVMClassifier",
    "SVMRegressor",
    "TreeBagClassifier",
    "TreeBagRegressor",
    "XGBTreeClassifier",
    "XGBTreeRegressor",
]

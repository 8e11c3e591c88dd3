"""Every class and function of ours that a file may name, under a tag that never changes.

Files hold the tags alone. When a class moves or is renamed, change its address here; when its
fields change, see `migrations`. Only classes that are plain data belong here.
"""

import importlib
from typing import Any

CLASSES = {
    # Models
    "train": "model.train:Train",
    "train.fit": "model.fit:Fit",
    "train.adapter": "model.fit:Adapter",
    "train.scores": "model.results:Scores",
    "train.held_out": "model.held_out:HeldOutPredictions",
    "train.wrapped": "methods.estimators:Wrapped",
    "caret_list": "ensemble.lists:CaretList",
    "caret_stack": "ensemble.stack:CaretStack",
    "super_learner.classifier": "ensemble.super_learner:SuperLearnerClassifier",
    "super_learner.regressor": "ensemble.super_learner:SuperLearnerRegressor",
    "model_spec": "methods.spec:ModelSpec",
    # Resampling
    "control": "resampling.control:TrainControl",
    "partitions": "resampling.partitions:Partitions",
    "folds": "resampling.folds:Folds",
    "fold": "resampling.folds:Fold",
    "random_stream": "rng.stream:RandomStream",
    # Data
    "dataset": "data.dataset:Dataset",
    "outcome": "data.outcome:Outcome",
    "schema": "data.schema:Schema",
    "column": "data.design:Column",
    "features": "data.features:Features",
    "formula.terms": "data.formula.terms:Terms",
    "formula.block": "data.formula.terms:TermBlock",
    "formula.variable": "data.formula.evaluation:Variable",
    "formula.node": "data.formula.syntax:Node",
    "dummy_vars": "data.formula.matrices:DummyVars",
    "pre_process": "data.preprocessing.standalone:PreProcess",
    "preprocessing": "data.preprocessing.fitted:Preprocessing",
    "preprocessing.standardize": "data.preprocessing.geometry:Standardize",
    "preprocessing.range": "data.preprocessing.geometry:Range",
    "preprocessing.components": "data.preprocessing.geometry:Components",
    "preprocessing.spatial_sign": "data.preprocessing.geometry:SpatialSign",
    "preprocessing.median_impute": "data.preprocessing.imputation:MedianImpute",
    "preprocessing.knn_impute": "data.preprocessing.imputation:KnnImpute",
    "preprocessing.box_cox": "data.preprocessing.power:BoxCox",
    "preprocessing.yeo_johnson": "data.preprocessing.power:YeoJohnson",
    # Recipes and transformers
    "recipe": "data.recipes.recipe:Recipe",
    "recipe.step": "data.recipes.preparing:RecipeStep",
    "recipe.selector": "data.recipes.selectors:Selector",
    "recipe.variable": "data.recipes.selectors:Variable",
    "recipe.prepared": "data.recipes.prepared:PreparedRecipe",
    "recipe.fitted_step": "data.recipes.prepared:FittedStep",
    "recipe.in_model": "data.recipes.training:FittedRecipe",
    "recipe.keep": "data.recipes.operations:Keep",
    "recipe.recode": "data.recipes.operations:Recode",
    "recipe.dummies": "data.recipes.operations:Dummies",
    "recipe.logarithm": "data.recipes.operations:Logarithm",
    "recipe.clip": "data.recipes.operations:Clip",
    "recipe.gower_impute": "data.recipes.gower:GowerImpute",
    "transformer": "model.transformers:FittedTransformer",
    # Mapped ensembles
    "mapped.classifier": "subsets.estimators:MappedClassifier",
    "mapped.regressor": "subsets.estimators:MappedRegressor",
    "mapped.column_bins": "subsets.mappings:ColumnBins",
    "mapped.predicted_class": "subsets.mappings:PredictedClass",
    "mapped.tree_leaves": "subsets.mappings:TreeLeaves",
    "mapped.value_key": "subsets.keys:ValueKey",
    "mapped.bin_key": "subsets.keys:BinKey",
    "mapped.function_key": "subsets.keys:FunctionKey",
    "mapped.model_key": "subsets.keys:ModelKey",
    "mapped.leaves": "subsets.keys:Leaves",
    "mapped.member": "subsets.estimators:Member",
    "mapped.reader": "subsets.tables:Reader",
    "mapped.router": "subsets.routing:Router",
    "mapped.subset": "subsets.routing:Subset",
    "mapped.view": "subsets.tables:View",
    "mapped.subset_models": "subsets.subset_models:SubsetModels",
    "mapped.part": "subsets.subset_models:Part",
    # Trees
    "random_forest.classifier": "learners.forest.random_forest:RandomForestClassifier",
    "random_forest.regressor": "learners.forest.random_forest:RandomForestRegressor",
    "ranger.classifier": "learners.forest.ranger:RangerClassifier",
    "ranger.regressor": "learners.forest.ranger:RangerRegressor",
    "forest.trees": "learners.forest.trees:Trees",
    "gbm.classifier": "learners.boosting.estimators:GBMClassifier",
    "gbm.regressor": "learners.boosting.estimators:GBMRegressor",
    "gbm.trees": "learners.boosting.layout:Trees",
    "xgb_tree.classifier": "learners.xgb:XGBTreeClassifier",
    "xgb_tree.regressor": "learners.xgb:XGBTreeRegressor",
    "rpart.classifier": "learners.cart.estimators:RpartClassifier",
    "rpart.regressor": "learners.cart.estimators:RpartRegressor",
    "tree_bag.classifier": "learners.cart.bagging:TreeBagClassifier",
    "tree_bag.regressor": "learners.cart.bagging:TreeBagRegressor",
    "cart.tree": "learners.cart.tree:Tree",
    "cart.nodes": "learners.cart.structures:Nodes",
    "cart.rules": "learners.cart.structures:Rules",
    # Linear models
    "null.classifier": "learners.baseline:NullClassifier",
    "null.regressor": "learners.baseline:NullRegressor",
    "lm.regressor": "learners.glm:LMRegressor",
    "glm.classifier": "learners.glm:GLMClassifier",
    "glm.regressor": "learners.glm:GLMRegressor",
    "elastic_net.classifier": "learners.elastic_net.estimators:ElasticNetClassifier",
    "elastic_net.regressor": "learners.elastic_net.estimators:ElasticNetRegressor",
    "elastic_net.path": "learners.elastic_net.path:Path",
    "lda.classifier": "learners.discriminant:LDAClassifier",
    "qda.classifier": "learners.discriminant:QDAClassifier",
    "pls.classifier": "learners.pls:PLSClassifier",
    "pls.regressor": "learners.pls:PLSRegressor",
    # Neighbours, densities, kernels and networks
    "knn.classifier": "learners.neighbours:KnnClassifier",
    "knn.regressor": "learners.neighbours:KnnRegressor",
    "nb.classifier": "learners.bayes:NbClassifier",
    "naive_bayes.classifier": "learners.bayes:NaiveBayesClassifier",
    "naive_bayes.likelihoods": "learners.bayes:Likelihoods",
    "svm.classifier": "learners.svm.estimators:SVMClassifier",
    "svm.regressor": "learners.svm.estimators:SVMRegressor",
    "svm.kernel": "learners.svm.kernels:Kernel",
    "svm.scaling": "learners.svm.scaling:Scaling",
    "nnet.classifier": "learners.network.single:NNetClassifier",
    "nnet.regressor": "learners.network.single:NNetRegressor",
    "av_nnet.classifier": "learners.network.averaged:AvNNetClassifier",
    "av_nnet.regressor": "learners.network.averaged:AvNNetRegressor",
    "pca_nnet.classifier": "learners.network.components:PCANNetClassifier",
    "pca_nnet.regressor": "learners.network.components:PCANNetRegressor",
    "multinom.classifier": "learners.network.multinom:MultinomClassifier",
    "network": "learners.network.network:Network",
    "network.architecture": "learners.network.objective:Architecture",
    # Combiners
    "greedy.classifier": "learners.combiners.greedy:GreedyClassifier",
    "greedy.regressor": "learners.combiners.greedy:GreedyRegressor",
    "mean.regressor": "learners.combiners.averages:MeanRegressor",
    "soft_vote.classifier": "learners.combiners.averages:SoftVoteClassifier",
    "majority_vote.classifier": "learners.combiners.averages:MajorityVoteClassifier",
    "nnls.classifier": "learners.combiners.least_squares:NNLSClassifier",
    "nnls.regressor": "learners.combiners.least_squares:NNLSRegressor",
    "nnls.raw_regressor": "learners.combiners.least_squares:RawNNLSRegressor",
    "convex.classifier": "learners.combiners.least_squares:ConvexClassifier",
    "convex.regressor": "learners.combiners.least_squares:ConvexRegressor",
    "discrete.classifier": "learners.combiners.least_squares:DiscreteClassifier",
    "discrete.regressor": "learners.combiners.least_squares:DiscreteRegressor",
    "nnloglik.classifier": "learners.combiners.searched:NNLogLikClassifier",
    "auc.classifier": "learners.combiners.searched:AUCClassifier",
    "cv_glmnet": "analysis.penalty_choice:CVGlmnet",
    "elastic_net.curve": "learners.elastic_net.validation:Curve",
    "direct_fit": "model.direct_fit:DirectFit",
    "formula.whole_block": "data.formula.model_frame:WholeBlock",
    "earth.classifier": "learners.mars.estimators:EarthClassifier",
    "earth.regressor": "learners.mars.estimators:EarthRegressor",
    "earth.hinges": "learners.mars.terms:Hinges",
    "earth.subsets": "learners.mars.pruning:Subsets",
    "enet.regressor": "learners.lars:EnetRegressor",
    "ridge.regressor": "learners.lars:RidgeRegressor",
    "pcr.regressor": "learners.pcr:PCRRegressor",
    "pda.classifier": "learners.pda:PDAClassifier",
    "glmboost.classifier": "learners.glmboost:GLMBoostClassifier",
    "glmboost.regressor": "learners.glmboost:GLMBoostRegressor",
    "rlm.regressor": "learners.robust:RLMRegressor",
    "bayesglm.classifier": "learners.bayesglm:BayesGLMClassifier",
    "bayesglm.regressor": "learners.bayesglm:BayesGLMRegressor",
    "step_lm.regressor": "learners.stepwise:StepLMRegressor",
    "step_glm.regressor": "learners.stepwise:StepGLMRegressor",
    "step_glm.classifier": "learners.stepwise:StepGLMClassifier",
    "kknn.classifier": "learners.kknn:KknnClassifier",
    "kknn.regressor": "learners.kknn:KknnRegressor",
    "sl.fitted_learner": "sl.rounds:FittedLearner",
    "sl.encoding": "sl.encodings:Encoding",
    "sl.function_fit": "sl.own_learners:FunctionFit",
    "sl.weighted_mean": "sl.linear_wrappers:WeightedMean",
    "sl.linear_probability": "sl.linear_wrappers:LinearProbability",
    "sl.chosen_penalty": "sl.linear_wrappers:ChosenPenalty",
    "sl.best_iteration": "sl.tree_wrappers:BestIteration",
    "libsvm.regression": "learners.libsvm:LibsvmRegression",
    "libsvm.probability": "learners.libsvm:LibsvmProbability",
    "gam.regressor": "learners.additive.backfitting:GAMRegressor",
    "gam.spline": "learners.additive.smoother:Spline",
    "c50.classifier": "learners.c50.estimators:C50Classifier",
    "c50.tree": "learners.c50.tree:DecisionTree",
    "c50.rules": "learners.c50.rules:RuleSet",
    "sl.fit": "sl.single_fit:SuperLearnerFit",
    "sl.nested_fit": "sl.nested_fit:CVSuperLearnerFit",
    "sl.cv_control": "sl.cv_control:CVControl",
    "sl.fit_control": "sl.cv_control:FitControl",
    "sl.library": "sl.library:Library",
    "sl.entry": "sl.library:Entry",
    "sl.algorithm": "sl.library:Algorithm",
}

FUNCTIONS = {
    "summary.default": "metrics.summaries:default_summary",
    "summary.two_class": "metrics.summaries:two_class_summary",
    "summary.multi_class": "metrics.summaries:multi_class_summary",
    "summary.log_loss": "metrics.summaries:mn_log_loss",
    "summary.precision_recall": "metrics.summaries:pr_summary",
}

# By the name in `Method.made_from`. Each is called with the arguments given there.
FACTORIES = {
    "estimator": "methods.estimators:estimator_method",
    "mapped": "subsets.method:mapped_method",
}

# Fields that may hold the user's code, without which the model still predicts.
NOT_FOR_PREDICTING = {
    "control": ("method", "summary_function", "selection_function"),
    "mapped.predicted_class": ("cv",),
    "super_learner.classifier": ("cv",),
    "super_learner.regressor": ("cv",),
}

ADDRESSES = {**CLASSES, **FUNCTIONS}
_TAGS = {f"pyensemble.{address}": tag for tag, address in ADDRESSES.items()}


def tag_of(named: Any) -> str | None:
    """The tag of a class or function, if it is listed."""
    return _TAGS.get(f"{named.__module__}:{named.__qualname__}")


def find(address: str) -> Any:
    """The class or function at one of the addresses above."""
    module, _, name = address.partition(":")
    return getattr(importlib.import_module(f"pyensemble.{module}"), name)

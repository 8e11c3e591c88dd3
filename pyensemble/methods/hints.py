"""What to tell someone who asks for a method that does not exist here."""

import difflib
from collections.abc import Collection

from pyensemble.core.errors import bare_name

# The names in caret 7.0-1's `modelLookup()`.
_CARET_NAMES = """
ada AdaBag adaboost AdaBoost.M1 amdai ANFIS avNNet awnb awtan bag bagEarth bagEarthGCV bagFDA
bagFDAGCV bam bartMachine bayesglm binda blackboost blasso blassoAveraged bridge brnn BstLm bstSm
bstTree C5.0 C5.0Cost C5.0Rules C5.0Tree cforest chaid CSimca ctree ctree2 cubist dda deepboost
DENFIS dnn dwdLinear dwdPoly dwdRadial earth elm enet evtree extraTrees fda FH.GBML FIR.DM foba
FRBCS.CHI FRBCS.W FS.HGD gam gamboost gamLoess gamSpline gaussprLinear gaussprPoly gaussprRadial gbm
gbm_h2o gcvEarth GFS.FR.MOGUL GFS.LT.RS GFS.THRIFT glm glm.nb glmboost glmnet glmnet_h2o glmStepAIC
gpls hda hdda hdrda HYFIS icr J48 JRip kernelpls kknn knn krlsPoly krlsRadial lars lars2 lasso lda
lda2 leapBackward leapForward leapSeq Linda lm lmStepAIC LMT loclda logicBag LogitBoost logreg
lssvmLinear lssvmPoly lssvmRadial lvq M5 M5Rules manb mda Mlda mlp mlpKerasDecay mlpKerasDecayCost
mlpKerasDropout mlpKerasDropoutCost mlpML mlpSGD mlpWeightDecay mlpWeightDecayML monmlp msaenet
multinom mxnet mxnetAdam naive_bayes nb nbDiscrete nbSearch neuralnet nnet nnls nodeHarvest null
OneR ordinalNet ordinalRF ORFlog ORFpls ORFridge ORFsvm ownn pam parRF PART partDSA pcaNNet pcr pda
pda2 penalized PenalizedLDA plr pls plsRglm polr ppr pre PRIM protoclass qda QdaCov qrf qrnn
randomGLM ranger rbf rbfDDA Rborist rda regLogistic relaxo rf rFerns RFlda rfRules ridge rlda rlm
rmda rocc rotationForest rotationForestCp rpart rpart1SE rpart2 rpartCost rpartScore rqlasso rqnc
RRF RRFglobal rrlda RSimca rvmLinear rvmPoly rvmRadial SBC sda sdwd simpls SLAVE slda smda snn
sparseLDA spikeslab spls stepLDA stepQDA superpc svmBoundrangeString svmExpoString svmLinear
svmLinear2 svmLinear3 svmLinearWeights svmLinearWeights2 svmPoly svmRadial svmRadialCost
svmRadialSigma svmRadialWeights svmSpectrumString tan tanSearch treebag vbmpRadial vglmAdjCat
vglmContRatio vglmCumulative widekernelpls WM wsrf xgbDART xgbLinear xgbTree xyf
"""
CARET_METHODS = tuple(_CARET_NAMES.split())

_SVMS = ("svmRadial", "svmLinear", "svmPoly")

# R's packages and functions, and SuperLearner's wrappers, with the caret methods that fit them.
OTHER_NAMES = {
    "C50": ("C5.0",),
    "randomForest": ("rf",),
    "xgboost": ("xgbTree",),
    "xgb": ("xgbTree",),
    "kernlab": _SVMS,
    "ksvm": _SVMS,
    "svm": _SVMS,
    "naiveBayes": ("naive_bayes",),
    "ipred": ("treebag",),
    "bagging": ("treebag",),
    "plsr": ("pls",),
    "plsda": ("pls",),
    "knn3": ("knn",),
    "knnreg": ("knn",),
    "cv.glmnet": ("glmnet",),
    "elasticnet": ("glmnet", "enet"),
    "logistic": ("glm",),
    "logit": ("glm",),
    "mars": ("earth",),
    "nullModel": ("null",),
    "stepAIC": ("glmStepAIC", "lmStepAIC"),
    "SL.mean": ("null",),
    "SL.ipredbagg": ("treebag",),
    "SL.rpartPrune": ("rpart",),
    "SL.step": ("glmStepAIC",),
    "SL.gam": ("gamSpline",),
}
# difflib's usual 0.6 takes "catboost" for a misspelt "adaboost".
_LEAST_LIKENESS = 0.8


def unknown_method_message(name: str, available: Collection[str]) -> str:
    """Say that `name` is not among the `available` methods, and what may be meant."""
    meant = _meant(name, available)
    ours = [method for method in meant if method in available]
    if ours:
        hint = f" Did you mean {' or '.join(map(repr, ours))}?"
    elif meant:
        hint = (
            f" caret's {meant[0]!r} is not built in; pass r_compat.r_method({meant[0]!r}), which "
            "fits it in R."
        )
    else:
        hint = ""
    return (
        f"There is no method {name!r}.{hint} pe.available_methods() lists them all, and any "
        "scikit-learn estimator can be passed as a method."
    )


def _meant(name: str, available: Collection[str]) -> tuple[str, ...]:
    """The methods, ours or caret's, that the name stands for or misspells."""
    if name in CARET_METHODS:
        return (name,)
    # Later entries win, so that of two names that differ only in case ours is offered.
    meanings = {bare_name(method): (method,) for method in CARET_METHODS} | {
        bare_name(other): methods for other, methods in OTHER_NAMES.items()
    }
    meanings |= {bare_name(method): (method,) for method in available}
    if name.upper().startswith(("SL.", "SL_")):
        return meanings.get(bare_name(name)) or meanings.get(bare_name(name[3:]), ())
    nearest = difflib.get_close_matches(bare_name(name), meanings, n=1, cutoff=_LEAST_LIKENESS)
    return meanings[nearest[0]] if nearest else ()

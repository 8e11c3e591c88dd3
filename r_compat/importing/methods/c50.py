"""C5.0's trees and rule sets."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.learners.c50 import C50Classifier
from pyensemble.learners.c50.rules import RuleSet
from pyensemble.learners.c50.structures import NONE, SingleArray
from pyensemble.learners.c50.tree import COUNT_DIGITS, DecisionTree
from r_compat.importing.methods.c50_text import ModelText, Names
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.refusals import require_sound
from r_compat.rds.values import RValue

_USAGE = re.compile(r"^\t *([0-9.]+)%\t(.+)$", re.MULTILINE)


def _c50(fit: RValue, setting: Setting) -> Any:
    setting.require_width(len(fit["predictors"]))
    classes, control, by_rules = setting.classes or (), fit["control"], bool(fit["rbm"].scalar())
    require_sound(fit["levels"].texts() == list(classes), "classes")
    model = setting._replace(tune={}).learner(
        None,
        C50Classifier,
        trials=int(fit["trials"].scalar()),
        rules=by_rules,
        winnow=control["winnow"].scalar(False),
        cf=control["CF"].scalar(0.25),
        min_cases=int(control["minCases"].scalar(2)),
        no_global_pruning=control["noGlobalPruning"].scalar(False),
        early_stopping=control["earlyStopping"].scalar(True),
    )
    text = ModelText(_model_text(fit), fit["names"].scalar(), setting.columns, classes)
    require_sound(
        1 <= text.n_trials <= min(model.trials, setting.tune.get("trials", 100)), "trials"
    )
    model.members_ = [text.rule_set() if by_rules else text.tree() for _ in range(text.n_trials)]
    model.feature_importances_, model.winnowed_ = _usage(fit["output"].scalar(""), setting)
    return model


def _model_text(fit: RValue) -> str:
    return str(fit["rules" if fit["rbm"].scalar() else "tree"].scalar(""))


def _usage(output: str, setting: Setting) -> tuple[FloatArray, BoolArray]:
    """The importances and the winnowed predictors, which R keeps only in its printed report."""
    names = Names([column.name for column in setting.columns])
    usage, winnowed = np.zeros(len(setting.columns)), np.zeros(len(setting.columns), bool)
    for share, name in _USAGE.findall(output.partition("Attribute usage:")[2]):
        usage[names[name]] = float(share)
    if ranked := output.partition("importance of remaining attributes:\n\n")[2]:
        winnowed[:] = True
        for line in ranked.partition("\n\n")[0].split("\n"):
            winnowed[names[line.partition("%")[2]]] = False
    return usage, winnowed


def _blockers(fit: RValue) -> Iterator[str]:
    if fit["costMatrix"]:
        yield "it was fitted with costs, under which R gives no probabilities"
    if fit["control"]["fuzzyThreshold"].scalar():
        yield "it was fitted with fuzzyThreshold = TRUE"
    if not _model_text(fit):
        yield "C5.0 failed to fit it, and left no model"


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    """The first trial counts whole rows, unless some were weighted, sampled or split up."""
    member, single = learner.members_[0], x.astype(np.float32)
    is_plain = not (fit["caseWeights"].scalar() or fit["control"]["sample"].scalar())
    if y is None or not is_plain or np.isnan(x).any() or len(x) >= 10**COUNT_DIGITS:
        return
    # A cut is a training value, unless writing it as text moved it and so changed the counts.
    cuts = zip(member.column, member.cut, strict=True)
    if not all(np.isnan(cut) or cut in single[:, j] for j, cut in cuts):
        return
    if isinstance(member, RuleSet):
        yield Evidence("rules' covers", _covers(member, single), member.cover)
    else:
        yield Evidence("nodes' class counts", _class_counts(member, single, y), member.counts)


def _covers(rules: RuleSet, x: SingleArray) -> list[int]:
    def passes(at: int) -> BoolArray:
        values, cut = x[:, rules.column[at]], rules.cut[at]
        if np.isnan(cut):
            return np.asarray(rules.levels[at, values.astype(np.int64)])
        return np.asarray((values > cut) == rules.is_above[at])

    spans = map(range, rules.start[:-1], rules.start[1:])
    return [int(np.all([passes(at) for at in span], axis=0).sum()) for span in spans]


def _class_counts(tree: DecisionTree, x: SingleArray, y: FloatArray) -> FloatArray:
    counts, rows_at = np.zeros(tree.counts.shape), {0: np.arange(len(x))}
    for node, (column, cut) in enumerate(zip(tree.column, tree.cut, strict=True)):
        rows = rows_at.pop(node)
        counts[node] = np.bincount(y[rows].astype(np.int64), minlength=len(counts[node]))
        for child in tree.branches(node) if column != NONE else ():
            values = x[rows, column]
            if np.isnan(cut):
                rows_at[child] = rows[tree.levels[child, values.astype(np.int64)]]
            else:
                rows_at[child] = rows[(values <= cut) == (child == node + 1)]
    return counts


IMPORTERS = [
    Importer(
        ("C5.0", "C5.0Tree", "C5.0Rules"),
        _c50,
        _blockers,
        lambda fit, setting: Kept(fit["dims"].scalar()),
        _evidence,
        counts=("trials",),
    )
]

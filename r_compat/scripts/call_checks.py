"""Compares one call of the port with its counterpart in R, stage by stage.

Results decide. Another argument, column type or state of the stream may be harmless, so it is a
fault only in a call whose results differ, where it comes first as their cause.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import listing
from r_compat.scripts import traps
from r_compat.scripts.differences import Contrast, Difference, contrast, name_key, paired_names
from r_compat.scripts.findings import Finding, judged
from r_compat.scripts.recording import (
    MODEL_KINDS,
    Arguments,
    Call,
    RecordedModel,
    Recording,
    total_leeway,
)
from r_compat.scripts.states import same_state
from r_compat.scripts.values import Value, label
from r_compat.validation.checks import EXACT, Check, inherited
from r_compat.validation.records import in_grid_order, in_our_spelling

_WITHOUT_TOLERANCE = ("folds", "grid", "chosen variables")
_RESULTS = {
    "partition": "partition",
    "predict": "predictions",
    "transform": "transformed data",
    "scores": "scores",
}
_SUBJECTS = {
    "folds": "the folds",
    "resampled scores": "the results",
    "Z": "the held-out predictions",
    "coefficients": "the vector of coefficients",
    "fitted values": "the vector of fitted values",
    "risks": "the vector of risks",
    "penalties": "the path of penalties",
    "chosen penalties": "the pair of lambda.min and lambda.1se",
    "chosen variables": "the list of chosen variables",
    "partition": "the result",
    "predictions": "the prediction",
    "transformed data": "the result",
    "scores": "the confusion matrix",
}
# These are data, or cannot change a result.
_IDLE = {
    *("x", "y", "data", "newdata", "newx", "object", "self", "allmodels", "formula", "form"),
    *("method", "verbose", "trace", "njobs", "progress", "cachedir", "rng", "list"),
}
_NEAR_TIES = 0.01
_NETWORKS = (["nnet"], ["avNNet"], ["pcaNNet"])
_DRIFT = (
    "a network that stops unconverged magnifies the last-bit differences in the members' "
    "predictions. Only candidates that were not chosen differ"
)


def prediction_contrast(call: Call, r_call: Call, what: str = "") -> Contrast:
    """R's `predict` may return a list or a single column, of which ours is one view."""
    tolerance = (call.leeway | r_call.leeway).tolerance
    return _best_view(call.value, r_call.value, what, tolerance)


def _best_view(ours: Value, theirs: Value, what: str, tolerance: float) -> Contrast:
    views = [(ours, theirs)]
    if isinstance(ours, pd.DataFrame):
        tables = list(theirs.values()) if isinstance(theirs, dict) else [theirs]
        views = [(ours, table) for table in tables]
        for table in (table for table in tables if isinstance(table, pd.DataFrame)):
            if table.shape[1] == 1 and ours.shape[1] == 2:  # The second class's probability.
                views = [(ours.iloc[:, 1:], table), *views]
            if ours.shape[1] == 1 and "pred" in table:  # rfe's labels, beside its probabilities.
                views = [(ours, table[["pred"]]), *views]
            if len(table) < len(ours):  # R drops the rows that it cannot predict.
                views.append((ours.dropna(how="all"), table))
    found = [contrast(here, there, what, tolerance) for here, there in views]
    return min(found, key=lambda one: (not one.agrees, not one.n_columns))


class CallComparison:
    """`drifted` says that an earlier model has rightly left the two random streams apart."""

    def __init__(
        self, call: Call, r_call: Call, port: Recording, original: Recording, drifted: bool
    ) -> None:
        self._call, self._r_call, self._port, self._original = call, r_call, port, original
        self._drifted = drifted and self._draws
        self._suspects: list[Finding] = []

    @property
    def _draws(self) -> bool:
        sides = (self._call, self._r_call)
        return any(not same_state(call.before, call.after) for call in sides)

    def findings(self) -> list[Finding]:
        inputs = list(self._inputs())
        self._suspects += [*self._arguments(), *self._stream()]
        results = list(self._results())
        first = next((found for found in results if found.check.failed), None)
        # Results that cannot be compared, for their draws, clear no suspect.
        is_open = any(one.check.status == "not compared" and one.check.gap > 0 for one in results)
        if first is None and not is_open:
            return [*inputs, *results]
        if first and not self._suspects:
            results[results.index(first)] = first._replace(fix=first.fix or self._hint())
        return [*inputs, *self._suspects, *results]

    def _finding(self, check: Check, fix: str = "", line: int = 0) -> Finding:
        step = self._port.calls.index(self._call)
        return Finding(check, step, line or self._call.line, self._r_call.line, fix)

    def _fault(self, stage: str, cause: traps.Cause, model: str = "") -> Finding:
        check = Check(stage, model or self._name, "fault", detail=cause.text)
        return self._finding(check, cause.fix, cause.line)

    @property
    def _name(self) -> str:
        method = self._r_call.arguments.get("method") if self._call.kind == "train" else None
        return str(method[0]) if method else self._r_call.function

    def _inputs(self) -> Iterator[Finding]:
        call, r_call = self._call, self._r_call
        for role in (role for role in r_call.inputs if role in call.inputs):
            found = contrast(call.inputs[role], r_call.inputs[role], f"the {role}", EXACT)
            difference = found.of_substance
            if difference is None:
                yield self._finding(judged(role, self._name, f"the {role}", found, EXACT))
            elif self._is_decisive(role, difference, found):
                yield self._fault(role, traps.explain(difference, self._port))
                continue
            for one in [difference] if difference else found.of_form:
                if one.aspect != "names" or call.kind in MODEL_KINDS:
                    self._suspects.append(self._fault(role, traps.explain(one, self._port)))

    def _is_decisive(self, role: str, difference: Difference, found: Contrast) -> bool:
        """Whether this difference in the data is a fault, whatever the results are."""
        # New rows may hold columns that the model ignores, and R finds weights in odd places.
        if role == "weights" or self._call.kind in ("predict", "transform"):
            return False
        if difference.aspect == "size":  # The port may take R's `subset` before the call.
            return False
        # The data may hold an earlier model's predictions.
        earlier = total_leeway(self._port.calls[: self._port.calls.index(self._call)])
        return difference.aspect != "values" or not EXACT < found.gap <= earlier.tolerance

    def _arguments(self) -> Iterator[Finding]:
        call, r_call = self._call, self._r_call
        # A direct fit's `method` names R's function, which may have a `method` of its own.
        given = {k: v for k, v in call.arguments.items() if (call.kind, k) != ("fit", "method")}
        texts = list(_other_values(given, r_call.arguments))
        if call.kind == r_call.kind == "fit" and call.function != r_call.function:
            texts.insert(0, f"Python fits {call.function} and R fits {r_call.function}")
        for model, r_model in self._paired_models():
            texts += _other_values(model.settings, r_model.settings)
        if texts:
            yield self._fault("arguments", traps.Cause("; ".join(dict.fromkeys(texts))))
        if call.kind in MODEL_KINDS and "data" in call.inputs and "data" in r_call.inputs:
            here, there = ("outcome" in side.inputs for side in (call, r_call))
            if here != there:
                forms = ("x and y", "a formula") if here else ("a formula", "x and y")
                text = "the model is given {} here and {} in R".format(*forms)
                fix = "A formula expands factors to dummies, and x and y keep them. Use R's form."
                self._suspects.insert(0, self._fault("arguments", traps.Cause(text, fix)))

    def _stream(self) -> Iterator[Finding]:
        if self._draws and not self._drifted:
            cause = traps.stream_cause(self._call, self._r_call, self._port, self._original)
            if cause:
                yield self._fault("random stream", cause)

    def _hint(self) -> str:
        """What may explain results that differ though the call's inputs agree."""
        if departures := list(traps.departure_fixes(self._call)):
            return " ".join(departures)
        unshared = self._unshared_arguments()
        return unshared or traps.default_type_fix(self._call) or self._call.leeway.note

    def _unshared_arguments(self) -> str:
        here, there = (
            {name_key(name): name for name in call.arguments if name_key(name) not in _IDLE}
            for call in (self._call, self._r_call)
        )
        hints = [
            f"Only {side} passes {listing(names[key] for key in names if key not in others)}."
            for side, names, others in (("R", there, here), ("Python", here, there))
            if names.keys() - others.keys()
        ]
        return " ".join(hints)

    def _paired_models(self) -> list[tuple[RecordedModel, RecordedModel]]:
        return list(zip(self._call.models, self._r_call.models, strict=False))

    def _results(self) -> Iterator[Finding]:
        call, r_call = self._call, self._r_call
        if call.kind != r_call.kind:
            text = f"Python calls {call.function} where R calls {r_call.function}"
            yield self._fault("calls", traps.Cause(text))
        elif call.kind in _RESULTS:
            yield self._value(_RESULTS[call.kind])
        elif len(call.models) != len(r_call.models) and r_call.models:
            here, there = (listing(model.name for model in side.models) for side in (call, r_call))
            text = f"the list has {here} here and {there} in R"
            yield self._fault("models", traps.Cause(text))
        elif call.kind in MODEL_KINDS:
            yield from self._models()

    def _value(self, stage: str) -> Finding:
        call, r_call, what = self._call, self._r_call, _SUBJECTS[stage]
        if call.kind == "partition":
            found = _rows_contrast(call.value, r_call.value, what)
            fix = traps.folds_fix(call.value, r_call.value)
        else:
            found, fix = prediction_contrast(call, r_call, what), ""
        tolerance = 0 if call.kind == "partition" else call.leeway.tolerance
        check = judged(stage, self._name, what, found, tolerance, call.leeway, self._drifted)
        return self._finding(check, fix if check.failed else "")

    def _models(self) -> Iterator[Finding]:
        n_compared = 0
        for model, r_model in self._paired_models():
            name = r_model.name or self._name
            if r_model.settings and model.classes != r_model.classes:
                yield self._fault("outcome", self._classes_cause(model, r_model), name)
            stages = [stage for stage in r_model.stages if stage in model.stages]
            checks = {stage: self._stage(stage, name, model, r_model) for stage in stages}
            n_compared += len(checks)
            if self._is_network_drift(checks, model, r_model):
                scores = checks["resampled scores"]._replace(detail=f"the results of {name}")
                checks["resampled scores"] = inherited(scores, _DRIFT)
            for stage, check in _with_near_ties(checks, model).items():
                is_folds = stage == "folds" and check.failed
                folds = model.stages[stage], r_model.stages[stage]
                yield self._finding(check, traps.folds_fix(*folds) if is_folds else "")
            self._drifted |= not model.leeway.same_draws
        if not n_compared:
            detail = f"the model that {self._r_call.function} fitted, except by its predictions"
            yield self._finding(Check("model", self._name, "not compared", detail=detail))

    def _is_network_drift(
        self, checks: dict[str, Check], model: RecordedModel, r_model: RecordedModel
    ) -> bool:
        """Whether a stack's network differs from R's only in the scores of losing candidates."""
        is_network = self._call.kind == "stack" and model.settings.get("method") in _NETWORKS
        others = {stage for stage, check in checks.items() if check.status != "match"}
        if not is_network or others != {"resampled scores"} or "best tune" not in checks:
            return False
        if not checks["resampled scores"].failed or self._suspects or self._unshared_arguments():
            return False
        chosen = (_chosen_scores(side) for side in (model, r_model))
        return contrast(next(chosen), next(chosen), "", EXACT).agrees and self._members_are_nudged()

    def _members_are_nudged(self) -> bool:
        """Whether the held-out predictions of an earlier model are R's but for their last bits."""
        here, there = (
            [
                m.stages.get("Z")
                for call in side.calls[: side.calls.index(last)]
                for m in call.models
            ]
            for side, last in ((self._port, self._call), (self._original, self._r_call))
        )
        found = (_best_view(*pair, "", EXACT) for pair in zip(here, there, strict=False))
        return any(one.agrees and one.gap > 0 for one in found)

    def _classes_cause(self, model: RecordedModel, r_model: RecordedModel) -> traps.Cause:
        here, there = (
            f"the classes {', '.join(side.classes)}" if side.classes else "numbers"
            for side in (model, r_model)
        )
        text = f"the outcome has {here} here and {there} in R"
        both = model.classes and r_model.classes
        return traps.explain(Difference("levels" if both else "type", text), self._port)

    def _stage(self, stage: str, name: str, model: RecordedModel, r_model: RecordedModel) -> Check:
        ours, theirs, leeway = model.stages[stage], r_model.stages[stage], model.leeway
        what = _SUBJECTS.get(stage, f"the {stage}")
        tolerance = EXACT if stage in _WITHOUT_TOLERANCE else leeway.tolerance
        if stage == "folds":
            return judged(
                stage, name, what, _rows_contrast(ours, theirs, what), 0, None, self._drifted
            )
        if stage in ("grid", "resampled scores"):
            grid = model.stages.get("grid")
            parameters = list(grid.columns) if isinstance(grid, pd.DataFrame) else []
            ours, theirs = (_by_candidate(side, parameters) for side in (ours, theirs))
        found = _best_view(ours, theirs, what, tolerance)
        graded = None if stage == "grid" else leeway
        return judged(stage, name, what, found, tolerance, graded, self._drifted)


def _rows_contrast(ours: Value, theirs: Value, what: str) -> Contrast:
    """Resamples pair in order, whatever their names, and both sides must have as many."""
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return contrast(ours, theirs, what, 0)
    if len(ours) != len(theirs):
        text = f"there are {len(ours)} resamples here and {len(theirs)} in R"
        return Contrast([Difference("size", text)], math.inf, 1)
    return contrast(dict(zip(theirs, ours.values(), strict=True)), theirs, what, 0)


def _by_candidate(table: Value, parameters: list[str]) -> Value:
    if not isinstance(table, pd.DataFrame):
        return table
    return in_grid_order(in_our_spelling(table, parameters), parameters).reset_index(drop=True)


def _chosen_scores(model: RecordedModel) -> Value:
    scores, best = model.stages["resampled scores"], model.stages["best tune"]
    if not (isinstance(scores, pd.DataFrame) and isinstance(best, pd.DataFrame)):
        return None
    return scores.merge(best)


def _with_near_ties(checks: dict[str, Check], model: RecordedModel) -> dict[str, Check]:
    """Accuracy and ROC are step functions, which an accepted gap in a probability can move."""
    scores, z = checks.get("resampled scores"), checks.get("Z")
    is_nudged = model.classes and z and z.status == "match" and z.gap > 0
    if is_nudged and scores and scores.failed and scores.gap <= _NEAR_TIES:
        near = inherited(scores._replace(detail="the results"), "near ties among probabilities")
        return checks | {"resampled scores": near}
    return checks


def _other_values(ours: Arguments, theirs: Arguments) -> Iterator[str]:
    here, there = list(ours), list(theirs)
    for i, j in paired_names(here, there):
        value, r_value = ours[here[i]], theirs[there[j]]
        if value and r_value and here[i] != "list" and not _same_argument(value, r_value):
            shown = (", ".join(map(label, side)) for side in (value, r_value))
            yield "`{}` is {} here and {} in R".format(there[j], *shown)


def _same_argument(ours: list[Any], theirs: list[Any]) -> bool:
    if any(isinstance(one, str | None) for one in (*ours, *theirs)):
        return [_spelling(one) for one in ours] == [_spelling(one) for one in theirs]
    return len(ours) == len(theirs) and bool(np.allclose(ours, theirs, EXACT, 0))


def _spelling(value: object) -> str:
    """A port's formula may have underscores and other spaces, and its family a link."""
    text = label(value).lower().replace(" ", "").replace("`", "").replace("_", ".")
    return text if "~" in text else text.partition("(")[0]

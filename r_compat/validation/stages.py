"""Compares the two runs from first stage to last."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

import pyensemble as pe
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import collected_warnings, listing
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import as_floats
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.z_matrix import lay_out
from pyensemble.metrics.curves import rank_area
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train
from r_compat.validation.checks import EXACT, Check, close, equal, gaps, inherited
from r_compat.validation.model_checks import ModelComparison
from r_compat.validation.our_run import OurRun, stacked
from r_compat.validation.plan import ENSEMBLE, Workflow
from r_compat.validation.r_run import RRun
from r_compat.validation.records import our_record
from r_compat.validation.tables import Tables

_FROM_R_INPUTS = "we get R's result from R's own inputs"


class Comparison:
    """Every check of a workflow, in the order in which its stages happen.

    Attributes
    ----------
    models : the comparison of each member that both sides fitted.
    scores : each model's AUC or RMSE on the new rows, on both sides; None without outcomes.
    """

    def __init__(self, workflow: Workflow, tables: Tables, ours: OurRun, theirs: RRun) -> None:
        self._workflow, self._tables, self._ours, self._theirs = workflow, tables, ours, theirs
        self.models: dict[str, ModelComparison] = {}
        self.scores: pd.DataFrame | None = None
        self.checks: list[Check] = []
        self._drifted = False
        # Later checks look at the earlier ones' verdicts, so each is kept as soon as it is made.
        for check in self._stages():
            self.checks.append(check)

    @property
    def _sound(self) -> bool:
        return not any(check.failed for check in self.checks)

    def _stages(self) -> Iterator[Check]:
        ours = self._ours
        if list(ours.trains) != self._theirs.fitted:
            difference = f"{listing(ours.trains)} here, {listing(self._theirs.fitted)} in R"
            yield equal("models", "", "those that could be fitted", difference)
            return
        for name, model in ours.models.items():
            self.models[name] = compared = self._compared(name, model, self._tables.rows)
            self._drifted = compared.leaves_streams_apart
            yield from _with_parity_note(compared.checks, model)
        if not self._drifted:
            yield self._stream("list", ours.states["list"])
        if ours.correlated_metric:
            yield self._correlations(ours.correlated_metric)
        meta = (yield from self._meta_learner(ours.stack)) if ours.stack else None
        for name, compared in self.models.items():
            yield compared.predictions(ours.predictions[name])
        if meta and ours.stack:
            yield self._stack_predictions(meta, ours.stack)
        if ours.new_y is not None:
            yield from self._new_scores(ours.new_y)

    def _compared(self, name: str, model: Train, rows: pd.DataFrame) -> ModelComparison:
        ours = our_record(model, rows, self._tables.labels)
        theirs = self._theirs.record(name, list(model.best_tune))
        stream, drifted = self._workflow.stream(), self._drifted and name != ENSEMBLE
        return ModelComparison(name, model, ours, theirs, self._theirs, stream, drifted)

    def _stream(self, after: str, state: np.ndarray) -> Check:
        same = np.array_equal(state, self._theirs.states[after])
        difference = None if same else "the next random number differs"
        return equal("random stream", "", f"state after the {after}", difference)

    def _correlations(self, metric: str) -> Check:
        with collected_warnings():
            ours = pe.model_cor(pe.resamples(self._ours.models), metric).to_numpy()
        theirs = self._theirs.numbers("correlations").reshape(ours.shape)
        # Scores that never vary have no correlation, but R gives them 1 with themselves.
        pairs = np.triu_indices(len(ours), 1)
        what = f"of resampled {metric}"
        check = close("correlations", "", what, ours[pairs], theirs[pairs], EXACT)
        if check.failed and self._sound:
            scores = [model.theirs.resampled[metric].to_numpy() for model in self.models.values()]
            if gaps(pd.DataFrame(scores).T.corr(), theirs)[pairs].max() <= EXACT:
                return inherited(check, _FROM_R_INPUTS)
        return check

    def _meta_learner(self, stack: CaretStack) -> Generator[Check, None, ModelComparison]:
        """Accepted gaps in Z can grow without bound, so then it is tested on R's Z instead."""
        compared = self._compared(ENSEMBLE, stack.ens_model, stack.meta_features())
        state = self._ours.states["stack"]
        inexact = any(gaps(m.ours.z, m.theirs.z).any() for m in self.models.values())
        failed = any(check.failed for check in compared.checks)
        if self._sound and (self._drifted or (inexact and failed)):
            gap = float(gaps(compared.ours.design, compared.theirs.design).max()) / compared.scale
            detail = "Z differs by accepted amounts, so the rows below are of a refit to R's Z"
            yield Check("meta-learner", ENSEMBLE, "inherited", gap, detail=detail)
            stack, state = self._refitted_to_r_z()
            compared = self._compared(ENSEMBLE, stack.ens_model, stack.meta_features())
        checks = _with_parity_note(compared.checks, stack.ens_model)
        checks += [] if compared.leaves_streams_apart else [self._stream("stack", state)]
        for check in checks:
            stage = "held-out predictions" if check.stage == "Z" else check.stage
            detail = f"{stage}, {check.detail}"
            yield check._replace(stage="meta-learner", model=ENSEMBLE, detail=detail)
        return compared

    def _refitted_to_r_z(self) -> tuple[CaretStack, np.ndarray]:
        members = {}
        for name, compared in self.models.items():
            model, rows, z = compared.model, compared.theirs.z_rows, compared.theirs.z
            held_out = HeldOutPredictions(rows, rows * 0, z[:, 0], z if model.levels else None)
            members[name] = replace(model, held_out={model.best: held_out})
        stream = self._workflow.stream()
        stream.state[:] = self._theirs.states["list"]
        with collected_warnings():
            return stacked(self._workflow, CaretList(members), stream), stream.state

    def _stack_predictions(self, meta: ModelComparison, stack: CaretStack) -> Check:
        ours = self._ours.predictions
        check = meta.predictions(ours[ENSEMBLE])
        if not (check.failed and self._sound):
            return check
        layout = lay_out(stack.models, stack.excluded_class_id)

        def combined(model: Train, members: dict[str, FloatArray]) -> FloatArray:
            z = np.hstack([members[name][:, kept] for name, kept in layout.kept.items()])
            rows = NewRows(pd.DataFrame(z, columns=list(layout.names)))
            return model.predict_matrix(rows, self._workflow.stream())

        # Both links must hold: ours follow from our members', and R's from R's members'.
        follows = gaps(combined(stack.ens_model, ours), ours[ENSEMBLE]).max() <= EXACT * meta.scale
        if follows and not meta.predictions(combined(meta.model, self._theirs.predictions)).failed:
            return inherited(check, _FROM_R_INPUTS)
        return check

    def _new_scores(self, y: pd.Series) -> Iterator[Check]:
        first = next(iter(self.models.values()))
        metric, names = "AUC" if first.model.levels else "RMSE", self._theirs.fitted
        r_scores = self._theirs.numbers("scores").reshape(len(names), -1)
        means = {}
        for name, theirs in zip(names, r_scores, strict=True):
            ours = self._scored(self._ours.predictions[name], y)
            means[name] = [pd.Series(side).mean() for side in (ours, theirs)]
            what = "{:.7g} here and {:.7g} in R".format(*means[name])
            check = close(metric, name, what, ours, theirs, EXACT, first.scale)
            if check.failed and self._sound:
                again = self._scored(self._theirs.predictions[name], y)
                if gaps(again, theirs).max() <= EXACT * first.scale:
                    check = inherited(check, _FROM_R_INPUTS)
            yield check
        columns = [f"{metric} in Python", f"{metric} in R"]
        self.scores = pd.DataFrame.from_dict(means, orient="index", columns=columns)

    def _scored(self, predictions: FloatArray, y: pd.Series) -> FloatArray:
        """The RMSE, or each class's AUC against the rest. Unlike `col_auc`, it is directed."""
        known, classes = y.notna().to_numpy(), tuple(self._tables.labels)
        if not classes:
            return np.sqrt([pd.Series((predictions[:, 0] - as_floats(y)) ** 2).mean()])
        hits = codes_of(y[known], classes)[:, None] == np.arange(len(classes))
        pairs = zip(predictions[known].T, hits.T, strict=True)
        return np.array([rank_area(scores, hit) for scores, hit in pairs])


def _with_parity_note(checks: list[Check], model: Train) -> list[Check]:
    """The method's known exceptions go beside the first fault that they could explain."""
    note, first = model.model_info.parity.note, next((c for c in checks if c.failed), None)
    if not (note and first and first.stage in ("resampled scores", "best tune", "Z")):
        return list(checks)
    noted = first._replace(detail=f"{first.detail}. About {model.method}: {note}")
    return [noted if check is first else check for check in checks]

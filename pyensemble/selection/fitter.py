"""Fits a function set's model to some of the columns, and predicts held-out rows with it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, PyensembleError
from pyensemble.data.design import Design
from pyensemble.methods.record import Candidate, Context, Method, Prediction, Wanted
from pyensemble.methods.registry import get_method
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.train import Train
from pyensemble.rng import RandomStream
from pyensemble.selection.functions import Functions
from pyensemble.selection.own_models import TableModel, as_table, table_method
from pyensemble.tuning.direct import with_candidate
from pyensemble.tuning.driver import train
from pyensemble.tuning.fitting import fit_candidate
from pyensemble.tuning.job import Job


class Learned(NamedTuple):
    """One fit, with what it takes to predict from it."""

    method: Method
    candidate: Candidate
    arguments: Mapping[str, Any]
    fit: Fit

    @property
    def model(self) -> Any:
        """What a user's `rank` gets: the learner, the `Train`, or what their `fit` returned."""
        model = self.fit.model
        return model.model if isinstance(model, TableModel) else model


@dataclass(frozen=True, eq=False)
class Fitter:
    """A function set joined to its data. `arguments` are those for `train` or a user's `fit`."""

    functions: Functions
    job: Job
    arguments: Mapping[str, Any]
    n_jobs: int | None

    def fit(self, rows: Design, stream: RandomStream, first: bool, last: bool) -> Learned:
        """`first` marks a resample's fit to all columns, and `last` the final model."""
        functions = self.functions
        if not rows.columns:
            null = get_method("null")
            model = null.fit(rows, {}, Context(stream, {}))
            return Learned(null, {}, {}, Fit(Adapter(None, (), False, 0, rows.n_classes), model))
        if functions.fit:
            offered = {"first": first, "last": last, "rng": stream}
            named = inspect.signature(functions.fit).parameters
            wanted = {name: value for name, value in offered.items() if name in named}
            return self._of_table(functions.fit(*as_table(rows), **wanted, **self.arguments), rows)
        if functions.method is None:
            running: Any = {"rng": stream, "n_jobs": self.n_jobs, "progress": False}
            x, y = as_table(rows)
            return self._of_table(train(x, y, **running, **self.arguments), rows)
        return self._direct(get_method(functions.method), rows, stream)

    def predict(self, learned: Learned, x: FloatArray, stream: RandomStream) -> Prediction:
        """Held-out predictions, with probabilities wherever the model has them."""

        def predict(wanted: Wanted, rng: RandomStream) -> Prediction:
            context = Context(rng, learned.arguments, final=True)
            return learned.fit.predict(learned.method, x, [learned.candidate], wanted, context)[0]

        if self.job.design.classes is None:
            return predict(Wanted(True, False), stream)
        if isinstance(learned.model, Train) and learned.model.control.class_probs:
            return predict(Wanted(True, True), stream)
        if self.functions.pred:  # One call gives both, and a second might draw again.
            before = stream.copy()
            try:
                return predict(Wanted(True, True), stream)
            except ArgumentError:
                if self.job.goal.class_probs:
                    raise
                stream.state[:] = before.state
                return predict(Wanted(True, False), stream)
        labels = predict(Wanted(True, False), stream).values
        # R gets these from the same call, or not at all, so they must not move the stream.
        try:
            return Prediction(labels, predict(Wanted(False, True), stream.copy()).probabilities)
        except PyensembleError:
            if self.job.goal.class_probs:
                raise
            return Prediction(labels)

    def _direct(self, method: Method, rows: Design, stream: RandomStream) -> Learned:
        call = method.direct_calls[0]
        candidate, job = with_candidate(replace(self.job, design=rows), method, call)
        arguments = job.procedure.arguments
        context = Context(stream, arguments, final=True)
        fitted = fit_candidate(job.procedure, rows, candidate, context)
        if self.functions.pred:
            return self._of_table(fitted.model, rows)
        return Learned(method, candidate, arguments, fitted)

    def _of_table(self, model: Any, rows: Design) -> Learned:
        wrapped = TableModel(model, self.functions.pred, rows.columns, rows.classes)
        adapter = Adapter(None, rows.columns, False, 0, rows.n_classes)
        return Learned(table_method(), {}, {}, Fit(adapter, wrapped))


def only_columns(design: Design, columns: IntArray) -> Design:
    """The design of these columns, in this order."""
    x = design.x.take(columns, axis=1)
    return replace(design, x=x, columns=tuple(design.columns[j] for j in columns))

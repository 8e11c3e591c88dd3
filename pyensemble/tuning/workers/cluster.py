"""Fits on a Dask cluster.

joblib's own Dask backend scatters large arguments, and scattered data dies with its worker. Here
the data travels as a plugin, which the scheduler gives once to every worker, late ones included.
"""

from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

import joblib
from distributed import WorkerPlugin, get_worker, wait

from pyensemble.core.errors import FitError
from pyensemble.data.design import Design
from pyensemble.tuning.job import Job, Procedure
from pyensemble.tuning.workers.worker import Batch, Result, run_batch

# Waiting in short spells lets Ctrl-C through on every platform.
_PATIENCE_SECONDS = 0.5


class _TrainingRows(WorkerPlugin):
    def __init__(self, design: Design) -> None:
        self.name = f"pyensemble-data-{uuid4().hex}"
        self.design = design


class Cluster:
    """One call's use of a Dask client. Models with the same predictors share one copy of them."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[str, str] = {}

    def run(self, job: Job, batches: Sequence[Batch]) -> Generator[Result, None, None]:
        """Every task's result, as each is finished. Closing the generator cancels the rest."""
        pending: set[Any] = set()
        try:
            rows = self._send(job.design)
            for number, batch in enumerate(batches):
                # As plain arguments, Dask would search these tuples for tasks and rebuild them.
                call = partial(_run, job.procedure, rows, batch)
                pending.add(self._client.submit(call, key=f"fit-{uuid4().hex}", priority=-number))
            while pending:
                for future in _first_finished(pending):
                    pending.remove(future)
                    yield from future.result()
        except Exception as error:
            raise FitError(
                f"The Dask cluster could not run model {job.request.name!r}. Check that its "
                "workers have this version of pyensemble and enough memory; cache_dir= keeps "
                f"finished fits. {type(error).__name__}: {error}"
            ) from error
        finally:
            with suppress(Exception):  # A lost cluster has nothing to cancel.
                self._client.cancel(list(pending))

    def release(self) -> None:
        """Have the workers drop the data."""
        for name in self._sent.values():
            with suppress(Exception):  # Finished fits must outlive a lost cluster.
                self._client.unregister_worker_plugin(name)

    def _send(self, design: Design) -> str:
        digest = joblib.hash(design)
        if digest not in self._sent:
            plugin = _TrainingRows(design)
            self._sent[digest] = plugin.name
            self._client.register_plugin(plugin)
        return self._sent[digest]


def _run(procedure: Procedure, rows: str, batch: Batch) -> list[Result]:
    return run_batch(procedure, get_worker().plugins[rows].design, batch)


def _first_finished(futures: set[Any]) -> set[Any]:
    try:
        return set(wait(futures, _PATIENCE_SECONDS, "FIRST_COMPLETED").done)
    except TimeoutError:
        return set()

"""Fits on a Dask cluster.

joblib's own Dask backend scatters large arguments, and scattered data dies with its worker. Here
the data travels as a plugin, which the scheduler gives once to every worker, late ones included.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import joblib
from distributed import WorkerPlugin, get_worker, wait

from pyensemble.core.errors import FitError, PyensembleError

Output = TypeVar("Output")

# Waiting in short spells lets Ctrl-C through on every platform.
_PATIENCE_SECONDS = 0.5


class _SharedData(WorkerPlugin):
    def __init__(self, shared: tuple[Any, ...]) -> None:
        self.name = f"pyensemble-data-{uuid4().hex}"
        self.shared = shared


class Cluster:
    """One call's use of a Dask client. Models with the same predictors share one copy of them."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[str, str] = {}

    def results(
        self, work: Callable[..., list[Output]], shared: tuple[Any, ...], batches: Sequence[Any]
    ) -> Generator[Output, None, None]:
        """Every task's result, as each is finished. Closing the generator cancels the rest."""
        pending: set[Any] = set()
        try:
            plugin = self._send(shared)
            for number, batch in enumerate(batches):
                # As plain arguments, Dask would search these tuples for tasks and rebuild them.
                call = partial(_run, work, plugin, batch)
                pending.add(self._client.submit(call, key=f"fit-{uuid4().hex}", priority=-number))
            while pending:
                for future in _first_finished(self._client, pending):
                    pending.remove(future)
                    yield from future.result()
        except PyensembleError:
            raise
        except Exception as error:
            raise FitError(
                "The Dask cluster could not run the fits. Check that its "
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

    def _send(self, shared: tuple[Any, ...]) -> str:
        digest = joblib.hash(shared)
        if digest not in self._sent:
            plugin = _SharedData(shared)
            self._sent[digest] = plugin.name
            self._client.register_plugin(plugin)
        return self._sent[digest]


def _run(work: Callable[..., list[Output]], plugin: str, batch: Any) -> list[Output]:
    # Dask has a thread on every core already, so a task starts no workers of its own unasked.
    with joblib.parallel_config(backend="threading", n_jobs=1):
        return work(*get_worker().plugins[plugin].shared, batch)


def _first_finished(client: Any, futures: set[Any]) -> set[Any]:
    try:
        with client.as_current():  # `wait` would look for the default client.
            return set(wait(futures, _PATIENCE_SECONDS, "FIRST_COMPLETED").done)
    except TimeoutError:
        return set()

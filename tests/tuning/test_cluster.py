import os
import signal
import threading
import time

import joblib
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from pandas.testing import assert_frame_equal

import pyensemble as pe
from tests.support.counted import counted_method, fits_in
from tests.support.r_values import case_data


class Watcher(WorkerPlugin):
    """Notes every copy of the training data that a worker holds while it has tasks."""

    def setup(self, worker):
        self.worker, worker.copies = worker, []

    def transition(self, key, start, finish, **details):
        self.worker.copies += [x for x in data_on(self.worker) if x not in self.worker.copies]


def data_on(dask_worker):
    return [plugin for plugin in dask_worker.plugins.values() if hasattr(plugin, "shared")]


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


def run(methods, number=8, **arguments):
    pe.set_seed(3)
    control, data = pe.train_control("boot", number), case_data("boston")
    models = pe.caret_list("y ~ .", data, method_list=methods, tr_control=control, **arguments)
    return models.predict().join(models.predict(data).add_suffix("_final")).assign(u=pe.runif(1)[0])


@pytest.mark.slow
def test_a_cluster_gives_identical_numbers_and_gets_the_data_once(client, tmp_path, capsys):
    methods = ["rf", "gbm", "lm", counted_method(tmp_path / "fits", seconds=0.1)]
    local = run(methods, ntree=10, n_jobs=1)
    client.register_plugin(Watcher())
    with joblib.parallel_config(backend="dask"):
        remote = run(methods, ntree=10, progress=True)
    assert_frame_equal(remote, local, check_exact=True)
    assert set(fits_in(tmp_path / "fits")) == {os.getpid(), *client.run(os.getpid).values()}
    assert list(client.run(lambda dask_worker: len(dask_worker.copies)).values()) == [1, 1]
    assert not any(client.run(data_on).values())
    assert "counted (4/4)" in capsys.readouterr().err


@pytest.mark.slow
def test_a_worker_killed_in_mid_run_loses_nothing(client, tmp_path):
    log, killed = tmp_path / "fits", []

    def kill_the_first_to_fit():
        while len(fits_in(log)) < 2:
            time.sleep(0.01)
        killed.append(fits_in(log)[0])
        os.kill(killed[0], signal.SIGKILL)

    threading.Thread(target=kill_the_first_to_fit, daemon=True).start()
    with joblib.parallel_config(backend="dask"):
        remote = run([counted_method(log, seconds=0.3)])
    assert killed[0] != os.getpid()
    assert len(fits_in(log)) > 9, "the killed fit was made again"
    assert_frame_equal(remote, run([counted_method(tmp_path / "local")]), check_exact=True)


@pytest.mark.slow
def test_a_failure_on_the_cluster_names_model_and_resample(client):
    def fit(design, candidate, context):
        raise ValueError("no luck")

    with (
        joblib.parallel_config(backend="dask"),
        pytest.raises(pe.FitError, match=r"'unlucky' failed in resample Resample.*no luck"),
    ):
        run([pe.Method("unlucky", "Fails", fit)])

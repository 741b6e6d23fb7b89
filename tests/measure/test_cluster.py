"""A real Dask cluster of two worker processes on 127.0.0.1."""

import json
import os
import signal
import threading
from pathlib import Path

import joblib
import pytest
from distributed import Client, LocalCluster
from distributed.comm import CommClosedError
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeRegressor
from support.models import Mean, linear_rows
from support.running import assert_identical, count_fits, wait_for

import samplewise as sw
from samplewise.cli.main import main
from samplewise.sources.table import Table

X, y = linear_rows(200)
OPTIONS = {"sizes": [10, 40, 160], "repeats": 20}


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=True) as client:
        yield client


def on_cluster(model):
    with joblib.parallel_config(backend="dask"):
        return sw.learning_curve(model, X, y, **OPTIONS)


@pytest.mark.parametrize("model", [ExtraTreeRegressor(), Ridge()])
def test_a_cluster_gives_the_same_curve_and_gets_the_data_once(model, client, monkeypatch):
    sent = []
    monkeypatch.setattr(Table, "__getstate__", lambda table: sent.append(1) or vars(table), raising=False)
    assert_identical(on_cluster(model), sw.learning_curve(model, X, y, **OPTIONS))
    assert len(sent) == 1


def test_a_function_and_a_program_run_on_a_cluster(client):
    zeros = 'FILENAME == ARGV[2] { print (FNR == 1 ? "guess" : 0) > out }'
    program = sw.CommandModel(["awk", "-v", "out={out}", zeros, "{train}", "{new}"], classify=False)
    function = sw.FunctionModel(lambda X_train, y_train, X_new: [0.0] * len(X_new), classify=False)
    expected = sw.learning_curve(function, X, y, **OPTIONS)
    assert_identical(on_cluster(function), expected)
    assert_identical(on_cluster(program), expected)


def test_the_command_line_reaches_a_scheduler(client, capsys):
    risks = []
    for where in ([], ["--scheduler", client.scheduler.address]):
        assert main(["analyze", "--example", "iris", "--model", "tree", "--repeats", "4", "--json", *where]) == 0
        risks.append(json.loads(capsys.readouterr().out)["curve"]["risk"])
    assert risks[0] == risks[1]


@pytest.mark.parametrize("victims", [1, 2])
def test_killed_workers_lose_nothing(victims, client, tmp_path):
    client.wait_for_workers(2)
    model, workers = Mean(seconds=0.05, log=str(tmp_path / "fits")), set(client.run(os.getpid).values())

    def kill():
        wait_for(lambda: count_fits(model) > 8)
        for worker in list(workers)[:victims]:
            os.kill(worker, signal.SIGKILL)

    killer = threading.Thread(target=kill)
    killer.start()
    curve = on_cluster(model)
    killer.join()
    assert_identical(curve, sw.learning_curve(Mean(), X, y, **OPTIONS))
    assert str(os.getpid()) not in Path(model.log).read_text().split()
    client.wait_for_workers(2)
    assert len(workers - set(client.run(os.getpid).values())) == victims


def test_a_worker_that_dies_while_it_gets_the_data_loses_nothing(client, monkeypatch):
    scatter, failures = Client.scatter, [CommClosedError()]

    def flaky(*given, **options):
        if failures:
            raise failures.pop()
        return scatter(*given, **options)

    monkeypatch.setattr(Client, "scatter", flaky)
    assert_identical(on_cluster(Mean()), sw.learning_curve(Mean(), X, y, **OPTIONS))
    assert not failures


def test_a_cluster_of_one_thread_gives_the_same_curve():
    settings = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster):
        assert_identical(on_cluster(Ridge()), sw.learning_curve(Ridge(), X, y, **OPTIONS))

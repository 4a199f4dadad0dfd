import pytest

from stenella import StenellaError
from stenella.parallel import cluster


@pytest.fixture
def deployment(record, mishaps):
    """One long file, several short ones, and one at the rate at which mishaps happen."""
    record("A_20250601T050000Z.wav", 700, rate=11_025, low=range(100, 600, 7))
    for minute in range(6):
        rate = mishaps.CURSED_RATE if minute == 3 else 8000
        record(f"A_20250601T06{minute:02}00Z.wav", 5, rate=rate, high=range(5))


def test_spawned_workers_give_the_same_tables_though_one_dies(
    deployment, scan, model, mishaps, outputs, tmp_path
):
    unlucky = mishaps.like(model, "crash_once", tmp_path / "crashed")
    parallel = scan("parallel", model=unlucky, workers=2)
    assert (tmp_path / "crashed").exists()
    assert outputs(parallel.folder) == outputs(scan(workers=1).folder)


def test_a_crash_costs_one_file_which_the_next_run_tries_again(deployment, scan, model, mishaps):
    files = scan(model=mishaps.like(model, "crash"), workers=1).files
    assert files["status"].tolist() == ["ok"] * 4 + ["failed"] + ["ok"] * 2
    assert "crashed" in files["message"][4]
    assert scan().failed.empty


def test_an_unforeseen_error_costs_one_file(record, scan, model, mishaps):
    record("a.wav", 3, rate=mishaps.CURSED_RATE)
    record("b.wav", 3)
    files = scan(model=mishaps.like(model, "complain")).files
    assert files["message"].tolist() == ["MemoryError: no room", ""]


def test_a_dask_cluster_gives_the_same_tables_though_a_worker_dies(
    deployment, scan, model, mishaps, outputs, tmp_path
):
    distributed = pytest.importorskip("distributed")
    unlucky = mishaps.like(model, "crash_once", tmp_path / "crashed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path / "dask",
    ) as workers:
        result = scan("cluster", model=unlucky, scheduler=workers.scheduler_address)
    assert (tmp_path / "crashed").exists()
    assert outputs(result.folder) == outputs(scan().folder)


def test_an_address_that_is_no_scheduler_is_refused_in_one_line(record, scan, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.1)
    record("a.wav", 1)
    with pytest.raises(StenellaError, match="No Dask scheduler answers at inproc://nobody"):
        scan(scheduler="inproc://nobody")

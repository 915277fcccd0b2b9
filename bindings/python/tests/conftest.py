import footpath
import pytest
from cluster_fits import hour_of_log
from distributed import Client, LocalCluster


@pytest.fixture
def engine(tmp_path):
    with footpath.open(tmp_path / "test.db") as opened:
        yield opened


@pytest.fixture
def trained(engine):
    """Three sessions hold "a", two hold "b", and one holds "c"."""
    engine.observe_many({"user": list("112223"), "item": list("ababca")})
    engine.train("popular")
    return engine


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=tmp_path_factory.mktemp("workers"),
    )
    with cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture
def logs(tmp_path):
    paths = [tmp_path / f"{hour}.log" for hour in range(3)]
    for hour, path in enumerate(paths):
        path.write_text(hour_of_log(hour))
    return paths

import gc
import os
import pickle
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from filelock import FileLock
from huggingface_hub import constants as hub
from hypothesis import settings

from tests.support.applicants import write_study
from tests.support.browser import open_page
from tests.support.endpoint import FakeEndpoint
from tests.support.runs import SHARED_MODELS, Built, counterplay
from warehouse.home import Home

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

gc.set_threshold(200_000)  # as the command does, and for the same reason

TEST_DATA = os.environ.get("COUNTERPLAY_TEST_DATA")
REAL_HUB_CACHE = hub.HF_HUB_CACHE


FIRST = ("manual", "reference_figures", "publishing", "cli", "paid_runs", "ui", "safety", "wheel")


def pytest_collection_modifyitems(items):
    """Start with the slowest files, so that neither core is left to finish one alone.

    `test_cli` builds the shared warehouse, and the others that need it come last, so that none waits for it.
    """
    places = {f"test_{name}": place for place, name in enumerate(FIRST)}
    waiting = {item.path for item in items if "built" in item.fixturenames}
    items.sort(key=lambda item: places.get(item.path.stem, len(FIRST) + (item.path in waiting)))


@pytest.fixture(scope="session")
def shared(tmp_path_factory, worker_id):
    """A folder that all test processes see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory, shared):
    """No test sees the developer's keys, home, downloads or models. dbt's project is parsed once for all."""
    cache = tmp_path_factory.mktemp("cache")
    for name in ("dbt", "models"):
        (shared / name).mkdir(exist_ok=True)
    (cache / "dbt").symlink_to(shared / "dbt")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "COUNTERPLAY_"))]:
            patch.delenv(name)
        patch.setenv("COUNTERPLAY_CACHE", str(cache))
        patch.setenv(SHARED_MODELS, str(shared / "models"))
        patch.setenv("NO_PROXY", "127.0.0.1")
        _use_hub_cache(patch, tmp_path_factory.mktemp("hub"))
        yield


def _use_hub_cache(patch, folder):
    patch.setenv("HF_HUB_CACHE", str(folder))
    patch.setattr(hub, "HF_HUB_CACHE", str(folder))


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """An empty cache of models, for a test to fill."""
    _use_hub_cache(monkeypatch, tmp_path / "hub")
    return tmp_path / "hub"


@pytest.fixture(scope="module")
def real_hub_cache():
    """The machine's own cache of models, so that the 135M model is downloaded once."""
    with pytest.MonkeyPatch.context() as patch:
        _use_hub_cache(patch, REAL_HUB_CACHE)
        yield


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def real_data(pytestconfig):
    folder = Path(pytestconfig.rootpath, TEST_DATA or "")
    if not TEST_DATA or not (folder / "data").is_dir():
        pytest.skip("needs the real data: set COUNTERPLAY_TEST_DATA to a folder with data/ and layouts/")
    return folder.resolve()


@pytest.fixture
def endpoint():
    with FakeEndpoint() as server:
        yield server


@pytest.fixture(scope="session")
def built(tmp_path_factory, shared):
    """One warehouse for all tests that only read: a user's setting, two stand-ins and an advisor.

    The first test process to need it builds it, and each has a copy.
    """
    record = shared / "original.pickle"
    with FileLock(shared / "original.lock"):
        if not record.exists():
            record.write_bytes(pickle.dumps(_build(shared / "original")))
            shutil.copytree(shared / "original", shared / "pristine")
    folder = shutil.copytree(shared / "pristine", tmp_path_factory.mktemp("built"), dirs_exist_ok=True)
    return Built(folder, pickle.loads(record.read_bytes()))


@pytest.fixture
def original(built, shared):
    """Work where that warehouse was built, since the path is part of the study, and then put it back."""
    with FileLock(shared / "original.lock"):
        with chdir(folder := shared / "original"):
            yield Home(folder / "results")
        shutil.rmtree(folder)
        shutil.copytree(shared / "pristine", folder)


def _build(folder):
    with FakeEndpoint() as server:
        extra = f"""
            [settings.income]
            [settings.loan]
            [advisors.campus]
            model = "campus-1"
            base_url = "{server.url}"
            agents = 60
            repeats = 2
        """
        server.behave = server.moody
        write_study(folder, extra, agents=150)
        done = counterplay("run", "--offline", cwd=folder)
        assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def page():
    with open_page() as opened:
        yield opened

import os
import re
import sys

import pytest
from hypothesis import settings
from PIL import Image

from locations import BUILD, PHOTO, PUBLIC_DATA
from places import PLACES
from references import noise

sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

MISSING_FRAMEWORK = re.compile(r"\b(timm|torch|torchvision|transformers) is not installed")


def pytest_addoption(parser):
    parser.addoption(
        "--require-frameworks",
        action="store_true",
        help="fail the tests that need torch or a package built on it, if those are missing",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "any_pillow: follows whichever Pillow is installed")


def judged(report, config):
    if report.skipped and config.getoption("require_frameworks"):
        missing = MISSING_FRAMEWORK.search(str(report.longrepr))
        if missing:
            report.outcome, report.longrepr = "failed", missing[0]
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return judged((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return judged((yield), collector.config)


@pytest.fixture(scope="session", params=PLACES)
def place(request):
    """Each array library, on each device."""
    return PLACES[request.param]()


@pytest.fixture(scope="session", params=["torch-cuda", "cupy"])
def gpu(request):
    return PLACES[request.param]()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with noise in in.png."""
    monkeypatch.chdir(tmp_path)
    Image.fromarray(noise((30, 40, 3))).save("in.png")
    return tmp_path


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public test files are absent; SUBTEXEL_TEST_DATA names their folder")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def photo():
    if not PHOTO.is_file():
        pytest.skip("the sample photo is absent; `make test` fetches it")
    return PHOTO

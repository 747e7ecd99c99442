"""Keep tests out of the user's result store, and skip those whose real data cannot be had.

With `RSA_UTILS_REQUIRE_DATA=1`, as in CI, such a skip is a failure.
"""

import os
from functools import cache
from pathlib import Path

import pytest

from rsa_utils.data.cache import cache_folder
from rsa_utils.data.download import fetch_all
from rsa_utils.errors import DataUnavailable


@pytest.fixture(autouse=True, scope="session")
def private_result_store(tmp_path_factory):
    """An empty cache that shares only the user's downloads."""
    with pytest.MonkeyPatch.context() as patch:
        if not os.environ.get("RSA_UTILS_DATA"):
            patch.setenv("RSA_UTILS_DATA", str(cache_folder() / "data"))
        patch.setenv("RSA_UTILS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def reference():
    """The folder with the authors' scores and the inputs that gave them, beside the data mirror."""
    folder = Path(os.environ["RSA_UTILS_DATA"]).absolute().parent / "reference"
    if not (folder / "authors_scores.csv").exists():
        pytest.skip("needs the `reference` folder beside the RSA_UTILS_DATA mirror")
    return folder


@cache
def why_unavailable(dataset):
    try:
        if dataset == "weights":
            from rsa_utils.models.catalogue import NetworkSpec
            from rsa_utils.models.weights import fetch_weights

            fetch_weights(NetworkSpec(name="resnet18"))
        else:
            fetch_all(dataset)
    except DataUnavailable as error:
        return str(error)
    return None


def pytest_runtest_setup(item):
    needed = [name for mark in item.iter_markers("data") for name in mark.args]
    for dataset in needed + ["weights"] * bool(item.get_closest_marker("weights")):
        if reason := why_unavailable(dataset):
            pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    required = any(map(item.get_closest_marker, ("data", "weights", "book")))
    if report.skipped and required and os.environ.get("RSA_UTILS_REQUIRE_DATA"):
        report.outcome = "failed"
        report.longrepr = f"This test may not be skipped here. {report.longrepr[2]}"
    return report

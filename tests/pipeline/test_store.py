from functools import partial

import numpy as np
import pytest
import xarray as xr

from rsa_utils.errors import InputError, RunError
from rsa_utils.pipeline import store as store_module
from rsa_utils.pipeline.runner import Runner
from rsa_utils.pipeline.stage import Stage
from rsa_utils.pipeline.store import Store, read_result, write_result
from rsa_utils.pipeline.watch import watch

RESULT = xr.Dataset(
    {"score": (("layer", "n"), [[0.1, np.nan], [1e-300, 3]], {"unit": "r"}), "flag": True},
    {"layer": np.array(["ü", "<b>"], object), "size": ("n", [1, 2])},
    {"names": ["a", "b"], "none": None},
)


def test_a_result_survives_unchanged(tmp_path):
    write_result(tmp_path / "a.npz", RESULT, {})
    xr.testing.assert_identical(read_result(tmp_path / "a.npz"), RESULT)


def test_damage_anywhere_is_noticed_or_harmless(tmp_path):
    store = Store(tmp_path)
    store.save("kind/a", RESULT, {})
    path = store.find("kind/a")
    intact = path.read_bytes()
    for position in range(0, len(intact), 3):
        damaged = bytearray(intact)
        damaged[position] ^= 0x11
        path.write_bytes(damaged)
        if store.find("kind/a"):
            xr.testing.assert_identical(store.load("kind/a"), RESULT)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "FORMAT_VERSION", 2)
    write_result(tmp_path / "a.npz", RESULT, {})
    monkeypatch.undo()
    with pytest.raises(InputError, match="newer release"):
        read_result(tmp_path / "a.npz")


def chain(log, base=1, factor=2, check=None):
    def record(name, value, *needs):
        log.append(name)
        return xr.Dataset({"value": value * np.prod([float(need.value) for need in needs])})

    first = Stage("base", "base", partial(record, "base", base), {"base": base}, ships=False)
    compute = partial(record, "product", factor)
    return [Stage("product", "product", compute, {"factor": factor}, needs=[first], check=check)]


def test_a_changed_setting_recomputes_only_what_depends_on_it(tmp_path):
    runner, log = Runner(Store(tmp_path)), []
    for settings, value, computed in [
        ({}, 2, ["base", "product"]),
        ({}, 2, []),
        ({"factor": 5}, 5, ["product"]),
        ({"base": 3}, 6, ["base", "product"]),
    ]:
        log.clear()
        assert runner.results(chain(log, **settings))[0].value == value
        assert log == computed


def test_shipped_scores_need_no_inputs_and_are_never_written(tmp_path):
    Runner(Store(tmp_path / "shipped")).results(chain([]))
    next(tmp_path.glob("shipped/base/*")).unlink()
    store, log = Store(tmp_path / "own", tmp_path / "shipped"), []
    Runner(store).results(chain(log))
    assert log == []
    Runner(store, recompute=True).results(chain(log))
    assert log == ["base", "product"]
    assert not list(tmp_path.glob("shipped/base/*"))


def test_every_check_runs_before_any_stage(tmp_path):
    def refuse():
        raise InputError("bad")

    log = []
    with pytest.raises(InputError):
        Runner(Store(tmp_path)).results(chain(log, check=refuse))
    assert log == []


def test_nothing_is_stored_for_a_file_that_changed_during_the_run(tmp_path):
    (tmp_path / "rdms").mkdir()
    (tmp_path / "rdms/a.csv").write_text("1")
    runner = Runner(Store(tmp_path / "store"), inputs=watch([tmp_path / "rdms/:hIT"]))
    stages = chain([], check=lambda: (tmp_path / "rdms/a.csv").write_text("22"))
    with pytest.raises(RunError, match=r"a\.csv changed"):
        runner.results(stages)
    assert len(runner.plan(stages)) == 2

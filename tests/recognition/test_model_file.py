import os
import pickle
import zlib
from contextlib import suppress

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from appliance.core.errors import ApplianceError
from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition import array_file
from appliance.recognition.model import load_model, save_model

FOREIGN = "cut off, damaged or not a gesture model"


def leaves(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def test_the_shipped_model_is_small_and_plain():
    stored = joblib.load(SHIPPED_MODEL)
    assert SHIPPED_MODEL.stat().st_size < 5_000_000
    assert (stored["version"], len(stored["trained"]), stored["taught"]) == (1, 15, {})
    assert {type(leaf) for leaf in leaves(stored)} <= {str, int, float, np.ndarray}


def test_a_saved_model_loads_the_same(shipped, tmp_path):
    save_model(shipped, tmp_path / "copy.joblib")
    pairs = zip(
        *(leaves(joblib.load(p)) for p in (SHIPPED_MODEL, tmp_path / "copy.joblib")), strict=True
    )
    assert all(np.array_equal(a, b) for a, b in pairs)


@given(
    arrays(
        st.sampled_from(["<f4", ">f8", "<f2", "i8", "u1", "?", "U5"]),
        array_shapes(min_dims=0, min_side=0),
    ),
    st.booleans(),
)
def test_any_plain_array_comes_back(tmp_path_factory, array, transposed):
    path = tmp_path_factory.getbasetemp() / "arrays.joblib"
    array = array.T if transposed else array
    array_file.write_arrays(path, {"twice": [array, array]})
    for read in array_file.read_arrays(path)["twice"]:
        np.testing.assert_array_equal(read, array, strict=True)


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: np.array([it], object)])
def test_a_model_cannot_run_code(tmp_path, wrap):
    path, proof = tmp_path / "stranger.joblib", tmp_path / "proof"
    array_file.write_arrays(path, {"format": wrap(MakesFolder(proof))})
    with pytest.raises(ApplianceError, match=FOREIGN):
        load_model(path)
    assert not proof.exists()
    joblib.load(path)
    assert proof.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:9000] + bytes([data[9000] ^ 1]) + data[9001:],
        lambda data: b"just some text",
        lambda data: pickle.dumps({"a": 1}),
        lambda data: zlib.compress(pickle.dumps([1, 2])),
    ],
)
def test_a_cut_off_or_foreign_file_gets_one_message(tmp_path, damage):
    path = tmp_path / "model.joblib"
    path.write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(ApplianceError, match=FOREIGN):
        load_model(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade the appliance"),
        ({"trained": ["wave"]}, FOREIGN),
        ({"calibration": [float("nan"), 0.0]}, FOREIGN),
        ({"feature_map": []}, FOREIGN),
        ({"method": "os"}, FOREIGN),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, change, message):
    array_file.write_arrays(tmp_path / "odd.joblib", joblib.load(SHIPPED_MODEL) | change)
    with pytest.raises(ApplianceError, match=message):
        load_model(tmp_path / "odd.joblib")


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_garbled_contents_raise_only_value_errors(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "garbled.joblib"
    array_file.write_arrays(path, {"a": [np.arange(3.0), np.array(["x"])], "b": 1})
    contents = bytearray(zlib.decompress(path.read_bytes()))
    for place, byte in changes:
        contents[place % len(contents)] = byte
    path.write_bytes(zlib.compress(contents))
    with suppress(ValueError):
        assert not any(
            getattr(it, "dtype", 0) == "O" for it in leaves(array_file.read_arrays(path))
        )

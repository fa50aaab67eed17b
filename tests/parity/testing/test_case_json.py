"""What is written to a recording comes back as it was."""

import datetime as dt
import json
import struct
from collections import OrderedDict
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlogreg.errors import InputError
from rlogreg.parity import NA, strategies
from rlogreg.parity.testing import python_json, r_json
from rlogreg.rlang.values import HandleData, RValue

PARIS = ZoneInfo("Europe/Paris")
TIMES = pd.to_datetime(["2020-10-25 00:30:00.000000001", None], utc=True).tz_convert(PARIS)
FACTOR = pd.Categorical(["b", None], ["c", "b"], ordered=True)


def through_text(data):
    return json.loads(json.dumps(data, allow_nan=False))


def assert_comes_back(value):
    encoded = python_json.encode(value)
    back = python_json.decode(through_text(encoded))
    assert type(back) is type(value)
    assert repr(back) == repr(value)
    assert getattr(back, "dtype", None) == getattr(value, "dtype", None)
    assert json.dumps(python_json.encode(back)) == json.dumps(encoded)
    if isinstance(value, pd.DataFrame):
        pd.testing.assert_frame_equal(back, value, check_exact=True, check_index_type=True)
    if type(value) is np.ndarray and value.dtype != object:
        assert back.tobytes("A") == value.tobytes("A")


@given(st.binary(min_size=8, max_size=8) | st.floats().map(struct.Struct("d").pack))
def test_a_double_keeps_its_bits(bits):
    encoded = r_json.encode_double(struct.unpack("d", bits)[0])
    assert struct.pack("d", r_json.decode_double(through_text(encoded))) == bits


@given(strategies.data_frames(allow_na=True) | strategies.named_lists())
def test_generated_values(value):
    assert_comes_back(value)


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, 1.0, -0.0, 2**70, "NA", (1, [2]), {1: "a", "float": NA}, 1j, b"\0"],
        [pd.NA, pd.NaT, np.float32(0.1), np.int8(1), np.True_, np.str_("a"), np.str_("")],
        [dt.date(1, 1, 1), dt.timedelta(-1, 2, 3), dt.datetime(2020, 1, 1, tzinfo=dt.UTC)],
        [dt.datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=PARIS), TIMES[0], pd.Timedelta(1)],
        np.array([NA, np.nan, -np.inf, 5e-324]),
        np.asfortranarray(np.arange(6, dtype=np.uint8).reshape(2, 3)),
        np.array(["2020-01-01", "NaT"], "datetime64[D]"),
        np.array(["a", None], object),
        np.array(["a", "bc"]),
        np.empty((0, 3)),
        np.ma.masked_array([1, 2], [True, False]),
        FACTOR,
        pd.Series(["a", None], FACTOR, object, "name"),
        pd.Series([1.0, 2.0], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["x", None])),
        pd.DataFrame({"t": TIMES, "d": TIMES - TIMES, "n": TIMES.tz_localize(None), "f": FACTOR}),
        pd.DataFrame({1: pd.array([1, None]), 2: pd.array(["a", None]), 3: ["a", None]}, [7, 7]),
        pd.DataFrame(index=range(2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_keep_their_types(value):
    assert_comes_back(value)


@pytest.mark.parametrize("value", [{1}, OrderedDict(), np.zeros(1, "i4,i4")], ids=repr)
def test_another_type_is_refused_by_name(value):
    with pytest.raises(InputError, match="a case cannot hold"):
        python_json.encode([value])


def test_an_r_value_keeps_every_attribute(r):
    code = """list(scale(matrix(c(1, NA, NaN, Inf, -0, 0.1), 3)), factor(c("a", NA)), NULL,
        ts(1:3, start = 2000), c(x = TRUE, y = NA), c("NA", NA, "\u00e9"), head(iris, 2))"""
    r.eval(f"value_to_encode <- function() {code}; NULL")
    value = r.call_raw("value_to_encode")
    back = r_json.decode_r(through_text(r_json.RJson().encode(value)))
    assert r.call("identical", back, value, **{"num.eq": False})


@pytest.mark.parametrize("data", [np.array([NA, 1j]), np.array([0, 255], np.uint8)], ids=str)
def test_complex_and_raw_values(data):
    value = RValue("raw" if data.dtype == np.uint8 else "complex", data, {})
    back = r_json.decode_r(through_text(r_json.RJson().encode(value)))
    assert (back.kind, back.data.tobytes()) == (value.kind, data.tobytes())


def test_a_handle_is_written_alike_in_every_session():
    def written(session, number, address):
        data = HandleData(session, number, "environment", ("a",), f"<environment: {address}>")
        return r_json.RJson().encode(RValue("handle", data, {}))

    assert written("one", 5, "0x55d0c0ffee") == written("two", 9, "0x55d0decade")

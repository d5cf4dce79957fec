"""A .joblib file of plain arrays, lists, dicts, numbers and text, which cannot run code."""

import io
import math
import pickle
import zlib
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing

MAX_BYTES = 256 * 2**20  # packed or unpacked; the shipped model takes under 10 MB unpacked
_ARRAY_KINDS = "fiubU"


def write_arrays(path: Path, values: dict[str, Any]) -> None:
    import joblib  # slow to import, and reading does without it

    with replacing(path) as file:
        # zlib's checksum lets a reader notice damage.
        joblib.dump(values, file, compress=("zlib", 6), protocol=4)


def read_arrays(path: Path) -> Any:
    """Raises ValueError for a file that is damaged or holds anything but plain values."""
    with path.open("rb") as file:
        packed = file.read(MAX_BYTES + 1)
    try:
        unpacker = zlib.decompressobj()
        pickled = unpacker.decompress(packed, MAX_BYTES)
        if len(pickled) == MAX_BYTES:
            raise ApplianceError(f"{path} unpacks to over {MAX_BYTES >> 20} MB; it is not a model")
        if not unpacker.eof:
            raise ValueError("cut off")
        return _PlainUnpickler(io.BytesIO(pickled)).load()
    except ApplianceError:
        raise
    except Exception as error:  # pickle documents that bad data may raise nearly anything
        raise ValueError(str(error)) from None


class _Described:
    """Takes the place of joblib's and numpy's classes, and only keeps what it is told."""

    state: Any

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments


class _PlainUnpickler(pickle._Unpickler):
    """joblib's own reader would unpickle an array of objects with no restriction."""

    dispatch: ClassVar[dict[int, Any]] = pickle._Unpickler.dispatch.copy()
    stack: list[Any]

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self._file = file

    def find_class(self, module: str, name: str) -> type[_Described]:
        admitted = ("joblib.numpy_pickle.NumpyArrayWrapper", "numpy.ndarray", "numpy.dtype")
        if f"{module}.{name}" not in admitted:
            raise pickle.UnpicklingError(f"{module}.{name} is not a plain value")
        return _Described

    def _build(self) -> None:
        state = self.stack.pop()
        if not isinstance(self.stack[-1], _Described):
            raise pickle.UnpicklingError("state for a plain value")
        if isinstance(state, dict):
            self.stack[-1] = self._array(state)
        else:
            self.stack[-1].state = state

    def _array(self, header: dict[str, Any]) -> Any:
        """joblib puts an array's bytes, after padding, straight behind its description."""
        (code, *_), (_, byte_order, *_, item_size, _, _) = (
            header["dtype"].arguments,
            header["dtype"].state,
        )
        dtype = np.dtype(byte_order + (f"U{item_size // 4}" if code[0] == "U" else code))
        if dtype.kind not in _ARRAY_KINDS:
            raise pickle.UnpicklingError(f"an array of {dtype}")
        self._file.read(self._file.read(1)[0])
        shape = header["shape"]
        array = np.frombuffer(self._file.read(math.prod(shape) * dtype.itemsize), dtype)
        return array.reshape(shape, order=header["order"]).copy()

    def _refuse(self) -> None:
        raise pickle.UnpicklingError("not a plain value")

    dispatch[pickle.BUILD[0]] = _build
    dispatch[pickle.BYTEARRAY8[0]] = _refuse  # it would allocate whatever length it is given

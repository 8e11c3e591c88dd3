"""Python's and NumPy's values, each as a list of simpler ones."""

import datetime as dt
from collections import OrderedDict
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyensemble.core.errors import StorageError

_NAMED_TYPES: dict[str, type] = {
    **{kind.__name__: kind for kind in (bool, int, float, complex, str, object)},
    **{f"numpy.{np.dtype(code).name}": np.dtype(code).type for code in "?bhilBHILefdFD"},
    "numpy.number": np.number,
}
TYPE_NAMES = {kind: name for name, kind in _NAMED_TYPES.items()}


class Codec(NamedTuple):
    """How values of exactly these types are taken apart, and built again from the parts."""

    types: tuple[type, ...]
    parts: Callable[[Any], Sequence[Any]]
    build: Callable[[list[Any]], Any]


def spread(build: Callable[..., Any]) -> Callable[[list[Any]], Any]:
    """A codec's `build`, from a function that takes the parts as separate arguments."""
    return lambda parts: build(*parts)


def attributes(*names: str) -> Callable[[Any], list[Any]]:
    """A codec's `parts`, where those are the value's attributes."""
    return lambda value: [getattr(value, name) for name in names]


def object_array(items: Sequence[Any]) -> NDArray[Any]:
    """One cell for each item, even where the items are sequences."""
    return np.fromiter(items, dtype=object, count=len(items))


def _as_text(kind: type) -> Codec:
    return Codec((kind,), lambda value: [str(value)], spread(kind))


def _as_bytes(kind: type) -> Codec:
    return Codec((kind,), lambda v: [np.frombuffer(v, np.uint8)], lambda p: kind(p[0].tobytes()))


def _keys_and_values(mapping: Any) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


def _pairs(parts: list[Any]) -> Any:
    return zip(parts[::2], parts[1::2], strict=True)


def _in_order(members: Any) -> list[Any]:
    return sorted(members, key=repr)


def _zone_parts(zone: dt.tzinfo) -> list[Any]:
    """A zone's name and library, since pandas 2 tells those apart; or its fixed offset."""
    file = getattr(zone, "_filename", "").rpartition("zoneinfo/")[2]
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or file
    if name and not name.startswith("/"):
        return [name, type(zone).__module__.partition(".")[0]]
    if (offset := zone.utcoffset(None)) is None:
        raise StorageError(
            f"The time zone {zone!r} has no name. Convert the times to one such as 'Europe/Paris'."
        )
    return [offset, None]


def _zone(name_or_offset: str | dt.timedelta, library: str | None) -> Any:
    if not isinstance(name_or_offset, str):
        return dt.timezone(name_or_offset)
    zone = ZoneInfo(name_or_offset)
    # pandas chooses pytz for as long as it depends on it.
    return pd.Timestamp(0, tz=zone.key).tz if library == "pytz" else zone


def _datetime(text: str, zone: dt.tzinfo | None) -> dt.datetime:
    moment = dt.datetime.fromisoformat(text)
    return moment if zone is None else moment.astimezone(zone)


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    if not 0 <= state["state"]["pos"] <= len(state["state"]["key"]):
        raise ValueError("a generator's position lies outside its state")
    generator = np.random.RandomState(0)
    generator.set_state(state)
    return generator


# The tags, and the order of each one's parts, belong to the format.
CODECS: dict[str, Codec] = {
    "list": Codec((list,), list, list),
    "tuple": Codec((tuple,), list, tuple),
    "set": Codec((set,), _in_order, set),
    "frozenset": Codec((frozenset,), _in_order, frozenset),
    "dict": Codec((dict, MappingProxyType), _keys_and_values, lambda parts: dict(_pairs(parts))),
    "ordered_dict": Codec((OrderedDict,), _keys_and_values, lambda p: OrderedDict(_pairs(p))),
    "range": Codec((range,), attributes("start", "stop", "step"), spread(range)),
    "slice": Codec((slice,), attributes("start", "stop", "step"), spread(slice)),
    # NumPy's own NaN, because tuples and dicts find a NaN only by its identity.
    "float": Codec((float,), lambda v: [str(v)], lambda p: np.nan if p == ["nan"] else float(*p)),
    "complex": _as_text(complex),
    "decimal": _as_text(Decimal),
    "fraction": Codec(
        (Fraction,),
        attributes("numerator", "denominator"),
        spread(lambda above, below: Fraction(above, int(below))),
    ),
    "uuid": _as_text(UUID),
    "path": Codec((type(Path()),), lambda path: [path.as_posix()], spread(Path)),
    "bytes": _as_bytes(bytes),
    "bytearray": _as_bytes(bytearray),
    "date": Codec((dt.date,), attributes("year", "month", "day"), spread(dt.date)),
    "datetime": Codec((dt.datetime,), lambda v: [v.isoformat(), v.tzinfo], spread(_datetime)),
    "time": Codec((dt.time,), lambda v: [v.isoformat()], spread(dt.time.fromisoformat)),
    "timedelta": Codec(
        (dt.timedelta,), attributes("days", "seconds", "microseconds"), spread(dt.timedelta)
    ),
    "zone": Codec((), _zone_parts, spread(_zone)),
    "partial": Codec(
        (partial,),
        attributes("func", "args", "keywords"),
        spread(lambda function, args, keywords: partial(function, *args, **keywords)),
    ),
    "type": Codec((), lambda kind: [TYPE_NAMES[kind]], spread(_NAMED_TYPES.__getitem__)),
    "numpy.scalar": Codec((), lambda value: [np.asarray(value)], lambda parts: parts[0][()]),
    "numpy.dtype": Codec(
        (),
        lambda dtype: [np.lib.format.dtype_to_descr(dtype)],
        spread(np.lib.format.descr_to_dtype),
    ),
    "numpy.objects": Codec(
        (),
        lambda array: [array.shape, *array.ravel().tolist()],
        lambda parts: object_array(parts[1:]).reshape(parts[0]),
    ),
    "numpy.random_state": Codec(
        (), lambda generator: [generator.get_state(legacy=False)], spread(_random_state)
    ),
}


def value_tag(value: Any) -> str | None:
    """The tag of a value that its exact type does not identify."""
    if isinstance(value, np.generic):
        return "numpy.scalar"
    if isinstance(value, np.dtype):
        return "numpy.dtype"
    if type(value) is np.ndarray and value.dtype.kind in "OT":
        return "numpy.objects"
    if isinstance(value, np.random.RandomState):
        return "numpy.random_state" if "MT19937" in str(value) else None
    if isinstance(value, dt.tzinfo):
        return "zone"
    return "type" if isinstance(value, type) and value in TYPE_NAMES else None

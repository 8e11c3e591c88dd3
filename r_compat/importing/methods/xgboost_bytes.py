"""The bytes in which R keeps an xgboost booster, as the document of xgboost's JSON schema.

xgboost itself is never given them: it has dropped the oldest form, and checks no tree's positions.
"""

import json
import struct
from typing import Any

import numpy as np

from r_compat.importing.refusals import require_sound

Document = dict[str, Any]

# From 1.0 to 1.2, these and the model's length precede the model, and its settings follow it.
_SNAPSHOT = b"CONFIG-offset:"
_SIGNATURE = b"binf"
_NODE = np.dtype(
    [("parent", "<i4"), ("left", "<i4"), ("right", "<i4"), ("column", "<u4"), ("value", "<f4")]
)
_STATISTICS = np.dtype([("gain", "<f4"), ("cover", "<f4"), ("weight", "<f4"), ("leaves", "<i4")])
_UBJSON_NUMBERS = {
    **{b"i": ">i1", b"U": ">u1", b"I": ">i2", b"l": ">i4", b"L": ">i8"},
    **{b"d": ">f4", b"D": ">f8"},
}
_UBJSON_CONSTANTS = {b"T": True, b"F": False, b"Z": None}


class _Cursor:
    def __init__(self, raw: bytes) -> None:
        self._raw, self._position = raw, 0

    def take(self, count: int) -> bytes:
        start, self._position = self._position, self._position + count
        require_sound(start <= self._position <= len(self._raw), "booster")
        return self._raw[start : self._position]

    def skips(self, expected: bytes) -> bool:
        """Move past these bytes if they come next."""
        found = self._raw.startswith(expected, self._position)
        self._position += found * len(expected)
        return found

    def fields(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def array(self, dtype: Any, count: int) -> Any:
        return np.frombuffer(self.take(np.dtype(dtype).itemsize * count), dtype)


def booster_document(raw: bytes) -> Document:
    """The "learner" of the schema; of the binary form, only what predicting and checking need.

    "adds_base_last" marks the releases that summed the trees before they added the base score.
    """
    if raw.startswith(b'{"'):
        whole = json.loads(raw)
    elif raw.startswith(b"{L"):
        whole = _ubjson(_Cursor(raw))
    else:
        return _binary(_Cursor(raw))
    learner: Document = whole.get("Model", whole)["learner"]
    return learner


def _ubjson(cursor: _Cursor) -> Any:
    """Universal Binary JSON, in which xgboost counts every array and no object."""
    marker = cursor.take(1)
    if marker in _UBJSON_NUMBERS:
        return cursor.array(_UBJSON_NUMBERS[marker], 1).item()
    if marker == b"S":
        return _ubjson_text(cursor)
    if marker == b"{":
        found = {}
        while not cursor.skips(b"}"):
            key = _ubjson_text(cursor)
            found[key] = _ubjson(cursor)
        return found
    if marker == b"[":
        dtype = _UBJSON_NUMBERS[cursor.take(1)] if cursor.skips(b"$") else None
        require_sound(cursor.skips(b"#"), "booster")
        count = _ubjson(cursor)
        return cursor.array(dtype, count) if dtype else [_ubjson(cursor) for _ in range(count)]
    return _UBJSON_CONSTANTS[marker]


def _ubjson_text(cursor: _Cursor) -> str:
    return cursor.take(_ubjson(cursor)).decode(errors="replace")


def _binary(cursor: _Cursor) -> Document:
    """The form of xgboost 1.2 and older: C structures, each padded with reserved fields."""
    if cursor.skips(_SNAPSHOT):
        cursor.take(8)
    cursor.skips(_SIGNATURE)
    base, width, n_classes, _, _, major = cursor.fields("<fIiiiI112x")
    objective, booster = _text(cursor), _text(cursor)
    model = _binary_trees(cursor) if booster == "gbtree" else {}
    return {
        "adds_base_last": True,
        "objective": {"name": objective},
        "gradient_booster": {"name": booster, "model": model},
        "learner_model_param": {
            "base_score" if major else "base_margin": str(base),
            "num_feature": width,
            "num_class": n_classes,
        },
    }


def _text(cursor: _Cursor) -> str:
    return cursor.take(*cursor.fields("<Q")).decode()


def _binary_trees(cursor: _Cursor) -> Document:
    (count,) = cursor.fields("<i156x")
    trees = [_binary_tree(cursor) for _ in range(count)]
    return {"trees": trees, "tree_info": cursor.array("<i4", count)}


def _binary_tree(cursor: _Cursor) -> Document:
    n_roots, size = cursor.fields("<ii140x")
    require_sound(n_roots == 1, "trees")
    nodes, statistics = cursor.array(_NODE, size), cursor.array(_STATISTICS, size)
    return {
        "left_children": nodes["left"],
        "right_children": nodes["right"],
        # The highest bit says where missing values go.
        "split_indices": nodes["column"] & 0x7FFFFFFF,
        "default_left": nodes["column"] >> 31,
        "split_conditions": nodes["value"],
        "loss_changes": statistics["gain"],
        "sum_hessian": statistics["cover"],
        "base_weights": statistics["weight"],
    }

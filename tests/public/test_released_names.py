"""A program written against a release keeps working: its names and signatures all remain."""

import json
from pathlib import Path

import pytest

from tests.support.public_names import find, parameters

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def losses(old, new):
    """How a call that fitted the old parameters could fail, or change, under the new ones."""
    if old is None:
        return []
    now = {name: (kind, default) for name, kind, default in new or ()}
    kinds = {kind for kind, _ in now.values()}
    found = []
    for position, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            found += [] if kind in kinds else [f"*{name} is gone"]
        elif name not in now:
            found.append(f"{name} is gone")
        elif kind in POSITIONAL and (now[name][0] != kind or list(now).index(name) != position):
            found.append(f"{name} has moved")
        elif default not in (None, now[name][1]):
            found.append(f"{name} has another default")
    added = now.keys() - {name for name, _, _ in old}
    required = [n for n in added if now[n][1] is None and not now[n][0].startswith("VAR_")]
    return found + [f"{name} is now required" for name in required]


@pytest.mark.parametrize(
    "record", sorted(Path(__file__).parent.glob("*.json")), ids=lambda p: p.stem
)
def test_no_name_or_parameter_of_a_release_is_lost(record):
    lost = {}
    for address, old in json.loads(record.read_text()).items():
        try:
            lost[address] = losses(old, parameters(find(address)))
        except (AttributeError, ImportError) as error:
            lost[address] = [str(error)]
    assert {address: found for address, found in lost.items() if found} == {}


@pytest.mark.parametrize(
    ("changed", "loss"),
    [
        (lambda x, *, z=2: 0, "y is gone"),
        (lambda x, *, y=1, z=2: 0, "y has moved"),
        (lambda x, w=0, y=1, *, z=2: 0, "y has moved"),
        (lambda x, y=1, *, z=3: 0, "z has another default"),
        (lambda x, y=1, *, z=2, w: 0, "w is now required"),
    ],
)
def test_a_loss_is_noticed(changed, loss):
    assert losses(parameters(lambda x, y=1, *, z=2: 0), parameters(changed)) == [loss]

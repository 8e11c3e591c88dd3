"""What a user's type checker sees."""

import inspect
import re
import typing
from pathlib import Path

import pytest

import pyensemble as pe

pytestmark = pytest.mark.slow

SETUP = """
import pandas as pd
import pyensemble as pe

sonar = pe.datasets.load_sonar()
model = pe.train("Class ~ .", data=sonar, method="rf")
models = pe.caret_list("Class ~ .", data=sonar, method_list=["rf", "gbm"])
stack = pe.caret_stack(models, method="glm")
"""
TYPES = {
    "model.predict(sonar)": "Series",
    "model.predict(sonar, type='prob')": "DataFrame",
    "models['rf']": "Train",
    "models[0]": "Train",
    "models[['rf', 'gbm']]": "CaretList",
    "models.predict(sonar)": "DataFrame",
    "stack.predict(sonar, type='raw')": "Series",
    "stack.predict(sonar, type='prob')": "DataFrame",
    "pe.var_imp(model)": "Importance",
    "pe.resamples(models)": "Resamples",
    "pe.create_data_partition(sonar['Class'], list=False)": "ndarray",
    "pe.load('model.pyens', kind=pe.CaretStack)": "CaretStack",
    "pe.load('model.pyens')": "Train",
}
SLIPS = [
    "model.predict(sonar, type='probs')",
    "stack.predict(sonar, type='probs')",
    "pe.train('Class ~ .', data=sonar, na_action='drop')",
    "pe.train_control(search='randomly')",
    "models['rf'].best_tunes",
]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """mypy's messages for each line of a script that reveals the types and makes the slips."""
    api = pytest.importorskip("mypy.api")
    names = [f"pe.{name}" for name in pe.__all__ if name[0].islower()]
    lines = [*SETUP.split("\n"), *(f"reveal_type({code})" for code in [*TYPES, *names]), *SLIPS]
    script = tmp_path_factory.mktemp("user") / "script.py"
    script.write_text("\n".join(lines))
    settings = Path(__file__).parents[2] / "pyproject.toml"
    report = api.run(["--config-file", str(settings), "--follow-imports", "silent", str(script)])[0]
    messages = dict.fromkeys(lines, "")
    for number, message in re.findall(r"script\.py:(\d+): (.*)", report):
        messages[lines[int(number) - 1]] += message + "\n"
    return messages


@pytest.mark.parametrize("code", TYPES)
def test_results_have_their_types(checked, code):
    assert TYPES[code] in checked[f"reveal_type({code})"]


def test_no_public_function_returns_any(checked):
    revealed = {line: said for line, said in checked.items() if line.startswith("reveal_type")}
    assert all("Revealed type" in said for said in revealed.values())
    # A result ends the message, whereas a parameter may be a function that returns Any.
    assert [line for line, said in revealed.items() if re.search(r'(is "|-> )Any\)?"', said)] == []
    functions = [getattr(pe, name) for name in pe.__all__ if inspect.isfunction(getattr(pe, name))]
    variants = [variant for function in functions for variant in typing.get_overloads(function)]
    assert variants
    assert [v for v in variants if v.__annotations__["return"] in (typing.Any, "Any")] == []


def test_only_the_slips_are_errors(checked):
    assert [line for line, said in checked.items() if "error:" in said] == SLIPS

"""A program as the text of a script or a notebook."""

import ast
import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from pyensemble.core.errors import MissingDependencyError, PyensembleError
from r_compat.scripts.porting.program import Program
from r_compat.scripts.porting.scope import as_comments

_IMPORTS = (
    {
        **{
            name: f"import {name}"
            for name in (
                "dataclasses",
                "functools",
                "itertools",
                "math",
                "operator",
                "os",
                "re",
                "tempfile",
                "time",
            )
        },
        "Path": "from pathlib import Path",
    },
    {
        "np": "import numpy as np",
        "pd": "import pandas as pd",
        "scipy": "import scipy",
        "sm": "import statsmodels.api as sm",
    },
    {"pe": "import pyensemble as pe", "r_compat": "import r_compat"},
)


def snapshot_folder(output: Path) -> Path:
    return output.with_name(f"{output.stem}_from_r")


def header(program: Program, script: Path, output: Path) -> str:
    here = "Path.cwd()" if output.suffix == ".ipynb" else "Path(__file__).resolve().parent"
    lines = ["pe.set_config(as_r=True)"]
    if program.files:
        lines.append(f"SNAPSHOTS = {here} / {snapshot_folder(output).name!r}")
    body = "\n".join(line for block in program.blocks for line in block.lines)
    way = Path(os.path.relpath(script.resolve().parent, output.resolve().parent)).as_posix()
    if way != "." and "pe.read_csv(" in body:
        lines.append(f"# Files are named from the R script's folder.\nos.chdir({here} / {way!r})")
    tree = ast.parse("\n".join([*lines, body]))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    groups = ["\n".join(line for name, line in group.items() if name in used) for group in _IMPORTS]
    origin = ast.unparse(ast.parse(repr(f"Ported from {script.name}.")))
    return "\n\n".join([origin, *filter(None, groups), "\n".join(lines)])


def _paragraphs(program: Program) -> list[str]:
    paragraphs: list[list[str]] = [[]]
    for block in program.blocks:
        if block.starts_paragraph:
            paragraphs.append([])
        paragraphs[-1] += [*block.comments, *block.lines]
    paragraphs.append(program.last_comments)
    return ["\n".join(lines) for lines in paragraphs if lines]


def written(program: Program, script: Path, output: Path) -> str:
    cells = [header(program, script, output), *_paragraphs(program)]
    if output.suffix != ".ipynb":
        return _formatted("\n\n".join(cells) + "\n", ".py")
    cells[0] = "\n".join([*as_comments(f"Ported from {script.name}."), *cells[0].split("\n")[2:]])
    empty: dict[str, object] = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "outputs": [],
    }
    notebook = {
        "cells": [
            {**empty, "id": f"cell-{number}", "source": cell.splitlines(keepends=True)}
            for number, cell in enumerate(cells, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return _formatted(json.dumps(notebook, indent=1) + "\n", ".ipynb")


def require_formatter() -> None:
    if find_spec("ruff") is None:
        raise MissingDependencyError(
            'port formats its code with ruff. In a clone, run pip install ".[r]".'
        )


def _formatted(text: str, suffix: str) -> str:
    options = ["--isolated", "--no-cache", "--line-length=100", f"--stdin-filename=port{suffix}"]
    process = subprocess.run(
        [sys.executable, "-m", "ruff", "format", *options],
        input=text,
        capture_output=True,
        encoding="utf-8",
    )
    if process.returncode:
        raise PyensembleError(f"ruff could not format the port: {process.stderr.strip()}")
    return process.stdout

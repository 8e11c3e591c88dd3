"""A script's code, whether it is a plain file, R Markdown or a notebook."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from pyensemble.core.errors import ArgumentError

Language: TypeAlias = Literal["R", "Python"]

_MARKDOWN = (".rmd", ".qmd")
_PLAIN = {"R": ".r", "Python": ".py"}
_CHUNK = re.compile(r"\s*(`{3,})\s*\{(\w+)(.*)\}\s*$")
_NOT_RUN = re.compile(r"\beval\s*=\s*F(ALSE)?\b|^\s*#\|\s*eval:\s*false")
_TIMED = re.compile(r"^(\s*)%time\s+", re.MULTILINE)
_MAGIC = re.compile(r"^(\s*)(?:[%!].*|\S+\?\s*)$")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture")


@dataclass(frozen=True)
class Source:
    """`text` has the file's own line numbers, or else `cells` has each cell's first line in it."""

    name: str
    text: str
    cells: tuple[int, ...] = ()

    def place(self, line: int) -> str:
        """Where a line of `text` is, such as "analysis.R:4"."""
        if line < 1:
            return self.name
        starts = [start for start in self.cells if start <= line]
        if not starts:
            return f"{self.name}:{line}"
        return f"{self.name}:cell {len(starts)}:{line - starts[-1] + 1}"

    def code_at(self, line: int) -> str:
        lines = self.text.split("\n")
        return lines[line - 1].strip() if 1 <= line <= len(lines) else ""


def read_source(path: str | Path, language: Language) -> Source:
    """The code in this language that running the file would run."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in (_PLAIN[language], ".ipynb", *_MARKDOWN):
        usual = ".R" if language == "R" else ".py"
        raise ArgumentError(
            f"{path.name} is no {language} script: its name must end in {usual}, .Rmd, .qmd or "
            ".ipynb. The R script comes first, then the Python one."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ArgumentError(f"{path.name} is not in UTF-8. Save it in that encoding.") from error
    if suffix == ".ipynb":
        return _notebook(path.name, text, language)
    return Source(path.name, _chunks(text, language) if suffix in _MARKDOWN else text)


def _chunks(text: str, language: Language) -> str:
    lines = text.split("\n")
    code = [""] * len(lines)
    opening, start = None, 0
    for number, line in enumerate(lines):
        if opening is None:
            opening, start = _CHUNK.match(line), number
        elif line.strip() == opening[1]:
            is_run = not any(map(_NOT_RUN.search, [opening[3], *_options(lines[start:number])]))
            if is_run and opening[2].lower() == language.lower():
                code[start + 1 : number] = lines[start + 1 : number]
            opening = None
    return "\n".join(code)


def _options(chunk: list[str]) -> list[str]:
    return [line for line in chunk if line.lstrip().startswith("#|")]


def _notebook(name: str, text: str, language: Language) -> Source:
    try:
        notebook = json.loads(text)
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ArgumentError(f"{name} is not a Jupyter notebook: {error!r}.") from error
    written_in = notebook.get("metadata", {}).get("kernelspec", {}).get("language", language)
    if written_in.lower() != language.lower():
        raise ArgumentError(
            f"{name} is a notebook in {written_in}, where one in {language} is needed. The R "
            "script comes first, then the Python one."
        )
    lines: list[str] = []
    starts = []
    for kind, code in cells:
        starts.append(len(lines) + 1)
        if kind != "code":
            code = ""
        lines += (_without_magics(code) if language == "Python" else code).split("\n")
    return Source(name, "\n".join(lines), tuple(starts))


def _without_magics(cell: str) -> str:
    """IPython's own commands are passed over; code that they only time is kept."""
    if cell.startswith("%%") and not cell.startswith(_PYTHON_CELL_MAGICS):
        return ""
    try:
        ast.parse(cell)
    except SyntaxError:
        lines = _TIMED.sub(r"\1", cell).split("\n")
        return "\n".join(_MAGIC.sub(r"\1pass", line) for line in lines)
    return cell

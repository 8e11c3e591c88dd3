"""The one report on a comparison with R: a verdict and a table of stages, as text and as HTML."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pyensemble.core.display import html_text
from r_compat.validation.checks import Check

_MEANINGS = {
    "match": "equal, or within the method's tolerance",
    "within spread": "as close to R as R is to itself under other seeds or, if numerical, rounding",
    "inherited": "beyond the tolerance, but only through accepted gaps in this stage's inputs",
    "not compared": "the verdict does not cover this",
    "fault": "a difference that nothing accounts for; later faults may only follow from it",
}
_SHADES = {
    "match": "#2a94",
    "within spread": "#29d4",
    "inherited": "#29d4",
    "not compared": "#8884",
    "fault": "#e336",
}
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-size: 14px }
th, td { padding: 2px 10px; border-bottom: 1px solid #ddd; vertical-align: top }
pre { background: #f5f5f5; padding: 1em; overflow-x: auto }
"""


class StageReport(ABC):
    """A subclass has the checks, words the verdict, and may add sections of its own."""

    checks: Sequence[Check]
    versions: dict[str, str]
    r_warnings: list[str]

    @property
    def passed(self) -> bool:
        """Whether something agreed and no stage has a fault. Deliberate departures are none."""
        return self.exit_code == 0

    @property
    def exit_code(self) -> int:
        """0 if the two sides agree, 1 if they differ, and 2 if nothing could be compared."""
        if self._first_fault:
            return 1
        return 2 if all(c.status in ("not compared", "departure") for c in self.checks) else 0

    @property
    def first_divergence(self) -> str | None:
        """The stage of the first fault, such as "folds"; None if there is none."""
        return self._first_fault.stage if self._first_fault else None

    @property
    def table(self) -> pd.DataFrame:
        """A row per check in the order of events, then a row per deliberate departure."""
        return pd.DataFrame(self.checks, columns=list(Check._fields))

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The outcome in words."""

    def __bool__(self) -> bool:
        return self.passed

    def save(self, path: str | Path) -> Path:
        """Write the report as one HTML file, which needs no other file and leaves out the data."""
        versions = pd.DataFrame(self.versions.items(), columns=["software", "version"])
        page = (
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
            f"<title>pyensemble against R</title><style>{_STYLE}</style></head>\n<body>"
            f"<h1>pyensemble against R</h1>{self._repr_html_()}"
            + _html_list("R's warnings", self.r_warnings)
            + f"<h3>Versions</h3>{html_table(versions)}{self._appendix()}</body></html>\n"
        )
        Path(path).write_text(page, encoding="utf-8")
        return Path(path)

    def __repr__(self) -> str:
        blocks, shown = [self.verdict, self._facts()], self._printed_checks()
        if len(shown):
            widths = [max(map(len, [str(name), *shown[name]])) for name in shown]
            rows = [shown.columns, *shown.to_numpy()]
            blocks.append(
                "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
            )
            blocks.append("\n".join(self._legend()))
        if departures := self._departures():
            blocks.append("\n- ".join(["Deliberate departures from R:", *departures]))
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        return (
            f'<div class="pyensemble"><p><b>{html_text(self.verdict)}</b></p>'
            f"<p>{html_text(self._facts())}</p>"
            + _html_list("Deliberate departures from R", self._departures())
            + f"{self._figures()}<h3>Stages</h3>{html_table(self._shown_checks())}"
            + f"<p>{'<br>'.join(map(html_text, self._legend()))}</p></div>"
        )

    @abstractmethod
    def _facts(self) -> str:
        """A sentence on what was run."""

    def _figures(self) -> str:
        """Markup that goes before the table."""
        return ""

    def _appendix(self) -> str:
        """Markup that ends the saved file."""
        return ""

    @property
    def _first_fault(self) -> Check | None:
        return next((check for check in self.checks if check.failed), None)

    def _shown_checks(self) -> pd.DataFrame:
        table = self.table[self.table["status"] != "departure"]
        return table.assign(gap=table["gap"].map(_brief), allowed=table["allowed"].map(_brief))

    def _printed_checks(self) -> pd.DataFrame:
        return self._shown_checks()

    def _departures(self) -> list[str]:
        rows = (check for check in self.checks if check.status == "departure")
        return [f"{row.model}: {row.detail}" if row.model else row.detail for row in rows]

    def _legend(self) -> list[str]:
        seen = {check.status for check in self.checks}
        return [f"{status}: {meaning}." for status, meaning in _MEANINGS.items() if status in seen]


def _brief(number: float) -> str:
    return "" if math.isnan(number) else f"{number:.2g}"


def _html_list(title: str, entries: Sequence[str]) -> str:
    items = "".join(f"<li>{html_text(entry)}</li>" for entry in entries)
    return f"<h3>{title}</h3><ul>{items}</ul>" if items else ""


def html_code(title: str, code: str) -> str:
    return f"<h3>{html_text(title)}</h3><pre>{html.escape(code)}</pre>"


def html_table(table: pd.DataFrame) -> str:
    def cell(name: str, value: str) -> str:
        shade = f";background:{_SHADES[value]};white-space:nowrap" if name == "status" else ""
        return f'<td style="text-align:left{shade}">{html_text(value)}</td>'

    head = "".join(f'<th style="text-align:left">{html_text(name)}</th>' for name in table)
    rows = "".join(f"<tr>{''.join(map(cell, table.columns, row))}</tr>" for row in table.to_numpy())
    return f"<table><tr>{head}</tr>{rows}</table>"

"""Rewrites the generated parts of the manual: `python -m docs.generate`.

A page asks for a part with `<!-- generated: NAME -->` and `<!-- end generated -->`, each on a line
of its own. To add a kind of part, write a function that returns Markdown and list it in `PARTS`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from docs.api_reference import learner_reference, main_reference
from pyensemble.core.departure_table import DEPARTURES
from pyensemble.methods.record import ALL_TASKS, Method, Parity
from pyensemble.methods.registry import BUILT_IN, get_method
from r_compat.scripts.porting.vocabulary import vocabulary_table

DOCS = Path(__file__).parent
MARKED = re.compile(
    r"^(<!-- generated: (\S+) -->\n).*?^(<!-- end generated -->)$", re.DOTALL | re.MULTILINE
)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def method_table() -> str:
    headings = ("Method", "Model", "Tasks", "Tuning parameters", "Takes", "Parity with R")
    return table(headings, (_method_row(get_method(name)) for name in BUILT_IN))


def _method_row(method: Method) -> list[str]:
    takes = {
        "weights": method.takes_weights,
        "factors": method.takes_factors,
        "missing": method.takes_missing,
    }
    return [
        code([method.name]),
        method.label,
        "all" if set(method.tasks) == set(ALL_TASKS) else ", ".join(method.tasks),
        code(method.parameters),
        ", ".join(kind for kind, taken in takes.items() if taken),
        _grade(method.parity),
    ]


def _grade(parity: Parity) -> str:
    tolerance = f", {parity.tolerance:.0e}".replace("e-0", "e-") * (parity.grade == "numerical")
    return parity.grade + tolerance + ("" if parity.same_draws else ", other draws")


def method_notes() -> str:
    """Methods with the same arguments and the same note share a row."""
    alike: dict[tuple[str, str], list[str]] = {}
    for name in BUILT_IN:
        method = get_method(name)
        alike.setdefault((code(sorted(method.arguments)), method.parity.note), []).append(name)
    rows = [(code(names), *facts) for facts, names in alike.items() if any(facts)]
    return table(("Method", "Arguments", "Parity notes"), rows)


def switched_departures() -> str:
    rows = (
        (code([row.name]), row.situation, row.in_r, row.here, row.as_r)
        for row in DEPARTURES.values()
        if row.as_r
    )
    return table(("Name", "Situation", "R", "By default", "Under `as_r`"), rows)


def lasting_departures() -> str:
    rows = (
        (code([row.name]), row.situation, row.in_r, row.here)
        for row in DEPARTURES.values()
        if not row.as_r
    )
    return table(("Name", "Situation", "R", "pyensemble"), rows)


PARTS: dict[str, Callable[[], str]] = {
    "method-table": method_table,
    "method-notes": method_notes,
    "switched-departures": switched_departures,
    "lasting-departures": lasting_departures,
    "ported-functions": vocabulary_table,
    "api": main_reference,
    "learners": learner_reference,
}


def refreshed(text: str) -> str:
    """A page's text with every generated part brought up to date."""
    return MARKED.sub(lambda found: f"{found[1]}{PARTS[found[2]]()}\n{found[3]}", text)


def main() -> None:
    for page in sorted(DOCS.glob("*.md")):
        text = page.read_text(encoding="utf-8")
        if (fresh := refreshed(text)) != text:
            page.write_text(fresh, encoding="utf-8")
            print(f"Rewrote {page.name}")


if __name__ == "__main__":
    main()

import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
GENERATOR = runpy.run_path(str(DOCS / "generate.py"))
PAGES = {page.name: page.read_text(encoding="utf-8") for page in sorted(DOCS.glob("*.md"))}


@pytest.mark.parametrize("name", [name for name in PAGES if "<!-- generated" in PAGES[name]])
def test_the_page_is_up_to_date(name):
    assert GENERATOR["refreshed"](PAGES[name]) == PAGES[name], "Run `python -m docs.generate`."


def test_every_part_is_on_some_page():
    used = {found[2] for text in PAGES.values() for found in GENERATOR["MARKED"].finditer(text)}
    assert used == set(GENERATOR["PARTS"])


def test_a_stale_part_is_replaced():
    stale = "Before\n<!-- generated: method-table -->\n| gone |\n<!-- end generated -->\nAfter\n"
    fresh = GENERATOR["refreshed"](stale)
    assert "gone" not in fresh
    assert "| `gbm` |" in fresh
    assert fresh.endswith("<!-- end generated -->\nAfter\n")

"""Runs the manual. A page's Python blocks run in order, and print any text block right after."""

import re
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
SNIPPET = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE
)


def snippets(page):
    return SNIPPET.findall(page.read_text(encoding="utf-8"))


def pytest_generate_tests(metafunc):
    if "runnable" not in metafunc.fixturenames:
        return
    pages = []
    for page in filter(snippets, PAGES):
        needs_r = any(
            "import r_compat" in code or "from r_compat" in code for code, _ in snippets(page)
        )
        if not needs_r or metafunc.config.getoption("--live-r"):
            marks = [pytest.mark.r] if needs_r else []
            marks += [] if page.name == "README.md" else [pytest.mark.slow]
            pages.append(pytest.param(page, id=page.name, marks=marks))
    metafunc.parametrize("runnable", pages)


@pytest.mark.identical
def test_snippets_run_and_print_what_the_page_shows(runnable, tmp_path, monkeypatch, capsys):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "__main__"}
    for code, shown in snippets(runnable):
        exec(compile(code, f"{runnable.name} snippet", "exec"), scope)
        printed = capsys.readouterr().out
        assert not shown or printed.split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

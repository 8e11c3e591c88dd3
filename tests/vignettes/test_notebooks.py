import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "vignettes"


def case(path):
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    needs_r = any("import r_compat" in source for source in code)
    return pytest.param(path, id=path.stem, marks=[pytest.mark.r] * needs_r)


@pytest.mark.parametrize("path", [case(path) for path in sorted(FOLDER.glob("*.ipynb"))])
def test_notebook_runs_and_is_stored_with_its_outputs(path, tmp_path):
    notebook = nbformat.read(path, 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for table in FOLDER.glob("*.csv"):
        shutil.copy(table, tmp_path)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

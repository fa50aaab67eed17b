"""What import-linter cannot see."""

import ast

import pytest
from helpers import TOP

FOLDERS = sorted({path.parent for path in (TOP / "rlogreg").rglob("*.py")})


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(TOP)))
def test_a_folder_is_small_and_states_its_job(folder):
    assert len(list(folder.glob("*.py"))) <= 12
    assert ast.get_docstring(ast.parse((folder / "__init__.py").read_text()))

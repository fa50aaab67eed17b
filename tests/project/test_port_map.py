"""docs/port.md quotes lines that exist, leaves no line of the R out, and names real functions."""

import ast
import re

from helpers import TOP

R_SOURCE = (TOP / "reference_r/logistic.R").read_text()
PLAIN_SOURCE = (TOP / "examples/plain_port.py").read_text()


def cells_under(heading):
    """The cells of each table column with this heading."""
    cells = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", (TOP / "docs/port.md").read_text()):
        headings, _, *rows = (line[2:-2].split(" | ") for line in table.splitlines())
        if heading in headings:
            cells += [row[headings.index(heading)] for row in rows]
    assert cells
    return cells


def quotes(cells):
    return [quote for cell in cells for quote in re.findall(r"`([^`]+)`", cell)]


def test_the_quoted_lines_are_in_the_two_files():
    for heading, source in (("R", R_SOURCE), ("Plain", PLAIN_SOURCE)):
        assert all(map(quotes, zip(cells_under(heading))))
        assert [quote for quote in quotes(cells_under(heading)) if quote not in source] == []


def test_every_line_of_the_r_is_mapped():
    lines = {line.strip() for line in R_SOURCE.splitlines()}
    code = {line for line in lines if line.strip("})") and not line.startswith("#")}
    assert code - set(quotes(cells_under("R"))) == set()


def defined_in(path):
    """The functions and classes of a file, and the names that its top level assigns."""
    tree = ast.parse(path.read_text())
    named = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.ClassDef))
    assigned = (node.targets[0] for node in tree.body if isinstance(node, ast.Assign))
    return {node.name for node in named} | set(map(ast.unparse, assigned))


def test_the_fast_forms_exist():
    for cell in cells_under("Fast"):
        places = re.findall(r"(`\w+`(?: and `\w+`)*) in `([\w/]+\.py)`", cell)
        assert 0 < len(places) == cell.count(".py`"), cell
        for names, file in places:
            assert set(quotes([names])) <= defined_in(TOP / "rlogreg" / file), cell

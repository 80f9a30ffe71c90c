import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "twite"


def levels():
    """By the name of each part, its row in the architecture page's table."""
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE)
    return {name: level for level, row in enumerate(rows) for name in re.findall(r"`(\w+)(?:/|\.py)`", row)}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                first, *rest = filter(None, [*getattr(node, "module", "").split("."), *alias.name.split(".")])
                yield from rest[:1] if first == "twite" and rest != ["__version__"] else ()


def test_no_import_points_up_the_table():
    level_of, upward = levels(), []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert own in level_of, f"the table lacks {own}"
        upward += [(path.name, part) for part in imported_parts(path) if level_of[part] < level_of[own]]
    assert not upward

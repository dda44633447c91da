"""What keeps the code readable to a newcomer."""

import ast
import inspect
from collections import Counter
from pathlib import Path

import actspot

CLASSES = [
    node
    for path in Path(actspot.__file__).parent.rglob("*.py")
    for node in ast.parse(path.read_bytes()).body
    if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
]


def test_no_two_public_classes_share_a_name():
    assert [name for name, count in Counter(node.name for node in CLASSES).items() if count > 1] == []


def test_every_public_class_says_what_it_is_for():
    assert [node.name for node in CLASSES if not ast.get_docstring(node)] == []


def test_the_public_functions_explain_their_arguments_with_an_example():
    functions = filter(inspect.isfunction, (getattr(actspot, name) for name in actspot.__all__))
    assert [f.__name__ for f in functions if "Args:" not in f.__doc__ or ">>>" not in f.__doc__] == []

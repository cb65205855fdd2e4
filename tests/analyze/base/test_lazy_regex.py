import copy
import importlib
import pkgutil
import re

from gpu_inquest.analyze import inputs, parsers
from gpu_inquest.analyze.base.lazy_regex import LazyPattern, lazy


def test_it_serves_as_a_compiled_pattern():
    word = lazy(r"x(\d+)", re.IGNORECASE)
    assert word.search("a X79")[1] == re.search(word, "a X79")[1] == "79"
    assert lazy(rb"\d").sub(b"0", b"a1") == b"a0"
    assert copy.copy(word) == re.compile(r"x(\d+)", re.IGNORECASE)


def test_every_pattern_compiles():
    """Otherwise a mistake would show only on the input that needs the pattern."""
    found = [
        value
        for package in (inputs, parsers)
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for value in vars(importlib.import_module(module.name)).values()
        if type(value) is LazyPattern
    ]
    assert len([pattern.groups for pattern in found]) > 100

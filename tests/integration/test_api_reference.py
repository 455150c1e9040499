import inspect
import re
import runpy
import sys
from annotationlib import Format, get_annotations
from pathlib import Path
from types import SimpleNamespace

import pytest

import mienspot

SCRIPT = Path(__file__).parents[2] / "docs" / "build_api_reference.py"


@pytest.fixture(scope="module")
def builder():
    return SimpleNamespace(**runpy.run_path(str(SCRIPT)))


def test_reference_is_current(builder):
    is_current = builder.OUTPUT_PATH.read_text(encoding="utf-8") == builder.build_reference()
    assert is_current, "run: python docs/build_api_reference.py"


def iter_result_annotations(builder, value):
    """Yield the module and annotation of each value that a public function, method or field gives."""
    functions = [value]
    if isinstance(value, type):
        functions = [function for _, function, _ in builder.iter_members(value)]
        yield from ((value.__module__, text) for text in builder.get_field_types(value).values())
    for function in functions:
        yield function.__module__, get_annotations(function, format=Format.STRING)["return"]


def test_every_returned_type_is_exported(builder):
    objects = builder.list_public_objects()
    returned_types = {
        getattr(sys.modules[module], name)
        for value in objects.values()
        for module, annotation in iter_result_annotations(builder, value)
        for name in re.findall(r"\w+", annotation)
        if inspect.isclass(getattr(sys.modules[module], name, None))
    }
    own_types = {cls for cls in returned_types if cls.__module__.startswith("mienspot")}
    assert {mienspot.Result, mienspot.Run, mienspot.Observation} <= own_types
    assert sorted(f"{cls.__module__}:{cls.__name__}" for cls in own_types - set(objects.values())) == []


def test_public_functions_document_every_parameter(builder):
    undocumented = [
        f"{name}({parameter})"
        for name, value in builder.list_public_objects().items()
        if inspect.isfunction(value)
        for parameter in inspect.signature(value, annotation_format=Format.STRING).parameters
        if not re.search(rf"\b{parameter}[:,`]", value.__doc__ or "")
    ]
    assert undocumented == []

"""A digest of a function and the settings it carries, which is the same in every process."""

import dis
from dataclasses import fields, is_dataclass
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

import popviz


def fingerprint(value: object) -> str:
    """Changes with a function's code, defaults, bound arguments and the variables it reads.

    The functions it calls are followed within its own module, or notebook. Those of other
    modules count by name only.

    >>> fingerprint(partial(round, ndigits=1)) == fingerprint(partial(round, ndigits=2))
    False
    """
    return str(joblib.hash((popviz.__version__, _describe(value, ()))))


def _describe(value: Any, callers: tuple[FunctionType, ...]) -> Any:
    if isinstance(value, partial):
        return _describe([value.func, value.args, value.keywords], callers)
    if isinstance(value, dict):
        return sorted((repr(key), _describe(item, callers)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_describe(item, callers) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, ModuleType | type):
        return value.__name__
    if is_dataclass(value):
        return [
            type(value).__name__,
            _describe([getattr(value, f.name) for f in fields(value)], callers),
        ]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, _describe(value.co_consts, callers)]
    if not isinstance(value, FunctionType):
        return joblib.hash(value)
    if value in callers or (callers and value.__module__ != callers[0].__module__):
        return f"{value.__module__}.{value.__qualname__}"
    read = {name: value.__globals__.get(name) for name in _globals_read(value.__code__)}
    enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
    parts = [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, read]
    return _describe(parts, (*callers, value))


def _globals_read(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return names.union(*(_globals_read(c) for c in code.co_consts if isinstance(c, CodeType)))

"""Decorators that change nothing at run time. _results.pyi says what they do for a type checker."""


def _unchanged(function: object) -> object:
    return function


digests = signatures = table_digests = derived = sealed = opened = _unchanged
verdicts = keyed_verdicts = mac_verdicts = _unchanged

"""Reads the fields of teachers' and students' files, and names what is wrong with them."""

import difflib
import tomllib
from collections.abc import Collection
from typing import Any

from core.errors import InputError
from core.grammar.notation import grammar_from_text
from core.grammar.rules import Grammar

VERSION = 1
_REQUIRED: Any = object()
_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", list: "a list", dict: "a table"}


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None


class Fields:
    """One table of a file. With ``known``, a misspelt field is refused and not ignored."""

    def __init__(self, record: Any, known: Collection[str] | None = None) -> None:
        if not isinstance(record, dict):
            raise InputError("this should be a table of named fields")
        self._record = record
        for key in () if known is None else [key for key in record if key not in known]:
            close = difflib.get_close_matches(key.lower(), list(known or ()), 1)
            hint = f'Did you mean "{close[0]}"?' if close else f"The fields are {', '.join(known or ())}."
            raise InputError(f'there is no field "{key}" here. {hint}')

    def __contains__(self, key: str) -> bool:
        return key in self._record

    def require_format(self, name: str, description: str) -> None:
        if self._record.get("format") != name:
            raise InputError(f'this is not {description}, which has the format "{name}"')
        if (version := self.get("version", int)) > VERSION:
            raise InputError(
                f"this file has version {version}; upgrade Graftwork, which reads version {VERSION}"
            )

    def get(self, key: str, kind: type, default: Any = _REQUIRED) -> Any:
        if key not in self._record:
            if default is _REQUIRED:
                raise InputError(f'"{key}" is missing')
            return default
        value = self._record[key]
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f'"{key}" must be {_KINDS[kind]}')
        return value

    def one_of(self, key: str, choices: Collection[str], default: Any = _REQUIRED) -> Any:
        value = self.get(key, str, default)
        if key in self and value not in choices:
            raise InputError(f'"{key}" must be one of {", ".join(choices)}')
        return value

    def list_of(self, key: str, kind: type, default: Any = _REQUIRED) -> list[Any]:
        values = self.get(key, list, default)
        if any(type(value) is not kind for value in values):
            raise InputError(f'each item of "{key}" must be {_KINDS[kind]}')
        return values

    def grammar(self, key: str) -> Grammar:
        try:
            grammar = grammar_from_text(self.get(key, str))
            grammar.require_defined()
        except InputError as error:
            error.place = ", ".join(filter(None, (f'"{key}"', error.place)))
            raise
        return grammar

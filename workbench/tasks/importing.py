"""Grammars in other programs' notations."""

from core.formats.grammar_import import grammar_from_file
from core.grammar.notation import grammar_to_text


def imported_text(name: str, content: bytes) -> tuple[str, list[str]]:
    """The grammar in our notation, and notices of what had to change."""
    grammar, notices = grammar_from_file(name, content)
    return grammar_to_text(grammar), notices

from .errors import InputError as InputError
from .formats.collection import read_graphs as read_graphs
from .formats.grammar_file import read_grammar as read_grammar
from .formats.grammar_file import write_grammar as write_grammar
from .grammar.notation import grammar_from_text as grammar_from_text
from .grammar.notation import grammar_to_text as grammar_to_text
from .grammar.rules import Grammar as Grammar

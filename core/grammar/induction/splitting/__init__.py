"""Looks for a compact grammar by splitting and merging nonterminals, with EM in between.

``terms`` names the pieces of graphs, ``cuts`` takes them apart, and ``views`` and ``given`` pack the cuts
into forests. ``model`` and ``fitting`` weigh working grammars on those. ``moves``, ``climbing`` and
``search`` look for the shortest description, and ``writing`` gives it ordinary rules.
"""

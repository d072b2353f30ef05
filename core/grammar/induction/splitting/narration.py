"""Each move in words."""

from core.grammar.induction.splitting.moves import SearchMove
from core.grammar.induction.splitting.writing import nonterminal_names
from core.numbers import plural


def narrate(move: SearchMove, view: str) -> str:
    before, after = move.before, move.after.model
    rules = plural(len(after), "working rule")
    match move.action:
        case "split":
            names = nonterminal_names(after)
            twins = ", ".join(f"<{names[twin]}> from <{names[old]}>" for old, twin in move.pairs)
            return f"Split off {plural(len(move.pairs), 'twin')}: {twins}."
        case "merge":
            names = nonterminal_names(before)
            pairs = ", ".join(f"<{names[gone]}> into <{names[kept]}>" for kept, gone in move.pairs)
            return f"Merged {plural(len(move.pairs), 'pair')}: {pairs}."
        case "delete":
            lost = before.layout.rule_counts - after.layout.rule_counts
            names = nonterminal_names(before)
            owners = ", ".join(
                f"{count} of <{name}>" for name, count in zip(names, lost, strict=True) if count
            )
            return f"Deleted {plural(len(before) - len(after), 'rule')}: {owners}."
        case "add":
            return f"Offered new rules to EM, which left {rules}."
        case "start" if before is after:
            return f"Went back to the best {rules} of those that build from {view}."
        case "start":
            return f"Started from {rules} that build from {view}."
        case "grow":
            return "Brought in the larger graphs."
        case "undo":
            return f"That round did not shorten the description, so back to the {rules} before it."
    return f"Kept these {rules}."

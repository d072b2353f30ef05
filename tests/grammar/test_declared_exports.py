"""``sizes`` and ``number`` lines in pictures and players."""

import pytest

import core

GRAMMAR = core.grammar_from_text(
    '<S>(a) -> "<b>"(a, b) <S>(b)\n<S>(a) -> ?(a)\nsizes 2:0.25 3:0.75\nnumber "<b>".amount normal(3, 0.5)'
)


@pytest.mark.parametrize("name", ["rules.svg", "rules.tex"])
def test_a_sheet_of_rules_shows_the_lines(tmp_path, name):
    core.export(GRAMMAR, tmp_path / name)
    text = (tmp_path / name).read_text()
    assert "sizes 2:0.25 3:0.75" in text
    assert "amount normal(3," in text
    assert "<b>" not in text


def test_the_player_of_a_fit_follows_the_lines(tmp_path):
    core.export(core.fit(GRAMMAR, core.sample(GRAMMAR, 5, nodes=3, seed=1)), tmp_path / "fit.html")
    text = (tmp_path / "fit.html").read_text()
    assert text.index("sizes 2:0.25 3:0.75") < text.index("sizes 2:0 3:1")
    assert "<b>" not in text

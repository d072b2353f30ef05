import warnings

import pytest

import core
from core.notices import collected, listening, notice


def test_python_gets_a_warning_that_points_at_its_own_line():
    with pytest.warns(core.GraftworkWarning) as caught:
        notice("One.", "Two.")
    assert [(str(w.message), w.filename) for w in caught] == [("One.", __file__), ("Two.", __file__)]


def test_the_innermost_listener_hears_each_notice_once():
    heard = []
    with warnings.catch_warnings(action="error"), listening(heard.append):
        notice("Outer.", "Outer.")
        with collected() as inner:
            notice("Inner.")
        notice("Again.")
    assert (heard, inner) == (["Outer.", "Again."], ["Inner."])

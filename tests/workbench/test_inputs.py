import pytest

from core.errors import InputError
from workbench.widgets.controls import checkbox, choice, integer, number, select, text_box
from workbench.widgets.typed_numbers import typed_number


@pytest.mark.parametrize(
    "text",
    ["1000", "1,000", "1 000", "1\u202f000", "1'000", " +1000 ", "1e3", "1000.0", "１０００", "1.000,0"],
)
def test_a_thousand(text):
    value = typed_number(text, whole=True)
    assert (value, type(value)) == (1000, int)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        (".5", 0.5),
        ("0,001", 0.001),
        ("1.000", 1),
        ("1e-4", 1e-4),
        ("1,5E−4", 1.5e-4),
        ("−2", -2),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1.000.000", 1e6),
        ("1234,567", 1234.567),
    ],
)
def test_decimals(text, value):
    assert typed_number(text) == value


@pytest.mark.parametrize(
    ("text", "whole", "cause"),
    [
        ("1.000", True, "could be 1 or 1000"),
        ("1,500", False, "could be 1.5 or 1500"),
        ("2,5", True, "not a whole number"),
        ("", True, "type a number"),
        *(
            (text, False, "not a number")
            for text in ("nan", "inf", "1e999", "1 2", "1,2,3", "3x", "9" * 5000)
        ),
    ],
)
def test_what_is_not_one_number_is_refused(text, whole, cause):
    with pytest.raises(InputError, match=cause):
        typed_number(text, whole=whole)


def test_a_number_box_keeps_to_its_bounds_and_says_so():
    box = integer("Count", 5, start=1, end=2000, step=10)
    box._handle_msg({"text": "9999"})
    assert (box.value, box.shown["remark"]) == (2000, "The most is 2,000.")
    box._handle_msg({"text": "30", "steps": -1})
    assert (box.value, box.shown["value"], box.shown["remark"]) == (20, "20", "")
    small = number("Prior", 0.2)
    small._handle_msg({"steps": 1})
    assert small.value == 0.3


@pytest.mark.parametrize("make", [lambda options: select("Menu", options), choice])
def test_a_menu_holds_one_of_its_options(make):
    menu = make({"one": 1, "1": "one"})
    assert menu.value == 1
    menu._handle_msg({"text": "1"})
    assert (menu.value, menu.shown["value"]) == ("one", "1")
    menu.options = [4, 8]
    menu._handle_msg({"text": "1"})  # It was chosen before the new options arrived.
    assert menu.value == 4
    menu.param.update(options=[2, 4, 16], value=16)
    assert (menu.value, menu.shown["value"]) == (16, "16")


def test_enter_follows_the_text_and_a_disabled_input_takes_nothing():
    entered = []
    box = text_box("Answer", on_enter=lambda: entered.append(box.value))
    box._handle_msg({"text": "0.5", "entered": True})
    box._handle_msg({"entered": True})
    assert entered == ["0.5", "0.5"]
    check = checkbox("Prune", disabled=True)
    check._handle_msg({"on": True})
    assert check.value is False

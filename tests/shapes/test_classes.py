from pathlib import PurePath

import pytest

from core.errors import InputError
from core.shapes.classes import class_rule

FILES = [PurePath("x/a.png"), PurePath("b.png"), PurePath("c.png")]


@pytest.mark.parametrize(
    "text",
    [
        "file,class\nx/a.png,cat\nb.png,dog\n",
        "a.png,cat\nb.png,dog",
        "a\tcat\nb\tdog\n",
        "\ufeffMy shapes;\r\n\r\nClass;File Name\r\n cat ;x\\A.PNG\r\n;\r\ndog;./b.png\r\n",
        "file,class_id,class_name\ndata/x/a.png,1,cat\ndata/b.png,2,dog\nc.png,,\n",
    ],
)
def test_tables_as_people_write_them(tmp_path, text):
    (tmp_path / "labels.CSV").write_bytes(text.encode())
    assert list(map(class_rule(str(tmp_path / "labels.CSV")), FILES)) == ["cat", "dog", None]


@pytest.mark.parametrize(
    ("text", "cause"), [("a,cat\na,dog\n", "line 2: a is given two"), ("p,q,r\n", "columns"), ("", "columns")]
)
def test_an_ambiguous_table_is_refused(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        class_rule(tmp_path / "labels.csv")


def test_a_pattern_gives_its_first_group_or_its_whole_match():
    file = PurePath("views/obj12__7.png")
    assert [class_rule(p)(file) for p in (r"obj(\d+)", r"^[a-z]+\d+", "(.+)/", "cat")] == [
        "12",
        "obj12",
        "views",
        None,
    ]
    with pytest.raises(InputError, match="regular expression"):
        class_rule("obj(")


def test_a_table_finds_a_name_whose_accent_macos_stored_apart(tmp_path):
    (tmp_path / "t.csv").write_text("file,class\nZoë.png,cat\n", encoding="utf-8")
    assert class_rule(tmp_path / "t.csv")(PurePath("Zoe\u0308.png")) == "cat"

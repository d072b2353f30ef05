import pytest
from playwright.sync_api import expect

from tests.browser.harness import choose


def retype(field, text):
    field.click()
    field.press("Control+a")
    field.press_sequentially(text)


def test_a_number_is_heard_before_the_click_that_follows_it(visit):
    page = visit("grammar")
    page.get_by_role("button", name="Export", exact=True).click()
    choose(page, "What", "One rule")
    save = page.get_by_role("button", name="Save the file")
    for number in "231":
        retype(page.get_by_label("Number", exact=True), number)
        with page.expect_download() as download:
            save.click()
        assert download.value.suggested_filename.endswith(f"rule {number}.svg")


@pytest.mark.parametrize("leave", ["Enter", "Tab"])
def test_a_number_is_taken_as_people_type_it_or_refused_at_its_box(visit, leave):
    page = visit("samples")
    field = page.get_by_label("How many")
    retype(field, "1,000")
    field.press(leave)
    expect(page.get_by_text("1,000 samples of").first).to_be_visible()
    for typed, remark in ("2.000", "could be 2 or 2000. It stays 1000."), ("lots", "is not a number"):
        retype(field, typed)
        field.press(leave)
        expect(page.get_by_role("alert").filter(has_text=remark)).to_be_visible()
        expect(field).to_have_value("1000")
    field.press("ArrowDown")
    expect(page.get_by_text("950 samples of").first).to_be_visible()
    expect(page.get_by_text("is not a number")).to_have_count(0)

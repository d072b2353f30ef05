from playwright.sync_api import expect

import core
from tests.browser.harness import choose, downloaded, go_to
from tests.drawing.test_export import ODD_LABELS, drawable


def save(page, path, form):
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name=form, exact=True).click()
    path.write_text(downloaded(page, "Save the file"), encoding="utf-8")
    page.get_by_role("button", name="Done").click()
    return path


def test_a_derivation_and_a_run_leave_as_files_that_play_alone(visit, context, tmp_path):
    page = visit("derive")
    page.get_by_role("listbox", name="Rules to apply").get_by_role("option").nth(1).click()
    expect(page.get_by_text("step 1 of 1")).to_be_visible()
    derivation = save(page, tmp_path / "derivation.html", "HTML")
    go_to(page, "Learn")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_text("iteration 2, converged")).to_be_visible()
    fitted = page.get_by_label("Weight of rule 1", exact=True).input_value()
    run = save(page, tmp_path / "run.html", "HTML")
    page.get_by_role("button", name="Export").click()
    choose(page, "What", "All rules")
    page.get_by_role("button", name="TikZ", exact=True).click()
    assert downloaded(page, "Save the file").count("weight 0.2") == 2

    page.goto(derivation.as_uri())
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_have_text("Step 1: rule 2. Probability so far: 0.2")
    expect(page.locator("#graph .gw-node")).to_have_count(3)
    page.goto(run.as_uri())
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#caption")).to_contain_text("Iteration 2.")
    assert abs(float(page.locator("#weight0").inner_text()) - float(fitted)) < 1e-3


def test_labels_stay_text_in_an_exported_page(context, tmp_path):
    path = tmp_path / "<b>&.html"
    core.export(drawable("derivation"), path)
    page = context.new_page()
    page.goto(path.as_uri())
    page.get_by_role("slider").press("End")
    expect(page.get_by_role("heading")).to_have_text("<b>&")
    for label in ODD_LABELS:
        expect(page.locator("#graph text", has_text=label)).to_have_count(1)
    expect(page.locator("b")).to_have_count(0)

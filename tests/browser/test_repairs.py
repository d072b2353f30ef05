from playwright.sync_api import expect

# Changes every menu's label, as the server would, while Material first draws its outline.
CHANGE_WHILE_DRAWING = """
const create = document.createElement;
document.createElement = function (tag, ...options) {
    for (const model of (tag === "fieldset" && window.Bokeh?.documents?.[0]?.all_models) || []) {
        if (model.label === "Only these classes") model.setv({label: "Changed"}, {sync: false});
    }
    return create.call(this, tag, ...options);
};
"""


def test_a_material_widget_hears_a_change_that_comes_while_it_is_drawn(context, visit):
    context.add_init_script(CHANGE_WHILE_DRAWING)
    page = visit("data")
    expect(page.locator("label", has_text="Changed")).to_be_attached()

"""Small things that a person does on any page."""

import json

import networkx as nx
from playwright.sync_api import expect

from tests.browser.drawing import grammar_text
from tests.browser.harness import go_to, wait_until_loaded


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def shows(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def cards(page, name):
    return page.get_by_role("listbox", name=name, exact=True).get_by_role("option")


def enter(page, label, text):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.click()
    field.press("Control+a")
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def type_grammar(page, text, rules=None):
    """Waits for that many rules in the list."""
    grammar_text(page).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    if rules:
        expect(cards(page, "Rules")).to_have_count(rules)


def reload(page):
    page.reload()
    wait_until_loaded(page)


def open_workspace_menu(page):
    press(page, "Workspace")
    shows(page, "Your work is saved as you go")


def mark(page):
    """The bar that says that the result on show is out of date."""
    return page.locator(".gw-stale:visible")


def pick_item(page, name):
    """On the Library page."""
    go_to(page, "Library")
    page.get_by_role("cell", name=name, exact=True).first.click()
    expect(page.get_by_role("textbox", name="Name", exact=True)).to_have_value(name)


def saved_graphs(path, graphs):
    path.write_text("".join(json.dumps(nx.node_link_data(graph, edges="edges")) + "\n" for graph in graphs))
    return path

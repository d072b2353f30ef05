import asyncio
from types import SimpleNamespace

import pytest
from bokeh.core.has_props import HasProps
from bokeh.document import Document
from bokeh.themes import built_in_themes
from panel.io import document as panel_document

from workbench.app import tuning
from workbench.pages.samples.histogram import Histogram
from workbench.widgets.controls import button, integer
from workbench.widgets.layout import card


@pytest.mark.parametrize("include_defaults", [False, True])
def test_models_are_described_as_bokeh_describes_them(include_defaults):
    document = Document(theme=built_in_themes["dark_minimal"])
    view = card("Title", Histogram().view, integer("Seed", 1), button("Go", lambda: None))
    document.add_root(view.get_root(document))
    assert len(document.models) > 20
    for model in document.models:
        ours = tuning._properties_with_values(model, include_defaults=include_defaults)
        assert repr(ours) == repr(HasProps.properties_with_values(model, include_defaults=include_defaults))


@pytest.mark.skipif(not tuning.STRANDS_UPDATES, reason="this Panel needs no repair")
def test_an_update_that_is_queued_during_a_write_is_sent(monkeypatch):
    document, sent = Document(), []

    class Connection:
        _socket = None
        protocol = SimpleNamespace(create=lambda _, events: events)

    connection = Connection()

    async def queue_another():
        panel_document.schedule_write_events(document, [connection], ["second"])

    def write(_, msg):
        sent.extend(msg)
        return [queue_another()] if msg == ["first"] else []

    async def exchange():
        panel_document.schedule_write_events(document, [connection], ["first"])
        for _ in range(10):
            await asyncio.sleep(0)

    monkeypatch.setitem(panel_document.extra_socket_handlers, type(None), write)
    monkeypatch.setattr(panel_document, "_dispatch_msgs", tuning._dispatch_every_message)
    asyncio.run(exchange())
    assert sent == ["first", "second"]

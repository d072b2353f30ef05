"""Each test shows Panel's fault and then its repair. When the fault has gone, so can the repair."""

import asyncio
from types import SimpleNamespace

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from bokeh.models import ImportedStyleSheet
from panel.io import document as panel_document
from panel.io.resources import set_resource_mode
from pyviz_comms import Comm

from workbench import repairs


def sent_after_queueing_during_a_write(monkeypatch):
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
    asyncio.run(exchange())
    return sent


def test_an_update_that_is_queued_during_a_write_is_sent(monkeypatch):
    panels_own = panel_document._dispatch_msgs
    monkeypatch.setattr(panel_document, "_dispatch_msgs", panels_own)  # To be put back afterwards.
    if repairs.STRANDS_UPDATES:
        assert sent_after_queueing_during_a_write(monkeypatch) == ["first"]
        repairs.repair_server()
        assert sent_after_queueing_during_a_write(monkeypatch) == ["first", "second"]
    else:
        repairs.repair_server()
        assert panel_document._dispatch_msgs is panels_own


def outside_stylesheets_after_a_change(column):
    inner = pn.Column()
    root = column(inner).get_root(Document(), Comm())
    inner.append(pn.pane.HTML("later"))
    return [sheet.url for sheet in root.select({"type": ImportedStyleSheet}) if sheet.url.startswith("http")]


def test_what_appears_later_in_a_notebook_needs_no_cdn():
    with pn.config.set(inline=True), set_resource_mode("cdn"):
        assert outside_stylesheets_after_a_change(pmui.Column)
        assert outside_stylesheets_after_a_change(repairs.OfflineColumn) == []

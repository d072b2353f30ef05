"""A visitor without a browser: it sends the server what Chromium sends, and reads the replies.

Thirty real browsers would take this machine's cores from the server that is being measured.
"""

import asyncio
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

_PATIENCE_SECONDS = 120


def _encoded(value: dict[str, Any]) -> dict[str, Any]:
    return {"type": "map", "entries": list(value.items())}


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            if item.get("type") == "object" and "id" in item:
                yield item
            pending += item.values()
        elif isinstance(item, list):
            pending += item


class RemoteVisitor:
    """Components are known by their label, or else by their class, such as "Transport"."""

    def __init__(self, url: str) -> None:
        self._url, self._numbers = url, itertools.count()
        self._ids: dict[str, tuple[str, str]] = {}
        self._values: dict[tuple[str, str], Any] = {}
        self._opened: set[str] = set()
        self._pages_shown = 0
        self._changed = asyncio.Condition()
        self.errors: list[str] = []

    async def arrive(self) -> None:
        page = await AsyncHTTPClient().fetch(self._url, request_timeout=_PATIENCE_SECONDS)
        token = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())[0]
        request = HTTPRequest(f"ws{self._url[4:]}ws", headers={"Origin": self._url.rstrip("/")})
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._socket.protocol.set_nodelay(True)  # As Chromium does.
        await self._message()
        self._listening = asyncio.create_task(self._listen())
        self._send("PULL-DOC-REQ", {})
        await self.until(lambda: self.has("Header"))
        self._event("document_ready", {})

    def leave(self) -> None:
        self._listening.cancel()
        self._socket.close()

    def has(self, name: str) -> bool:
        return name in self._ids

    def read(self, name: str, field: str) -> Any:
        return self._values.get((self._ids[name][1], field)) if self.has(name) else None

    def tell(self, name: str, **message: Any) -> None:
        self._event("data_event", {"model": {"id": self._ids[name][0]}, "data": _encoded(message)})

    async def open(self, page: str, expected: str) -> None:
        """Go to a page, and wait until the layout round one of its components shows."""
        if page not in self._opened:
            self._ids.pop(expected, None)
        shown = self._pages_shown
        self.tell("Header", page=page)
        await self.until(lambda: self.has(expected) and self._pages_shown > shown)
        self._opened.add(page)

    async def until(self, condition: Callable[[], Any]) -> None:
        async with asyncio.timeout(_PATIENCE_SECONDS), self._changed:
            await self._changed.wait_for(condition)

    def _event(self, name: str, values: dict[str, Any]) -> None:
        event = {"type": "event", "name": name, "values": _encoded(values)}
        self._send(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]}
        )

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in {"msgid": str(next(self._numbers)), "msgtype": kind}, {}, content:
            self._socket.write_message(json.dumps(part))

    async def _message(self) -> tuple[str, Any]:
        header, _, content = [json.loads(await self._socket.read_message() or "") for _ in range(3)]
        for _ in range(2 * header.get("num_buffers", 0)):
            await self._socket.read_message()
        return header["msgtype"], content

    async def _listen(self) -> None:
        while True:
            kind, content = await self._message()
            if kind == "ERROR":
                self.errors.append(content["text"])
            if kind == "PULL-DOC-REPLY":
                self._meet(content)
            for event in content.get("events", ()):
                if event["kind"] == "ModelChanged":
                    self._note(event["model"]["id"], event["attr"], event["new"])
            async with self._changed:
                self._changed.notify_all()

    def _note(self, model: str, field: str, value: Any) -> None:
        self._values[model, field] = value
        if field == "children" or (field, value) == ("visible", True):
            self._pages_shown += 1
        if field == "children":
            self._meet(value)
        elif field == "messages":
            messages = (dict(message["entries"]) for message in value)
            self.errors += [message["text"] for message in messages if message["kind"] == "error"]

    def _meet(self, content: Any) -> None:
        for model in _objects(content):
            attributes = model.get("attributes", {})
            if isinstance(data := attributes.get("data"), dict) and data.get("type") == "object":
                fields = data.get("attributes", {})
                self._ids[fields.get("label") or attributes["name"]] = model["id"], data["id"]
                self._values |= {(data["id"], field): value for field, value in fields.items()}

"""The page's files and its WebSocket. Importing this module is slow, and reads the files."""

import asyncio
import contextlib
import json
import logging
from importlib.resources import files

import structlog
from aiohttp import WSMsgType, web
from pydantic import ValidationError

from hal.contracts.vision import Offload
from hal.errors import InputError
from rc_async.live.access import Access
from rc_async.live.broadcast import Broadcast, Viewer
from rc_async.live.handler import OrderHandler
from rc_async.live.orders import Order
from rc_async.live.refusals import Reason, in_plain_words
from rc_async.live.view import View

_MOST_VIEWERS = 64
_LARGEST_ORDER_BYTES = 65_536
_PING_EVERY_S = 20.0
_FAREWELL_S = 0.02
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FILES = {
    "/" + file.name.removesuffix("index.html"): (file.read_bytes(), _TYPES[suffix])
    for file in (files("rc_async.live") / "static").iterdir()
    if (suffix := file.name.rpartition(".")[2]) in _TYPES
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server:
    def __init__(self, access: Access, view: View, handler: OrderHandler, offload: Offload) -> None:
        self._access, self._view, self._handler = access, view, handler
        self._broadcast = Broadcast(view, lambda: view.state() | handler.state(), offload)

    async def run(self) -> None:
        # A stray client's malformed request is no news for the owner.
        silent = logging.Logger(__name__, logging.CRITICAL)
        handlers = web.Server(self._answer_and_close, access_log=None, logger=silent)
        listening = await asyncio.get_running_loop().create_server(handlers, sock=self._access.socket)
        try:
            await self._broadcast.run()
        finally:
            listening.close()
            self._broadcast.share_state()
            await asyncio.sleep(_FAREWELL_S)
            for connection in handlers.connections:
                if connection.transport:
                    connection.transport.abort()
            await handlers.shutdown(_FAREWELL_S)

    async def _answer_and_close(self, request: web.BaseRequest) -> web.StreamResponse:
        """A browser would wait on a kept connection that has died, when it should be reconnecting."""
        response = await self._answer(request)
        response.force_close()
        return response

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if not self._access.is_own_site(request.headers.get("Host", ""), request.headers.get("Origin")):
            return _text(403, "Only the address that rc-async printed may use this page.")
        # The other files are the same for everyone, and hold nothing of the run.
        if request.path in ("/", "/live") and not self._access.takes_token(request.query.get("token", "")):
            return _text(
                403, "The token in this address is missing or old. Open the address that rc-async printed."
            )
        if request.path == "/live":
            if len(self._broadcast.viewers) >= _MOST_VIEWERS:
                return _text(503, f"{_MOST_VIEWERS} pages are open already, which is the limit.")
            return await self._serve_viewer(request)
        if request.method not in ("GET", "HEAD") or request.path not in _FILES:
            return _text(404, "There is no such page.")
        body, content_type = _FILES[request.path]
        return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS)

    async def _serve_viewer(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(
            heartbeat=_PING_EVERY_S, compress=False, max_msg_size=_LARGEST_ORDER_BYTES
        )
        if not socket.can_prepare(request):
            # A browser hides why a WebSocket was refused, so the page asks this way first.
            return _text(200, "Ready for a WebSocket.")
        await socket.prepare(request)
        viewer = Viewer(socket)
        self._broadcast.viewers.add(viewer)
        self._view.news.ring()
        feeding = asyncio.create_task(viewer.feed())
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    self._take_order(message.data, viewer)
                await asyncio.sleep(0)  # Messages already read would otherwise keep the loop waiting.
        finally:
            self._broadcast.viewers.discard(viewer)
            self._handler.note_departure(viewer)
            feeding.cancel()
            await asyncio.gather(feeding, return_exceptions=True)
            if request.transport:
                request.transport.abort()
        return socket

    def _take_order(self, text: str, viewer: Viewer) -> None:
        """An order with an `id` gets a reply, which only its sender sees."""
        values = {}
        with contextlib.suppress(ValueError, RecursionError):
            values = parsed if isinstance(parsed := json.loads(text), dict) else {}
        number, refusal = values.pop("id", None), None
        try:
            order = Order.model_validate(values)
            if order.do == "picture":
                viewer.wants_picture = True
                return
            self._handler.obey(order, viewer)
        except (ValidationError, InputError) as mistake:
            refusal = in_plain_words(mistake)
        except Exception:
            structlog.get_logger().exception("An order from the live page failed")
            refusal = Reason.FAILED
        if isinstance(number, int):
            viewer.new_replies.append(json.dumps({"reply": number, "refusal": refusal}))
        self._view.news.ring()


def _text(status: int, text: str) -> web.Response:
    return web.Response(status=status, text=text, headers=_HEADERS)

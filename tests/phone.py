"""The app on Flet's own embedded transport, with a stand-in for the phone at the other end of the socket."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import wraps

import flet as ft
import msgpack
from flet.controls.context import _context_page
from flet.messaging.flet_socket_server import FletSocketServer
from flet.messaging.protocol import MessageAction

from hairline.library.library import Library
from hairline.ui.shell import Shell
from hairline.ui.transfer import Transfer


def on_own_loop(test):
    """Playwright may hold the main thread's event loop."""

    @wraps(test)
    def run(**fixtures):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, asyncio.wait_for(test(**fixtures), 100)).result()

    run.__signature__ = inspect.signature(test)
    return run


@asynccontextmanager
async def running_app(folder):
    async def start(session):
        _context_page.set(session.page)
        await Shell(session.page, Transfer(), Library(folder / "library")).start()

    server = FletSocketServer(asyncio.get_running_loop(), on_session_created=start, executor=ThreadPoolExecutor())
    await server.start()
    try:
        yield server
    finally:
        await server.close()


class Phone:
    """`answers` has what each of the plugins' methods returns, and `calls` the arguments that it was last given."""

    def __init__(self, server, **answers):
        self._server, self.answers, self.calls, self.crashes = server, answers, {}, []

    async def open(self, platform):
        address = self._server.page_url
        if address.startswith("tcp://"):
            reader, self._writer = await asyncio.open_connection("localhost", int(address.rpartition(":")[2]))
        else:
            reader, self._writer = await asyncio.open_unix_connection(address)
        self._listening = asyncio.create_task(self._listen(reader))
        page = {"platform": platform, "web": False, "width": 390, "height": 844, "route": "/"}
        self._send(MessageAction.REGISTER_CLIENT, {"session_id": "", "page_name": "", "page": page})
        await self.sees("Try a sample")
        return self

    async def leave(self):
        """As with Back on Android: the connection ends, and the process lives on."""
        self._writer.close()
        await self._until(lambda: self._server.session is None)

    async def press(self, words):
        control = await self.sees(words)
        self._send(MessageAction.CONTROL_EVENT, {"target": control._i, "name": "click", "data": None})

    async def sees(self, words):
        return await self._until(lambda: next((each for each in self.controls() if words in _words_of(each)), None))

    async def was_asked(self, method):
        arguments = await self._until(lambda: self.calls.pop(method, None))
        await asyncio.sleep(0.2)
        return arguments

    def controls(self):
        return list(self._server.session.index.values())[::-1] if self._server.session else []

    async def _until(self, find):
        async with asyncio.timeout(30):
            while not (found := find()):
                await asyncio.sleep(0.02)
        return found

    def _send(self, action, body):
        packet = b"\0" + msgpack.packb([action.value, body])
        self._writer.write(len(packet).to_bytes(4, "little") + packet)

    async def _listen(self, reader):
        while header := await reader.read(4):
            header += await reader.readexactly(4 - len(header))
            packet = await reader.readexactly(int.from_bytes(header, "little"))
            action, body = msgpack.unpackb(packet[1:], strict_map_key=False)
            if action == MessageAction.SESSION_CRASHED.value:
                self.crashes.append(body)
            elif action == MessageAction.INVOKE_METHOD.value:
                self.calls[body["name"]] = body["args"]
                answer = {"result": self.answers.get(body["name"]), "error": None}
                self._send(MessageAction.INVOKE_METHOD, {key: body[key] for key in ("control_id", "call_id")} | answer)


def _words_of(control):
    words = control.value if isinstance(control, ft.Text) else getattr(control, "content", None)
    return words if isinstance(words, str) else ""

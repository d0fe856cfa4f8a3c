import asyncio
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit
from uuid import UUID, uuid4

import httpx
import pytest
from fastapi import Request
from flet.messaging.protocol import Message, MessageAction
from flet_web.fastapi.flet_app import FletApp
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from hairline.ui import server
from hairline.ui.uploads import BROKEN_OFF, Uploads
from tests.browser import served


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with served(tmp_path_factory.mktemp("server"), "app", "--web") as address:
        yield address


def get(url, **headers):
    return httpx.get(url, headers=headers, trust_env=False, timeout=30)


def at(url, path):
    return urlsplit(url)._replace(path=path).geturl()


def test_nothing_is_served_without_the_key(url):
    bare, wrong = url.partition("?")[0], url[:-1] + "é"
    for address in (bare, wrong):
        assert [get(at(address, path)).status_code for path in ("/", "/icon.png", f"/download/{uuid4()}")] == [403] * 3
        with pytest.raises(InvalidStatus), connect(at(address, "/ws").replace("http", "ws"), proxy=None):
            pass
    assert "set-cookie" not in get(bare).headers
    assert get(bare, Cookie=get(url).headers["set-cookie"].partition(";")[0]).status_code == 200


def test_it_listens_on_127_0_0_1_alone(url):
    assert get(url).status_code == 200
    # Another address of the loopback range reaches a server that listens on every interface.
    with pytest.raises(OSError):
        socket.create_connection(("127.0.0.2", urlsplit(url).port), timeout=2)


def test_other_hosts_and_origins_are_refused(url):
    assert get(url, Host="other.example").status_code == 403
    assert get(url, Origin="http://other.example").status_code == 403
    address = at(url, "/ws").replace("http", "ws")
    with connect(address, origin=url.partition("/?")[0], proxy=None) as own:
        assert own.response.status_code == 101
    with pytest.raises(InvalidStatus), connect(address, origin="http://other.example", proxy=None):
        pass


def test_a_port_in_use_is_named(url):
    port = str(urlsplit(url).port)
    result = subprocess.run(
        [sys.executable, "-m", "hairline", "app", "--web", "--port", port], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert f"port {port} is in use" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a window opens")
def test_with_no_display_it_serves_the_browser_and_cleans_up(tmp_path):
    with served(tmp_path) as address:
        assert "default-src 'self'" in get(address).headers["Content-Security-Policy"]
        assert list(tmp_path.glob("hairline-*"))
    assert not list(tmp_path.glob("hairline-*"))


def test_a_file_that_was_not_asked_for_is_not_taken(url):
    assert httpx.put(at(url, f"/upload/{uuid4()}"), content=b"photo", trust_env=False).status_code == 404


@pytest.mark.parametrize(
    ("messages", "cause"),
    [([b"ph", b"oto"], None), ([b"ph"], BROKEN_OFF), ([b"ph", None], BROKEN_OFF), ([b"photograph"], BROKEN_OFF)],
)
def test_an_upload_counts_only_when_whole_and_is_cleared_either_way(tmp_path, messages, cause):
    async def next_message():
        body = messages.pop(0)
        return {"type": "http.request" if body else "http.disconnect", "body": body, "more_body": bool(messages)}

    async def upload():
        uploads = Uploads(tmp_path)
        with uploads.awaiting(5) as awaited:
            await uploads.receive(UUID(awaited.path.name), Request({"type": "http"}, next_message))
            assert await awaited.outcome == cause
            assert cause or awaited.path.read_bytes() == b"photo"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, upload()).result()
    assert not list(tmp_path.iterdir())


def test_an_update_for_a_tab_that_has_just_closed_is_dropped(tmp_path):
    server._app(None, None, Uploads(tmp_path), tmp_path)
    connection, update = FletApp(None, None, None, None), Message(MessageAction.PATCH_CONTROL, {})
    connection._FletApp__send_queue = None
    connection.send_message(update)
    queue = connection._FletApp__send_queue = asyncio.Queue()
    connection.send_message(update)
    assert queue.qsize() == 1

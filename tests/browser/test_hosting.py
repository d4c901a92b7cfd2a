import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag

import pytest
from looking import chart
from support import ROOT

import runcard as api


@pytest.fixture
def hosted(tmp_path):
    api.build(ROOT / "examples/sweep", tmp_path / "someone/project")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/someone/project/"
        server.shutdown()


def test_every_link_works_under_a_sub_path(visit, hosted):
    page = visit(hosted + "index.html")
    waiting, links, anchors = {hosted}, set(), {}
    while waiting:
        address = waiting.pop()
        assert page.goto(address).ok
        chart(page, "Reward")
        anchors[address] = {"", *page.locator("[id]").evaluate_all("all => all.map(e => e.id)")}
        links |= set(map(urldefrag, page.locator("a[href]").evaluate_all("all => all.map(a => a.href)")))
        waiting |= {url for url, _ in links} - set(anchors)
        assert all(url.startswith(hosted) for url in waiting)
    assert len(anchors) == 12
    assert [link for link in links if link.fragment not in anchors[link.url]] == []

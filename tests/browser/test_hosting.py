import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urldefrag

import pytest
from looking import chart, drawn
from playwright.sync_api import expect
from support import ROOT, learning, write_run

import runcard as api


class LikeGitHubPages(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def send_head(self):
        # Dates count whole seconds, and a test may rebuild within one.
        del self.headers["If-Modified-Since"]
        return super().send_head()


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(LikeGitHubPages, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def hosted(tmp_path):
    api.build(ROOT / "examples/sweep", tmp_path / "someone/project")
    with serving(tmp_path) as root:
        yield f"{root}someone/project/"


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


def build_up_to(step, folder):
    write_run(folder / "runs/growing", learning(step), max_steps=937)
    api.build(folder / "runs", folder / "site")


def last_drawn_step(page):
    return drawn(chart(page, "Reward"))[0][-1]["x"]


def test_behind_a_cache_text_and_curve_are_of_the_same_build(visit, tmp_path):
    build_up_to(100, tmp_path)
    with serving(tmp_path / "site") as root:
        page = visit(root + "run-growing.html")
        assert last_drawn_step(page) == 100
        build_up_to(500, tmp_path)
        page.goto("about:blank")
        page.goto(root + "run-growing.html")
        expect(page.locator(".facts")).to_contain_text("100 of 937")
        assert last_drawn_step(page) == 100
        page.reload()
        expect(page.locator(".facts")).to_contain_text("500 of 937")
        assert last_drawn_step(page) == 500
        expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("expired", ["data", "assets"])
def test_a_stored_page_whose_files_are_gone_says_so(visit, tmp_path, expired):
    build_up_to(100, tmp_path)
    site = tmp_path / "site"
    stored = [site / "run-growing.html"]
    if expired == "data":
        stored += site.glob("assets/*")
    cache = {path: path.read_bytes() for path in stored}
    build_up_to(500, tmp_path)
    for path, content in cache.items():
        path.write_bytes(content)
    with serving(site) as root:
        page = visit(root + "run-growing.html", expected_error="404")
        expect(page.get_by_role("alert")).to_contain_text("reload")
        if expired == "data":
            expect(page.locator(".wide .plot")).to_contain_text("is missing")
        else:
            expect(page.locator(".sketch")).to_contain_text("100")
            expect(page.locator(".sketch")).to_be_visible()
        expect(page.locator(".plot svg")).to_have_count(0)

import json
import os
import signal
import socket
import subprocess

import httpx2
import pytest

from recall.web.guard import MAX_BODY_BYTES
from tests.support import RECALL


def test_every_request_needs_the_token(keys, stranger):
    pages = [keys.page_path + path for path in ("/", "/static/app.js", "/timeline")]
    for path in ("/", "/openapi.json", "/api/version", "/mcp", "/link", "/nothing", *pages):
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": b"Bearer \xe9"}):
            for method in ("GET", "POST"):
                answer = stranger.request(method, path, headers=headers)
                assert answer.status_code == 401
                assert keys.page_path not in answer.text
    assert stranger.get("/api/version", params={"token": keys.token}).status_code == 401
    assert stranger.get("/?token=").status_code == 401
    assert "recall ui" in stranger.get("/", headers={"accept": "text/html"}).text


def test_the_link_becomes_a_cookie_that_opens_only_the_pages(keys, stranger):
    answer = stranger.get(keys.link())
    cookie = answer.headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie
    assert f"path={keys.page_path}" in cookie
    assert keys.token not in cookie + answer.headers["location"]
    assert stranger.get(answer.headers["location"]).status_code == 200
    by_hand = {"cookie": f"{keys.cookie_name}={keys.cookie}"}
    assert stranger.get("/api/version", headers=by_hand).status_code == 401


def test_a_link_for_a_command_line_works_once(http):
    link = http.post("/link").json()["link"]
    del http.headers["authorization"]
    assert [http.get(link).status_code for _ in range(2)] == [303, 401]


def test_other_hosts_and_origins_are_refused_despite_the_token(keys, http):
    def status(**headers):
        return http.post("/api/ctr_incr", json={"name": "n"}, headers=headers).status_code

    for host in ("evil.example", f"evil.example:{keys.port}", "127.0.0.1", "localhost:1"):
        assert status(host=host) == 403
    for origin in ("null", "http://evil.example", "http://127.0.0.1:1", "http://127.0.0.1"):
        assert status(origin=origin) == 403
    assert status(host=f"LOCALHOST:{keys.port}") == status(origin=keys.address) == 200
    assert http.get("/api/ctr_get?name=n").json() == 2


def test_the_cookie_is_no_use_to_another_page(site, api):
    memory = api.remember("Keep it", user=True)["id"]
    assert site.get("timeline", headers={"sec-fetch-site": "same-site"}).status_code == 403
    del site.headers["origin"]
    assert site.post(f"memory/{memory}/retract").status_code == 403
    site.get(f"memory/{memory}/retract")
    assert not api.show(memory)["retracted"]


def test_bodies_are_limited_with_or_without_a_length(http):
    def chunks(size):
        yield b'{"name": "n"}'
        yield from (b" " * 65_536 for _ in range(size // 65_536))

    for path in ("/api/ctr_incr", "/mcp"):
        assert http.post(path, content=chunks(MAX_BODY_BYTES)).status_code == 413
        assert http.post(path, content=b"".join(chunks(MAX_BODY_BYTES))).status_code == 413
    assert http.post("/api/ctr_incr", content=chunks(MAX_BODY_BYTES // 2)).json() == 1


def test_every_answer_carries_the_policy(keys, http):
    for path in (keys.page_path + "/", keys.page_path + "/none", "/api/none", "/openapi.json"):
        policy = http.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_port_in_use_is_named(keys, cli):
    error = cli("serve", "--port", keys.port, code=1).err
    assert f"port {keys.port}: it is in use" in error


def test_a_weak_token_is_refused(cli, monkeypatch):
    monkeypatch.setenv("RECALL_HTTP_TOKEN", "secret")
    assert "RECALL_HTTP_TOKEN" in cli("serve", "--port", 0, code=2).err


@pytest.mark.skipif(os.name == "nt", reason="needs signals and a shell script")
def test_ui_prints_its_address_opens_a_browser_and_stops_quietly(home):
    opened, browser = home / "opened", home / "browser"
    os.mkfifo(opened)
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}"\n')
    browser.chmod(0o755)
    token = "a-token-of-my-own-choosing"
    env = os.environ | {"BROWSER": str(browser), "RECALL_HTTP_TOKEN": token}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*RECALL, "ui", "--port", "0", "--json"], env=env, **pipes) as server:
        try:
            address = json.loads(server.stdout.readline())
            link = opened.read_text()
            assert address["token"] == token and token not in link
            for url in (link, address["url"]):
                page = httpx2.get(url, follow_redirects=True, trust_env=False, timeout=60)
                assert "Nothing here yet" in page.text
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=30) == (b"", b"")
    with socket.create_server(("127.0.0.1", address["port"])):
        pass


def test_it_listens_on_loopback_alone(api):
    from recall.web.listening import Listener

    with Listener(api, 0)._socket as bound:
        assert bound.getsockname()[0] == "127.0.0.1"

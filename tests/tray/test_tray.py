import os
import plistlib
import socket
import subprocess
import sys
import time

import httpx2
import pytest

from recall import Recall
from recall.tray.companion import Companion
from recall.worker.health import record_run
from tests.support import RECALL, make_repo, spawn
from tests.web.programs import required


def test_the_report_counts_a_project_or_all(api, home):
    with Recall(cwd=make_repo(home / "shop")) as shop:
        shop.remember("One")
        shop.mark(shop.remember("Two")["id"], validity="stale")
        shop.retract(shop.remember("Noise")["id"])
        api.remember("Elsewhere")
        own, wide = (Companion(shop, is_wide, 8, 2400).report() for is_wide in (False, True))
    assert own.lines[:3] == [
        "1 current, 1 stale, 2 in all",
        "Capture has not run yet",
        "Added in 24 h: 2",
    ]
    assert wide.lines[0] == "2 current, 1 stale, 3 in all" and wide.is_healthy


def test_a_damaged_store_is_reported_and_does_not_end_the_tray(home):
    (home / ".recall").mkdir()
    (home / ".recall" / "memory.db").write_text("not a database")
    with Recall() as recall:
        report = Companion(recall, True, 8, 2400).report()
    assert not report.is_healthy


def test_it_says_what_is_missing(cli, monkeypatch):
    assert "such as 15s" in cli("tray", "--interval", "soon", code=2).err
    monkeypatch.setitem(sys.modules, "pystray", None)
    assert "recall-local[tray]" in cli("tray", code=1).err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
def test_without_a_display_it_says_so():
    assert "no desktop" in spawn("tray", code=1).err


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_autostart_is_installed_and_removed(api, home, monkeypatch, platform):
    from recall.tray.commands import tray_autostart

    api.home = str(home / "100% mine")
    monkeypatch.setattr(sys, "platform", platform)
    with open(tray_autostart(api, "install")["path"], "rb") as file:
        content = file.read()
    if platform == "darwin":
        assert plistlib.loads(content)["ProgramArguments"][-2:] == ["tray", "--all-scopes"]
    else:
        assert b'100%% mine"' in content and b'"tray" "--all-scopes"' in content
    assert tray_autostart(api)["installed"]
    assert not tray_autostart(api, "uninstall")["installed"]


@pytest.fixture
def display():
    command = [required("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        yield ":" + xvfb.stdout.readline().decode().strip()
        xvfb.terminate()


class Panel:
    """As much of a desktop's panel as an icon needs to dock."""

    def __init__(self, name):
        from Xlib import X, display

        self.x = display.Display(name)
        self.window = self.x.screen().root.create_window(0, 0, 32, 32, 0, X.CopyFromParent)
        self.window.set_selection_owner(self.x.intern_atom("_NET_SYSTEM_TRAY_S0"), X.CurrentTime)
        self.window.map()
        self.x.sync()

    def dock(self):
        eventually(self.x.pending_events)
        self.icon = self.x.create_resource_object("window", self.x.next_event().data[1][2])
        self.icon.reparent(self.window, 0, 0)
        self.icon.configure(width=32, height=32)
        self.icon.map()
        self.x.sync()

    def click(self, button):
        from Xlib import X
        from Xlib.protocol.event import ButtonPress

        place = dict.fromkeys(("root_x", "root_y", "event_x", "event_y", "time", "state"), 0)
        windows = {"root": self.window, "window": self.icon, "child": X.NONE}
        self.icon.send_event(ButtonPress(detail=button, same_screen=1, **place, **windows))
        self.x.sync()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def recorder(path, script):
    """A program that writes what it is given to a file, and a function that reads that."""
    path.write_text(f'#!/bin/sh\n{script} > "$0.new" && mv "$0.new" "$0.out"\n')
    path.chmod(0o755)
    return lambda: path.with_suffix(".out").exists() and path.with_suffix(".out").read_text()


def test_under_xvfb_it_docks_updates_copies_and_opens_the_browser(api, home, display):
    api.decide("The queue is in Postgres ★", claim_key="queue", user=True)
    copied = recorder(home / "xclip", "cat")
    opened = recorder(home / "browser", 'printf %s "$1"')
    env = {"DISPLAY": display, "PYSTRAY_BACKEND": "xorg", "BROWSER": str(home / "browser")}
    env["PATH"] = f"{home}:{os.environ['PATH']}"
    panel = Panel(display)
    with subprocess.Popen([*RECALL, "tray", "--interval", "0.1s"], env=os.environ | env) as tray:
        try:
            panel.dock()
            eventually(lambda: "1 current" in panel.icon.get_wm_name())
            record_run(api.home, ["the disk ★ is full"])
            eventually(lambda: "Capture fails: the disk" in panel.icon.get_wm_name())
            panel.click(3)
            assert "The queue is in Postgres ★" in eventually(copied)
            panel.click(1)
            link = eventually(opened)
            assert "Postgres ★" in httpx2.get(link, follow_redirects=True, trust_env=False).text
        finally:
            tray.kill()
    panel.x.close()
    eventually(lambda: not is_listening(httpx2.URL(link).port))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

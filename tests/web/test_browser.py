"""The app in a real Chromium."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from recall.core.times import now_ms
from recall.retrieval import injection_log
from tests.chats import Chat
from tests.web.programs import required

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program, folder = required("chromium"), str(tmp_path_factory.mktemp("chromium"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-quic", "--disable-gpu"],
            env={"HOME": folder, "PATH": "/usr/bin:/bin"},
        )


@pytest.fixture
def page(browser, keys):
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.goto(keys.link())
        yield page
    assert not problems


@pytest.fixture
def neighbour():
    """Another local server, which notes what it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.path, self.headers["cookie"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_search_as_you_type_then_read_at_the_hit_by_keyboard(page, keys, api, home):
    chat = Chat(home).user(*(f"step {number}" for number in range(200)))
    chat.tool("Bash", {"command": "make"}, "built quietly")
    chat.assistant("The **walrus** cache is stale:\n\n```python\nimport os\n```")
    chat.user(*(f"later {number}" for number in range(200)))
    api.index()
    assert keys.token not in page.url
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("walr")
    expect(page.locator("#results mark")).to_have_text("walrus")
    expect(page).to_have_url(re.compile(r"\?q=walr$"))
    page.reload()
    expect(page.locator("#find")).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".hit strong mark")).to_be_in_viewport()
    expect(page.locator(".hit pre .kn")).to_have_text("import")
    expect(page.locator("#resume")).to_contain_text(f"claude --resume {chat.name}")
    expect(page.locator("#m201 pre")).to_be_hidden()
    expect(page.locator(".hit")).to_be_focused()
    page.keyboard.press("k")
    page.keyboard.press("Enter")
    expect(page.locator("#m201 pre")).to_be_visible()
    page.get_by_label("Add a tag").fill("keep")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Remove the tag keep")).to_be_visible()
    assert api.tags(chat.id) == ["keep"]


def test_retract_and_restore(page, shop):
    memory = shop.remember("The heron cache is in Redis")["id"]
    page.locator("#find").fill("heron")
    expect(page).to_have_url(re.compile("q=heron"))
    results = page.url
    page.get_by_role("link", name="cache is in Redis").click()
    page.get_by_text("Retract", exact=True).click()
    page.get_by_placeholder("Reason").fill("misread")
    page.get_by_role("button", name="Retract it").click()
    expect(page.get_by_text("Retracted because: misread")).to_be_visible()
    assert shop.show(memory)["retracted"]
    page.goto(results)
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("link", name="Timeline").click()
    page.get_by_text("retracted").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("status")).to_have_text("Restored.")
    assert shop.search("heron")["result_count"] == 1


def test_include_resolved(page, shop):
    shop.resolve(shop.remember("Feed the heron", role="todo")["id"])
    page.locator("#find").fill("heron")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_label("Include resolved").check()
    expect(page.locator("#results .label")).to_have_text("resolved")


def test_a_session_of_30000_messages_scrolls_with_few_on_the_page(page, api, home):
    chat = Chat(home).user(*(f"step {number}" for number in range(30_000)))
    api.index()
    page.goto(f"{page.url}session/{chat.id}?at=15000")
    expect(page.locator("#m15000")).to_be_in_viewport()
    shown = "[...document.querySelectorAll('.message')].map(each => +each.dataset.idx)"
    for way, has_arrived in ((1, "at(-1) > 15700"), (-1, "at(0) < 14900")):
        page.wait_for_function(f"() => (scrollBy(0, {way} * 4000), {shown}.{has_arrived})")
        numbers = page.evaluate(shown)
        assert numbers == list(range(numbers[0], numbers[-1] + 1)) and len(numbers) < 600
    page.get_by_role("link", name="End").click()
    expect(page.get_by_text("step 29999")).to_be_in_viewport()


@pytest.mark.parametrize("has_policy", [True, False])
def test_hostile_text_does_nothing(browser, keys, shop, home, neighbour, has_policy):
    """The escaping must hold alone, too, in a browser that ignores the policy."""
    call = f"fetch('{neighbour.url}/ran')"
    hostile = (
        f'"\'></textarea></title></pre><script>{call}</script><img src=x onerror="{call}"> trap\n\n'
        f"![pixel]({neighbour.url}/pixel) [click](javascript:{call}) <{neighbour.url}/link>\n\n"
        f"<iframe src={neighbour.url}></iframe><style>@import '{neighbour.url}';</style>\n\n"
        f'```"><script>{call}</script>\n</code><script>{call}</script>\n```'
    )
    short = '"><img/src=x>'
    chat = Chat(home, cwd=f"/work/{short}").title(hostile).user(hostile).assistant(hostile)
    chat.tool(short, {"command": hostile}, hostile)
    shop.index()
    shop.tag(chat.id, [short])
    origin = {"agent": short, "cite": [f"{chat.id}:0"], "metadata": {short: hostile}}
    memory = shop.decide(hostile, claim_key=short, stance="forbids", subject=short, **origin)["id"]
    entry = injection_log.Entry(now_ms(), short, chat.id, "", short, memory, hostile)
    injection_log.record(shop.local, entry, "hook")
    shop.state_snapshot(message=hostile)
    shop.ent_put(short, short, {short: hostile})
    shop.child_put(short, short, short, short, {short: hostile}, status=short)
    shop.kv_set(short, hostile)
    with browser.new_context(bypass_csp=not has_policy) as context:
        page = context.new_page()
        page.goto(keys.link())
        base = page.url
        page.locator("#find").fill("trap")
        expect(page.locator("#results mark").first).to_be_visible()
        paths = [f"memory/{memory}", f"session/{chat.id}?q={short}"]
        if not has_policy:
            paths += ["", f"?q=trap {short}", f"decisions?request={short}", "timeline", "insights"]
            paths += ["state", "state/values", "state/snapshots?from=HEAD&to=now"]
            paths += [f"state/entity?kind={short}&id={short}"]
        for path in paths:
            assert page.goto(base + path).ok
            assert page.locator("main :is(script, img, iframe, style), [onerror]").count() == 0
            assert "<img" in page.locator("main").text_content()
        page.goto(f"{base}session/{chat.id}")
        page.get_by_text("click", exact=True).first.click()
        assert page.locator("a[href^=javascript]").count() == 0
        assert neighbour.seen == []


def test_the_policy_stops_a_script_that_got_in(browser, keys):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(keys.link())
        add = "document.body.append(Object.assign(document.createElement('script'), {text}))"
        page.evaluate(f"text => {add}", "document.title = 'ran'")
        assert page.title() != "ran"


def test_another_port_gets_no_cookie_and_cannot_post(page, keys, shop, neighbour):
    memory = shop.remember("Keep it")["id"]
    page.goto(neighbour.url)
    assert neighbour.seen[0] == ("/", None)
    target = f"{keys.address}{keys.page_path}/memory/{memory}/retract"
    page.set_content(f'<form method="post" action="{target}"><button>Go</button></form>')
    with page.expect_response(target) as answer:
        page.get_by_text("Go").click()
    assert answer.value.status == 403 and not shop.show(memory)["retracted"]


def test_both_themes_and_a_narrow_window(page, shop):
    shop.decide("A " + "very" * 60 + " long word", claim_key="a" * 80)
    colour = "() => getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.get_by_label("Switch between light and dark").click()
    page.set_viewport_size({"width": 360, "height": 700})
    base = page.url
    for path in ("", "decisions", "insights"):
        page.goto(base + path)
        assert page.evaluate(colour) != light
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

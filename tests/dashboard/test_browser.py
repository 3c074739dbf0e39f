import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.jobs import ANSWER, CHECK, PROPOSAL, REVISION, grounded, submit

pytestmark = pytest.mark.browser
PHONE = {"width": 360, "height": 740}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, and put it on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page. A script that fails, or anything that the security policy blocks, fails the test.

    Ask for it after the service, so that the pages stop polling before the service does.
    """
    complaints = []

    def open_page(client, address, **options):
        page = browser.new_context(base_url=str(client.base_url), **options).new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(address)
        return page

    open_page.complaints = complaints
    yield open_page
    for context in browser.contexts:
        context.close()
    assert not complaints


def test_one_click_gives_a_cited_answer(visit, client):
    page = visit(client, "/try/answer")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_label("Answer", exact=True)).to_contain_text("[1]")


@pytest.mark.parametrize("point", ["hover", "focus"])
@pytest.mark.parametrize("options", [{}, {"viewport": PHONE}], ids=["desk", "phone"])
def test_a_marker_lights_up_its_quote(visit, client, point, options):
    page = visit(client, f"/jobs/{submit(client, 'answer', ANSWER)['id']}", **options)
    getattr(page.locator(".prose .marker a[href*=walks]"), point)()
    expect(page.locator("mark.lit")).to_have_text("The Skerry Point lighthouse opened in 1873.")
    expect(page.locator("mark.lit")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator(".lit")).to_have_count(0)


def test_a_tap_shows_the_quote_and_stays_on_the_page(visit, client):
    address = f"/jobs/{submit(client, 'answer', ANSWER)['id']}"
    page = visit(client, address, viewport=PHONE, has_touch=True)
    page.route("https://*.example/**", lambda route: route.fulfill(body="Elsewhere"))
    page.locator(".prose .marker a").first.tap()
    expect(page.locator("mark.lit")).to_be_in_viewport()
    assert page.url.endswith(address)


def test_the_list_follows_a_job_and_cancels_it(idle, visit):
    page = visit(idle, "/")
    submit(idle, "answer", ANSWER, wait=0)
    expect(page.locator(".status")).to_have_text("queued")
    job = submit(idle, "check", CHECK, wait=0)
    expect(page.locator(".status")).to_have_text(["queued", "queued"])
    idle.post(f"/v1/jobs/{job['id']}/cancel")
    expect(page.locator(".status")).to_have_text(["cancelled", "queued"])
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".status")).to_have_text("cancelled")


def test_a_jobs_page_follows_it_to_its_end(idle, visit):
    job = submit(idle, "answer", ANSWER, wait=0)
    page = visit(idle, f"/jobs/{job['id']}")
    idle.post(f"/v1/jobs/{job['id']}/cancel")
    expect(page.get_by_role("link", name="JSON")).to_be_visible()


def test_a_conflict_is_settled_by_keyboard(visit, client):
    page = visit(client, f"/documents/{submit(client, 'revision', REVISION)['document_id']}")
    page.get_by_label("Follow bo").press("Space")
    page.get_by_label("Why").fill("Callers retry by themselves.")
    page.keyboard.press("Enter")
    expect(page.locator("#conflicts")).to_contain_text("Callers retry by themselves.")
    expect(page.locator("#conflicts .tag")).to_have_text("settled")


def test_scripts_cannot_read_the_session(locked, visit):
    page = visit(locked, "/overview")
    page.get_by_label("API key").fill("docs-key")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
    assert page.evaluate("document.cookie + localStorage.length") == "0"


def test_search_suggestions_keep_their_style_and_run_no_script(visit, client):
    html = (
        "<style>b {color: rgb(1, 2, 3)}</style><b>safe</b><script>document.body.textContent = 'ran'</script>"
    )
    page = visit(client, f"/jobs/{submit(client, 'answer', grounded(html))['id']}")
    expect(page.frame_locator("iframe").locator("b")).to_have_css("color", "rgb(1, 2, 3)")
    assert all("sandbox" in complaint for complaint in visit.complaints)
    visit.complaints.clear()


def test_the_html_report_is_styled_under_its_policy(visit, client):
    address = f"/v1/jobs/{submit(client, 'answer', ANSWER)['id']}/report?format=html"
    page = visit(client, address, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 20, 24)")


def test_no_page_is_wider_than_a_phone(visit, client):
    requests = {"answer": ANSWER, "check": CHECK, "proposal": PROPOSAL, "revision": REVISION}
    labels = {"metadata": {"trace": "x" * 200}}
    jobs = [submit(client, kind, request | labels) for kind, request in requests.items()]
    page = visit(client, "/", viewport=PHONE)
    addresses = ["/", "/overview", "/try/revision", "/documents", f"/documents/{jobs[-1]['document_id']}"]
    for address in addresses + [f"/jobs/{job['id']}" for job in jobs]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address

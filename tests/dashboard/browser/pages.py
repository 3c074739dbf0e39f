"""Steps that several browser tests take."""

PHONE = {"width": 390, "height": 740}


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def field(within, label):
    return within.get_by_label(label, exact=True)


def sign_in(page):
    page.get_by_label("API key").fill("docs-key")
    press(page, "Sign in")


def request_of(page, client):
    """Returns the request of the job whose page is opening."""
    page.wait_for_url("**/jobs/*")
    return client.get(f"{page.url}/request.json").json()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

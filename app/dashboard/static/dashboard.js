const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const narrow = matchMedia("(max-width: 56rem)");

function showLocalTimes() {
  for (const time of all("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// Quotes. Pointing at a marker or a verdict, or focusing it, lights up what it rests on.

const POINTER = "[data-citation], [data-claim]";

function dimQuotes() {
  for (const lit of all(".lit")) lit.classList.remove("lit");
}

function lightQuotes(pointer) {
  dimQuotes();
  const claim = pointer.closest("[data-claim]")?.dataset.claim;
  const citation = pointer.dataset.citation;
  const cards = all(citation ? `[data-source="${citation}"]` : ".source");
  const quotes = cards.flatMap((card) => all(claim ? `[data-claims~="${claim}"]` : "mark", card));
  const card = quotes[0]?.closest(".source") ?? (citation && cards[0]);
  if (!card) return;
  for (const element of [pointer, card, ...quotes]) element.classList.add("lit");
  // Only the sources scroll. If the page did, the marker would slip from under the pointer.
  const frame = narrow.matches ? card : card.closest(".sources");
  const [quote, view] = [quotes[0] ?? card, frame].map((element) => element.getBoundingClientRect());
  const bottom = Math.min(view.bottom, innerHeight);
  if (quote.top < view.top || quote.bottom > bottom) frame.scrollBy(0, quote.top - view.top - (bottom - view.top) / 3);
}

function prepareQuotes() {
  for (const pointer of all(POINTER)) {
    if (!pointer.querySelector("a, [data-citation]")) pointer.tabIndex = 0;
  }
  for (const type of ["mouseover", "focusin", "click"]) {
    document.addEventListener(type, (event) => {
      const pointer = event.target.closest(POINTER);
      if (pointer) {
        // A finger cannot point without pressing; the source's title still leads to its page.
        if (event.pointerType === "touch") event.preventDefault();
        lightQuotes(pointer);
      } else if (type !== "mouseover" && !event.target.closest(".source.lit")) dimQuotes();
    });
  }
  document.addEventListener("keydown", (event) => event.key === "Escape" && dimQuotes());
}

// Live status. The server renders the page again, and its live part takes the place of ours.

async function keepLive(region) {
  let shown = region.innerHTML;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, region.dataset.live));
    if (document.hidden || document.querySelector("[aria-busy]")) continue;
    const reply = await fetch(location.href).catch(() => null);
    const text = reply && reply.status < 429 && (await reply.text().catch(() => null));
    region.classList.toggle("stale", !text);
    if (!text || document.querySelector("[aria-busy]")) continue;
    const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("[data-live]");
    if (fresh?.dataset.page !== region.dataset.page) return location.reload();
    if (fresh.innerHTML === shown) continue;
    shown = fresh.innerHTML;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.replaceChildren(...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus();
    showLocalTimes();
  }
}

// Forms. A second press would make a second job.

function guardForms() {
  document.addEventListener("submit", (event) => {
    const button = event.submitter;
    if (button?.hasAttribute("aria-busy")) event.preventDefault();
    else button?.setAttribute("aria-busy", "true");
  });
  addEventListener("pageshow", () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));
}

all("[data-live]").forEach(keepLive);
showLocalTimes();
prepareQuotes();
guardForms();

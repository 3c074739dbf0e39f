const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const narrow = matchMedia("(max-width: 56rem)");

function showLocalTimes() {
  for (const time of all("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// The day filter means the days that the rows show.
function useLocalDays(field) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const address = new URL(location);
  const asksForDays = address.searchParams.get("since") || address.searchParams.get("until");
  field.value = zone;
  if (!asksForDays || address.searchParams.get("zone") === zone) return;
  address.searchParams.set("zone", zone);
  location.replace(address);
}

// Quotes. Pointing at a marker or a verdict, or focusing it, lights up what it rests on.

const POINTER = "[data-citation], [data-claim]";

function dimQuotes() {
  document.querySelector(".sheet")?.remove();
  for (const lit of all(".lit")) lit.classList.remove("lit");
}

// On a narrow screen the sources are out of sight, so copies come up. Moving them would shrink the page.
function sheetOf(cards, pointer) {
  const sheet = document.createElement("aside");
  sheet.className = pointer.getBoundingClientRect().top > innerHeight / 2 ? "sheet above" : "sheet";
  sheet.append(...cards.map((card) => card.cloneNode(true)));
  document.querySelector("main").append(sheet);
  return sheet;
}

function lightQuotes(pointer) {
  dimQuotes();
  const claim = pointer.closest("[data-claim]")?.dataset.claim;
  const citation = pointer.dataset.citation;
  const wanted = claim ? `[data-claims~="${claim}"]` : "mark";
  const cited = all(citation ? `[data-source="${citation}"]` : ".source");
  const quoting = cited.filter((card) => card.querySelector(wanted));
  let cards = quoting.length || !citation ? quoting : cited;
  if (!cards.length) return;
  const frame = narrow.matches ? sheetOf(cards, pointer) : cards[0].closest(".sources");
  if (narrow.matches) cards = [...frame.children];
  const quotes = cards.flatMap((card) => all(wanted, card));
  for (const element of [pointer, ...cards, ...quotes]) element.classList.add("lit");
  // The same words may support one claim and contradict another.
  for (const quote of quotes) quote.dataset.role = document.getElementById(`claim-${claim}`)?.dataset.role ?? "";
  // Only the sources scroll. If the page did, the marker would slip from under the pointer.
  const [quote, view] = [quotes[0] ?? cards[0], frame].map((element) => element.getBoundingClientRect());
  const bottom = Math.min(view.bottom, innerHeight);
  if (quote.top < view.top || quote.bottom > bottom) frame.scrollBy(0, quote.top - view.top - (bottom - view.top) / 3);
}

function prepareQuotes() {
  for (const pointer of all(POINTER)) {
    if (!pointer.querySelector("a, [data-citation]")) pointer.tabIndex = 0;
  }
  for (const type of ["pointerover", "focusin", "click"]) {
    document.addEventListener(type, (event) => {
      const pointer = event.target.closest(POINTER);
      if (event.pointerType === "touch" && type === "pointerover") return;
      if (pointer) {
        // A finger cannot point without pressing; the source's title still leads to its page.
        if (event.pointerType === "touch") event.preventDefault();
        lightQuotes(pointer);
      } else if (type !== "pointerover" && !event.target.closest(".source.lit")) dimQuotes();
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

// Copying. Over plain HTTP there is no `navigator.clipboard`.

async function copy(button) {
  const text = JSON.parse(button.dataset.copy);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false) || document.execCommand("copy");
  document.removeEventListener("copy", fill);
  button.textContent = copied ? "Copied" : "Not copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

all("[data-live]").forEach(keepLive);
all("[name=zone]").forEach(useLocalDays);
all("[data-copy]").forEach((button) => button.addEventListener("click", () => copy(button)));
showLocalTimes();
prepareQuotes();

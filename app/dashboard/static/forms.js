const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Rows of a list, such as sources. A row's fields are named `sources/<token>/text`.

function addRow(list, token) {
  const template = list.querySelector("template");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("@", encodeURIComponent(token)));
  return template.previousElementSibling;
}

// What is typed stays in the tab's storage, so that it outlasts Back, a reload and signing in again.

const LARGEST_KEPT_JSON = 100_000; // more is an uploaded file, which would fill the storage
const keyOf = (name) => `${document.body.dataset.tenant} ${name}`;
const typedIn = (form) => all("textarea, select, input:not([type=hidden], [type=file]), [data-kept]", form);
const rowsOf = (list) => all("[data-row]", list);

function inStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // it is full or forbidden, and the form works without it
  }
}

const forget = (name) => inStorage((storage) => storage.removeItem(keyOf(name)));

function keep(form) {
  const values = typedIn(form)
    .filter((field) => (field.type === "radio" ? field.checked : !field.name.endsWith("*") || field.value.length < LARGEST_KEPT_JSON))
    .map((field) => [field.name, field.value]);
  const rows = all("[data-list]", form).map((list) => [list.dataset.list, rowsOf(list).map((row) => row.dataset.row)]);
  const kept = { values: Object.fromEntries(values), rows: Object.fromEntries(rows) };
  inStorage((storage) => storage.setItem(keyOf(form.dataset.keep), JSON.stringify(kept)));
}

function restore(form) {
  const kept = inStorage((storage) => JSON.parse(storage.getItem(keyOf(form.dataset.keep))));
  if (!kept) return;
  for (const list of all("[data-list]", form)) {
    const tokens = kept.rows[list.dataset.list] ?? [];
    const present = new Map(rowsOf(list).map((row) => [row.dataset.row, row]));
    present.forEach((row) => row.remove());
    for (const token of tokens) list.querySelector("template").before(present.get(token) ?? addRow(list, token));
  }
  for (const field of typedIn(form)) {
    const value = kept.values[field.name];
    if (field.type === "radio" && value === field.value) field.checked = true;
    else if (field.type !== "radio" && value !== undefined && value !== field.value) field.value = value;
    else continue;
    // Nothing that will be sent may stay folded away.
    for (let part = field; value && (part = part.parentElement.closest("details")); ) part.open = true;
  }
}

function prepare(form) {
  if ("done" in form.dataset) forget(form.dataset.keep);
  else if ("posted" in form.dataset) keep(form);
  else restore(form);
  form.addEventListener("input", () => keep(form));
  form.addEventListener("click", ({ target }) => {
    if ("discard" in target.dataset) {
      forget(form.dataset.keep);
      return location.reload();
    }
    if ("add" in target.dataset) addRow(target.closest("[data-list]"), `new${Date.now()}`).querySelector("input, textarea").focus();
    else if ("remove" in target.dataset) target.closest("[data-row]").remove();
    else return;
    keep(form);
  });
}

// Sending.

async function sendInPlace(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const text = await fetch(form.action, { method: "POST", body }).then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(form.id);
  button.removeAttribute("aria-busy");
  if (fresh) {
    form.replaceWith(fresh);
    return document.getElementById(button.id).focus();
  }
  // Sent as any other form, it shows what went wrong.
  delete form.dataset.inPlace;
  form.requestSubmit(button);
}

function send(event) {
  const { target: form, submitter: button } = event;
  // A second press would make a second job.
  if (form.querySelector("[aria-busy]")) return event.preventDefault();
  button?.setAttribute("aria-busy", "true");
  if (form.id === "sign-out") inStorage((storage) => storage.clear());
  if ("inPlace" in form.dataset) {
    event.preventDefault();
    sendInPlace(form, button);
  }
}

function selectLine(link) {
  const field = document.getElementById(link.hash.slice(1));
  const lines = field.value.split("\n");
  const before = lines.slice(0, link.dataset.line - 1);
  const start = before.join("\n").length + Math.sign(before.length);
  field.setSelectionRange(start, start + (lines[before.length]?.length ?? 0));
  field.focus();
  field.scrollTop = (field.scrollHeight * before.length) / lines.length - field.clientHeight / 3;
}

all("[data-keep]").forEach(prepare);
// A reload of a page that answers a post should show the form, and not post it again.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);
document.addEventListener("submit", send);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && "afresh" in link.dataset) forget(link.pathname + link.search);
  if (link?.dataset.line) {
    event.preventDefault();
    selectLine(link);
  }
});
addEventListener("pageshow", () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));

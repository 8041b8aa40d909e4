// Search as you type, the keys, the theme and the project. Every page also works without this.

const one = (selector) => document.querySelector(selector);

// The server has escaped all remembered text, and a parsed document runs no script.
export async function load(url) {
  const response = await fetch(url).catch(() => null);
  const isGone = !response || response.status === 401;
  one("#offline").hidden = !isGone;
  return isGone ? null : new DOMParser().parseFromString(await response.text(), "text/html");
}

function updateAsTyped(form) {
  let wanted = null;
  let isBusy = false;

  // One request at a time: what is typed meanwhile goes out as soon as it is answered.
  async function update() {
    const fields = [...new FormData(form)].filter(([, value]) => value);
    wanted = form.action + (fields.length ? `?${new URLSearchParams(fields)}` : "");
    if (isBusy) return;
    isBusy = true;
    one("#results").ariaBusy = "true";
    for (let url; url !== wanted; ) {
      const page = await load((url = wanted));
      if (!page) break;
      const results = page.querySelector("#results") ?? page.querySelector(".empty");
      one("#results").replaceChildren(...(results?.childNodes ?? []));
      document.title = page.title;
      if (url === wanted) history.replaceState(null, "", url);
    }
    one("#results").ariaBusy = "false";
    isBusy = false;
  }

  form.addEventListener("input", (event) => event.isComposing || update());
  form.addEventListener("compositionend", update);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (isBusy) return;
    one("#results [data-item]")?.focus();
  });
}

function move(step) {
  const items = [...document.querySelectorAll("[data-item]")].filter((item) => item.checkVisibility());
  const isInView = (item) => {
    const box = item.getBoundingClientRect();
    return box.bottom > 90 && box.top < innerHeight;
  };
  const at = items.indexOf(document.activeElement);
  const next = at >= 0 && isInView(items[at]) ? items[at + step] : items.find(isInView) ?? items[0];
  if (!next) return step < 0 && one("[data-live] #find")?.focus();
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  // In the reader and on long pages, the arrows go on scrolling.
  const arrowsMove = target.matches("[data-live] #find, a[data-item]");
  if (key === "Escape" && isTyping) target.blur();
  else if (arrowsMove && key === "ArrowDown") move(1);
  else if (arrowsMove && key === "ArrowUp" && !isTyping) move(-1);
  else if (isTyping) return;
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "/" && one("#find")) one("#find").focus(), one("#find").select();
  else if (key === "/") location.assign(one("#home").href);
  else return;
  event.preventDefault();
}

document.addEventListener("keydown", onKey);
document.querySelectorAll("form[data-live]").forEach(updateAsTyped);

const query = one("#find[autofocus]");
query?.focus({ preventScroll: true }); // autofocus alone comes late enough to lose a key
query?.setSelectionRange(query.value.length, query.value.length);

one("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (root.dataset.theme === system) delete root.dataset.theme, delete localStorage.theme;
  else localStorage.theme = root.dataset.theme;
});

one("#project")?.addEventListener("change", ({ target }) => {
  const url = new URL(location);
  for (const name of ["project", "cursor", "offset", "in"]) url.searchParams.delete(name);
  if (target.value) url.searchParams.set("project", target.value);
  location.assign(url);
});

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

for (const panel of document.querySelectorAll(".actions details")) {
  panel.addEventListener("toggle", () => panel.open && panel.querySelector("textarea, input")?.focus());
}

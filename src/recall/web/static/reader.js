// Keeps a few stretches of a session on the page, so that its length costs nothing.

import { load } from "./app.js";

const MARGIN = 1500; // pixels of messages to have ready beyond each edge of the window
const KEPT = 6;

const messages = document.querySelector("#messages");
const earlier = document.querySelector("#earlier");
const later = document.querySelector("#later");
const slider = document.querySelector(".scrub input[type=range]");
let isBusy = false;
let isSliding = false;
let pause;

const box = (element) => element.getBoundingClientRect();

function keepingPlace(anchor, change) {
  const before = box(anchor).top;
  change();
  earlier.hidden = messages.firstElementChild.dataset.first === "0";
  later.hidden = +messages.lastElementChild.dataset.stop >= +messages.dataset.total;
  scrollBy(0, box(anchor).top - before);
}

async function extend(isForward) {
  const edge = isForward ? messages.lastElementChild : messages.firstElementChild;
  const url = new URL(messages.dataset.source, location);
  url.searchParams.set(isForward ? "from" : "before", edge.dataset[isForward ? "stop" : "first"]);
  const stretch = (await load(url))?.querySelector(".stretch");
  if (!stretch?.children.length) return false;
  keepingPlace(edge, () => {
    const far = isForward ? messages.firstElementChild : messages.lastElementChild;
    const distance = isForward ? -box(far).bottom : box(far).top - innerHeight;
    if (messages.children.length >= KEPT && distance > 2 * MARGIN) far.remove();
    messages[isForward ? "append" : "prepend"](stretch);
  });
  return true;
}

async function fill() {
  if (isBusy) return;
  isBusy = true;
  for (let isGoing = true; isGoing; ) {
    if (!later.hidden && box(later).top < innerHeight + MARGIN) isGoing = await extend(true);
    else if (!earlier.hidden && box(earlier).bottom > -MARGIN) isGoing = await extend(false);
    else isGoing = false;
  }
  isBusy = false;
}

function showPosition(idx) {
  slider.value = idx;
  slider.form.querySelector("output").value = [+idx, +slider.max].map((n) => n.toLocaleString("en")).join(" / ");
}

function followScroll() {
  const shown = messages.querySelectorAll(".stretch > [data-idx]");
  const top = [...shown].find((message) => box(message).bottom > 100);
  if (top && slider && !isSliding) showPosition(top.dataset.idx);
}

// The browser would restore a pixel offset into stretches that are no longer there.
history.scrollRestoration = "manual";
const hit = messages.querySelector(".hit");
if (hit) {
  hit.scrollIntoView({ block: "start" });
  const mark = hit.querySelector("mark");
  if (mark && (hit.matches(".tool") || box(mark).bottom > innerHeight)) mark.scrollIntoView({ block: "center" });
  (hit.querySelector("summary") ?? hit).focus({ preventScroll: true, focusVisible: false });
}

addEventListener("scroll", () => {
  fill();
  pause ??= setTimeout(() => ((pause = null), followScroll()), 100);
}, { passive: true });
slider?.addEventListener("input", () => ((isSliding = true), showPosition(slider.value)));
slider?.addEventListener("change", () => slider.form.submit());
fill();

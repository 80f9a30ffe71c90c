// The Try view: posts linked by one or more methods, side by side.

import { closeCard, toggleCard } from "./card.js";
import { byId, element, markedText, nameOf } from "./marks.js";
import { report, resolve } from "./problems.js";
import { call } from "./service.js";

const PAUSE_MS = 250;
const results = byId("results");
const boxes = [...document.querySelectorAll("#methods input")];
let latest;

export function startTrying(method) {
  for (const box of boxes) box.checked = box.value === method;
  byId("try").addEventListener("input", () => linkAfter(PAUSE_MS));
  linkAfter(0);
}

// The answer on screen is out of date from this moment, and so is any that is on its way.
function linkAfter(pause) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  showBusy(true);
  setTimeout(() => signal.aborted || link(signal), pause);
}

function showBusy(isBusy) {
  closeCard();
  results.ariaBusy = String(isBusy);
  results.inert = isBusy;
  byId("working").textContent = isBusy ? "Linking…" : "";
}

async function link(signal) {
  const lines = byId("posts").value.toWellFormed().split("\n");
  const posts = lines.filter((line) => line.trim()).map((text) => ({ text }));
  const methods = boxes.filter((box) => box.checked).map((box) => box.value);
  const linked = (method) => call("POST", "link", { posts, method, candidates: 4, explain: true }, signal);
  try {
    const replies = await Promise.all(methods.map(linked));
    if (signal.aborted) return;
    const rows = posts.map((_, place) => compared(methods, replies.map((reply) => reply.posts[place])));
    results.replaceChildren(...(methods.length ? rows : [element("p", { className: "quiet" }, "Choose a method.")]));
    resolve("link");
  } catch (error) {
    if (signal.aborted) return;
    results.replaceChildren();
    const canRetry = !error.status || error.status >= 500;
    report("link", `These posts were not linked: ${error.message}`, canRetry ? () => linkAfter(0) : undefined);
  }
  byId("bold-key").hidden = methods.length < 2;
  showBusy(false);
}

function compared(methods, versions) {
  const keyOf = (mention) => `${mention.start} ${mention.end} ${nameOf(mention)}`;
  const keys = versions.map((post) => new Set(post.mentions.map(keyOf)));
  const columns = versions.map((post, place) => {
    const open = (index, mark) => toggleCard(mark, post.mentions[index], methods[place]);
    const text = element("p", { className: "post", dir: "auto" }, markedText(post.text, post.mentions, open));
    for (const mark of text.children) Object.assign(mark, { tabIndex: 0, role: "button", ariaExpanded: "false" });
    const links = post.mentions.filter(nameOf).map((mention) => {
      const className = keys.every((each) => each.has(keyOf(mention))) ? "quiet" : "differs";
      return element("li", { className }, element("bdi", {}, mention.text), " → ", element("bdi", {}, nameOf(mention)));
    });
    return element("div", {}, methods.length > 1 && element("h2", {}, methods[place]), text, element("ul", {}, ...links));
  });
  return element("section", { className: "compared" }, ...columns);
}

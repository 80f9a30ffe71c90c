// The Try view: posts linked by one or more methods, with a card for each mention.

import { element, markedText, nameOf, typed } from "./marks.js";
import { call, describe, showProblem } from "./service.js";

const PAUSE_MS = 250;
const input = document.getElementById("posts");
const results = document.getElementById("results");
const boxes = [...document.querySelectorAll("#methods input")];
let latest = 0;
let timer;

export function startTrying(method) {
  for (const box of boxes) box.checked = box.value === method;
  document.getElementById("try").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(link, PAUSE_MS);
  });
  link();
}

async function link() {
  const turn = ++latest;
  const lines = input.value.toWellFormed().split("\n");
  const posts = lines.filter((line) => line.trim()).map((text) => ({ text }));
  const methods = boxes.filter((box) => box.checked).map((box) => box.value);
  try {
    const replies = await Promise.all(methods.map((method) => call("POST", "link", { posts, method, candidates: 4 })));
    if (turn !== latest) return;
    const rows = posts.map((_, place) => compared(methods, replies.map((reply) => reply.posts[place])));
    results.replaceChildren(...(methods.length ? rows : [element("p", { className: "quiet" }, "Choose a method.")]));
    showProblem(null);
  } catch (error) {
    if (turn !== latest) return;
    results.replaceChildren();
    showProblem(error);
  }
}

function compared(methods, versions) {
  const row = element("section", { className: "compared" });
  const keyOf = (mention) => `${mention.start} ${mention.end} ${nameOf(mention)}`;
  const keys = versions.map((post) => new Set(post.mentions.map(keyOf)));
  versions.forEach((post, place) => {
    const open = (index, mark) => toggleCard(row, mark, post.mentions[index]);
    const text = element("p", { className: "post", dir: "auto" }, markedText(post.text, post.mentions, open));
    for (const mark of text.children) {
      Object.assign(mark, { tabIndex: 0, role: "button" });
      mark.addEventListener("keydown", (event) => event.key === "Enter" && mark.click());
    }
    const links = post.mentions.filter(nameOf).map((mention) => {
      const className = keys.every((each) => each.has(keyOf(mention))) ? "quiet" : "differs";
      return element("li", { className }, element("bdi", {}, mention.text), " → ", element("bdi", {}, nameOf(mention)));
    });
    const heading = methods.length > 1 && element("h2", {}, methods[place]);
    row.append(element("div", {}, heading, text, element("ul", {}, ...links)));
  });
  return row;
}

function toggleCard(row, mark, mention) {
  const wasOpen = mark.classList.contains("chosen");
  results.querySelector(".card")?.remove();
  results.querySelector(".chosen")?.classList.remove("chosen");
  if (wasOpen) return;
  mark.classList.add("chosen");
  row.after(card(mention));
}

function card(mention) {
  const isLinked = Boolean(nameOf(mention));
  const description = element("p", { dir: "auto" });
  if (isLinked) describe(mention).then((text) => (description.textContent = text));
  const facts = [mention.type ?? "unknown type", mention.kind, isLinked && `confidence ${mention.confidence.toFixed(3)}`];
  const others = mention.candidates.map((each) =>
    element("li", {}, anchor(each.url, nameOf(each)), each.confidence.toFixed(3)),
  );
  const made = element(
    "aside",
    { className: "card" },
    element("h3", { dir: "auto" }, nameOf(mention) ?? `${mention.text}: not linked`),
    description,
    element("p", { className: "quiet" }, facts.filter(Boolean).join(" · ")),
    element(
      "p",
      {},
      mention.title && mention.url && anchor(mention.url, mention.url.includes(".wikipedia.org/") ? "Wikipedia" : "Web page"),
      mention.qid && anchor(`https://www.wikidata.org/wiki/${mention.qid}`, `Wikidata ${mention.qid}`),
    ),
    element("p", { className: "quiet" }, others.length ? "Runners-up" : "No other candidates"),
    element("ul", {}, ...others),
  );
  return typed(made, mention.type);
}

function anchor(href, text) {
  const isWeb = /^https?:\/\//.test(href ?? "");
  return element("a", isWeb ? { href, target: "_blank", rel: "noreferrer" } : {}, text);
}

// The one text box of the Label view, with an optional list of entities to choose from.

import { element, nameOf, typed } from "./marks.js";
import { showProblem } from "./service.js";

const form = document.getElementById("ask");
const answer = document.getElementById("answer");
const list = document.getElementById("choices");
let finish, search;
let count = 0;
let [entities, chosen, searching] = [[], 0, Promise.resolve()];

export const isAsking = () => !form.hidden;
export const timesAsked = () => count;

// Resolves to the text typed or, given `find`, to the entity chosen; to null if cancelled.
export function ask(question, text, find) {
  document.getElementById("question").textContent = question;
  [form.hidden, answer.value, search, entities] = [false, text, find, []];
  count += 1;
  answer.focus();
  answer.select();
  draw();
  refresh();
  return new Promise((resolve) => {
    finish = (result) => {
      form.hidden = true;
      answer.blur();
      resolve(result);
    };
  });
}

function refresh() {
  const typedText = answer.value;
  searching = search?.(typedText).then((found) => {
    if (typedText !== answer.value) return;
    [entities, chosen] = [found, 0];
    draw();
    if (!found.length) list.append(element("li", { className: "quiet" }, "Nothing found. A Wikipedia address or a QID works too."));
  }, showProblem);
}

function draw() {
  const items = entities.map((entity, place) => {
    const about = entity.in_kb ? [entity.type, entity.description ?? entity.kind] : ["not in this KB"];
    const note = element("span", { className: "quiet" }, about.filter(Boolean).join(" · "));
    const properties = { className: place === chosen ? "chosen" : "", onclick: () => finish(entity) };
    return typed(element("li", properties, element("bdi", {}, nameOf(entity)), " ", note), entity.type);
  });
  list.replaceChildren(...items);
}

answer.addEventListener("input", refresh);
document.getElementById("cancel").addEventListener("click", () => finish(null));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // Enter must never take a choice from the search before the last.
  await searching;
  if (!search) finish(answer.value.trim());
  else if (entities[chosen]) finish(entities[chosen]);
});
document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!isAsking()) return;
  if (event.key === "Escape") finish(null);
  if (step && entities.length) {
    event.preventDefault();
    chosen = (chosen + step + entities.length) % entities.length;
    draw();
  }
});

// The one text box of the Label view, with an optional list of entities to choose from.

import { byId, element, nameOf, typed } from "../marks.js";
import { report, resolve } from "../problems.js";

const [form, input, list] = ["ask", "answer", "choices"].map(byId);
let question = null; // {find, finish} while the box is open
let search = null; // {entities, chosen, done} for the text that is in the box now

// Resolves to the text typed or, given `find`, to the entity chosen; to null if cancelled.
export function ask(wording, text, find) {
  return new Promise((finish) => {
    question = { find, finish };
    byId("question").textContent = wording;
    form.hidden = false;
    input.value = text;
    input.focus();
    input.select();
    searchAgain();
  });
}

function close(answer) {
  const { finish } = question;
  question = search = null;
  input.blur();
  form.hidden = true;
  resolve("search");
  finish(answer);
}

function searchAgain() {
  list.replaceChildren();
  if (!question?.find) return;
  const mine = (search = { entities: [], chosen: 0 });
  const say = (text) => list.replaceChildren(element("li", { className: "quiet" }, text));
  say("Searching…");
  mine.done = question.find(input.value).then(
    (entities) => {
      if (search !== mine) return;
      mine.entities = entities;
      resolve("search");
      if (entities.length) drawChoices();
      else say("Nothing found. A Wikipedia address or a QID works too.");
    },
    (error) => {
      if (search !== mine) return;
      say("The search failed.");
      report("search", `The search failed: ${error.message}`, searchAgain);
    },
  );
}

function drawChoices() {
  const items = search.entities.map((entity, index) => {
    const about = entity.in_kb ? [entity.type, entity.description ?? entity.kind] : ["not in this KB"];
    const note = element("span", { className: "quiet" }, about.filter(Boolean).join(" · "));
    const properties = { className: index === search.chosen ? "chosen" : "", onclick: () => close(entity) };
    return typed(element("li", properties, element("bdi", {}, nameOf(entity)), " ", note), entity.type);
  });
  list.replaceChildren(...items);
  items[search.chosen].scrollIntoView({ block: "nearest" });
}

input.addEventListener("input", searchAgain);
byId("cancel").addEventListener("click", () => close(null));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!question.find) return close(input.value.trim());
  const mine = search;
  await mine.done;
  if (search === mine && mine.entities.length) close(mine.entities[mine.chosen]);
});
document.addEventListener("keydown", (event) => {
  if (!question || event.isComposing || byId("label").hidden) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") close(null);
  else if (step && search?.entities.length) {
    event.preventDefault();
    search.chosen = (search.chosen + step + search.entities.length) % search.entities.length;
    drawChoices();
  }
});

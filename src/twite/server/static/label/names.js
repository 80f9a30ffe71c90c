// The actions on a post's names.

import { byId } from "../marks.js";
import { report, resolve } from "../problems.js";
import { call } from "../service.js";
import { ask } from "./asking.js";
import { moved, occurrences, overlaps, selectedIn, textOf, wholeWordsFirst, withSpan } from "./spans.js";
import { edit, state, stay, update } from "./state.js";

const names = () => state.post.mentions;
const chosenName = () => names()[state.chosen];
const namesUnder = (span) => names().filter((each) => overlaps(each, span));
const refuse = (reason) => report("span", reason);

export const choose = (index) => update({ chosen: (index + names().length) % names().length });
export const remove = () => edit(names().toSpliced(state.chosen, 1));
export const setType = (type) => put({ ...chosenName(), type, type_is_set: true });
export const unlink = () => put({ ...chosenName(), qid: null, title: null, also: [] });
export const moveEdge = (edge, step) => reshape(chosenName(), moved(state.post.text, chosenName(), edge, step));

export async function relink(name = chosenName()) {
  const find = async (q) => (await call("GET", `search?${new URLSearchParams({ q, limit: 8 })}`)).entities;
  const written = Array.from(textOf(state.post.text, name)).slice(0, 200).join("");
  const entity = await answerTo(`Which entity is “${written}”?`, written, find);
  if (!entity) return;
  const type = name.type_is_set ? name.type : (entity.type ?? name.type);
  put({ ...name, qid: entity.qid, title: entity.title, also: [], type });
}

// A name that would replace others is added only once it has an entity, so that Escape changes nothing.
export async function add() {
  const isFree = (span) => !namesUnder(span).length;
  const span = selectedIn(byId("post")) ?? (await typedSpan("Type the name as the post has it", "", isFree));
  if (!span) return;
  resolve("span");
  const same = names().find((each) => each.start === span.start && each.end === span.end);
  if (isFree(span)) put(span);
  else choose(names().indexOf(namesUnder(span)[0]));
  await relink(same ?? span);
}

export async function editSpan() {
  const selected = selectedIn(byId("post"));
  if (selected) {
    const [name, another] = namesUnder(selected);
    if (!name) return refuse("The selected text touches no name. To make it one, use Add name.");
    return another ? refuse("The selected text touches several names. Select text over only one.") : reshape(name, selected);
  }
  const name = chosenName();
  const span = await typedSpan("Make this the whole name", textOf(state.post.text, name), (each) => overlaps(each, name));
  if (span && !overlaps(span, name)) refuse("That text lies elsewhere in the post. To make it a name, use Add name.");
  else if (span) reshape(name, span);
}

// In place of the names that it overlaps.
function put(name) {
  resolve("span");
  edit([...names().filter((each) => !overlaps(each, name)), name], name);
}

function reshape(name, span) {
  const result = withSpan(names(), name, span);
  resolve("span");
  edit(result.names, result.changed);
}

// Null if the user cancels, or if a failed change has meanwhile put other names on screen.
async function answerTo(question, text, find) {
  const asked = names();
  stay();
  update({ isAsking: true });
  const answer = await ask(question, text, find);
  update({ isAsking: false });
  return names() === asked ? answer : null;
}

async function typedSpan(question, text, isPreferred) {
  const typed = await answerTo(question, text);
  if (!typed) return null;
  const found = wholeWordsFirst(state.post.text, occurrences(state.post.text, typed));
  if (!found.length) refuse(`The post does not have “${typed}”.`);
  return found.find(isPreferred) ?? found[0];
}

// The Label view. It shows only what the service has confirmed to be on disk.

import { ask, isAsking, timesAsked } from "./asking.js";
import { codePoints, element, markedText, nameOf, typed } from "./marks.js";
import { call, describe, showProblem } from "./service.js";
import { moved, occurrences, overlaps, selectedIn, textOf } from "./spans.js";

const byId = (id) => document.getElementById(id);
const TYPES = ["PER", "LOC", "ORG", "MISC"];
// In rows of buttons: a label, the key as it is shown, the keys as the browser names them, and the action.
const ACTIONS = [
  [
    ["Accept", "Enter", ["Enter"], () => conclude("accepted")],
    ["Drop post", "D", ["d"], () => conclude("dropped")],
    ["Undo", "Z", ["z"], async () => show(await call("POST", "label/undo"), "Undone")],
    ["Back", "←", ["ArrowLeft"], () => go(post.place - 1)],
    ["Skip", "→", ["ArrowRight"], () => go(post.place + 1)],
  ],
  [
    ["Previous name", "↑", ["ArrowUp"], () => choose(chosen - 1)],
    ["Next name", "↓", ["ArrowDown"], () => choose(chosen + 1)],
    ["Search entity", "S", ["s", "/"], () => withChosen(relink)],
    ["Unlinked", "U", ["u"], () => withChosen((mention) => replace({ ...mention, qid: null, title: null }))],
    ["Not a name", "X", ["x", "Delete", "Backspace"], () => withChosen(() => save(others()))],
    ["Add name", "A", ["a"], add],
  ],
  [
    ...TYPES.map((type, at) => [type, `${at + 1}`, [`${at + 1}`], () => withChosen((each) => replace({ ...each, type }))]),
    ["Edit span", "E", ["e"], () => withChosen(edit)],
    ["Start ←", "[", ["["], () => move("start", -1)],
    ["Start →", "]", ["]"], () => move("start", 1)],
    ["End ←", ",", [","], () => move("end", -1)],
    ["End →", ".", ["."], () => move("end", 1)],
  ],
];
let post;
let chosen = 0;
let turn = Promise.resolve();

export function startLabelling() {
  const button = ([label, key, , action]) => {
    const made = element("button", { type: "button", onclick: () => perform(action) }, label, element("kbd", {}, key));
    // So that the selected text stays selected, and Enter does not press this button again.
    made.addEventListener("mousedown", (event) => event.preventDefault());
    return made;
  };
  byId("actions").append(...ACTIONS.map((row) => element("div", {}, ...row.map(button))));
  document.addEventListener("keydown", onKey);
  perform(async () => show(await call("GET", "label")));
}

function onKey(event) {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const pressesButton = event.key === "Enter" && event.target.matches("button");
  if (byId("label").hidden || isAsking() || isShortcut || pressesButton) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const found = ACTIONS.flat().find(([, , keys]) => keys.includes(key));
  if (!found) return;
  event.preventDefault();
  // A held key must not accept posts that nobody has read.
  if (!event.repeat || key.startsWith("Arrow")) perform(found[3]);
}

// Actions run in turn, so that quick keys apply to what the earlier ones left.
function perform(action) {
  if (isAsking()) return;
  // Keys that were typed just before a text box opened were meant for it.
  const asked = timesAsked();
  turn = turn.then(() => asked === timesAsked() && action()).then(
    () => showProblem(null),
    (error) => {
      byId("saved").textContent = "Nothing changed";
      showProblem(error);
    },
  );
}

const others = () => post.mentions.filter((_, index) => index !== chosen);
const withChosen = (action) => post.mentions[chosen] && action(post.mentions[chosen]);
const move = (edge, step) => withChosen((mention) => replace(moved(post.text, mention, edge, step)));

async function save(mentions, status = post.status) {
  byId("saved").textContent = "Saving…";
  const spans = mentions.map(({ start, end, type, qid, title }) => ({ start, end, type, qid, title }));
  show(await call("PUT", `label/posts/${post.place}`, { seen: post.seen, status, mentions: spans }), "Saved");
}

// Puts a mention in place of the chosen one, and of any that it covers.
async function replace(mention, rest = others()) {
  await save([...rest.filter((each) => !overlaps(each, mention)), mention]);
  choose(post.mentions.findIndex((each) => each.start === mention.start));
}

async function conclude(status) {
  await save(post.mentions, status);
  const next = post.place + 1 < post.progress.posts ? post.place + 1 : post.progress.first_open;
  if (next !== null) await go(next, `Post ${post.place + 1} ${status}, and saved`);
}

async function go(place, note) {
  if (place >= 0 && place < post.progress.posts) show(await call("GET", `label/posts/${place}`), note);
}

async function relink(mention) {
  const find = async (q) => (await call("GET", `search?${new URLSearchParams({ q, limit: 8 })}`)).entities;
  const entity = await ask("Which entity is it?", textOf(post.text, mention).slice(0, 200), find);
  if (entity) await replace({ ...mention, qid: entity.qid, title: entity.title, type: entity.type ?? mention.type });
}

async function add() {
  const isFree = (span) => !post.mentions.some((each) => overlaps(each, span));
  const span = selectedIn(byId("post")) ?? (await typedSpan("Type the name as the post has it", "", isFree));
  if (!span) return;
  await replace(span, post.mentions);
  await withChosen(relink);
}

async function edit(mention) {
  const isHere = (span) => overlaps(span, mention);
  const span = selectedIn(byId("post")) ?? (await typedSpan("Make this the whole name", textOf(post.text, mention), isHere));
  if (span) await replace({ ...mention, ...span });
}

async function typedSpan(question, text, isPreferred) {
  const name = await ask(question, text);
  if (!name) return null;
  const found = occurrences(post.text, name);
  if (!found.length) throw new Error(`The post does not have “${name}”.`);
  // "LA" means the word, not the middle of "plan".
  const points = codePoints(post.text);
  const isWord = (span) => !/[\p{L}\p{N}]/u.test((points[span.start - 1] ?? "") + (points[span.end] ?? ""));
  return found.find((span) => isPreferred(span) && isWord(span)) ?? found.find(isPreferred) ?? found[0];
}

function choose(index) {
  const count = post.mentions.length;
  chosen = count ? (index + count) % count : 0;
  for (const list of [byId("post"), byId("mentions")]) {
    [...list.children].forEach((child, at) => child.classList.toggle("chosen", at === chosen && count > 0));
  }
}

function show(shown, note = "") {
  const index = shown.place === post?.place ? Math.min(chosen, shown.mentions.length - 1) : 0;
  post = shown;
  const { posts, accepted, dropped, first_open: firstOpen, file } = post.progress;
  byId("where").textContent = `Post ${post.place + 1} of ${posts} · ${accepted} accepted · ${dropped} dropped`;
  byId("saved").textContent = note;
  Object.assign(byId("progress"), { max: posts, value: accepted + dropped });
  byId("byline").textContent = [post.author, post.created_at].filter(Boolean).join(" · ");
  byId("status").textContent = post.status === "open" ? "not reviewed" : post.status;
  byId("post-box").dataset.status = post.status;
  byId("post").replaceChildren(markedText(post.text, post.mentions, choose));
  byId("mentions").replaceChildren(...post.mentions.map(listed));
  if (!post.mentions.length) byId("mentions").append(element("li", { className: "quiet" }, "No names are marked."));
  byId("finished").textContent = `Every post is reviewed. To score Twite against them, run: twite eval ${file}`;
  byId("finished").hidden = firstOpen !== null;
  choose(index);
}

function listed(mention, index) {
  const about = element("span", { className: "quiet" }, mention.type ?? "no type");
  if (nameOf(mention)) describe(mention).then((text) => text && about.append(` · ${text}`));
  const name = element("bdi", {}, textOf(post.text, mention));
  const entity = nameOf(mention) ? element("b", {}, element("bdi", {}, nameOf(mention))) : "not linked";
  return typed(element("li", { onclick: () => choose(index) }, name, " → ", entity, " ", about), mention.type);
}

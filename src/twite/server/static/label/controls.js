// The Label view's buttons and keys, and when each of them counts.

import { byId, element } from "../marks.js";
import { add, choose, editSpan, moveEdge, relink, remove, setType, unlink } from "./names.js";
import { browseBy, conclude, isBrowsing, reverse, start, state, stay, update } from "./state.js";
import { drawPost } from "./view.js";

// Nobody reads a post in less, so a press that follows sooner is the second half of a double one.
const PAUSE_MS = 350;
const KEY_NAMES = { "←": "ArrowLeft", "→": "ArrowRight", "↑": "ArrowUp", "↓": "ArrowDown" };
const hasName = () => state.post.mentions.length > 0;
const onName = (label, key, run, more) => ({ label, key, run, can: hasName, ...more });

// `pause` is for an action that brings another post or name in place of the one that it applied to.
const GROUPS = {
  names: [
    onName("Previous name", "↑", () => choose(state.chosen - 1), { repeats: true }),
    onName("Next name", "↓", () => choose(state.chosen + 1), { repeats: true }),
    onName("Search entity", "S", () => relink(), { otherKeys: ["/"] }),
    onName("Unlinked", "U", unlink),
    onName("Not a name", "X", remove, { otherKeys: ["Delete", "Backspace"], pause: "name" }),
    { label: "Add name", key: "A", run: add },
  ],
  types: ["PER", "LOC", "ORG", "MISC"].map((type, index) => onName(type, `${index + 1}`, () => setType(type))),
  edges: [
    onName("Edit span", "E", editSpan),
    onName("Start ←", "[", () => moveEdge("start", -1)),
    onName("Start →", "]", () => moveEdge("start", 1)),
    onName("End ←", ",", () => moveEdge("end", -1)),
    onName("End →", ".", () => moveEdge("end", 1)),
  ],
  posts: [
    { label: "Drop post", key: "D", run: () => conclude("dropped"), pause: "post" },
    { label: "Undo", key: "Z", run: () => reverse("undo"), waits: true, isIdle: () => state.post.undo === null },
    { label: "Redo", key: "Y", run: () => reverse("redo"), waits: true, isIdle: () => state.post.redo === null },
    { label: "Back", key: "←", run: () => browseBy(-1), repeats: true },
    { label: "Skip", key: "→", run: () => browseBy(1), repeats: true },
    { label: "Accept", key: "Enter", run: () => conclude("accepted"), pause: "post" },
  ],
};
const ACTIONS = Object.values(GROUPS).flat();
const lastPress = { post: -Infinity, name: -Infinity };
let isHeld = false;

export function startLabelling() {
  for (const [name, actions] of Object.entries(GROUPS)) {
    byId("actions").append(element("div", { id: `on-${name}` }, ...actions.map(buttonFor)));
  }
  document.addEventListener("keydown", onKey);
  // What is on screen when a held arrow is let go is what the next key applies to.
  document.addEventListener("keyup", () => isHeld && stay());
  start(draw);
}

function buttonFor(action) {
  const onclick = () => perform(action);
  // So that the selected text stays selected, and Enter does not press this button again.
  const onmousedown = (event) => event.preventDefault();
  const key = element("kbd", {}, action.key);
  action.button = element("button", { type: "button", ariaDisabled: "true", onclick, onmousedown }, action.label, key);
  return action.button;
}

const isPossible = (action) => state.post && !state.isAsking && (action.can?.() ?? true);

// A button that was `disabled` would lose the focus, and the next Enter would then accept the post.
function draw() {
  for (const action of ACTIONS) action.button.ariaDisabled = String(Boolean(!isPossible(action) || action.isIdle?.()));
  if (state.post) drawPost(state, (index) => state.isAsking || choose(index));
}

async function perform(action) {
  if (!isPossible(action) || (state.isLeaving && !action.waits)) return;
  if (!action.pause) return action.run();
  if (performance.now() - lastPress[action.pause] < PAUSE_MS) {
    lastPress[action.pause] = performance.now();
    return update({ note: `Too quick, so this ${action.pause} is unchanged` });
  }
  await action.run();
  lastPress[action.pause] = performance.now();
}

function onKey(event) {
  if (byId("label").hidden || event.target.matches("input")) return;
  // A held Enter would press the button that has the focus again and again.
  if (event.key === "Enter" && event.target.matches("button")) return event.repeat && event.preventDefault();
  const action = actionFor(event);
  if (!action || state.isAsking) return;
  event.preventDefault();
  isHeld = event.repeat;
  if (!event.repeat || (action.repeats && !isBrowsing())) perform(action);
}

function actionFor(event) {
  // Many keyboards need AltGr, or Option, for the brackets.
  const typesBracket = event.altKey && "[]".includes(event.key);
  if ((event.ctrlKey || event.metaKey || event.altKey) && !typesBracket) return null;
  if (event.shiftKey && event.key.startsWith("Arrow")) return null;
  const typed = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const key = typed === "Z" && event.shiftKey ? "Y" : typed;
  return ACTIONS.find((each) => (KEY_NAMES[each.key] ?? each.key) === key || each.otherKeys?.includes(key));
}

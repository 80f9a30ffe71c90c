// The Label view's one state, and its one queue of changes.
//
// An action works on the state at once, so it always applies to what is on screen. Its change then waits in the
// queue, and goes to the service with the revision that it was made on. If one fails, those behind it are given up.

import { report, resolve, sentence } from "../problems.js";
import { call } from "../service.js";

export const state = {
  post: null, // as the service describes it, but with the edits that are still in the queue
  chosen: 0, // the index of the name that actions apply to
  isAsking: false, // a text box is open
  isLeaving: false, // a change in the queue will replace the post on screen
  note: "",
};

const TAB = tabName();
let draw;
let confirmed; // the post as the service last described it
let queue = [];
let opening = null; // the post that is being fetched for browsing

// It outlives a reload, but is not stored while the page is open, since a duplicated tab would copy it.
function tabName() {
  const name = sessionStorage.getItem("tab") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
  sessionStorage.removeItem("tab");
  addEventListener("pagehide", () => sessionStorage.setItem("tab", name));
  return name;
}

const ask = (method, path, body) => call(method, `label${path}?tab=${TAB}`, body);

export function start(drawState) {
  draw = drawState;
  addEventListener("beforeunload", (event) => queue.some((change) => change.isEdit) && event.preventDefault());
  browse(null);
}

export function update(changes) {
  Object.assign(state, changes);
  draw(state);
}

// Shows the post at this place or, given null, the first that is not reviewed. Resolves to whether it did.
export async function browse(place, note = "") {
  const mine = (opening = { place });
  try {
    const post = await ask("GET", place === null ? "" : `/posts/${place}`);
    if (opening === mine) show(post, note);
    return opening === mine;
  } catch (error) {
    const what = place === null ? "The posts" : `Post ${place + 1}`;
    if (opening === mine) report("open", `${what} could not be opened: ${error.message}`, () => reopen(place));
    return false;
  } finally {
    if (opening === mine) opening = null;
  }
}

export function browseBy(step) {
  const place = (opening?.place ?? state.post.place) + step;
  if (place < 0 || place >= state.post.progress.posts) return;
  if (queue.length) leave(() => browse(place));
  else browse(place);
}

export const isBrowsing = () => opening !== null;

// The post on screen stays, though another was asked for.
export function stay() {
  if (!state.isLeaving) opening = null;
}

export function edit(names, chosenName) {
  const mentions = names.toSorted((one, other) => one.start - other.start);
  const chosen = chosenName ? mentions.indexOf(chosenName) : Math.max(Math.min(state.chosen, mentions.length - 1), 0);
  const post = { ...state.post, mentions };
  update({ post, chosen });
  enqueue({ isEdit: true, run: () => save(post, "Saved") });
}

export function conclude(status) {
  const post = { ...state.post, status };
  const note = `Post ${post.place + 1} ${status}, and saved`;
  return leave(async () => {
    await save(post, note);
    if (confirmed.progress.next_open !== null) await browse(confirmed.progress.next_open, note);
  });
}

// `direction` is "undo" or "redo".
export function reverse(direction) {
  leave(async () => {
    if (confirmed[direction] === null) return update({ note: `Nothing to ${direction}` });
    const { place } = await ask("POST", `/${direction}`, { step: confirmed[direction] });
    const note = direction === "undo" ? "Undone" : "Redone";
    resolve("save");
    update({ note });
    await browse(place, note);
  });
}

function reopen(place) {
  if (!state.isAsking) leave(() => browse(place));
}

const leave = (run) => new Promise((done) => enqueue({ run, done }));

async function enqueue(change) {
  stay();
  queue.push(change);
  update({ isLeaving: queue.some((each) => !each.isEdit), note: change.isEdit ? "Saving…" : state.note });
  if (queue.length > 1) return;
  while (queue.length) {
    let ended = [queue[0]];
    try {
      await queue[0].run();
    } catch (error) {
      update({ post: confirmed, chosen: 0, isLeaving: true, note: "" });
      await explain(error);
      ended = queue;
    }
    queue = queue.slice(ended.length);
    update({ isLeaving: queue.some((each) => !each.isEdit) });
    for (const each of ended) each.done?.();
  }
}

async function save({ place, status, mentions }, note) {
  confirmed = await ask("PUT", `/posts/${place}`, { seen: confirmed.seen, status, mentions });
  const { progress, undo, redo } = confirmed;
  resolve("save");
  reportFault(progress);
  update({ post: { ...state.post, status, progress, undo, redo }, note: queue[1]?.isEdit ? "Saving…" : note });
}

// After a change has failed, shows the post as the service has it, and says only what is known.
async function explain(error, before = confirmed) {
  const isShown = await browse(before.place);
  resolve("open");
  if (error.status) return report("save", `Your last change was not saved: ${error.message}`);
  if (!isShown) {
    const retry = () => state.isAsking || leave(() => explain(error, before));
    return report("save", `${sentence(error.message)} Your last change may not have been saved.`, retry);
  }
  const hasArrived = confirmed.undo !== before.undo || confirmed.redo !== before.redo;
  const outcome = hasArrived ? "The change that it was sending was saved" : "Your last change was not saved";
  report("save", `This page lost touch with the service. ${outcome}, and the post is shown as it is now.`);
}

function show(post, note) {
  confirmed = post;
  resolve("open");
  reportFault(post.progress);
  const isSame = post.place === state.post?.place && state.chosen < post.mentions.length;
  update({ post, chosen: isSame ? state.chosen : 0, note });
}

function reportFault({ fault }) {
  if (fault) report("gold", `Nothing can be saved until you mend ${fault}`, () => reopen(state.post.place));
  else resolve("gold");
}

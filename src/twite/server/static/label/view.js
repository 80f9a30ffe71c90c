// Drawing the Label view's state.

import { byId, element, markedText, nameOf, typed } from "../marks.js";
import { describe } from "../service.js";
import { textOf } from "./spans.js";

const descriptions = new Map();
let drawn = {};

export function drawPost({ post, chosen, note, isAsking, isLeaving }, onChoose) {
  const { posts, accepted, dropped, file } = post.progress;
  byId("where").textContent = `Post ${post.place + 1} of ${posts} · ${accepted} accepted · ${dropped} dropped`;
  byId("saved").textContent = note;
  Object.assign(byId("progress"), { max: posts, value: accepted + dropped });
  byId("byline").textContent = [post.author, post.created_at].filter(Boolean).join(" · ");
  byId("status").textContent = post.status === "open" ? "not reviewed" : post.status;
  byId("post-box").dataset.status = post.status;
  byId("post-box").ariaBusy = String(isLeaving);
  byId("finished").textContent = `Every post is reviewed. To score Twite against them, run: twite eval ${file}`;
  byId("finished").hidden = accepted + dropped < posts;
  byId("mentions").hidden = isAsking;
  // Drawing the text again would undo a selection in it.
  if (post.mentions !== drawn.mentions) drawNames(post, onChoose);
  for (const list of [byId("post"), byId("mentions")]) {
    [...list.children].forEach((child, index) => child.classList.toggle("chosen", index === chosen && post.mentions.length > 0));
  }
  if (post.place !== drawn.place) byId("review").scrollTop = 0;
  else if (chosen !== drawn.chosen) byId("post").children[chosen]?.scrollIntoView({ block: "nearest" });
  drawn = { place: post.place, mentions: post.mentions, chosen };
}

function drawNames({ text, mentions }, onChoose) {
  byId("post").replaceChildren(markedText(text, mentions, onChoose));
  const items = mentions.map((mention, index) => {
    const about = element("span", { className: "quiet" }, mention.type ?? "no type");
    if (nameOf(mention)) descriptionOf(mention).then((description) => description && about.append(` · ${description}`));
    const name = element("bdi", {}, textOf(text, mention));
    const entity = nameOf(mention) ? element("b", {}, element("bdi", {}, nameOf(mention))) : "not linked";
    return typed(element("li", { onclick: () => onChoose(index) }, name, " → ", entity, " ", about), mention.type);
  });
  byId("mentions").replaceChildren(...(items.length ? items : [element("li", { className: "quiet" }, "No names are marked.")]));
}

// A description only helps, so one that fails is left out, and asked for again the next time.
async function descriptionOf(mention) {
  const key = `${mention.qid} ${mention.title}`;
  if (descriptions.get(key) === undefined) descriptions.set(key, await describe(mention).catch(() => undefined));
  return descriptions.get(key);
}

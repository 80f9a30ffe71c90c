// What has gone wrong. Each problem has a topic, and stays in view until that topic is resolved.

import { element } from "./marks.js";

const box = document.getElementById("problem");
const shown = new Map();

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

// With `retry`, the problem has a button that tries again. Otherwise it has one that dismisses it.
export function report(topic, message, retry) {
  const onclick = retry ?? (() => resolve(topic));
  const button = element("button", { type: "button", onclick }, retry ? "Try again" : "Dismiss");
  shown.set(topic, element("p", {}, element("span", {}, sentence(message)), button));
  draw();
}

export function resolve(topic) {
  if (shown.delete(topic)) draw();
}

function draw() {
  box.replaceChildren(...shown.values());
  box.hidden = !shown.size;
}

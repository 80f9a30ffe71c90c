// Starts the views that this service has.

import { startLabelling } from "./label/controls.js";
import { byId } from "./marks.js";
import { report, resolve } from "./problems.js";
import { call } from "./service.js";
import { startTrying } from "./try.js";

const VIEWS = ["label", "try"];

function open(view) {
  document.body.dataset.view = view;
  for (const each of VIEWS) {
    byId(each).hidden = each !== view;
    byId(`to-${each}`).ariaCurrent = String(each === view);
  }
  document.activeElement.blur();
}

function start(health) {
  resolve("start");
  byId("about").textContent = `Version ${health.version} · a KB of ${health.kb_entities.toLocaleString("en")} entities`;
  byId("tabs").hidden = !health.labelling;
  for (const view of VIEWS) byId(`to-${view}`).onclick = () => open(view);
  open(health.labelling ? "label" : "try");
  startTrying(health.method);
  if (health.labelling) startLabelling();
}

call("GET", "healthz").then(start, (error) => report("start", error.message, () => location.reload()));

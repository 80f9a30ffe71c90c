// Starts the views that this service has.

import { startLabelling } from "./label.js";
import { call, showProblem } from "./service.js";
import { startTrying } from "./try.js";

function open(view) {
  for (const each of ["label", "try"]) {
    document.getElementById(each).hidden = each !== view;
    document.getElementById(`to-${each}`).ariaCurrent = String(each === view);
  }
  document.activeElement.blur();
}

try {
  const health = await call("GET", "healthz");
  const entities = health.kb_entities.toLocaleString("en");
  document.getElementById("about").textContent = `Version ${health.version} · a KB of ${entities} entities`;
  document.getElementById("tabs").hidden = !health.labelling;
  for (const view of ["label", "try"]) document.getElementById(`to-${view}`).onclick = () => open(view);
  open(health.labelling ? "label" : "try");
  startTrying(health.method);
  if (health.labelling) startLabelling();
} catch (error) {
  showProblem(error);
}

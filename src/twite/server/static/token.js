// The token that a service may ask for.

import { report, resolve } from "./problems.js";

const form = document.getElementById("token-form");
const input = document.getElementById("token");
// No token has other characters, and a browser would refuse to send them.
const FOREIGN = /[^ -~]/u;
const waiting = [];

export function token() {
  const stored = sessionStorage.getItem("token") ?? "";
  return FOREIGN.test(stored) ? "" : stored;
}

// Resolves once there is another token to try than the one that was refused.
export async function anotherToken(refused) {
  if (refused !== token()) return;
  if (refused) report("token", "That token is wrong. Use the one that the service was started with.");
  form.hidden = false;
  input.select();
  await new Promise((goOn) => waiting.push(goOn));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = input.value.trim();
  const foreign = typed.match(FOREIGN);
  if (foreign) return report("token", `That token is wrong: no token has “${foreign[0]}”. Was it changed when it was copied?`);
  sessionStorage.setItem("token", typed);
  form.hidden = true;
  resolve("token");
  for (const goOn of waiting.splice(0)) goOn();
});

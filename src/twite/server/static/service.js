// Calls to the service.

import { report, resolve } from "./problems.js";
import { anotherToken, token } from "./token.js";

const PATIENCE_SECONDS = 5;
const overdue = new Set();

// An error has the `status` of a refusal. One without it got no answer, so its request may have been carried out.
export async function call(method, path, body, signal) {
  const sent = token();
  const headers = { "Content-Type": "application/json", ...(sent && { Authorization: `Bearer ${sent}` }) };
  const { status, ok, text } = await answerTo(path, { method, headers, signal, body: body && JSON.stringify(body) });
  if (status === 401) return anotherToken(sent).then(() => call(method, path, body, signal));
  if (ok) return JSON.parse(text);
  if (!text.startsWith("{")) throw new Error(`the service failed, with status ${status}`);
  throw Object.assign(new Error(JSON.parse(text).detail), { status });
}

// A slow call is reported but never given up, since only its answer can tell what became of it.
async function answerTo(path, request) {
  const timer = setTimeout(() => {
    overdue.add(timer);
    report("slow", `The service has not answered for ${PATIENCE_SECONDS} seconds. This page is still waiting for it.`);
  }, PATIENCE_SECONDS * 1000);
  try {
    const response = await fetch(path, request);
    return { status: response.status, ok: response.ok, text: await response.text() };
  } catch {
    throw new Error("the service does not answer. Is it still running?");
  } finally {
    clearTimeout(timer);
    overdue.delete(timer);
    if (!overdue.size) resolve("slow");
  }
}

// The empty string for an entity that the KB lacks or does not describe.
export async function describe(entity) {
  const query = new URLSearchParams({ qid: entity.qid ?? "", title: entity.title ?? "" });
  try {
    return (await call("GET", `entity?${query}`)).description ?? "";
  } catch (error) {
    if (error.status === 404 || error.status === 422) return "";
    throw error;
  }
}

// The card that a mention opens in the Try view.

import { byId, element, nameOf, typed } from "./marks.js";
import { report, resolve } from "./problems.js";
import { describe } from "./service.js";

let open = null; // {mark, card}

// The card takes the focus, so that its links come next in the tab order.
export function toggleCard(mark, mention, method) {
  const wasOpen = open?.mark === mark;
  closeCard();
  if (wasOpen) return;
  const description = element("p", { dir: "auto" });
  const card = cardFor(mention, method, description);
  open = { mark, card };
  mark.ariaExpanded = "true";
  mark.parentElement.after(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  if (nameOf(mention)) fill(description, mention);
}

export function closeCard() {
  if (!open) return;
  if (open.card.contains(document.activeElement)) open.mark.focus();
  open.mark.ariaExpanded = "false";
  open.card.remove();
  open = null;
  resolve("card");
}

async function fill(description, mention) {
  try {
    description.textContent = await describe(mention);
    if (!description.isConnected) return;
    resolve("card");
    open.card.scrollIntoView({ block: "nearest" });
  } catch (error) {
    const retry = () => fill(description, mention);
    if (description.isConnected) report("card", `The description is missing: ${error.message}`, retry);
  }
}

function cardFor(mention, method, description) {
  const title = nameOf(mention) ?? `${mention.text}: not linked`;
  const facts = [mention.type ?? "unknown type", mention.kind, nameOf(mention) && `confidence ${mention.confidence.toFixed(3)}`];
  const others = mention.candidates.map((each) => element("li", {}, anchor(each.url, nameOf(each)), each.confidence.toFixed(3)));
  const card = element(
    "aside",
    { className: "card", tabIndex: -1, ariaLabel: title },
    element("h3", { dir: "auto" }, title),
    description,
    element("p", { className: "quiet" }, [...facts, `method: ${method}`].filter(Boolean).join(" · ")),
    mention.explanation && element("p", { className: "why" }, element("b", {}, "Why: "), mention.explanation.summary),
    element(
      "p",
      {},
      mention.title && mention.url && anchor(mention.url, mention.url.includes(".wikipedia.org/") ? "Wikipedia" : "Web page"),
      mention.qid && anchor(`https://www.wikidata.org/wiki/${mention.qid}`, `Wikidata ${mention.qid}`),
    ),
    element("p", { className: "quiet" }, others.length ? "Other candidates" : "No other candidates"),
    element("ul", {}, ...others),
  );
  return typed(card, mention.type);
}

function anchor(href, text) {
  const isWeb = /^https?:\/\//.test(href ?? "");
  return element("a", isWeb ? { href, target: "_blank", rel: "noreferrer" } : {}, text);
}

document.addEventListener("keydown", (event) => event.key === "Escape" && closeCard());
byId("results").addEventListener("keydown", (event) => {
  const mark = event.target.matches(".card") ? open.mark : event.target;
  if (!["Enter", " "].includes(event.key) || !mark.matches(".mention")) return;
  event.preventDefault();
  if (!event.repeat) mark.click();
});

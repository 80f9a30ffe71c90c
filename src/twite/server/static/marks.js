// Building elements. Text goes in only as text nodes, so a post's HTML is never run.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export function typed(made, type) {
  made.dataset.type = type ?? "";
  return made;
}

export const nameOf = (entity) => entity.title ?? entity.qid ?? null;

// Offsets count code points, and JavaScript's strings count UTF-16 units.
export const codePoints = (text) => Array.from(text);

export function markedText(text, mentions, onChoose) {
  const points = codePoints(text);
  const marked = document.createDocumentFragment();
  let at = 0;
  mentions.forEach((mention, index) => {
    const className = nameOf(mention) ? "mention" : "mention unlinked";
    const mark = element("span", { className }, points.slice(mention.start, mention.end).join(""));
    mark.addEventListener("click", () => onChoose(index, mark));
    marked.append(points.slice(at, mention.start).join(""), typed(mark, mention.type));
    at = mention.end;
  });
  marked.append(points.slice(at).join(""));
  return marked;
}

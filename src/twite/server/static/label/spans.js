// Finding and changing spans, all in code points.

import { codePoints } from "../marks.js";

const WORDS = /[@#$]?[\p{L}\p{N}\p{M}_]+|[^\s\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Cf}\p{M}]/gu;

export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

export const textOf = (text, span) => codePoints(text).slice(span.start, span.end).join("");

export function occurrences(text, name) {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return name ? matches(text, new RegExp(escaped, "giu")) : [];
}

// "LA" means the word, not the middle of "plan".
export function wholeWordsFirst(text, spans) {
  const points = codePoints(text);
  const isInWord = (span) => /[\p{L}\p{N}]/u.test((points[span.start - 1] ?? "") + (points[span.end] ?? ""));
  return spans.toSorted((one, other) => isInWord(one) - isInWord(other));
}

// The names after one of them has taken another span. It hides those that it covers, until it leaves them.
export function withSpan(names, name, { start, end }) {
  const others = names.filter((each) => each !== name);
  const hidden = (name.covers ?? []).filter((each) => !others.some((other) => overlaps(each, other)));
  const changed = { ...name, start, end };
  changed.covers = [...others, ...hidden].filter((each) => overlaps(each, changed));
  return { changed, names: [...others, ...hidden].filter((each) => !overlaps(each, changed)).concat(changed) };
}

// The span with one edge moved by a word, to the right if `step` is 1.
export function moved(text, span, edge, step) {
  const places = matches(text, WORDS).map((word) => word[edge]);
  const place = step > 0 ? places.find((each) => each > span[edge]) : places.findLast((each) => each < span[edge]);
  const result = { ...span, [edge]: place ?? span[edge] };
  return result.start < result.end ? result : span;
}

export function selectedIn(container) {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || !container.contains(range.commonAncestorContainer) || !range.toString().trim()) return null;
  const before = new Range();
  before.setStart(container, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const chosen = range.toString();
  const start = codePoints(before.toString()).length + chosen.length - chosen.trimStart().length;
  return { start, end: start + codePoints(chosen.trim()).length };
}

function matches(text, pattern) {
  let [units, points] = [0, 0];
  return [...text.matchAll(pattern)].map((found) => {
    points += codePoints(text.slice(units, found.index)).length;
    units = found.index;
    return { start: points, end: points + codePoints(found[0]).length };
  });
}

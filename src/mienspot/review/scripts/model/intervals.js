// Arithmetic on half-open time intervals.

/** @import { Span } from "#scripts/model/types.js" */
/** @typedef {{ onset_s: number, offset_s: number }} Interval */

/** Times that differ by less than this, in seconds, belong to the same frame. */
export const TIME_TOLERANCE = 1e-3;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @type {(first: Interval, second: Interval) => number} */
export const compareByTime = (first, second) =>
  first.onset_s - second.onset_s || first.offset_s - second.offset_s;

/** @type {(interval: Interval) => Span} */
export const getSpan = ({ onset_s, offset_s }) => [onset_s, offset_s];

/** @type {(interval: Interval) => number} */
export const getDuration = ({ onset_s, offset_s }) => offset_s - onset_s;

/** @type {(spans: Span[]) => number} */
export const sumDurations = (spans) => spans.reduce((sum, [start, end]) => sum + end - start, 0);

/** @type {(first: Interval, second: Interval) => number} */
export function computeIou(first, second) {
  const overlap = Math.min(first.offset_s, second.offset_s) - Math.max(first.onset_s, second.onset_s);
  return overlap > 0 ? overlap / (getDuration(first) + getDuration(second) - overlap) : 0;
}

/**
 * Return the union of `spans`, sorted and disjoint.
 * @param {Span[]} spans
 */
export function mergeSpans(spans) {
  /** @type {Span[]} */
  const merged = [];
  for (const [start, end] of spans.toSorted((first, second) => first[0] - second[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1] + TIME_TOLERANCE) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/**
 * Return the time that both `first` and `second` cover, sorted and disjoint.
 * @param {Span[]} first
 * @param {Span[]} second
 */
export function intersectSpans(first, second) {
  const [left, right] = [mergeSpans(first), mergeSpans(second)];
  /** @type {Span[]} */
  const intersection = [];
  let [leftIndex, rightIndex] = [0, 0];
  while (leftIndex < left.length && rightIndex < right.length) {
    const start = Math.max(left[leftIndex][0], right[rightIndex][0]);
    const end = Math.min(left[leftIndex][1], right[rightIndex][1]);
    if (end - start > TIME_TOLERANCE) intersection.push([start, end]);
    if (left[leftIndex][1] === end) leftIndex++;
    else rightIndex++;
  }
  return intersection;
}

/**
 * Return the time that `spans` cover and `removed` does not, sorted and disjoint.
 * @param {Span[]} spans
 * @param {Span[]} removed
 */
export function subtractSpans(spans, removed) {
  const holes = mergeSpans(removed);
  const starts = [-Infinity, ...holes.map(([, end]) => end)];
  return intersectSpans(
    spans,
    starts.map((start, index) => [start, holes[index]?.[0] ?? Infinity]),
  );
}

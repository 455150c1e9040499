// One-to-one matching of two sets of annotations, as in metrics/matching.py.

import { getLaneKey } from "#scripts/model/annotation.js";
import { compareByTime, computeIou } from "#scripts/model/intervals.js";

/** @import { Annotation } from "#scripts/model/types.js" */
/** @typedef {(first: Annotation, second: Annotation) => number} Similarity Zero where two cannot match. */

const MIN_IOU = 0.5 - 1e-4;

/** @type {Similarity} */
export function computeMatchIou(first, second) {
  const iou = computeIou(first, second);
  return iou >= MIN_IOU ? iou : 0;
}

/**
 * The similarity of two versions of one annotation. An equal score identifies a proposal whose bounds were
 * corrected, however little of it still overlaps.
 * @type {Similarity}
 */
export const computeVersionSimilarity = (first, second) =>
  first.score !== null && first.score === second.score
    ? 1 + computeIou(first, second)
    : computeMatchIou(first, second);

/**
 * Return every overlapping pair in the same face and lane, by a sweep over the onsets.
 * @param {Annotation[]} firsts
 * @param {Annotation[]} seconds
 */
function findOverlaps(firsts, seconds) {
  const entries = [firsts, seconds].flatMap((annotations, side) =>
    annotations.map((annotation) => ({ annotation, side })),
  );
  entries.sort((first, second) => compareByTime(first.annotation, second.annotation));
  const pairs = [];
  for (const lane of Map.groupBy(entries, ({ annotation }) => getLaneKey(annotation)).values()) {
    /** @type {Annotation[][]} */
    const active = [[], []];
    for (const { annotation, side } of lane) {
      active[1 - side] = active[1 - side].filter(({ offset_s }) => offset_s > annotation.onset_s);
      for (const other of active[1 - side]) pairs.push(side ? [other, annotation] : [annotation, other]);
      active[side].push(annotation);
    }
  }
  return pairs;
}

/**
 * Return a maximum matching from `firsts` to `seconds`, in which the most similar pairs are chosen first.
 * @param {Annotation[]} firsts
 * @param {Annotation[]} seconds
 * @param {Similarity} computeSimilarity
 * @returns {Map<Annotation, Annotation>}
 */
export function matchAnnotations(firsts, seconds, computeSimilarity) {
  const edges = findOverlaps(firsts, seconds)
    .map(([first, second]) => ({ first, second, similarity: computeSimilarity(first, second) }))
    .filter(({ similarity }) => similarity > 0)
    .sort((left, right) => right.similarity - left.similarity);
  const edgesByFirst = Map.groupBy(edges, ({ first }) => first);
  /** @type {Map<Annotation, Annotation>} */
  const matches = new Map();
  /** @type {Map<Annotation, Annotation>} */
  const owners = new Map();

  /** @type {(first: Annotation, second: Annotation) => void} */
  const assign = (first, second) => {
    matches.set(first, second);
    owners.set(second, first);
  };
  /** @type {(first: Annotation, visited: Set<Annotation>) => boolean} */
  const augment = (first, visited) =>
    (edgesByFirst.get(first) ?? []).some(({ second }) => {
      if (visited.has(second)) return false;
      const owner = owners.get(second);
      visited.add(second);
      if (owner && !augment(owner, visited)) return false;
      assign(first, second);
      return true;
    });

  for (const { first, second } of edges)
    if (!matches.has(first) && !owners.has(second)) assign(first, second);
  for (const first of edgesByFirst.keys()) if (!matches.has(first)) augment(first, new Set());
  return matches;
}

/**
 * Return the annotations of `firsts` and of `seconds` that `matches` leaves without a partner.
 * @param {Annotation[]} firsts
 * @param {Annotation[]} seconds
 * @param {Map<Annotation, Annotation>} matches
 */
export function findUnmatched(firsts, seconds, matches) {
  const matched = new Set(matches.values());
  return [firsts.filter((first) => !matches.has(first)), seconds.filter((second) => !matched.has(second))];
}

// Inter-coder agreement, with the definitions of `mienspot score --any-kind`.

import { getLaneKey } from "#scripts/model/annotation.js";
import { parseActionUnits } from "#scripts/model/facs.js";
import {
  getDuration,
  getSpan,
  intersectSpans,
  subtractSpans,
  sumDurations,
} from "#scripts/model/intervals.js";
import { computeMatchIou, findUnmatched, matchAnnotations } from "#scripts/model/matching.js";
import { getWatchedSpans } from "#scripts/model/watched.js";

/** @import { Annotation, Labels, Span } from "#scripts/model/types.js" */

/**
 * A 2×2 table of two coders' decisions, in counts or in seconds.
 * @typedef {{ both: number, firstOnly: number, secondOnly: number, neither: number }} Contingency
 */

/**
 * @typedef {object} LaneAgreement
 * @property {Contingency} counts Accepted annotations, matched at an IoU of 0.5 or more.
 * @property {Contingency} time Seconds in which an annotation is present, within what both watched.
 * @property {Annotation[][]} pairs The matched annotations.
 */

const createContingency = () => ({ both: 0, firstOnly: 0, secondOnly: 0, neither: 0 });

/** @type {(table: Contingency) => number} NaN where neither coder has anything. */
export const computeF1 = ({ both, firstOnly, secondOnly }) =>
  (2 * both) / (2 * both + firstOnly + secondOnly);

/** @type {(table: Contingency) => number} Cohen's kappa. NaN where both coders are constant. */
export const computeKappa = ({ both, firstOnly, secondOnly, neither }) =>
  (2 * (both * neither - firstOnly * secondOnly)) /
  ((both + firstOnly) * (firstOnly + neither) + (both + secondOnly) * (secondOnly + neither));

/** @type {(values: number[]) => number} NaN for no values. */
export const computeMean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/**
 * Return one coder's accepted annotations in a lane, the time that they watched, and the time on which they
 * have an opinion. An unreviewed annotation is not one.
 * @param {Labels} labels
 * @param {number} face
 * @param {string} action
 */
function describeLane(labels, face, action) {
  const lane = labels.annotations.filter(
    (annotation) => annotation.face === face && annotation.action === action,
  );
  const { accepted = [], rejected = [], unreviewed = [] } = Object.groupBy(lane, ({ status }) => status);
  const watched = subtractSpans(getWatchedSpans(labels.watched, face, action), unreviewed.map(getSpan));
  return { accepted, watched, judged: [...watched, ...[...accepted, ...rejected].map(getSpan)] };
}

/** @type {(annotations: Annotation[], judged: Span[]) => number} */
const countWithin = (annotations, judged) =>
  annotations.filter((annotation) => {
    const nearby = judged.filter(([start, end]) => start < annotation.offset_s && end > annotation.onset_s);
    return sumDurations(intersectSpans([getSpan(annotation)], nearby)) >= getDuration(annotation) / 2;
  }).length;

/**
 * Return the agreement in each lane, pooled over recordings and faces. An annotation of one coder counts
 * against the other only where the other has judged at least half of its time.
 * @param {Labels[][]} recordings The two coders' labels of each recording.
 */
export function computeAgreement(recordings) {
  /** @type {Map<string, LaneAgreement>} */
  const lanes = new Map();
  for (const labels of recordings) {
    const entries = labels.flatMap(({ annotations, watched }) => [...annotations, ...watched]);
    for (const [{ face, action }] of Map.groupBy(entries, getLaneKey).values()) {
      const [first, second] = labels.map((coderLabels) => describeLane(coderLabels, face, action));
      const lane = lanes.get(action) ?? { counts: createContingency(), time: createContingency(), pairs: [] };
      lanes.set(action, lane);

      const matches = matchAnnotations(first.accepted, second.accepted, computeMatchIou);
      const [firstOnly, secondOnly] = findUnmatched(first.accepted, second.accepted, matches);
      lane.pairs.push(...matches);
      lane.counts.both += matches.size;
      lane.counts.firstOnly += countWithin(firstOnly, second.judged);
      lane.counts.secondOnly += countWithin(secondOnly, first.judged);

      const watched = intersectSpans(first.watched, second.watched);
      const [firstActive, secondActive] = [first, second].map(({ accepted }) =>
        intersectSpans(accepted.map(getSpan), watched),
      );
      lane.time.both += sumDurations(intersectSpans(firstActive, secondActive));
      lane.time.firstOnly += sumDurations(subtractSpans(firstActive, secondActive));
      lane.time.secondOnly += sumDurations(subtractSpans(secondActive, firstActive));
      lane.time.neither += sumDurations(subtractSpans(watched, [...firstActive, ...secondActive]));
    }
  }
  return lanes;
}

/**
 * Return the agreement on the AUs of matched events. An event that either coder left without AUs does not
 * count, nor does an AU that either doubts.
 * @param {Annotation[][]} pairs
 * @returns {{ eventCount: number, ratio: number, units: Map<number, Contingency> }} `ratio` is the FACS
 *   manual's index: twice the shared AUs over all that the two name, averaged over events.
 */
export function computeUnitAgreement(pairs) {
  const events = pairs.flatMap((pair) => {
    const [first, second] = pair.map(({ action_units }) => parseActionUnits(action_units));
    const unknown = first.unknown.union(second.unknown);
    const [firstUnits, secondUnits] = [first, second].map(({ present }) => present.difference(unknown));
    const isCounted = first.isCoded && second.isCoded && firstUnits.size + secondUnits.size > 0;
    return isCounted ? [{ firstUnits, secondUnits, unknown }] : [];
  });
  const named = new Set(events.flatMap(({ firstUnits, secondUnits }) => [...firstUnits, ...secondUnits]));
  const units = new Map(
    [...named].sort((left, right) => left - right).map((unit) => [unit, createContingency()]),
  );
  for (const [unit, table] of units) {
    for (const { firstUnits, secondUnits, unknown } of events) {
      if (firstUnits.has(unit)) table[secondUnits.has(unit) ? "both" : "firstOnly"]++;
      else if (!unknown.has(unit)) table[secondUnits.has(unit) ? "secondOnly" : "neither"]++;
    }
  }
  const ratios = events.map(
    ({ firstUnits, secondUnits }) =>
      (2 * firstUnits.intersection(secondUnits).size) / (firstUnits.size + secondUnits.size),
  );
  return { eventCount: events.length, ratio: computeMean(ratios), units };
}

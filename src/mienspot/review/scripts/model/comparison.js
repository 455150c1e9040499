// Two coders' labels as the proposals of a third review, in which their disagreements are resolved.

import { parseActionUnits } from "#scripts/model/facs.js";
import { intersectSpans } from "#scripts/model/intervals.js";
import {
  computeMatchIou,
  computeVersionSimilarity,
  findUnmatched,
  matchAnnotations,
} from "#scripts/model/matching.js";
import { EMPTY_STATE, Review } from "#scripts/model/review.js";
import { getWatchedSpans } from "#scripts/model/watched.js";

/** @import { Annotation, Labels, Proposal, RecordingSummary } from "#scripts/model/types.js" */

/** Joins two coders' names into the name under which their agreed table is stored and saved. */
export const CODER_SEPARATOR = "+";

/** @type {(text: string) => string} */
const normalizeUnits = (text) =>
  parseActionUnits(text).isCoded ? text.toUpperCase().replace(/\s|AU/g, "").split("+").sort().join() : "";

/**
 * Return the names of the properties in which two coders' versions of an annotation differ.
 * @param {(Annotation | null)[]} versions
 * @param {number} frameInterval Times that differ by one frame agree.
 */
export function listDifferences([first, second], frameInterval) {
  if (!first || !second) return (first ?? second)?.status === "rejected" ? [] : ["presence"];
  if (first.status === "unreviewed" || second.status === "unreviewed") return ["not judged"];
  if (first.status !== second.status) return ["presence"];
  if (first.status === "rejected") return [];
  /** @type {(mark: "onset_s" | "apex_s" | "offset_s") => boolean} */
  const isMoved = (mark) => Math.abs((first[mark] ?? -1) - (second[mark] ?? -1)) > 1.5 * frameInterval;
  const differences = {
    onset: isMoved("onset_s"),
    apex: isMoved("apex_s"),
    offset: isMoved("offset_s"),
    kind: first.kind !== second.kind,
    AUs: normalizeUnits(first.action_units) !== normalizeUnits(second.action_units),
    side: first.side !== second.side,
    label: first.label !== second.label,
  };
  return Object.entries(differences).flatMap(([name, isDifferent]) => (isDifferent ? [name] : []));
}

/**
 * Return the two coders' versions of each annotation. Accepted annotations are paired first, by the rule of
 * the agreement figures.
 * @param {Annotation[]} firsts
 * @param {Annotation[]} seconds
 * @returns {(Annotation | null)[][]}
 */
function pairVersions(firsts, seconds) {
  const [firstAccepted, secondAccepted] = [firsts, seconds].map((annotations) =>
    annotations.filter(({ status }) => status === "accepted"),
  );
  const accepted = matchAnnotations(firstAccepted, secondAccepted, computeMatchIou);
  const [firstRest, secondRest] = findUnmatched(firsts, seconds, accepted);
  const others = matchAnnotations(firstRest, secondRest, computeVersionSimilarity);
  const [firstOnly, secondOnly] = findUnmatched(firstRest, secondRest, others);
  return [
    ...accepted,
    ...others,
    ...firstOnly.map((annotation) => [annotation, null]),
    ...secondOnly.map((annotation) => [null, annotation]),
  ];
}

/**
 * Return a short hash of `text`: FNV-1a with 32 bits.
 * @param {string} text
 */
function hashText(text) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16);
}

/**
 * Return the review in which two coders' `labels` are resolved. What they agree on starts as accepted or
 * rejected, and the rest as unreviewed. Time is watched where both watched it.
 * @param {RecordingSummary} summary
 * @param {string[]} coders
 * @param {Labels[]} labels One for each of `coders`.
 */
export function createComparison(summary, coders, [first, second]) {
  /** @type {Proposal[]} */
  const proposals = pairVersions(first.annotations, second.annotations).flatMap((versions) => {
    const present = versions.filter((version) => version !== null);
    const shown = present.find(({ status }) => status === "accepted") ?? present[0];
    const isIgnoredCandidate =
      present.every(({ status }) => status === "unreviewed") && (shown.score ?? 1) < summary.threshold;
    const status = listDifferences(versions, summary.frameInterval).length ? "unreviewed" : shown.status;
    return isIgnoredCandidate ? [] : [{ ...shown, status, versions }];
  });
  const lanes = new Map(first.watched.map(({ face, action }) => [`${face}/${action}`, { face, action }]));
  const watched = [...lanes.values()].flatMap(({ face, action }) =>
    intersectSpans(
      getWatchedSpans(first.watched, face, action),
      getWatchedSpans(second.watched, face, action),
    ).map(([onset_s, offset_s]) => ({ face, action, onset_s, offset_s })),
  );
  // A resolution belongs to the labels that it resolved. Ids are left out, since an import renews them.
  const content = JSON.stringify([proposals, watched], (key, value) => (key === "id" ? undefined : value));
  return new Review(
    { ...summary, proposals, threshold: 0, resultsId: hashText(content) },
    coders.join(CODER_SEPARATOR),
    { ...EMPTY_STATE, watched, facts: { ...second.facts, ...first.facts } },
  );
}

// Labels from a table or from an earlier review, as edits of the present proposals.

import { classifyDuration, createId, getLaneKey, haveSameFields } from "#scripts/model/annotation.js";
import { normalizeRecordingName } from "#scripts/model/format.js";
import { computeIou } from "#scripts/model/intervals.js";
import { computeVersionSimilarity, findUnmatched, matchAnnotations } from "#scripts/model/matching.js";
import { EMPTY_STATE } from "#scripts/model/review.js";
import { addWatchedSpans } from "#scripts/model/watched.js";

/** @import { Review } from "#scripts/model/review.js" */
/** @import { Annotation, Labels, ReviewState, TableRow } from "#scripts/model/types.js" */

/**
 * @typedef {object} ImportResult
 * @property {ReviewState} state
 * @property {number} threshold Low enough to show every imported annotation.
 * @property {Annotation[]} conflicts Imported annotations that `base` has judged differently, and keeps.
 */

/** @type {(row: TableRow) => string} Identifies a recording and a face. */
export const getFaceKey = ({ recording, face }) =>
  `${normalizeRecordingName(String(recording))}\n${face ?? 1}`;

/**
 * Return the pairs of `incoming` and `existing` that are versions of one annotation. Two added annotations
 * have no score in common, so any overlap pairs them.
 * @param {Annotation[]} incoming
 * @param {Annotation[]} existing
 */
function matchVersions(incoming, existing) {
  const matches = matchAnnotations(incoming, existing, computeVersionSimilarity);
  const [firsts, seconds] = findUnmatched(incoming, existing, matches).map((annotations) =>
    annotations.filter(({ score }) => score === null),
  );
  return new Map([...matches, ...matchAnnotations(firsts, seconds, computeIou)]);
}

/**
 * Return the ids of the proposals that a table saved from the same results omits because they were merged.
 * @param {Review} review
 * @param {Annotation[]} annotations
 * @param {Annotation[]} unmatched The proposals without a row.
 */
function findMergedProposals(review, annotations, unmatched) {
  const lanes = Map.groupBy(annotations, getLaneKey);
  return unmatched
    .filter(
      (proposal) =>
        (proposal.score ?? 1) >= review.summary.threshold &&
        lanes.get(getLaneKey(proposal))?.some((other) => computeIou(proposal, other) > 0),
    )
    .map(({ id }) => id);
}

/**
 * Return `base` with `labels` added. An annotation takes the id of the proposal that it stands for, so that
 * it is not listed twice. `review` is not modified.
 * @param {Review} review
 * @param {Labels} labels
 * @param {{ base?: ReviewState, hasSameResults?: boolean }} options
 * @returns {ImportResult}
 */
export function importLabels(review, labels, { base = EMPTY_STATE, hasSameResults = false } = {}) {
  const edited = Object.values(base.edits);
  const untouched = review.proposals.filter(({ id }) => !(id in base.edits || base.removed.includes(id)));
  const versions = matchVersions(labels.annotations, edited);
  const [additions] = findUnmatched(labels.annotations, edited, versions);
  const proposals = matchAnnotations(additions, untouched, computeVersionSimilarity);
  const mergedProposals = base.removed.flatMap((id) => review.getProposal(id) ?? []);
  const edits = { ...base.edits };
  const conflicts = [];
  let { threshold } = review;

  /** @type {(annotation: Annotation, id: string) => void} */
  const addEdit = (annotation, id) => {
    const isKindFixed =
      annotation.kind !== classifyDuration(annotation) && annotation.kind !== review.getProposal(id)?.kind;
    edits[id] = { ...annotation, id, isKindFixed };
  };

  for (const [annotation, version] of versions) {
    if (annotation.status === "unreviewed" || haveSameFields(annotation, version)) continue;
    if (version.status === "unreviewed") addEdit(annotation, version.id);
    else conflicts.push(annotation);
  }
  for (const annotation of additions) {
    const proposal = proposals.get(annotation);
    if (proposal && haveSameFields(annotation, proposal) && !Object.values(annotation.extra).some(Boolean)) {
      threshold = Math.min(threshold, Math.floor((annotation.score ?? 1) * 100) / 100);
    } else if (!mergedProposals.some((merged) => haveSameFields(merged, annotation))) {
      addEdit(annotation, proposal?.id ?? createId());
    }
  }
  const [, unmatched] = findUnmatched(additions, untouched, proposals);
  const merged = hasSameResults ? findMergedProposals(review, labels.annotations, unmatched) : [];
  const carriedFaces = new Set(base.others.map(getFaceKey));
  const state = {
    ...base,
    edits,
    removed: [...base.removed, ...merged],
    watched: addWatchedSpans(base.watched, labels.watched),
    facts: { ...labels.facts, ...base.facts },
    others: [...base.others, ...labels.others.filter((row) => !carriedFaces.has(getFaceKey(row)))],
  };
  return { state, threshold, conflicts };
}

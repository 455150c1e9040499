// Watched time, which is saved as `coded` spans, and the progress of a review.

import { getLaneKey } from "#scripts/model/annotation.js";
import {
  compareByTime,
  getSpan,
  intersectSpans,
  mergeSpans,
  subtractSpans,
  sumDurations,
} from "#scripts/model/intervals.js";

/** @import { Review } from "#scripts/model/review.js" */
/** @import { FaceSummary, Span, WatchedSpan } from "#scripts/model/types.js" */

/**
 * @typedef {object} Progress
 * @property {number} judgedCount
 * @property {number} totalCount
 * @property {number} watchedTime In seconds, summed over the lanes under review.
 * @property {number} observedTime
 */

// Seconds. Playback stops on a frame, so a fully watched span can end a few frames before the observed one.
const MAX_UNWATCHED_DURATION = 0.15;

/**
 * Return the time in which the lane of `action` can be coded.
 * @type {(face: FaceSummary, action: string) => Span[]}
 */
export const getObservedSpans = ({ observed, actions }, action) =>
  mergeSpans([...observed, ...(Object.hasOwn(actions, action) ? actions[action] : [])]);

/**
 * Return the watched time of one lane.
 * @type {(watched: WatchedSpan[], face: number, action: string) => Span[]}
 */
export const getWatchedSpans = (watched, face, action) =>
  mergeSpans(watched.filter((span) => span.face === face && span.action === action).map(getSpan));

/**
 * Return the union of `watched` and `added`. A span with cells in the user's own columns is kept as it is.
 * @param {WatchedSpan[]} watched
 * @param {WatchedSpan[]} added
 */
export function addWatchedSpans(watched, added) {
  /** @type {(span: WatchedSpan) => boolean} */
  const hasCells = ({ extra }) => Object.values(extra ?? {}).some(Boolean);
  return [...Map.groupBy([...watched, ...added], getLaneKey).values()]
    .flatMap((lane) => {
      const { face, action } = lane[0];
      const kept = [...new Map(lane.filter(hasCells).map((span) => [JSON.stringify(span), span])).values()];
      const rest = subtractSpans(lane.map(getSpan), kept.map(getSpan));
      return [...kept, ...rest.map(([onset_s, offset_s]) => ({ face, action, onset_s, offset_s }))];
    })
    .sort(compareByTime);
}

/**
 * Return the progress of `review` over `faces`. A lane of actions counts once the coder has worked in it.
 * In a comparison, only the annotations that the coders did not agree on count.
 * @param {Review} review
 * @param {FaceSummary[]} faces
 */
export function computeProgress(review, faces) {
  /** @type {Progress} */
  const progress = { judgedCount: 0, totalCount: 0, watchedTime: 0, observedTime: 0 };
  for (const face of faces) {
    const { number } = face;
    for (const action of review.getStartedActions(number)) {
      const observed = getObservedSpans(face, action);
      for (const annotation of review.getLane(number, action)) {
        const isAgreed = (review.getProposal(annotation.id)?.status ?? "unreviewed") !== "unreviewed";
        if (isAgreed || !review.isSaved(annotation)) continue;
        progress.totalCount++;
        if (annotation.status !== "unreviewed") progress.judgedCount++;
      }
      const watched = intersectSpans(getWatchedSpans(review.state.watched, number, action), observed);
      const unwatched = subtractSpans(observed, watched).filter(
        ([start, end]) => !watched.length || end - start > MAX_UNWATCHED_DURATION,
      );
      progress.observedTime += sumDurations(observed);
      progress.watchedTime += sumDurations(observed) - sumDurations(unwatched);
    }
  }
  return progress;
}

/** @type {(progress: Progress) => boolean} */
export const isComplete = ({ judgedCount, totalCount, watchedTime, observedTime }) =>
  judgedCount === totalCount && watchedTime >= observedTime;

/** @type {(progress: Progress, verb: string) => string} */
export const formatProgress = ({ judgedCount, totalCount, watchedTime, observedTime }, verb) =>
  `${judgedCount} of ${totalCount} ${verb}, ${Math.floor(100 * (watchedTime / observedTime) || 0)}% watched`;

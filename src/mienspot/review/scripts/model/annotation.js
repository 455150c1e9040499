// Operations on one annotation. None of them modifies its arguments.

import { UserError } from "#scripts/model/errors.js";
import { joinActionUnits } from "#scripts/model/facs.js";
import { clamp, getDuration, TIME_TOLERANCE } from "#scripts/model/intervals.js";

/** @import { Annotation, Mark } from "#scripts/model/types.js" */

/** @type {Mark[]} */
export const MARKS = ["onset_s", "apex_s", "offset_s"];
export const STATUS_SYMBOLS = { unreviewed: "○", accepted: "✓", rejected: "✕" };
const MAX_MICRO_DURATION = 0.5 + 1e-6; // as in core/events.py

/** @type {Annotation} */
export const DEFAULT_ANNOTATION = {
  id: "",
  face: 1,
  action: "",
  onset_s: 0,
  apex_s: null,
  offset_s: 0,
  status: "unreviewed",
  kind: "",
  isKindFixed: false,
  score: null,
  action_units: "",
  unassessed_action_units: "",
  side: "",
  peak: null,
  onset_velocity: null,
  cut: "",
  during_speech: false,
  label: "",
  extra: {},
};

/** The fields that a table holds for an annotation. */
export const SAVED_FIELDS = /** @type {(keyof Annotation)[]} */ (
  Object.keys(DEFAULT_ANNOTATION).filter((name) => !["id", "isKindFixed", "extra"].includes(name))
);

export const createId = () => `n${Math.random().toString(36).slice(2)}`;

/** @type {(annotation: Annotation) => string} */
export function classifyDuration(annotation) {
  if (annotation.action) return "";
  return getDuration(annotation) <= MAX_MICRO_DURATION ? "micro" : "macro";
}

/** @type {(annotation: { action: string }) => string} */
export const getNoun = ({ action }) => (action ? "action" : "event");

/** @type {(annotation: { face: number, action: string }) => string} */
export const getLaneKey = ({ face, action }) => `${face}/${action}`;

/**
 * Return the time of `mark`. An unknown apex is shown at the midpoint.
 * @type {(annotation: Annotation, mark: Mark) => number}
 */
export const getMarkTime = (annotation, mark) =>
  annotation[mark] ?? (annotation.onset_s + annotation.offset_s) / 2;

/**
 * Return the mark at which the face is neutral, with which the apex is compared.
 * @type {(annotation: Annotation) => Mark}
 */
export const getNeutralMark = ({ cut }) => (cut === "start" ? "offset_s" : "onset_s");

/** @type {(first: Annotation, second: Annotation) => boolean} */
export const haveSameFields = (first, second) => SAVED_FIELDS.every((name) => first[name] === second[name]);

/** @type {(annotation: Annotation) => boolean} */
const isStartCut = ({ cut }) => cut === "start" || cut === "both";
/** @type {(annotation: Annotation) => boolean} */
const isEndCut = ({ cut }) => cut === "end" || cut === "both";
/** @type {(start: boolean, end: boolean) => string} */
const formatCut = (start, end) => (start ? (end ? "both" : "start") : end ? "end" : "");

/**
 * Return `annotation` with a coder's `changes`. A correction accepts an unreviewed annotation, and the kind
 * follows a new duration unless the coder has fixed it.
 * @param {Annotation} annotation
 * @param {Partial<Annotation>} changes
 * @returns {Annotation}
 */
export function applyCorrection(annotation, changes) {
  const status = annotation.status === "unreviewed" ? "accepted" : annotation.status;
  const corrected = { ...annotation, status, ...changes };
  if (changes.kind) {
    corrected.isKindFixed = changes.kind !== classifyDuration(corrected);
  } else if (!corrected.isKindFixed && getDuration(corrected) !== getDuration(annotation)) {
    corrected.kind = classifyDuration(corrected);
  }
  return corrected;
}

/**
 * Return `annotation` with `mark` at `time`. A bound that passes the apex moves it, and an apex that passes
 * a bound moves that. A bound that the coder has set was observed, so it is no longer cut.
 * @param {Annotation} annotation
 * @param {Mark} mark
 * @param {number} time
 */
export function moveMark(annotation, mark, time) {
  const moved = { ...annotation, [mark]: time };
  let { onset_s, apex_s, offset_s } = moved;
  if (mark === "apex_s") [onset_s, offset_s] = [Math.min(onset_s, time), Math.max(offset_s, time)];
  if (offset_s - onset_s < TIME_TOLERANCE) throw new UserError("The onset must come before the offset.");
  if (apex_s !== null) apex_s = clamp(apex_s, onset_s, offset_s);
  const cut = formatCut(
    isStartCut(annotation) && mark !== "onset_s",
    isEndCut(annotation) && mark !== "offset_s",
  );
  return applyCorrection(annotation, { onset_s, apex_s, offset_s, cut });
}

/**
 * Return the parts of `annotation` before and after `time`. The part without the apex has no apex or peak.
 * @param {Annotation} annotation
 * @param {number} time
 */
export function splitAnnotation(annotation, time) {
  if (time - annotation.onset_s < TIME_TOLERANCE || annotation.offset_s - time < TIME_TOLERANCE) {
    throw new UserError(`To split, move the playhead between the ${getNoun(annotation)}'s onset and offset.`);
  }
  const unmeasured = { apex_s: null, peak: null, onset_velocity: null };
  const isApexFirst = getMarkTime(annotation, "apex_s") <= time;
  return [
    applyCorrection(annotation, {
      ...(isApexFirst ? {} : unmeasured),
      offset_s: time,
      cut: formatCut(isStartCut(annotation), false),
    }),
    applyCorrection(annotation, {
      ...(isApexFirst ? unmeasured : {}),
      id: createId(),
      score: null,
      onset_s: time,
      cut: formatCut(false, isEndCut(annotation)),
    }),
  ];
}

/**
 * Return one accepted annotation that covers `first` and `second`, with the AUs of both and the apex of the
 * one with the higher peak.
 * @param {Annotation} first
 * @param {Annotation} second Starts no earlier than `first`.
 */
export function mergeAnnotations(first, second) {
  const stronger = (second.peak ?? 0) > (first.peak ?? 0) || first.apex_s === null ? second : first;
  const last = second.offset_s > first.offset_s ? second : first;
  const cells = [...Object.entries(second.extra), ...Object.entries(first.extra)];
  return applyCorrection(first, {
    status: "accepted",
    isKindFixed: false,
    apex_s: stronger.apex_s,
    peak: stronger.peak,
    offset_s: last.offset_s,
    action_units: joinActionUnits(first.action_units, second.action_units),
    unassessed_action_units: joinActionUnits(first.unassessed_action_units, second.unassessed_action_units),
    side: first.side && second.side && first.side !== second.side ? "both" : first.side || second.side,
    cut: formatCut(isStartCut(first), isEndCut(last)),
    during_speech: first.during_speech || second.during_speech,
    label: first.label || second.label,
    extra: Object.fromEntries(cells.filter(([, text]) => text)),
  });
}

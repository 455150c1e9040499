// The commands that change annotations. Each is one undoable step, and acts on the editor's selection.

import {
  applyCorrection,
  classifyDuration,
  createId,
  DEFAULT_ANNOTATION,
  getMarkTime,
  getNoun,
  haveSameFields,
  mergeAnnotations,
  moveMark,
  splitAnnotation,
} from "#scripts/model/annotation.js";
import { UserError } from "#scripts/model/errors.js";
import { checkActionUnits } from "#scripts/model/facs.js";
import { formatCount, formatLane, formatTime } from "#scripts/model/format.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation, Mark, Status } from "#scripts/model/types.js" */

const ADDED_DURATION = 1; // seconds

/**
 * Apply `changes` to `annotation`, unless it already has those values.
 * @param {Editor} editor
 * @param {Partial<Annotation>} changes
 */
export function correctAnnotation(editor, changes, annotation = editor.requireSelection()) {
  if (haveSameFields(annotation, { ...annotation, ...changes })) return;
  editor.review.update([applyCorrection(annotation, changes)]);
}

/** @type {(editor: Editor, status: Status) => void} */
export function judgeAnnotation(editor, status) {
  correctAnnotation(editor, { status });
  editor.selectNextUnreviewed();
}

/**
 * Accept every unreviewed action of the present lane.
 * @param {Editor} editor
 */
export function acceptLane(editor) {
  if (!editor.action)
    throw new UserError("Events are accepted one at a time. Press L for a lane of actions.");
  const unreviewed = editor.visible.filter(({ status }) => status === "unreviewed");
  if (unreviewed.length)
    editor.review.update(unreviewed.map((annotation) => applyCorrection(annotation, {})));
  editor.notify(`Accepted ${formatCount(unreviewed.length, "action")} in “${formatLane(editor.action)}”.`);
}

/** @param {Editor} editor */
export function toggleKind(editor) {
  const { action, kind } = editor.requireSelection();
  if (action) throw new UserError("Only events are macro or micro.");
  correctAnnotation(editor, { kind: kind === "macro" ? "micro" : "macro" });
}

/** @param {Editor} editor */
export function cycleSide(editor) {
  const sides = ["", "left", "right", "both"];
  correctAnnotation(editor, {
    side: sides[(sides.indexOf(editor.requireSelection().side) + 1) % sides.length],
  });
}

/** @type {(editor: Editor, annotation: Annotation, text: string) => void} */
export function setActionUnits(editor, annotation, text) {
  if (text !== annotation.action_units) checkActionUnits(text);
  correctAnnotation(editor, { action_units: text }, annotation);
}

/**
 * @param {Editor} editor
 * @param {Mark} mark
 */
export function setMark(editor, mark, time = editor.playback.time) {
  const annotation = editor.requireSelection();
  if (time !== annotation[mark]) editor.review.update([moveMark(annotation, mark, time)]);
  if (mark === "apex_s" && time > annotation.offset_s) {
    editor.notify("The offset has moved to the apex. Step on, and press O where it ends.");
  } else if (mark === "apex_s" && time < annotation.onset_s) {
    editor.notify("The onset has moved to the apex. Step back, and press I where it starts.");
  }
  editor.showMark(mark);
}

/**
 * Move `mark` by one frame.
 * @param {Editor} editor
 * @param {number} direction 1 or -1.
 */
export function nudgeMark(editor, direction, mark = editor.mark) {
  const { face } = editor;
  const time = face.snapToFrame(getMarkTime(editor.requireSelection(), mark));
  setMark(editor, mark, face.getAdjacentFrame(time, direction));
}

/**
 * Add an accepted annotation to the present lane, starting at the playhead.
 * @param {Editor} editor
 */
export function addAnnotation(editor) {
  const { face, action, playback, review } = editor;
  const onset_s = Math.min(face.snapToFrame(playback.time), face.getAdjacentFrame(review.summary.end, -1));
  if (editor.visible.some((other) => other.onset_s === onset_s && !review.getProposal(other.id))) {
    throw new UserError(`You have already added an ${getNoun(editor)} that starts at this frame.`);
  }
  const offset_s = Math.max(face.snapToFrame(onset_s + ADDED_DURATION), face.getAdjacentFrame(onset_s, 1));
  const apex_s = face.snapToFrame((onset_s + offset_s) / 2);
  const annotation = {
    ...DEFAULT_ANNOTATION,
    id: createId(),
    face: face.number,
    action,
    onset_s,
    apex_s,
    offset_s,
  };
  review.update([{ ...annotation, status: "accepted", kind: classifyDuration(annotation) }]);
  editor.select(annotation);
  editor.showMark("onset_s");
  editor.notify("Added from this frame. Step on, and press P at its apex and O at its offset.");
}

/**
 * Delete an added annotation. A proposal is rejected instead, since that is a label too.
 * @param {Editor} editor
 */
export function deleteAnnotation(editor) {
  const { id, onset_s } = editor.requireSelection();
  const description = `${getNoun(editor)} at ${formatTime(onset_s)}`;
  if (editor.review.getProposal(id)) {
    correctAnnotation(editor, { status: "rejected" });
    editor.notify(`Rejected the proposed ${description}. Press U to undo.`);
  } else {
    editor.review.update([], id);
    editor.notify(`Deleted the added ${description}. Press U to undo.`);
  }
}

/** @param {Editor} editor */
export function revertAnnotation(editor) {
  const { id } = editor.requireSelection();
  if (!editor.review.getProposal(id) || !(id in editor.review.state.edits)) {
    throw new UserError(`This ${getNoun(editor)} is not a corrected proposal.`);
  }
  editor.review.revert(id);
  editor.notify(`Discarded your changes to this ${getNoun(editor)}. Press U to undo.`);
}

/** @param {Editor} editor */
export function splitAtPlayhead(editor) {
  const { time } = editor.playback;
  editor.review.update(splitAnnotation(editor.requireSelection(), time));
  editor.playback.seek(time);
  editor.notify(`Split at ${formatTime(time)}. Check the apex of each part.`);
}

/**
 * Merge the selection with the next annotation in the list that is not rejected.
 * @param {Editor} editor
 */
export function mergeWithNext(editor) {
  const { visible } = editor;
  const annotation = editor.requireSelection();
  const next = visible.slice(visible.indexOf(annotation) + 1).find(({ status }) => status !== "rejected");
  if (!next) throw new UserError(`There is no later ${getNoun(editor)} to merge with.`);
  const merged = mergeAnnotations(annotation, next);
  editor.review.update([merged], next.id);
  editor.select(merged);
  editor.notify(
    `Merged into ${formatTime(merged.onset_s)} to ${formatTime(merged.offset_s)}. Press U to undo.`,
  );
}

/**
 * In a comparison, resolve the selection as one of the two coders has it.
 * @param {Editor} editor
 * @param {number} coderIndex 0 or 1.
 */
export function chooseVersion(editor, coderIndex) {
  const annotation = editor.requireSelection();
  const version = editor.review.getProposal(annotation.id)?.versions?.[coderIndex];
  if (version === undefined) throw new UserError(`This ${getNoun(editor)} was added during the comparison.`);
  if (version?.status === "unreviewed") {
    throw new UserError(`That coder has not judged this ${getNoun(editor)}. Press A or R.`);
  }
  editor.review.update([version ? { ...version, id: annotation.id } : { ...annotation, status: "rejected" }]);
  editor.selectNextUnreviewed();
}

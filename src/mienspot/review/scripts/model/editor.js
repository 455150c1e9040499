// The coder's position: face, lane, selection and playhead. It knows nothing of the DOM.

import { getMarkTime, getNoun, MARKS } from "#scripts/model/annotation.js";
import { UserError } from "#scripts/model/errors.js";
import { formatLane, formatTime } from "#scripts/model/format.js";
import { intersectSpans, sumDurations } from "#scripts/model/intervals.js";
import { Playback } from "#scripts/model/playback.js";
import { addWatchedSpans, getObservedSpans } from "#scripts/model/watched.js";

/** @import { Face } from "#scripts/model/face.js" */
/** @import { Review } from "#scripts/model/review.js" */
/** @import { Annotation, Mark, Span, WatchedSpan } from "#scripts/model/types.js" */

/** Orders events, then AUs by number, then the other actions by name. */
const compareLanes = new Intl.Collator("en", { numeric: true }).compare;

export class Editor {
  /** The lane that is listed and edited. The empty action is the lane of events. */
  action = "";
  /** The mark that a nudge moves. */
  mark = MARKS[0];
  #selectedId = "";
  /** @type {symbol | undefined} The undo group of the time that is being recorded as watched. */
  #watchGroup;

  /**
   * @param {Review} review
   * @param {Face[]} faces
   * @param {number} loopMargin In seconds.
   * @param {(text: string, tone?: string) => void} notify Shows a message to the coder.
   */
  constructor(review, faces, loopMargin, notify) {
    this.review = review;
    this.faces = faces;
    this.face = faces[0];
    this.notify = notify;
    this.playback = new Playback(this, loopMargin);
  }

  /** The lanes of the present face. */
  get actions() {
    const { number, details } = this.face;
    const actions = this.review
      .getStartedActions(number)
      .union(new Set([...Object.keys(details.actions), this.action]));
    return [...actions].sort(compareLanes);
  }

  /** The annotations of the present lane, with the candidates below the threshold. */
  get lane() {
    return this.review.getLane(this.face.number, this.action);
  }

  get visible() {
    return this.lane.filter((annotation) => this.review.isVisible(annotation));
  }

  get watched() {
    return this.review.state.watched.filter(
      ({ face, action }) => face === this.face.number && action === this.action,
    );
  }

  get isWatching() {
    return this.#watchGroup !== undefined;
  }

  get selected() {
    return this.review.getAnnotation(this.#selectedId);
  }

  /** Return the selection, for a command that needs one. */
  requireSelection() {
    if (!this.selected) throw new UserError(`No ${getNoun(this)} is selected. Press + to add one.`);
    return this.selected;
  }

  /**
   * @param {Face} face
   * @param {string} action
   */
  setLane(face, action) {
    if (face === this.face && action === this.action) return;
    this.#watchGroup = undefined;
    this.face = face;
    this.action = action;
  }

  /**
   * Select `annotation` in its own face and lane, and play its loop or keep flipping.
   * @param {Annotation} annotation
   */
  select({ id, face, action }) {
    const { playback } = this;
    this.#selectedId = id;
    this.setLane(this.faces.find(({ number }) => number === face) ?? this.face, action);
    playback.seek(playback.loopSpan?.[0] ?? playback.time, playback.mode === "flip" ? "flip" : "loop");
  }

  /** If the selection is deleted, hidden or in another lane, select the annotation nearest to the playhead. */
  repairSelection() {
    const { visible, selected, playback } = this;
    if (selected && visible.includes(selected)) return;
    /** @type {(annotation: Annotation) => number} */
    const getDistance = ({ onset_s }) => Math.abs(onset_s - playback.time);
    this.#selectedId = "";
    if (visible.length) {
      this.select(visible.reduce((best, other) => (getDistance(other) < getDistance(best) ? other : best)));
    }
  }

  cycleFace() {
    this.setLane(this.faces[(this.faces.indexOf(this.face) + 1) % this.faces.length], this.action);
    this.notify(`Face ${this.face.number} of ${this.faces.length}.`);
  }

  /** @param {number} direction 1 or -1. */
  cycleLane(direction) {
    const { actions } = this;
    this.setLane(
      this.face,
      actions[(actions.indexOf(this.action) + direction + actions.length) % actions.length],
    );
  }

  /** @param {number} direction 1 or -1. */
  selectAdjacent(direction) {
    const { visible } = this;
    const annotation = visible[visible.indexOf(this.requireSelection()) + direction];
    if (annotation) this.select(annotation);
    else this.notify(`This is the ${direction > 0 ? "last" : "first"} ${getNoun(this)}.`);
  }

  /** Select the next unreviewed annotation of this lane, wrapping to its start. The face never changes. */
  selectNextUnreviewed() {
    const { visible, selected, review, face, action } = this;
    const index = selected ? visible.indexOf(selected) + 1 : 0;
    /** @type {(annotation: Annotation) => boolean} */
    const isOpen = (annotation) => annotation.status === "unreviewed" && review.isVisible(annotation);
    const annotation = [...visible.slice(index), ...visible.slice(0, index)].find(isOpen);
    if (annotation) return this.select(annotation);
    const openFace = this.faces.find(({ number }) => review.getLane(number, action).some(isOpen));
    const openAction = [...review.getStartedActions(face.number)].find((other) =>
      review.getLane(face.number, other).some(isOpen),
    );
    let advice = "";
    if (openFace) advice = ` Face ${openFace.number} has more: press G to go to the next face.`;
    else if (openAction !== undefined) advice = ` The lane “${formatLane(openAction)}” has more: press L.`;
    const scope = this.faces.length > 1 ? ` of face ${face.number}` : "";
    this.notify(`Every ${getNoun(this)}${scope} in the list has been reviewed.${advice}`, "accepted");
  }

  /**
   * Select the annotation that an undo or a redo changed.
   * @param {string} [id]
   */
  revealChange(id = "") {
    const annotation = this.review.getAnnotation(id);
    if (annotation && id !== this.#selectedId && this.review.isVisible(annotation)) this.select(annotation);
  }

  /** @param {Mark} mark */
  showMark(mark) {
    this.mark = mark;
    this.playback.seek(this.face.snapToFrame(getMarkTime(this.requireSelection(), mark)));
  }

  /** @param {number} direction 1 or -1. */
  stepFrame(direction) {
    const { time } = this.playback;
    this.playback.seek(this.face.getAdjacentFrame(time, direction));
    this.recordWatchedTime(Math.min(time, this.playback.time), Math.max(time, this.playback.time));
  }

  /** @param {number} direction 1 or -1. */
  stepSecond(direction) {
    this.playback.seek(this.face.snapToFrame(this.playback.time + direction));
  }

  /** Start or stop recording the time that is played, or stepped through frame by frame, as watched. */
  toggleWatching() {
    this.#watchGroup = this.isWatching ? undefined : Symbol("watched time");
    if (!this.isWatching || this.playback.mode === "continuous") return;
    this.playback.seek(this.face.snapToFrame(this.playback.time));
    this.notify("Press Space to play. What you play counts as watched, until you press W again.");
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  recordWatchedTime(start, end) {
    if (!this.isWatching) return;
    this.#addWatchedTime(intersectSpans([[start, end]], getObservedSpans(this.face.details, this.action)));
  }

  markAllWatched() {
    const { number, details } = this.face;
    this.#watchGroup = undefined;
    const observed = getObservedSpans(details, this.action);
    this.#addWatchedTime(observed);
    const duration = formatTime(sumDurations(observed), 1);
    this.notify(
      `All ${duration} in which face ${number} is observed count as watched for ${formatLane(this.action)}.`,
    );
  }

  /** @param {Span[]} spans */
  #addWatchedTime(spans) {
    if (!spans.length) return;
    const { review, face, action } = this;
    const added = spans.map(([onset_s, offset_s]) => ({ face: face.number, action, onset_s, offset_s }));
    review.commit({ watched: addWatchedSpans(review.state.watched, added) }, { group: this.#watchGroup });
  }

  /** @param {WatchedSpan} span */
  removeWatchedSpan(span) {
    this.review.commit({ watched: this.review.state.watched.filter((other) => other !== span) });
  }
}

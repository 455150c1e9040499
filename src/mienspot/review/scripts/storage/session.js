// A review together with its stored record, and the earlier records that it can import.

import { CODER_SEPARATOR, createComparison } from "#scripts/model/comparison.js";
import { importLabels } from "#scripts/model/importing.js";
import { Review } from "#scripts/model/review.js";
import { encodeRecord, formatKey } from "#scripts/storage/records.js";

/** @import { Labels, RecordingSummary, ReviewState } from "#scripts/model/types.js" */
/** @import { ReviewRecord } from "#scripts/storage/records.js" */
/** @import { Store } from "#scripts/storage/store.js" */

/**
 * A review of the same recording that was made on other results.
 * @typedef {object} EarlierReview
 * @property {ReviewRecord} record
 * @property {string} coder Empty for a review from release 0.1.0.
 * @property {string} stamp Identifies this version of it.
 */

export class Session {
  /** Whether the stored record could not be read. Its text is kept under another key. */
  isDamaged = false;
  /** When the stored record last changed, in milliseconds since the epoch, or 0 if there is none. */
  changed = 0;
  /** @type {ReviewState | null} The state that a file holds. */
  #savedState;
  /** @type {unknown[]} */
  #persisted = [];

  /**
   * @param {Store} store
   * @param {Review} review
   * @param {Labels[]} comparedLabels In a comparison, the two coders' labels.
   */
  constructor(store, review, comparedLabels = []) {
    this.store = store;
    this.review = review;
    this.comparedLabels = comparedLabels;
    this.key = formatKey(review.summary.recordingId, review.summary.resultsId, review.coder);
    this.#savedState = comparedLabels.length ? null : review.state;
    this.reload();
  }

  get isUnsaved() {
    return this.review.state !== this.#savedState;
  }

  #takeSnapshot() {
    return [this.review.state, this.review.threshold, this.isUnsaved];
  }

  /** Replace the review's state with the stored record, if there is one. */
  reload() {
    const text = this.store.readText(this.key);
    const record = this.store.readRecord(this.key);
    this.isDamaged = text !== null && !record;
    if (record) {
      this.review.restore(record.state, record.threshold);
      this.#savedState = record.isUnsaved ? null : record.state;
      this.changed = record.changed;
    }
    this.#persisted = this.#takeSnapshot();
  }

  /** Store the review if it has changed. */
  persist() {
    const snapshot = this.#takeSnapshot();
    if (snapshot.every((value, index) => value === this.#persisted[index])) return;
    if (this.isDamaged) this.store.writeText(`${this.key}/damaged`, this.store.readText(this.key) ?? "");
    this.isDamaged = false;
    this.#persisted = snapshot;
    this.changed = Math.max(Date.now(), this.changed + 1);
    const { state, threshold } = this.review;
    this.store.writeText(
      this.key,
      encodeRecord({ state, threshold, isUnsaved: this.isUnsaved, changed: this.changed }),
    );
  }

  /** Note that a file holds `state`. */
  markSaved(state = this.review.state) {
    this.#savedState = state;
  }

  /** Note that a file holds this review, unless another page has changed its record since it was read. */
  persistAsSaved() {
    if ((this.store.readRecord(this.key)?.changed ?? 0) > this.changed) return;
    this.markSaved();
    this.persist();
  }

  /**
   * Return this coder's reviews on other results, and the unnamed reviews of release 0.1.0 that no coder has
   * imported, newest first.
   * @returns {EarlierReview[]}
   */
  findEarlierReviews() {
    const { coder, summary, state } = this.review;
    const stored = this.store.listKeys(summary.recordingId).flatMap((entry) => {
      const record = entry.key === this.key ? null : this.store.readRecord(entry.key);
      return record ? [{ record, coder: entry.coder, stamp: `${entry.key} ${record.changed}` }] : [];
    });
    // A review that a later one has imported is offered only as a part of that one.
    const imported = new Set([...state.imported, ...stored.flatMap(({ record }) => record.state.imported)]);
    return stored
      .filter((earlier) => earlier.coder === coder || (!earlier.coder && !this.comparedLabels.length))
      .filter(({ stamp }) => !imported.has(stamp))
      .filter(({ record }) => Object.keys(record.state.edits).length + record.state.watched.length > 0)
      .sort((first, second) => second.record.changed - first.record.changed);
  }

  /**
   * Add an earlier review to this one, as one undoable step. Its record is never changed or deleted.
   * @param {EarlierReview} earlier
   * @returns The number of its annotations that this review has judged differently, and keeps so.
   */
  importEarlierReview({ record, stamp }) {
    const { review } = this;
    const labels = { ...record.state, annotations: Object.values(record.state.edits) };
    const { state, conflicts } = importLabels(review, labels, { base: review.state });
    review.commit({ ...state, imported: [...state.imported, ...record.state.imported, stamp] });
    return conflicts.length;
  }
}

/**
 * Return what `coder` has stored for a recording, for saving or comparing it without opening its page. If
 * they have no review of the present results, their earlier ones are imported, in memory only.
 * @param {Store} store
 * @param {RecordingSummary} summary
 * @param {string} coder One name, or two joined by `CODER_SEPARATOR`.
 */
export function collectReview(store, summary, coder) {
  const session = openSession(store, summary, coder);
  const earlier = session.findEarlierReviews();
  const named = earlier.filter((review) => review.coder);
  const isComparison = session.comparedLabels.length > 0;
  // An earlier resolution could hide what a coder has changed since, so only its page imports it.
  const isImported = !session.changed && named.length > 0 && !isComparison;
  if (isImported) for (const review of named) session.importEarlierReview(review);
  const { edits, watched } = session.review.state;
  const hasWork = isComparison
    ? session.comparedLabels.every(containsWork)
    : Object.keys(edits).length + watched.length > 0;
  return {
    session,
    hasWork,
    isImported,
    hasEarlier: named.length > 0,
    hasUnnamed: earlier.length > named.length,
  };
}

/** @type {(labels: Labels) => boolean} */
export const containsWork = ({ annotations, watched }) =>
  watched.length > 0 || annotations.some(({ status }) => status !== "unreviewed");

/**
 * @param {Store} store
 * @param {RecordingSummary} summary
 * @param {string} coder One name, or two joined by `CODER_SEPARATOR` for their comparison.
 * @returns {Session}
 */
export function openSession(store, summary, coder) {
  const coders = coder.split(CODER_SEPARATOR);
  if (coders.length === 1) return new Session(store, new Review(summary, coder));
  const labels = coders.map((name) => collectReview(store, summary, name).session.review.getLabels());
  return new Session(store, createComparison(summary, coders, labels), labels);
}

// One coder's decisions. Proposals never change: an immutable state overlays them, so undo is a stack.

import { DEFAULT_ANNOTATION, getLaneKey } from "#scripts/model/annotation.js";
import { UserError } from "#scripts/model/errors.js";
import { compareByTime } from "#scripts/model/intervals.js";

/** @import { Annotation, Labels, Proposal, RecordingSummary, ReviewState } from "#scripts/model/types.js" */

/**
 * @typedef {object} CommitOptions
 * @property {string} [id] The annotation to select when the change is undone or redone.
 * @property {number} [threshold] A new threshold, which undo restores with the state.
 * @property {symbol} [group] Consecutive changes in the same group are undone together.
 */
/** @typedef {CommitOptions & { state: ReviewState }} HistoryEntry */

/** @type {ReviewState} */
export const EMPTY_STATE = { edits: {}, removed: [], watched: [], facts: {}, others: [], imported: [] };

export class Review {
  /** @type {HistoryEntry[]} */
  #undoStack = [];
  /** @type {HistoryEntry[]} */
  #redoStack = [];
  /** @type {Map<string, Proposal>} */
  #proposalsById;
  /** @type {Map<string, Annotation[]>} The proposals by lane key. */
  #proposalLanes;
  /** @type {Proposal[]} In a comparison, one proposal of each lane. */
  #comparedLanes;
  /** @type {{ state: ReviewState, lanes: Map<string, Annotation[]> } | undefined} */
  #cache;

  /**
   * @param {RecordingSummary} summary
   * @param {string} coder
   */
  constructor(summary, coder, state = EMPTY_STATE) {
    this.summary = summary;
    this.coder = coder;
    this.state = state;
    this.threshold = summary.threshold;
    /** @type {Proposal[]} */
    this.proposals = summary.proposals
      .map((proposal, index) => ({ ...DEFAULT_ANNOTATION, ...proposal, id: `p${index}` }))
      .sort(compareByTime);
    this.#proposalsById = new Map(this.proposals.map((proposal) => [proposal.id, proposal]));
    const lanes = Map.groupBy(this.proposals, getLaneKey);
    this.#proposalLanes = lanes;
    this.#comparedLanes = [...lanes.values()].map(([first]) => first).filter(({ versions }) => versions);
  }

  get canUndo() {
    return this.#undoStack.length > 0;
  }

  get canRedo() {
    return this.#redoStack.length > 0;
  }

  /** Return every annotation by lane key, in time order. Only the lanes with edits are rebuilt. */
  #getLanes() {
    const { edits, removed } = this.state;
    if (this.#cache?.state.edits !== edits || this.#cache.state.removed !== removed) {
      const hidden = new Set([...removed, ...Object.keys(edits)]);
      const editLanes = Map.groupBy(Object.values(edits), getLaneKey);
      const removedKeys = removed.flatMap((id) => this.getProposal(id) ?? []).map(getLaneKey);
      const lanes = new Map(this.#proposalLanes);
      for (const key of new Set([...editLanes.keys(), ...removedKeys])) {
        const untouched = (lanes.get(key) ?? []).filter(({ id }) => !hidden.has(id));
        lanes.set(key, [...untouched, ...(editLanes.get(key) ?? [])].sort(compareByTime));
      }
      this.#cache = { state: this.state, lanes };
    }
    return this.#cache.lanes;
  }

  /**
   * Return the annotations of one lane in the analysed span, in time order. A loaded table may hold others,
   * which are only saved again.
   * @param {number} face
   * @param {string} action
   */
  getLane(face, action) {
    const { start, end } = this.summary;
    const lane = this.#getLanes().get(getLaneKey({ face, action })) ?? [];
    return lane.filter(({ onset_s, offset_s }) => offset_s > start && onset_s < end);
  }

  /**
   * Return the actions that are under review for `face`. Events, the empty action, always are.
   * @param {number} face
   */
  getStartedActions(face) {
    const entries = [...Object.values(this.state.edits), ...this.state.watched, ...this.#comparedLanes];
    return new Set(["", ...entries.filter((entry) => entry.face === face).map(({ action }) => action)]);
  }

  /** @param {string} id */
  getProposal(id) {
    return this.#proposalsById.get(id);
  }

  /**
   * @param {string} id
   * @returns {Annotation | undefined}
   */
  getAnnotation(id) {
    return this.state.removed.includes(id) ? undefined : (this.state.edits[id] ?? this.getProposal(id));
  }

  /**
   * Return whether `annotation` is listed. An edited one always is, whatever its score.
   * @param {Annotation} annotation
   */
  isVisible(annotation, threshold = this.threshold) {
    return (annotation.score ?? 1) >= threshold || annotation.id in this.state.edits;
  }

  /**
   * Return whether `annotation` is saved. The model's own events always are, so that a raised threshold
   * cannot make one count as absent from a watched span.
   * @param {Annotation} annotation
   */
  isSaved(annotation) {
    return this.isVisible(annotation, Math.min(this.threshold, this.summary.threshold));
  }

  /**
   * Return what is saved: the events, and the whole lane of each action under review.
   * @returns {Labels}
   */
  getLabels() {
    const { edits, watched, facts, others } = this.state;
    const started = new Map(this.summary.faces.map(({ number }) => [number, this.getStartedActions(number)]));
    const annotations = [...this.#getLanes().values()]
      .flat()
      .sort(compareByTime)
      .filter(
        (annotation) =>
          annotation.id in edits ||
          (this.isSaved(annotation) && started.get(annotation.face)?.has(annotation.action)),
      );
    return { annotations, watched, facts, others };
  }

  /**
   * Replace the state with a stored one, and clear the history.
   * @param {ReviewState} state
   * @param {number} threshold
   */
  restore(state, threshold) {
    this.state = state;
    this.threshold = threshold;
    this.#undoStack = [];
    this.#redoStack = [];
  }

  /**
   * Apply `changes` to the state as one undoable step.
   * @param {Partial<ReviewState>} changes
   * @param {CommitOptions} options
   */
  commit(changes, { id, threshold, group } = {}) {
    if (!group || this.#undoStack.at(-1)?.group !== group) {
      const previous = threshold === undefined ? undefined : this.threshold;
      this.#undoStack.push({ state: this.state, id, threshold: previous, group });
    }
    this.#redoStack = [];
    this.state = { ...this.state, ...changes };
    this.threshold = threshold ?? this.threshold;
  }

  /**
   * Store `annotations` as edits, and remove the annotation `removedId`, as one undoable step.
   * @param {Annotation[]} annotations
   * @param {string} [removedId]
   */
  update(annotations, removedId) {
    const edits = { ...this.state.edits };
    let { removed } = this.state;
    for (const annotation of annotations) edits[annotation.id] = annotation;
    if (removedId) {
      delete edits[removedId];
      if (this.getProposal(removedId)) removed = [...removed, removedId];
    }
    this.commit({ edits, removed }, { id: annotations[0]?.id ?? removedId });
  }

  /**
   * Discard the edit of the proposal `id`.
   * @param {string} id
   */
  revert(id) {
    const { [id]: _, ...edits } = this.state.edits;
    this.commit({ edits }, { id });
  }

  undo() {
    return this.#moveThroughHistory(this.#undoStack, this.#redoStack, "undo");
  }

  redo() {
    return this.#moveThroughHistory(this.#redoStack, this.#undoStack, "redo");
  }

  /**
   * @param {HistoryEntry[]} source
   * @param {HistoryEntry[]} target
   * @param {string} verb
   * @returns {string | undefined} The id of the annotation that changed.
   */
  #moveThroughHistory(source, target, verb) {
    const entry = source.pop();
    if (!entry) throw new UserError(`There is nothing to ${verb}.`);
    const threshold = entry.threshold === undefined ? undefined : this.threshold;
    target.push({ state: this.state, id: entry.id, threshold });
    this.state = entry.state;
    this.threshold = entry.threshold ?? this.threshold;
    return entry.id;
  }
}

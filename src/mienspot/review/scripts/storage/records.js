// The stored form of a review, and its key. Renaming a field elsewhere must not change either.
//
// Version 2: `mienspot/2/<recording id>/<results id>/<coder>`.
// Version 1, which release 0.1.0 wrote and which is only read: `mienspot/1/<recording id>/<results id>`.

import { DEFAULT_ANNOTATION } from "#scripts/model/annotation.js";

/** @import { Annotation, ReviewState } from "#scripts/model/types.js" */

/**
 * @typedef {object} ReviewRecord
 * @property {ReviewState} state
 * @property {number} threshold
 * @property {boolean} isUnsaved Whether it has changes that are in no file.
 * @property {number} changed Milliseconds since the epoch.
 */

/**
 * @typedef {object} RecordKey
 * @property {string} key
 * @property {string} recordingId
 * @property {string} resultsId
 * @property {string} coder Empty in version 1.
 */

// An edit is stored as an array in this order, since all pages on disk share about 5 MB. Append only.
/** @type {(keyof Annotation)[]} */
// biome-ignore format: a compact list
const EDIT_FIELDS = [
  "id", "face", "action", "onset_s", "apex_s", "offset_s", "status", "kind", "score", "action_units", "side",
  "peak", "onset_velocity", "cut", "during_speech", "label", "isKindFixed", "extra",
  "unassessed_action_units",
];

/** @type {(recordingId: string, resultsId: string, coder: string) => string} */
export const formatKey = (recordingId, resultsId, coder) =>
  `mienspot/2/${recordingId}/${resultsId}/${encodeURIComponent(coder)}`;

/**
 * @param {string} key
 * @returns {RecordKey | null} Null if `key` is not that of a review.
 */
export function parseKey(key) {
  const match = /^mienspot\/[12]\/(\w+)\/(\w+)(?:\/([^/]+))?$/.exec(key);
  return (
    match && { key, recordingId: match[1], resultsId: match[2], coder: decodeURIComponent(match[3] ?? "") }
  );
}

/** @param {ReviewRecord} record */
export function encodeRecord({ state, threshold, isUnsaved, changed }) {
  return JSON.stringify({
    version: 2,
    changed,
    threshold,
    isUnsaved,
    edits: Object.values(state.edits).map((edit) => EDIT_FIELDS.map((name) => edit[name])),
    removed: state.removed,
    watched: state.watched.map(({ face, action, onset_s, offset_s, extra }) => [
      face,
      action,
      onset_s,
      offset_s,
      extra,
    ]),
    facts: state.facts,
    others: state.others,
    imported: state.imported,
  });
}

/** @type {(stored: any) => ReviewState} */
function decodeVersion1({ state }) {
  /** @type {Annotation[]} */
  const edits = Object.values(state.edits).map((edit) => ({ ...DEFAULT_ANNOTATION, ...edit }));
  return {
    edits: Object.fromEntries(edits.map((edit) => [edit.id, edit])),
    removed: [],
    watched: state.watched.map((/** @type {object} */ span) => ({ action: "", ...span })),
    facts: state.facts,
    others: state.others,
    imported: state.takenOver,
  };
}

/** @type {(stored: any) => ReviewState} */
function decodeVersion2({ edits, removed, watched, facts, others, imported }) {
  /** @type {(values: unknown[]) => [unknown, object]} */
  const decodeEdit = (values) => [
    values[0],
    Object.fromEntries(EDIT_FIELDS.map((name, index) => [name, values[index]])),
  ];
  /** @type {(values: unknown[]) => object} */
  const decodeSpan = ([face, action, onset_s, offset_s, extra]) => ({
    face,
    action,
    onset_s,
    offset_s,
    ...(extra ? { extra } : {}),
  });
  return {
    edits: Object.fromEntries(edits.map(decodeEdit)),
    removed: [...removed],
    watched: watched.map(decodeSpan),
    facts: { ...facts },
    others: [...others],
    imported: [...imported],
  };
}

/**
 * @param {string} text
 * @returns {ReviewRecord | null} Null if `text` is damaged.
 */
export function decodeRecord(text) {
  try {
    const stored = JSON.parse(text);
    const state = stored.version === 2 ? decodeVersion2(stored) : decodeVersion1(stored);
    const { threshold, isUnsaved, changed } = stored;
    const times = [...Object.values(state.edits), ...state.watched].flatMap((span) => [
      span.onset_s,
      span.offset_s,
    ]);
    return [threshold, changed, ...times].every(Number.isFinite)
      ? { state, threshold, isUnsaved, changed }
      : null;
  } catch {
    return null;
  }
}

import { DEFAULT_ANNOTATION } from "#scripts/model/annotation.js";
import { Store } from "#scripts/storage/store.js";

/** Return an accepted macro-expression of face 1, unless `fields` say otherwise. */
export const makeEvent = (onset_s, offset_s, fields = {}) => ({
  ...DEFAULT_ANNOTATION,
  id: `e${onset_s}`,
  status: "accepted",
  kind: "macro",
  onset_s,
  offset_s,
  ...fields,
});

export const makeLabels = (annotations, spans = []) => ({
  annotations,
  watched: spans.map(([onset_s, offset_s]) => ({ face: 1, action: "", onset_s, offset_s })),
  facts: {},
  others: [],
});

/** Return the summary of a 20 s recording whose proposals cover `spans`. */
export const makeSummary = (spans, resultsId = "results") => ({
  name: "interview",
  recordingId: "recording",
  resultsId,
  duration: 20,
  start: 0,
  end: 20,
  frameInterval: 0.04,
  threshold: 0.5,
  faces: [{ number: 1, assessedUnits: [], isMicroAssessed: true, observed: [[0, 20]], actions: {} }],
  proposals: spans.map(([onset_s, offset_s], index) => ({
    onset_s,
    offset_s,
    kind: "macro",
    score: 0.9 - index / 100,
  })),
});

export function makeStore() {
  const entries = new Map();
  return new Store(() => ({
    length: entries.size,
    key: (index) => [...entries.keys()][index],
    getItem: (key) => entries.get(key) ?? null,
    setItem: (key, text) => entries.set(key, text),
  }));
}

/** Return a seeded function that returns integers from 0 to below its argument. */
export function makeGenerator(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}

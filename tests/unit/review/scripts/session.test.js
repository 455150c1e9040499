import assert from "node:assert/strict";
import { test } from "node:test";
import { applyCorrection, mergeAnnotations } from "#scripts/model/annotation.js";
import { decodeRecord } from "#scripts/storage/records.js";
import { collectReview, openSession } from "#scripts/storage/session.js";
import { importFiles } from "#scripts/storage/study.js";
import { buildRows, formatTable } from "#scripts/tables/writer.js";
import { makeEvent, makeStore, makeSummary } from "./fixtures.js";

const SUMMARY = makeSummary([
  [1, 2],
  [3, 4],
  [8, 9],
]);

function judgeProposal(store, summary, coder, index, status) {
  const session = openSession(store, summary, coder);
  session.review.update([applyCorrection(session.review.proposals[index], { status })]);
  session.persist();
  return session;
}

const describeReview = ({ review }) =>
  review.getLabels().annotations.map(({ onset_s, offset_s, status }) => `${onset_s}-${offset_s} ${status}`);
const saveFile = ({ review }) => ({
  name: "labels.csv",
  lastModified: 1,
  bytes: new TextEncoder().encode(formatTable(buildRows([review]))),
});

test("a version-2 record is read by position", () => {
  const edit = [
    "n1",
    2,
    "AU4",
    1,
    1.5,
    2,
    "rejected",
    "micro",
    0.7,
    "4",
    "left",
    3,
    6,
    "end",
    true,
    "frown",
    true,
    { note: "x" },
    "25",
  ];
  const stored = {
    version: 2,
    changed: 5,
    threshold: 0.4,
    isUnsaved: true,
    edits: [edit],
    watched: [[2, "AU4", 0, 3, null]],
  };
  const { state } = decodeRecord(
    JSON.stringify({ ...stored, removed: [], facts: {}, others: [], imported: [] }),
  );
  assert.deepEqual(state.watched, [{ face: 2, action: "AU4", onset_s: 0, offset_s: 3 }]);
  assert.deepEqual(state.edits.n1, {
    ...makeEvent(1, 2, { id: "n1", face: 2, action: "AU4", apex_s: 1.5, status: "rejected", kind: "micro" }),
    ...{
      score: 0.7,
      action_units: "4",
      side: "left",
      peak: 3,
      onset_velocity: 6,
      cut: "end",
      label: "frown",
    },
    ...{ during_speech: true, isKindFixed: true, extra: { note: "x" }, unassessed_action_units: "25" },
  });
});

test("a merged proposal stays merged when the table is added on another computer", () => {
  const session = openSession(makeStore(), SUMMARY, "Ann");
  const untouchedFile = saveFile(session);
  const [first, second] = session.review.proposals;
  session.review.update([mergeAnnotations(first, second)], second.id);
  const store = makeStore();
  assert.deepEqual(importFiles(store, [SUMMARY], [saveFile(session), untouchedFile], "").problems, []);
  assert.deepEqual(describeReview(openSession(store, SUMMARY, "Ann")), ["1-4 accepted", "8-9 unreviewed"]);
});

test("importing an earlier review keeps later decisions, and is offered once", () => {
  const store = makeStore();
  for (const index of [0, 1]) judgeProposal(store, SUMMARY, "Ann", index, "accepted");
  const session = judgeProposal(
    store,
    makeSummary(
      [
        [1.1, 2],
        [6, 7],
      ],
      "new",
    ),
    "Ann",
    0,
    "rejected",
  );
  assert.equal(session.importEarlierReview(session.findEarlierReviews()[0]), 1);
  assert.deepEqual(describeReview(session), ["1.1-2 rejected", "3-4 accepted", "6-7 unreviewed"]);
  assert.deepEqual(session.findEarlierReviews(), []);
  assert.deepEqual(openSession(store, SUMMARY, "Ben").findEarlierReviews(), []);
});

test("a resolution is not applied after a coder has changed their labels", () => {
  const store = makeStore();
  judgeProposal(store, SUMMARY, "Ann", 0, "accepted");
  judgeProposal(store, SUMMARY, "Ben", 0, "rejected");
  judgeProposal(store, SUMMARY, "Ann+Ben", 0, "rejected");
  assert.equal(describeReview(openSession(store, SUMMARY, "Ann+Ben"))[0], "1-2 rejected");
  judgeProposal(store, SUMMARY, "Ben", 0, "accepted");
  const { session, hasEarlier } = collectReview(store, SUMMARY, "Ann+Ben");
  assert.deepEqual([describeReview(session)[0], hasEarlier], ["1-2 accepted", true]);
});

test("a damaged record is kept beside the one that replaces it", () => {
  const store = makeStore();
  const { key } = openSession(store, SUMMARY, "Ann");
  store.writeText(key, '{"version":2,"edits":[[');
  judgeProposal(store, SUMMARY, "Ann", 0, "accepted");
  assert.equal(store.readText(`${key}/damaged`), '{"version":2,"edits":[[');
});

test("a relayed record replaces only an older one", () => {
  const store = makeStore();
  const { key } = judgeProposal(store, SUMMARY, "Ann", 0, "accepted");
  const older = store.readText(key);
  judgeProposal(store, SUMMARY, "Ann", 1, "accepted");
  const newer = store.readText(key);
  const other = makeStore();
  for (const text of [older, newer, older]) other.receiveText(key, text);
  assert.equal(other.readText(key), newer);
});

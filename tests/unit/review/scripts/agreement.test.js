import assert from "node:assert/strict";
import { test } from "node:test";
import { computeAgreement, computeKappa, computeUnitAgreement } from "#scripts/model/agreement.js";
import { createComparison } from "#scripts/model/comparison.js";
import { makeEvent, makeLabels, makeSummary } from "./fixtures.js";

const ANN = makeLabels([makeEvent(1, 3), makeEvent(5, 6), makeEvent(7, 8), makeEvent(15, 16)], [[0, 20]]);
const BEN = makeLabels([makeEvent(1, 4), makeEvent(7, 8, { status: "unreviewed" })], [[0, 10]]);

test("an event counts against a coder only where that coder has an opinion", () => {
  const { counts, time } = computeAgreement([[ANN, BEN]]).get("");
  assert.deepEqual(counts, { both: 1, firstOnly: 1, secondOnly: 0, neither: 0 });
  assert.deepEqual(time, { both: 2, firstOnly: 1, secondOnly: 1, neither: 5 });
});

test("kappa is observed agreement corrected for chance", () => {
  // Observed agreement is 0.7, and chance agreement 0.5.
  assert.equal(computeKappa({ both: 20, firstOnly: 5, secondOnly: 10, neither: 15 }), 0.4);
});

test("AU agreement skips doubted AUs and events without AUs", () => {
  const texts = [
    ["6+12", "12"],
    ["4+7?", "4+7"],
    ["", "1"],
  ];
  const { eventCount, ratio, units } = computeUnitAgreement(
    texts.map((pair) => pair.map((action_units) => ({ action_units }))),
  );
  assert.deepEqual([eventCount, ratio, [...units.keys()]], [2, (2 / 3 + 1) / 2, [4, 6, 12]]);
  assert.deepEqual(units.get(6), { both: 0, firstOnly: 1, secondOnly: 0, neither: 1 });
});

test("a comparison leaves every difference unreviewed, within the time that both watched", () => {
  const agreed = [makeEvent(9, 10, { action_units: "12+6" }), makeEvent(11, 12, { status: "rejected" })];
  const ann = { ...ANN, annotations: [...ANN.annotations, ...agreed] };
  const ben = {
    ...BEN,
    annotations: [...BEN.annotations, makeEvent(9.04, 10, { action_units: "AU6+AU12" })],
  };
  const { annotations, watched } = createComparison(makeSummary([]), ["Ann", "Ben"], [ann, ben]).getLabels();
  assert.deepEqual(
    annotations.map(({ onset_s, status }) => `${onset_s} ${status}`),
    ["1 unreviewed", "5 unreviewed", "7 unreviewed", "9 accepted", "11 rejected", "15 unreviewed"],
  );
  assert.deepEqual(watched, BEN.watched);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { applyCorrection, mergeAnnotations, moveMark, splitAnnotation } from "#scripts/model/annotation.js";
import { makeEvent } from "./fixtures.js";

test("a correction accepts an unreviewed event and leaves a rejected one rejected", () => {
  const getStatus = (status) => moveMark(makeEvent(1, 2, { status }), "offset_s", 3).status;
  assert.deepEqual(["unreviewed", "rejected"].map(getStatus), ["accepted", "rejected"]);
});

test("the kind follows the duration unless the coder has chosen against it", () => {
  const micro = makeEvent(1, 1.6, { kind: "micro" });
  assert.equal(moveMark(micro, "offset_s", 3.7).kind, "macro");
  assert.equal(
    moveMark(applyCorrection(makeEvent(1, 1.6), { kind: "micro" }), "offset_s", 1.7).kind,
    "micro",
  );
});

test("a bound that passes the apex moves it, and is no longer cut", () => {
  const moved = moveMark(makeEvent(1, 4, { apex_s: 2, cut: "both" }), "onset_s", 3);
  assert.partialDeepStrictEqual(moved, { onset_s: 3, apex_s: 3, offset_s: 4, cut: "end" });
  assert.throws(() => moveMark(moved, "offset_s", 3), /onset must come before/);
});

test("only the part with the apex keeps the peak, and merging restores the event", () => {
  const event = makeEvent(1, 4, { apex_s: 3, peak: 2.5, cut: "both", action_units: "6+12" });
  const [first, second] = splitAnnotation(event, 2);
  assert.partialDeepStrictEqual(first, { offset_s: 2, apex_s: null, peak: null, cut: "start" });
  assert.partialDeepStrictEqual(second, { onset_s: 2, apex_s: 3, peak: 2.5, cut: "end" });
  assert.deepEqual(mergeAnnotations(first, second), event);
});

test("merging with a contained event keeps the outer offset and the cells of both", () => {
  const outer = makeEvent(1, 5, { side: "left", action_units: "12", extra: { note: "" } });
  const inner = makeEvent(2, 3, { side: "right", action_units: "1+2", extra: { note: "flash" } });
  const expected = { offset_s: 5, side: "both", action_units: "1+2+12", extra: { note: "flash" } };
  assert.partialDeepStrictEqual(mergeAnnotations(outer, inner), expected);
});

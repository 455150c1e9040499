import assert from "node:assert/strict";
import { test } from "node:test";
import { computeMatchIou, matchAnnotations } from "#scripts/model/matching.js";
import { makeEvent, makeGenerator } from "./fixtures.js";

function countMaximumMatching([first, ...firsts], seconds) {
  if (!first) return 0;
  const counts = seconds.map((second, index) =>
    computeMatchIou(first, second) ? 1 + countMaximumMatching(firsts, seconds.toSpliced(index, 1)) : 0,
  );
  return Math.max(countMaximumMatching(firsts, seconds), ...counts);
}

test("matching is one-to-one and as large as an exhaustive search finds", () => {
  const generate = makeGenerator(2);
  const generateEvents = () =>
    Array.from({ length: 5 }, () => generate(8)).map((start) => makeEvent(start, start + 2 + generate(5)));
  for (let trial = 0; trial < 200; trial++) {
    const [firsts, seconds] = [generateEvents(), generateEvents()];
    const matches = matchAnnotations(firsts, seconds, computeMatchIou);
    assert.equal(new Set(matches.values()).size, countMaximumMatching(firsts, seconds));
    assert.ok([...matches].every(([first, second]) => computeMatchIou(first, second) > 0));
  }
});

test("annotations of other faces and lanes never match", () => {
  const others = [makeEvent(1, 2, { face: 2 }), makeEvent(1, 2, { action: "AU12" })];
  assert.equal(matchAnnotations([makeEvent(1, 2)], others, computeMatchIou).size, 0);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { intersectSpans, mergeSpans, subtractSpans } from "#scripts/model/intervals.js";
import { makeGenerator } from "./fixtures.js";

const listSeconds = (spans) =>
  spans.flatMap(([start, end]) => Array.from({ length: end - start }, (_, index) => start + index));

test("span arithmetic equals set arithmetic on whole seconds", () => {
  const generate = makeGenerator(1);
  const generateSpans = () =>
    Array.from({ length: generate(5) }, () => generate(20)).map((start) => [start, start + 1 + generate(5)]);
  for (let trial = 0; trial < 300; trial++) {
    const [first, second] = [generateSpans(), generateSpans()];
    const [firstSet, secondSet] = [first, second].map((spans) => new Set(listSeconds(spans)));
    for (const [spans, expected] of [
      [mergeSpans([...first, ...second]), firstSet.union(secondSet)],
      [intersectSpans(first, second), firstSet.intersection(secondSet)],
      [subtractSpans(first, second), firstSet.difference(secondSet)],
    ]) {
      assert.deepEqual(
        listSeconds(spans),
        [...expected].sort((left, right) => left - right),
      );
    }
  }
});

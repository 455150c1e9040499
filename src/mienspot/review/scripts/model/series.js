// Time series, as page_data.py packs them.

import { TIME_TOLERANCE } from "#scripts/model/intervals.js";

/** @import { PackedSeries } from "#scripts/model/types.js" */

/**
 * Return the rows of a series, concatenated.
 * @param {PackedSeries} series
 */
export async function unpackSeries({ width, step, data }) {
  const stream = new Blob([Uint8Array.fromBase64(data)]).stream();
  const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
  const counts = new Int32Array(await inflated.arrayBuffer());
  // Single precision cannot resolve the frames of a long recording, and only times have one column.
  const values = width === 1 ? new Float64Array(counts.length) : new Float32Array(counts.length);
  for (let index = 0; index < counts.length; index++) {
    if (index >= width) counts[index] += counts[index - width];
    values[index] = counts[index] * step;
  }
  return values;
}

/**
 * Return the index of the last of the increasing `times` that is not after `time`, or else 0.
 * @param {ArrayLike<number>} times
 * @param {number} time
 */
export function findIndexAt(times, time) {
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time + TIME_TOLERANCE) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * @param {ArrayLike<number>} times
 * @param {number} time
 */
export function findNearestIndex(times, time) {
  const index = findIndexAt(times, time);
  return times[index + 1] - time < time - times[index] ? index + 1 : index;
}

// One face's measurements. Positions are in inter-ocular distances from the point between the eyes.

import { getMarkTime, getNeutralMark } from "#scripts/model/annotation.js";
import { clamp, TIME_TOLERANCE } from "#scripts/model/intervals.js";
import { findIndexAt, findNearestIndex, unpackSeries } from "#scripts/model/series.js";

/** @import { Annotation, FaceData, Point, RecordingSummary, Span } from "#scripts/model/types.js" */

/**
 * @typedef {object} Movement
 * @property {number} neutralTime
 * @property {{ region: number, x: number, y: number, magnitude: number }[]} regions The largest first.
 * @property {number} gain The magnification at which the movement can be seen.
 */

/** @type {Point[]} The regions of a face whose landmarks are not on the page, in core/regions.py's order. */
// biome-ignore format: one line for each part of the face
export const DEFAULT_POSITIONS = [
  [-0.52, -0.19], [-0.37, -0.25], [-0.2, -0.22], [0.2, -0.22], [0.37, -0.25], [0.52, -0.19],
  [0, 0.14], [0, 0.44],
  [-0.29, 0.78], [0, 0.71], [0.29, 0.78], [0, 0.87],
];
const MIN_DISPLACEMENT = 0.003; // less is noise
const MAX_ARROW_LENGTH = 0.27;
const MAX_BOX_AGE = 0.5; // seconds

/** @type {(values: ArrayLike<number>, frame: number) => Point[]} */
const readPoints = (values, frame) =>
  DEFAULT_POSITIONS.map((_, region) => {
    const index = 2 * (frame * DEFAULT_POSITIONS.length + region);
    return [values[index], values[index + 1]];
  });

export class Face {
  /**
   * @param {FaceData} data
   * @param {RecordingSummary} summary
   */
  static async load(data, summary) {
    const entries = Object.entries(data.series).map(async ([name, packed]) => [
      name,
      await unpackSeries(packed),
    ]);
    return new Face(data, summary, Object.fromEntries(await Promise.all(entries)));
  }

  /**
   * @param {FaceData} data
   * @param {RecordingSummary} summary
   * @param {Record<string, Float32Array | Float64Array>} series
   */
  constructor(data, summary, series) {
    this.number = data.number;
    this.data = data;
    this.summary = summary;
    this.series = series;
    /** @type {Span[]} */
    this.gapSpans = data.gaps.map(({ start_s, end_s }) => [start_s, end_s]);
    this.details = summary.faces.filter(({ number }) => number === data.number)[0];
  }

  /** @param {number} time */
  #roundTime(time) {
    return clamp(Number(time.toFixed(4)), this.summary.start, this.summary.end);
  }

  /**
   * Return the time of the frame nearest to `time`. Where the face was not measured, frames are evenly spaced.
   * @param {number} time
   */
  snapToFrame(time) {
    const { frameInterval } = this.summary;
    const nearest = this.series.times[findNearestIndex(this.series.times, time)];
    const isMeasured = Math.abs(nearest - time) < 2 * frameInterval;
    return this.#roundTime(isMeasured ? nearest : Math.round(time / frameInterval) * frameInterval);
  }

  /**
   * Return the time of the frame after or before `time`.
   * @param {number} time
   * @param {number} direction 1 or -1.
   */
  getAdjacentFrame(time, direction) {
    const { times } = this.series;
    const { frameInterval } = this.summary;
    const index = findIndexAt(times, direction > 0 ? time : time - 2 * TIME_TOLERANCE);
    const adjacent = times[index + (direction > 0 && times[index] <= time + TIME_TOLERANCE ? 1 : 0)];
    const distance = (adjacent - time) * direction;
    const isMeasured = distance > TIME_TOLERANCE && distance < 4 * frameInterval;
    return this.#roundTime(isMeasured ? adjacent : time + direction * frameInterval);
  }

  /** @param {number} time */
  findGap(time) {
    return this.data.gaps.find(
      (gap) => gap.start_s + TIME_TOLERANCE < time && time < gap.end_s - TIME_TOLERANCE,
    );
  }

  /** @param {number} time */
  getRegionPositions(time) {
    const { positions, positionTimes } = this.series;
    return positions?.length
      ? readPoints(positions, findNearestIndex(positionTimes, time))
      : DEFAULT_POSITIONS;
  }

  /**
   * Return the face's left, top, width and height in fractions of the frame, or null where it is not seen.
   * @param {number} time
   */
  getBox(time) {
    const { boxes, positionTimes } = this.series;
    const index = findNearestIndex(positionTimes, time);
    if (!(Math.abs(positionTimes[index] - time) < MAX_BOX_AGE) || this.findGap(time)) return null;
    return [...boxes.subarray(4 * index, 4 * index + 4)];
  }

  /**
   * Return each region's displacement from `startTime` to `endTime`.
   * @param {number} startTime
   * @param {number} endTime
   * @returns {Point[]}
   */
  computeDisplacements(startTime, endTime) {
    const { times, displacement } = this.series;
    const [before, after] = [startTime, endTime].map((time) =>
      readPoints(displacement, findNearestIndex(times, time)),
    );
    return after.map(([x, y], region) => [x - before[region][0], y - before[region][1]]);
  }

  /**
   * Return the regions that moved most between the neutral face and the apex of `annotation`.
   * @param {Annotation} annotation
   * @returns {Movement}
   */
  computeMovement(annotation) {
    const neutralTime = getMarkTime(annotation, getNeutralMark(annotation));
    const regions = this.computeDisplacements(neutralTime, getMarkTime(annotation, "apex_s"))
      .map(([x, y], region) => ({ region, x, y, magnitude: Math.hypot(x, y) }))
      .sort((first, second) => second.magnitude - first.magnitude);
    const maximum = regions[0].magnitude;
    return {
      neutralTime,
      regions: regions.filter(({ magnitude }) => magnitude >= Math.max(MIN_DISPLACEMENT, maximum / 4)),
      gain: [20, 10, 5, 3, 2].find((gain) => gain * maximum <= MAX_ARROW_LENGTH) ?? 1,
    };
  }
}

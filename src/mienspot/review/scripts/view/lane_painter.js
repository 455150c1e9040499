// Draws a span of the recording on a canvas: the ruler, annotations and signal traces.

import { MARKS, STATUS_SYMBOLS } from "#scripts/model/annotation.js";
import { formatTime } from "#scripts/model/format.js";
import { getDuration } from "#scripts/model/intervals.js";
import { findIndexAt } from "#scripts/model/series.js";
import { resetCanvas } from "#scripts/view/drawing.js";

/** @import { Review } from "#scripts/model/review.js" */
/** @import { Annotation, FaceData, Span } from "#scripts/model/types.js" */
/** @typedef {{ top: number, height: number }} Row In CSS pixels. */
/** @typedef {{ times: ArrayLike<number>, values: ArrayLike<number>, column: number }} Trace */

export const RULER_HEIGHT = 18;
const LINE_HEIGHT = 13;
const MIN_LABEL_WIDTH = 14;
const MIN_TICK_SPACING = 70;
const TICK_INTERVALS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];

export class LanePainter {
  /** @type {Record<string, string>} */
  #colors = {};
  /** @type {Map<number, number>} The right edge of the last label on each baseline. */
  #labelEdges = new Map();

  /**
   * Clear `canvas` for drawing `view`.
   * @param {HTMLCanvasElement} canvas
   * @param {Span} view
   */
  constructor(canvas, [start, end]) {
    const { context, width, height } = resetCanvas(canvas);
    this.context = context;
    this.width = width;
    this.height = height;
    this.start = start;
    this.end = end;
    this.style = getComputedStyle(canvas);
    context.font = `11px ${this.style.fontFamily}`;
  }

  /** @param {number} time */
  getX(time) {
    return ((time - this.start) / (this.end - this.start)) * this.width;
  }

  /** @param {string} color The name of a CSS custom property. */
  #useColor(color, alpha = 1) {
    this.#colors[color] ??= this.style.getPropertyValue(`--${color}`);
    const value = this.#colors[color];
    return Object.assign(this.context, { fillStyle: value, strokeStyle: value, globalAlpha: alpha });
  }

  /**
   * Return the left edge and width of a span in whole pixels, or null where it is out of view.
   * @param {Span} span
   */
  #getExtent([start, end]) {
    if (end < this.start || start > this.end) return null;
    const left = Math.round(Math.max(-2, this.getX(start)));
    return { left, width: Math.max(1, Math.round(Math.min(this.width + 2, this.getX(end))) - left) };
  }

  /**
   * Fill `spans`, which are in time order. Those that overlap on screen become one rectangle, since thousands
   * do when a long recording is zoomed out.
   * @param {Span[]} spans
   * @param {string} color
   * @param {number} alpha
   * @param {Row} row
   */
  fillSpans(spans, color, alpha, { top, height } = { top: 0, height: this.height }) {
    const context = this.#useColor(color, alpha);
    let [left, right] = [0, 0];
    for (const span of spans) {
      const extent = this.#getExtent(span);
      if (!extent) continue;
      if (extent.left > right) {
        context.fillRect(left, top, right - left, height);
        left = extent.left;
      }
      right = Math.max(right, extent.left + extent.width);
    }
    context.fillRect(left, top, right - left, height);
  }

  /**
   * Draw the first of `texts` that fits in `span`, on the first of `baselines` that is free there. Labels
   * must be drawn from left to right.
   * @param {string[]} texts
   * @param {string} color
   * @param {Span} span
   * @param {number[]} baselines
   */
  #drawLabel(texts, color, span, baselines) {
    const extent = this.#getExtent(span);
    if (!extent || extent.width < MIN_LABEL_WIDTH) return;
    const text = texts.find((option) => this.context.measureText(option).width + 6 < extent.width);
    const baseline = baselines.find((y) => (this.#labelEdges.get(y) ?? -Infinity) <= extent.left);
    if (text === undefined || baseline === undefined) return;
    this.#useColor(color).fillText(text, extent.left + 4, baseline);
    this.#labelEdges.set(baseline, extent.left + 6 + this.context.measureText(text).width);
  }

  /** @param {boolean} hasLabels */
  drawTicks(hasLabels) {
    const interval =
      TICK_INTERVALS.find((option) => this.getX(this.start + option) > MIN_TICK_SPACING) ?? 86400;
    for (let index = Math.ceil(this.start / interval); index * interval < this.end; index++) {
      const time = index * interval;
      this.#useColor("line", 0.7).fillRect(Math.round(this.getX(time)), 0, 1, this.height);
      if (hasLabels)
        this.#drawLabel([formatTime(time, interval < 1 ? 1 : 0)], "muted", [time, this.end], [12]);
    }
  }

  /** @param {FaceData["gaps"]} gaps */
  drawGapLabels(gaps) {
    for (const { start_s, end_s, reason } of gaps) {
      const texts = [`not observed: ${reason}`, "not observed"];
      this.#drawLabel(texts, "muted", [start_s, end_s], [RULER_HEIGHT + LINE_HEIGHT]);
    }
  }

  /**
   * Fill a bar for each event, from the height of its score down by at most `maxHeight`.
   * @param {Annotation[]} events
   * @param {string} color
   * @param {number} alpha
   * @param {Row} row
   */
  #fillBars(events, color, alpha, { top, height }, maxHeight = Infinity) {
    const context = this.#useColor(color, alpha);
    let previousLeft = -Infinity;
    for (const { onset_s, offset_s, score } of events) {
      const extent = this.#getExtent([onset_s, offset_s]);
      if (!extent || (extent.width < 3 && extent.left === previousLeft)) continue;
      const barHeight = Math.round(height * (score ?? 1));
      context.fillRect(extent.left, top + height - barHeight, extent.width, Math.min(maxHeight, barHeight));
      previousLeft = extent.left;
    }
  }

  /**
   * Draw events as tall as their scores, and the threshold. Labels of overlapping events are stacked.
   * @param {Review} review
   * @param {Annotation[]} events
   * @param {Row} row
   */
  drawEvents(review, events, { top, height }) {
    const bottom = top + height;
    const inView = events.filter(({ onset_s, offset_s }) => offset_s >= this.start && onset_s <= this.end);
    const visible = inView.filter((event) => review.isVisible(event));
    const hidden = inView.filter((event) => !review.isVisible(event));
    this.#fillBars(hidden, "unreviewed", 0.12, { top, height });
    for (const [status, group] of Map.groupBy(visible, (event) => event.status)) {
      this.#fillBars(group, status, status === "rejected" ? 0.12 : 0.3, { top, height });
      this.#fillBars(group, status, 1, { top, height }, 2);
    }
    const minDuration = (MIN_LABEL_WIDTH * (this.end - this.start)) / this.width;
    const lineCount = Math.max(1, Math.floor((height - LINE_HEIGHT) / LINE_HEIGHT));
    const baselines = Array.from({ length: lineCount }, (_, line) => bottom - 4 - line * LINE_HEIGHT);
    for (const { status, kind, action_units, onset_s, offset_s } of visible.filter(
      (event) => getDuration(event) > minDuration,
    )) {
      const symbol = STATUS_SYMBOLS[status];
      const texts = [`${symbol} ${kind} ${action_units}`, `${symbol} ${action_units || kind}`, symbol];
      this.#drawLabel(texts, "text", [onset_s, offset_s], baselines);
    }
    this.context.setLineDash([3, 4]);
    const thresholdY = Math.round(bottom - height * review.threshold) + 0.5;
    this.#useColor("muted", 0.8).stroke(new Path2D(`M0 ${thresholdY}H${this.width}`));
    this.context.setLineDash([]);
  }

  /**
   * Draw the selection's span and marks, with a handle at each if `handleTop` is given.
   * @param {Annotation} annotation
   * @param {number} [handleTop]
   */
  drawSelection(annotation, handleTop) {
    const row = { top: handleTop ?? 0, height: this.height };
    const isNarrow = this.getX(annotation.offset_s) - this.getX(annotation.onset_s) < 6;
    this.fillSpans([[annotation.onset_s, annotation.offset_s]], "accent", isNarrow ? 1 : 0.07, row);
    for (const mark of isNarrow ? [] : MARKS) {
      const time = annotation[mark];
      if (time === null) continue;
      const x = this.getX(time);
      this.#useColor("accent", mark === "apex_s" ? 0.4 : 0.9).fillRect(x - 0.5, row.top, 1, row.height);
      if (handleTop) this.#useColor("accent").fill(new Path2D(`M${x} ${handleTop + 7}l-5 -8h10z`));
    }
  }

  /**
   * Draw a trace as an area, scaled to its maximum in view. A column of pixels shows its highest sample, and
   * a negative sample is unobserved.
   * @param {Trace} trace
   * @param {number} minScale The lowest value that may be drawn at full height.
   * @param {string} color
   * @param {Row} row
   * @returns The value at full height.
   */
  drawTrace({ times, values, column }, minScale, color, { top, height }) {
    const columnCount = values.length / times.length;
    const lastIndex = Math.min(times.length - 1, findIndexAt(times, this.end) + 1);
    /** @type {{ x: number, value: number }[]} */
    const points = [];
    let scale = minScale;
    let point = { x: -Infinity, value: -1 };
    for (let index = findIndexAt(times, this.start); index <= lastIndex; index++) {
      const x = this.getX(times[index]);
      const value = values[index * columnCount + column];
      if (value > scale) scale = value;
      if (x - point.x >= 1) {
        point = { x, value };
        points.push(point);
      } else if (value > point.value) point.value = value;
    }
    const area = new Path2D();
    const bottom = top + height - 1;
    points.forEach(({ x, value }, index) => {
      if (value < 0) return;
      if (!(points[index - 1]?.value >= 0)) area.moveTo(x, bottom);
      area.lineTo(x, bottom - 1 - ((height - 4) * value) / scale);
      if (!(points[index + 1]?.value >= 0)) area.lineTo(x, bottom);
    });
    this.#useColor(color, 0.55).fill(area);
    return scale;
  }
}

// What the timeline shows: events under the ruler, then a row for each action and each speed trace.

import { STATUS_SYMBOLS } from "#scripts/model/annotation.js";
import { formatLane } from "#scripts/model/format.js";
import { getSpan, mergeSpans, TIME_TOLERANCE } from "#scripts/model/intervals.js";
import { createElement, getElement, getElements, setPressed } from "#scripts/view/dom.js";
import { LanePainter, RULER_HEIGHT } from "#scripts/view/lane_painter.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation, Span, Status } from "#scripts/model/types.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */
/** @import { Row } from "#scripts/view/lane_painter.js" */

const SPEED_TRACES = ["brows", "mouth"]; // the columns of the series `speeds`
const MIN_SPEED_SCALE = 10; // per cent of the inter-ocular distance per second, so that a still face looks still
const MIN_INTENSITY_SCALE = 3;
const ALWAYS_SHOWN = ["blink", "speech"];
const VERSION_BAR_HEIGHT = 4;

/** @type {(painter: LanePainter, annotations: Annotation[], alpha: number, row: Row) => void} */
function fillByStatus(painter, annotations, alpha, row) {
  for (const status of /** @type {Status[]} */ (Object.keys(STATUS_SYMBOLS))) {
    const spans = annotations.filter((annotation) => annotation.status === status).map(getSpan);
    painter.fillSpans(spans, status, status === "rejected" ? alpha / 2 : alpha, row);
  }
}

export class Lanes {
  /** @type {string[]} The actions that have a row, from the top. */
  #actions = [];
  #traceKey = "";

  /**
   * @param {Editor} editor
   * @param {Dispatch} dispatch
   */
  constructor(editor, dispatch) {
    this.editor = editor;
    getElement("#chart").addEventListener("click", ({ target }) => {
      const action = /** @type {Element} */ (target).closest("[data-lane]")?.getAttribute("data-lane");
      if (typeof action === "string") dispatch(() => editor.setLane(editor.face, action));
    });
  }

  /**
   * Return the lane at `fraction` of the height of the rows below the events. A speed trace has none.
   * @param {number} fraction
   * @returns {string | undefined}
   */
  getActionAt(fraction) {
    return this.#actions[Math.floor(fraction * (this.#actions.length + SPEED_TRACES.length))];
  }

  /** @type {(painter: LanePainter, index: number) => Row} */
  #getRow(painter, index) {
    const height = painter.height / (this.#actions.length + SPEED_TRACES.length);
    return { top: index * height, height };
  }

  /** Give a row to the present lane and to those with annotations, and keep the present one in view. */
  drawLegend() {
    const { face, review, action: presentAction } = this.editor;
    const actions = this.editor.actions.filter(
      (action) =>
        action &&
        (action === presentAction ||
          ALWAYS_SHOWN.includes(action) ||
          review.getLane(face.number, action).length),
    );
    const legend = getElement("#action-legend");
    if (actions.join() !== this.#actions.join() || !legend.children.length) {
      this.#actions = actions;
      const buttons = actions.map((action) => {
        const button = createElement("button", {}, formatLane(action));
        button.dataset.lane = action;
        return button;
      });
      const title =
        "Speed. The figure is the top of the scale, in per cent of the inter-ocular distance per second.";
      const labels = SPEED_TRACES.map((name) =>
        createElement("span", { className: name, title }, name, createElement("small", {})),
      );
      legend.replaceChildren(...buttons, ...labels);
      this.#traceKey = "";
    }
    for (const button of getElements("[data-lane]")) {
      const isPresent = button.dataset.lane === presentAction;
      if (isPresent && presentAction && button.ariaPressed !== "true")
        button.scrollIntoView({ block: "nearest" });
      setPressed(button, isPresent);
    }
  }

  /**
   * @param {Span} view
   * @param {Annotation} [selected]
   */
  draw(view, selected) {
    this.drawEvents(view, selected);
    this.#drawTraces(view);
    this.#drawActions(view, selected);
    this.#drawOverview(view);
  }

  /**
   * Draw the ruler with the present lane's watched time, and the events.
   * @param {Span} view
   * @param {Annotation} [selected]
   */
  drawEvents(view, selected) {
    const { face, review, watched } = this.editor;
    const painter = new LanePainter(getElement("#event-canvas", HTMLCanvasElement), view);
    const events = review.getLane(face.number, "");
    const versions = events
      .map(({ id }) => review.getProposal(id)?.versions)
      .filter((pair) => pair !== undefined);
    const top = RULER_HEIGHT + 4;
    const bottom = painter.height - (versions.length ? 2 * (VERSION_BAR_HEIGHT + 1) + 1 : 1);
    painter.fillSpans(watched.map(getSpan), "accepted", 0.25, { top: 0, height: RULER_HEIGHT - 2 });
    painter.drawTicks(true);
    painter.fillSpans(face.gapSpans, "muted", 0.2, { top: RULER_HEIGHT, height: painter.height });
    painter.drawGapLabels(face.data.gaps);
    painter.drawEvents(review, events, { top, height: bottom - top });
    for (const index of [0, 1]) {
      const accepted = versions.flatMap((pair) =>
        pair[index]?.status === "accepted" ? [getSpan(pair[index])] : [],
      );
      const row = { top: bottom + 1 + index * (VERSION_BAR_HEIGHT + 1), height: VERSION_BAR_HEIGHT };
      painter.fillSpans(mergeSpans(accepted), `coder-${index}`, 1, row);
    }
    if (selected) painter.drawSelection(selected, RULER_HEIGHT);
  }

  /**
   * Draw the traces, unless the canvas already shows them: no edit changes them, and they cost the most.
   * @param {Span} view
   */
  #drawTraces(view) {
    const { face } = this.editor;
    const canvas = getElement("#trace-canvas", HTMLCanvasElement);
    const key = [
      face.number,
      view,
      canvas.clientWidth,
      canvas.clientHeight,
      getComputedStyle(canvas).color,
    ].join();
    if (key === this.#traceKey) return;
    this.#traceKey = key;
    const painter = new LanePainter(canvas, view);
    const { traceTimes: times, traces, speeds } = face.series;
    painter.drawTicks(false);
    painter.fillSpans(face.gapSpans, "muted", 0.2);
    this.#actions.forEach((action, index) => {
      const column = face.data.traceNames.indexOf(action);
      const minScale = action.startsWith("AU") ? MIN_INTENSITY_SCALE : 1;
      const row = this.#getRow(painter, index);
      painter.fillSpans([view], "line", 1, { top: Math.round(row.top + row.height) - 1, height: 1 });
      if (column >= 0) painter.drawTrace({ times, values: traces, column }, minScale, "muted", row);
    });
    SPEED_TRACES.forEach((name, column) => {
      const row = this.#getRow(painter, this.#actions.length + column);
      const scale = painter.drawTrace(
        { times: face.series.times, values: speeds, column },
        MIN_SPEED_SCALE,
        name,
        row,
      );
      getElement(`#action-legend .${name} small`).textContent = `${Math.round(scale)}`;
    });
  }

  /**
   * @param {Span} view
   * @param {Annotation} [selected]
   */
  #drawActions(view, selected) {
    const { face, review, action: presentAction } = this.editor;
    const painter = new LanePainter(getElement("#action-canvas", HTMLCanvasElement), view);
    this.#actions.forEach((action, index) => {
      const { top, height } = this.#getRow(painter, index);
      if (action === presentAction) painter.fillSpans([view], "accent", 0.08, { top, height });
      fillByStatus(painter, review.getLane(face.number, action), 0.35, { top: top + 1, height: height - 2 });
    });
    if (selected) painter.drawSelection(selected);
  }

  /** @param {Span} view */
  #drawOverview(view) {
    const { face, review, watched, visible } = this.editor;
    const { start, end } = review.summary;
    const painter = new LanePainter(getElement("#overview", HTMLCanvasElement), [start, end]);
    painter.fillSpans(face.gapSpans, "muted", 0.3);
    painter.fillSpans(watched.map(getSpan), "accepted", 0.2);
    fillByStatus(painter, visible, 0.7, { top: 4, height: painter.height - 8 });
    if (view[1] - view[0] < end - start - TIME_TOLERANCE) painter.fillSpans([view], "accent", 0.35);
  }
}

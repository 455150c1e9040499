// The agreement figures of two coders, as tables.

import {
  computeAgreement,
  computeF1,
  computeKappa,
  computeMean,
  computeUnitAgreement,
} from "#scripts/model/agreement.js";
import { formatCount, formatLane } from "#scripts/model/format.js";
import { createElement, getElement } from "#scripts/view/dom.js";

/** @import { Annotation, Labels } from "#scripts/model/types.js" */

/** @type {(value: number) => string} */
const formatFigure = (value) => (Number.isFinite(value) ? value.toFixed(2) : "–");

/** @type {(headings: string[], rows: (string | number)[][]) => HTMLElement} */
function createTable(headings, rows) {
  /** @type {(tag: "th" | "td", cells: (string | number)[]) => HTMLElement} */
  const createRow = (tag, cells) =>
    createElement("tr", {}, ...cells.map((cell) => createElement(tag, {}, `${cell}`)));
  const table = createElement(
    "table",
    {},
    createRow("th", headings),
    ...rows.map((row) => createRow("td", row)),
  );
  return createElement("div", { className: "scroller" }, table);
}

/** @type {(pairs: Annotation[][], mark: "onset_s" | "offset_s") => string} */
const formatMeanDifference = (pairs, mark) =>
  formatFigure(computeMean(pairs.map(([first, second]) => Math.abs(first[mark] - second[mark]))));

/**
 * Fill `#agreement` with the figures for the coders' labels as they were before any resolution.
 * @param {string[]} coders
 * @param {Labels[][]} recordings The two coders' labels of each recording.
 */
export function drawAgreement(coders, recordings) {
  const lanes = computeAgreement(recordings);
  const countHeadings = ["Both", ...coders.map((coder) => `Only ${coder}`)];
  const laneRows = [...lanes]
    .sort(([first], [second]) => first.localeCompare(second, "en", { numeric: true }))
    .map(([action, { counts, time, pairs }]) => [
      formatLane(action),
      counts.both,
      counts.firstOnly,
      counts.secondOnly,
      formatFigure(computeF1(counts)),
      formatFigure(computeKappa(time)),
      formatMeanDifference(pairs, "onset_s"),
      formatMeanDifference(pairs, "offset_s"),
    ]);
  const eventPairs = lanes.get("")?.pairs ?? [];
  const sameKindCount = eventPairs.filter(([first, second]) => first.kind === second.kind).length;
  const { eventCount, ratio, units } = computeUnitAgreement(eventPairs);
  const unitRows = [...units].map(([unit, table]) => [
    `AU${unit}`,
    table.both,
    table.firstOnly,
    table.secondOnly,
    formatFigure(computeKappa(table)),
  ]);
  const eventFigures =
    `Same kind in ${sameKindCount} of ${formatCount(eventPairs.length, "shared event")}. ` +
    `AU agreement ${formatFigure(ratio)}, over the ${eventCount} for which both named AUs.`;
  getElement("#agreement").replaceChildren(
    createTable(
      ["Lane", ...countHeadings, "F1", "κ over time", "Onset difference (s)", "Offset difference (s)"],
      laneRows,
    ),
    createElement("p", {}, eventFigures),
    unitRows.length ? createTable(["In shared events", ...countHeadings, "κ"], unitRows) : "",
  );
}

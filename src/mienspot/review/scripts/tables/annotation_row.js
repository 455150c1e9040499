// One row of labels.csv as an event or an action, with the rules of io/label_rows.py.

import { classifyDuration, DEFAULT_ANNOTATION } from "#scripts/model/annotation.js";
import { TIME_TOLERANCE } from "#scripts/model/intervals.js";
import { COLUMNS, USER_ACTION_COLUMN } from "#scripts/tables/columns.js";
import { normalizeColumnName } from "#scripts/tables/table.js";

/** @import { Interval } from "#scripts/model/intervals.js" */
/** @import { Annotation, Status } from "#scripts/model/types.js" */
/** @import { Row } from "#scripts/tables/row.js" */

const MAX_TIME = 1e10;
const MOVEMENT_ACTIONS = ["blink", "eye_closure", "wink", "nod", "shake", "speech"];
const KINDS = {
  macro: "macro",
  micro: "micro",
  "macro-expression": "macro",
  "micro-expression": "micro",
  mae: "macro",
  me: "micro",
};
const CUTS = { start: "start", end: "end", both: "both" };
const SIDES = { left: "left", right: "right", both: "both", l: "left", r: "right", b: "both" };
/** @type {Record<string, Status>} */
const STATUSES = { accepted: "accepted", rejected: "rejected", unreviewed: "unreviewed" };

/**
 * Return the row's action, or nothing for an event. A name that is not standard is an action only in a table
 * with an `onset_velocity` column.
 * @param {Row} row
 */
export function parseActionName(row) {
  const text = row.getKeyword("action") && row.getText("action");
  const name = normalizeColumnName(text);
  const unit = /^au_?(\d{1,2})$/.exec(name)?.[1];
  if (unit) return `AU${Number(unit)}`;
  if (MOVEMENT_ACTIONS.includes(name)) return name;
  return row.header.columns.has("onset_velocity") ? text : "";
}

/** @param {Row} row */
export function parseFace(row) {
  const face = row.parseNumber("face");
  if (face === null || (face >= 1 && Number.isInteger(face))) return face;
  throw row.createError(`face is “${row.getText("face")}”. Number the faces from 1.`);
}

/** @param {Row} row */
export const parseStatus = (row) =>
  row.parseChoice("status", STATUSES, "accepted, rejected, unreviewed or coded") ?? "accepted";

/**
 * @param {Row} row
 * @returns {Interval | null} Null if the row has no times.
 */
export function parseInterval(row) {
  const [onset_s, offset_s] = [row.parseNumber("onset_s"), row.parseNumber("offset_s")];
  if (onset_s === null && offset_s === null) return null;
  if (onset_s === null || offset_s === null)
    throw row.createError("it has only one of onset_s and offset_s. Give both.");
  if (offset_s <= onset_s)
    throw row.createError(`offset_s ${offset_s} is not after onset_s ${onset_s}. Correct one.`);
  if (onset_s < 0 || offset_s >= MAX_TIME) {
    throw row.createError(`${onset_s} to ${offset_s} s lies outside the recording. Count seconds from 0.`);
  }
  return { onset_s, offset_s };
}

/**
 * Return the cells of the user's own columns, by their titles.
 * @param {Row} row
 * @returns {Record<string, string>}
 */
export function getExtraCells(row) {
  const { titles, names } = row.header;
  /** @type {Map<string, string>} */
  const cells = new Map();
  for (const [index, title] of titles.entries()) {
    if (COLUMNS.includes(names[index]) || !(title.trim() || row.getCell(index))) continue;
    const isNamed = title.trim() && !cells.has(title.trim());
    cells.set(isNamed ? title.trim() : `${title.trim() || "column"} ${index + 1}`, row.getCell(index));
  }
  if (row.getKeyword("action") && !parseActionName(row)) cells.set(USER_ACTION_COLUMN, row.getText("action"));
  return Object.fromEntries(cells);
}

/**
 * @param {Row} row
 * @param {Interval} interval
 * @param {string} action
 * @returns {Annotation}
 */
export function parseAnnotation(row, interval, action) {
  const { onset_s, offset_s } = interval;
  const apex_s = row.parseNumber("apex_s");
  if (apex_s !== null && (apex_s < onset_s - TIME_TOLERANCE || apex_s > offset_s + TIME_TOLERANCE)) {
    throw row.createError(`apex_s ${apex_s} lies outside ${onset_s} to ${offset_s} s. Correct or empty it.`);
  }
  const annotation = { ...DEFAULT_ANNOTATION, ...interval, action, apex_s };
  return {
    ...annotation,
    status: parseStatus(row),
    kind: row.parseChoice("kind", KINDS, "macro or micro") ?? classifyDuration(annotation),
    score: row.parseNumber("score"),
    action_units: row.getKeyword("action_units") && row.getText("action_units"),
    unassessed_action_units:
      row.getKeyword("unassessed_action_units") && row.getText("unassessed_action_units"),
    side: row.parseChoice("side", SIDES, "left, right or both") ?? "",
    peak: row.parseNumber("peak"),
    onset_velocity: action ? row.parseNumber("onset_velocity") : null,
    cut: row.parseChoice("cut", CUTS, "start, end or both") ?? "",
    during_speech: row.parseBoolean("during_speech") ?? false,
    label: row.getName("label"),
    extra: getExtraCells(row),
  };
}

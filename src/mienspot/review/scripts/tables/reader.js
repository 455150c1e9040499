// Reads labels.csv into one coding for each recording, face and coder, with the rules of io/label_reader.py.

import { UserError } from "#scripts/model/errors.js";
import {
  getExtraCells,
  parseActionName,
  parseAnnotation,
  parseFace,
  parseInterval,
  parseStatus,
} from "#scripts/tables/annotation_row.js";
import { COLUMNS } from "#scripts/tables/columns.js";
import { readTable } from "#scripts/tables/table.js";

/** @import { Annotation, FaceFacts, WatchedSpan } from "#scripts/model/types.js" */
/** @import { Row } from "#scripts/tables/row.js" */
/** @import { Header } from "#scripts/tables/table.js" */

/** @typedef {{ name: string, lastModified: number, bytes: Uint8Array }} TableFile */

/**
 * @typedef {object} Coding
 * @property {string} recording
 * @property {number | null} face Null where the table does not say. Annotations and spans then have face 1.
 * @property {string} coder
 * @property {Annotation[]} annotations
 * @property {WatchedSpan[]} watched The rows with the status `coded` and times.
 * @property {boolean} isFullyCoded Whether every event of the recording is listed.
 * @property {FaceFacts} facts
 * @property {Row[]} rows
 */

const TIME_WORD = /(^|_)(onset|offset|apex|start|begin|end|stop|duration|time)(_|$)/;
const TOTAL_NAME = /^(totals?|grand total)$/i;

/**
 * Refuse a header with which the table would read as a recording without events, or ambiguously.
 * @param {Header} header
 */
function checkColumns({ fileName, rowNumber, names }) {
  const location = `${fileName}, row ${rowNumber}`;
  const repeated = COLUMNS.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  if (repeated) throw new UserError(`${location}: two columns are named ${repeated}. Keep one.`);
  const misnamed = names.find((name) => !COLUMNS.includes(name) && TIME_WORD.test(name));
  if (misnamed && !(names.includes("onset_s") && names.includes("offset_s"))) {
    throw new UserError(
      `${location}: the unit of column “${misnamed}” is not known. Give seconds, in onset_s and offset_s.`,
    );
  }
}

/**
 * Store a value of the whole coding, which any of its rows may hold but no two may contradict.
 * @template {"subject" | "assessed_action_units" | "label" | "fps"} Column
 * @param {FaceFacts} facts
 * @param {Row} row
 * @param {Column} column
 * @param {FaceFacts[Column] | null} value
 */
function setFact(facts, row, column, value) {
  if (!value) return;
  facts[column] ??= value;
  if (facts[column] !== value) {
    throw row.createError(
      `${column} is “${value}”, but “${facts[column]}” in an earlier row. Give each face one ${column}.`,
    );
  }
}

/** @type {(facts: FaceFacts, row: Row) => void} */
function addMetadata(facts, row) {
  setFact(facts, row, "subject", row.getName("subject"));
  setFact(facts, row, "assessed_action_units", row.getName("assessed_action_units"));
  if (row.parseBoolean("micro_assessed") === false) facts.micro_assessed = false;
  const fps = row.parseNumber("fps");
  if (fps !== null && fps <= 0) throw row.createError(`fps is ${fps}. Give a frame rate above 0.`);
  setFact(facts, row, "fps", fps);
}

/**
 * Add a row without times, and return whether it declares the recording fully coded.
 * @type {(facts: FaceFacts, row: Row) => boolean}
 */
function addUntimedRow(facts, row) {
  const column =
    ["apex_s", "kind", "action_units"].find((name) => row.getKeyword(name)) ??
    (parseActionName(row) && "action");
  if (column)
    throw row.createError(`${column} is “${row.getText(column)}”, with no times. Give onset_s and offset_s.`);
  const status = row.getKeyword("status");
  if (status === "coded" || parseStatus(row) === "accepted")
    setFact(facts, row, "label", row.getName("label"));
  for (const [title, text] of Object.entries(getExtraCells(row))) {
    facts.extra = { ...facts.extra, [title]: [facts.extra?.[title], text].filter(Boolean).join("; ") };
  }
  return status === "coded" || (status === "accepted" && Boolean(row.getName("label")));
}

/**
 * @param {Row[]} rows Of one recording, face and coder.
 * @returns {Coding}
 */
function buildCoding(rows) {
  const [recording, face, coder] = [
    rows[0].getText("recording"),
    parseFace(rows[0]),
    rows[0].getName("coder"),
  ];
  /** @type {Coding} */
  const coding = {
    recording,
    face,
    coder,
    annotations: [],
    watched: [],
    isFullyCoded: false,
    facts: {},
    rows,
  };
  const eventStatuses = [];
  for (const row of rows) {
    const [action, interval, status] = [parseActionName(row), parseInterval(row), row.getKeyword("status")];
    addMetadata(coding.facts, row);
    if (!action) eventStatuses.push(status);
    if (!interval) {
      if (addUntimedRow(coding.facts, row)) coding.isFullyCoded = true;
    } else if (status === "coded") {
      const extra = {
        ...getExtraCells(row),
        ...(row.getName("label") ? { label: row.getName("label") } : {}),
      };
      coding.watched.push({ face: face ?? 1, action, ...interval, extra });
    } else {
      coding.annotations.push({ ...parseAnnotation(row, interval, action), face: face ?? 1 });
    }
  }
  coding.isFullyCoded ||= eventStatuses.length > 0 && !eventStatuses.some(Boolean);
  return coding;
}

/**
 * Return the codings of a table, in the order of their first rows.
 * @param {Pick<TableFile, "name" | "bytes">} file
 */
export function readLabelTable({ name, bytes }) {
  const table = readTable(name, bytes, "recording");
  checkColumns(table.header);
  const rows = table.rows.filter(
    (row) => !TOTAL_NAME.test(row.getText("recording")) || row.getKeyword("kind") || row.getKeyword("action"),
  );
  const unnamed = rows.find((row) => !row.getText("recording"));
  if (unnamed) throw unnamed.createError("it names no recording. Fill that in, or delete the row.");
  const groups = Map.groupBy(rows, (row) =>
    JSON.stringify([row.getText("recording"), parseFace(row), row.getName("coder")]),
  );
  const codings = [...groups.values()].map(buildCoding);
  const nonstandard = rows.find((row) => row.getKeyword("action") && !parseActionName(row));
  if (nonstandard && codings.some(({ annotations }) => annotations.some(({ action }) => action))) {
    throw nonstandard.createError(
      `action is “${nonstandard.getText("action")}”, and other rows have standard actions. Write one such as AU12 or blink.`,
    );
  }
  return codings;
}

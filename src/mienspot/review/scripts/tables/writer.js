// Reviews as labels.csv.

import { SAVED_FIELDS } from "#scripts/model/annotation.js";
import { getFaceKey } from "#scripts/model/importing.js";
import { compareByTime } from "#scripts/model/intervals.js";
import { COLUMNS, OPTIONAL_COLUMNS } from "#scripts/tables/columns.js";
import { FORMULA } from "#scripts/tables/row.js";
import { formatPageId } from "#scripts/tables/selection.js";

/** @import { Review } from "#scripts/model/review.js" */
/** @import { Labels, TableRow } from "#scripts/model/types.js" */

/**
 * Return the rows of one face, without the cells that all of them share.
 * @type {(labels: Labels, face: number) => TableRow[]}
 */
function buildFaceRows({ annotations, watched, facts }, face) {
  const timed = [
    ...watched
      .filter((span) => span.face === face)
      .map(({ extra, ...span }) => ({ ...extra, ...span, status: "coded" })),
    ...annotations
      .filter((annotation) => annotation.face === face)
      .map((annotation) => {
        const { action, onset_s, offset_s, extra } = annotation;
        const cells = Object.fromEntries(SAVED_FIELDS.map((name) => [name, annotation[name]]));
        return { ...extra, ...cells, action, onset_s, offset_s };
      }),
  ].sort(compareByTime);
  /** @type {TableRow[]} */
  const rows = [...timed];
  const { label, extra } = facts[face] ?? {};
  // Without any status, the recording would count as fully coded.
  if (timed.every(({ action }) => action)) rows.push({ status: "unreviewed" });
  if (label || Object.values(extra ?? {}).some(Boolean)) rows.push({ ...extra, label });
  return rows;
}

/**
 * Return the rows of `review`'s own recording. Only watched time is `coded`.
 * @param {Review} review
 * @returns {TableRow[]}
 */
function buildRecordingRows(review) {
  const { summary, coder } = review;
  const labels = review.getLabels();
  const shared = { recording: summary.name, coder, page_id: formatPageId(summary) };
  // An earlier review may hold a face that these results lack.
  const entries = [...labels.annotations, ...labels.watched];
  const numbers = new Set([...summary.faces.map(({ number }) => number), ...entries.map(({ face }) => face)]);
  return [...numbers].flatMap((face) => {
    const details = summary.faces.find(({ number }) => number === face);
    const { label: _label, extra: _extra, ...facts } = labels.facts[face] ?? {};
    const modelFacts = details && {
      subject: details.subject,
      fps: details.fps,
      assessed_action_units: details.assessedUnits.join("+"),
      micro_assessed: details.isMicroAssessed ? null : false,
    };
    return buildFaceRows(labels, face).map((row) => ({ ...row, ...modelFacts, ...facts, ...shared, face }));
  });
}

/**
 * Return the rows of `reviews`, followed by the rows that they carry from loaded tables for the faces and
 * recordings that none of them covers.
 * @param {Review[]} reviews
 */
export function buildRows(reviews) {
  const rows = reviews.flatMap(buildRecordingRows);
  const covered = new Set(rows.map(getFaceKey));
  const carried = reviews.flatMap(({ state }) => {
    const uncovered = state.others.filter((row) => !covered.has(getFaceKey(row)));
    for (const row of uncovered) covered.add(getFaceKey(row));
    return uncovered;
  });
  return [...rows, ...carried];
}

/** @param {TableRow[string]} value */
function formatCell(value) {
  const text = typeof value === "string" && FORMULA.test(value) ? `'${value}` : String(value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * Return `rows` as CSV, with the users' own columns last.
 * @param {TableRow[]} rows
 */
export function formatTable(rows) {
  /** @type {(column: string) => boolean} */
  const isUsed = (column) =>
    rows.some((row) => (row[column === "onset_velocity" ? "action" : column] ?? "") !== "");
  const columns = [...new Set([...COLUMNS, ...rows.flatMap(Object.keys)])].filter(
    (column) => !OPTIONAL_COLUMNS.includes(column) || isUsed(column),
  );
  const records = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return records.map((cells) => `${cells.map(formatCell).join(",")}\n`).join("");
}

// The part of a table that belongs to one coder and one recording.

import { CODER_SEPARATOR } from "#scripts/model/comparison.js";
import { UserError } from "#scripts/model/errors.js";
import { normalizeRecordingName } from "#scripts/model/format.js";
import { getExtraCells, parseActionName, parseInterval } from "#scripts/tables/annotation_row.js";
import { COLUMNS } from "#scripts/tables/columns.js";

/** @import { Labels, RecordingSummary, TableRow } from "#scripts/model/types.js" */
/** @import { Coding } from "#scripts/tables/reader.js" */
/** @import { Row } from "#scripts/tables/row.js" */

const MAX_OVERRUN = 0.2; // seconds. Coders' tools disagree about where the last frame ends.
const NUMBER_COLUMNS = ["onset_s", "apex_s", "offset_s", "score", "face", "fps", "peak"];

/**
 * Return the `page_id` of the rows that are saved from `summary`.
 * @param {RecordingSummary} summary
 */
export const formatPageId = ({ recordingId, resultsId }) =>
  `r${recordingId.slice(0, 8)}-${resultsId.slice(0, 8)}`;

/**
 * Return the codings of `coder` and those without a coder. A coder never sees another's.
 * @param {Coding[]} codings
 * @param {string} coder
 * @param {string} fileName
 */
export function selectCoder(codings, coder, fileName) {
  const selected = codings.filter((coding) =>
    ["", coder.toLowerCase()].includes(coding.coder.normalize().toLowerCase()),
  );
  if (selected.length || !codings.length) return selected;
  const owners = codings[0].coder.replace(CODER_SEPARATOR, " and ");
  throw new UserError(
    `${fileName} holds the labels of ${owners}. To change or compare coders, click your name.`,
  );
}

/**
 * Return a row as it is saved again, with its numbers in our own dialect.
 * @param {Row} row
 * @returns {TableRow}
 */
function copyRow(row) {
  const action = parseActionName(row);
  const cells = COLUMNS.map((column) => [
    column,
    NUMBER_COLUMNS.includes(column) ? row.parseNumber(column) : row.getText(column),
  ]);
  const velocity = action ? row.parseNumber("onset_velocity") : null;
  const copy = { ...Object.fromEntries(cells), action, onset_velocity: velocity };
  return {
    ...Object.fromEntries(Object.entries(copy).filter(([, value]) => (value ?? "") !== "")),
    ...getExtraCells(row),
  };
}

/** @type {(coding: Coding, summary: RecordingSummary) => void} */
function checkCoding({ face, rows }, { faces, duration }) {
  if (face === null && faces.length > 1)
    throw rows[0].createError(`face is empty, and the recording has ${faces.length}. Say which.`);
  for (const row of rows) {
    const { onset_s = 0, offset_s = 0 } = parseInterval(row) ?? {};
    if (onset_s >= duration || offset_s > duration + MAX_OVERRUN) {
      throw row.createError(
        `${onset_s} to ${offset_s} s lies outside the recording, which lasts ${duration.toFixed(2)} s.`,
      );
    }
  }
}

/**
 * Return what `codings` say about the recording of `summary`, and what their `page_id` cells say about
 * where they came from. Rows of other recordings and faces are kept as `others`.
 * @param {Coding[]} codings Of one coder.
 * @param {RecordingSummary} summary
 * @param {string} fileName
 */
export function selectLabels(codings, summary, fileName) {
  const faceNumbers = summary.faces.map(({ number }) => number);
  /** @type {(coding: Coding) => boolean} */
  const hasName = ({ recording }) =>
    normalizeRecordingName(recording) === normalizeRecordingName(summary.name);
  const own = codings.filter(
    (coding) => hasName(coding) && faceNumbers.includes(coding.face ?? faceNumbers[0]),
  );
  if (!own.length) {
    const subjects = new Set(
      codings.map((coding) => (hasName(coding) ? `face ${coding.face}` : `“${coding.recording}”`)),
    );
    throw new UserError(
      `${fileName} labels ${[...subjects].slice(0, 3).join(", ") || "nothing"}, not “${summary.name}” as shown here.`,
    );
  }
  const others = codings.filter((coding) => !own.includes(coding)).flatMap(({ rows }) => rows.map(copyRow));
  /** @type {Labels} */
  const labels = { annotations: [], watched: [], facts: {}, others };
  const pageId = formatPageId(summary);
  const pageIds = own.flatMap(({ rows }) => rows.map((row) => row.getKeyword("page_id"))).filter(Boolean);
  for (const coding of own) {
    checkCoding(coding, summary);
    const face = coding.face ?? faceNumbers[0];
    const whole = coding.isFullyCoded ? [{ action: "", onset_s: 0, offset_s: summary.duration }] : [];
    labels.annotations.push(...coding.annotations.map((annotation) => ({ ...annotation, face })));
    labels.watched.push(...[...coding.watched, ...whole].map((span) => ({ ...span, face })));
    labels.facts[face] = { assessed_action_units: "", ...labels.facts[face], ...coding.facts };
  }
  return {
    labels,
    hasSameResults: pageIds.length > 0 && pageIds.every((id) => id === pageId),
    hasOtherResults: pageIds.some((id) => id !== pageId),
    isOtherVideo: pageIds.some((id) => id.split("-")[0] !== pageId.split("-")[0]),
  };
}

// Delimited text as people save it, with the rules of io/table.py. A corpus of tables tests that they agree.

import { UserError } from "#scripts/model/errors.js";
import { AMBIGUOUS_NUMBER, Row } from "#scripts/tables/row.js";

/**
 * @typedef {object} Header
 * @property {string} fileName
 * @property {number} rowNumber From 1.
 * @property {string[]} titles The cells as they were typed.
 * @property {string[]} names The titles, normalized.
 * @property {Map<string, number>} columns The index of each name.
 * @property {string} decimalMark
 */

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_SEARCH_ROWS = 50;
const MEASURE_NAME = /(_s|fps|score)$/; // in other columns `1,2` may be a list

/**
 * Return `text` in lower case with underscores, so that `Onset (s)` becomes `onset_s`.
 * @param {string} text
 */
export const normalizeColumnName = (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("_");

/**
 * Return the records of `text`. A malformed quote ends them, with `isMalformed` set.
 * @param {string} text
 * @param {string} delimiter
 */
function splitRecords(text, delimiter) {
  const cell = new RegExp(
    ` *(?:"([^"]*(?:""[^"]*)*)"|(?![ "])([^${delimiter}\r\n]*))([${delimiter}]|\r\n?|\n|$)`,
    "gy",
  );
  /** @type {string[][]} */
  const records = [[]];
  for (const [, quoted, bare, terminator] of text.matchAll(cell)) {
    records[records.length - 1].push(quoted?.replaceAll('""', '"') ?? bare);
    if (!terminator) return { records, isMalformed: false };
    if (terminator !== delimiter) records.push([]);
  }
  return { records, isMalformed: true };
}

/**
 * Return the first line that names `key`, unless that is its only cell and a fuller one follows.
 * @param {string} text
 * @param {string} key
 */
function findHeaderLine(text, key) {
  const lines = text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g).take(HEADER_SEARCH_ROWS);
  const candidates = [...lines].flatMap(({ 0: whole, 1: line, index: start }, lineIndex) => {
    const delimiter = DELIMITERS.reduce((best, other) =>
      line.split(other).length > line.split(best).length ? other : best,
    );
    const [titles] = splitRecords(line, delimiter).records;
    const names = titles.map(normalizeColumnName);
    return names.includes(key)
      ? [{ titles, names, delimiter, rowNumber: lineIndex + 1, end: start + whole.length }]
      : [];
  });
  return candidates.find(({ names }) => new Set(names.filter(Boolean)).size > 1) ?? candidates.at(0);
}

/**
 * Return the decimal mark of the table's numbers, which decides what `1,234` and `1.234` are.
 * @type {(names: string[], records: string[][], delimiter: string) => string}
 */
function detectDecimalMark(names, records, delimiter) {
  const indices = [...names.keys()].filter((index) => MEASURE_NAME.test(names[index]));
  const cells = records.flatMap((record) => indices.map((index) => record[index]?.trim() ?? ""));
  const numbers = cells.filter((cell) => /^-?\d+[.,]\d+$/.test(cell));
  const unambiguous = numbers.filter((number) => !AMBIGUOUS_NUMBER.test(number));
  if (unambiguous.some((number) => number.includes("."))) return ".";
  return (delimiter === ";" ? numbers : unambiguous).some((number) => number.includes(",")) ? "," : ".";
}

/**
 * Return the header that names the column `key`, and the non-empty rows below it.
 * @param {string} fileName
 * @param {Uint8Array} bytes
 * @param {string} key
 */
export function readTable(fileName, bytes, key) {
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${fileName}: damaged, or not UTF-8 text. Save it again as “CSV UTF-8”.`);
  }
  const line = findHeaderLine(text, key);
  if (!line)
    throw new UserError(`${fileName}: damaged, or not a table of labels. It has no column “${key}”.`);
  const { titles, names, delimiter, rowNumber } = line;
  const { records, isMalformed } = splitRecords(text.slice(line.end), delimiter);
  const columns = new Map(names.flatMap((name) => (name ? [[name, names.indexOf(name)]] : [])));
  /** @type {Header} */
  const header = {
    fileName,
    rowNumber,
    titles,
    names,
    columns,
    decimalMark: detectDecimalMark(names, records, delimiter),
  };
  const rows = records.map((cells, index) => new Row(header, rowNumber + index + 1, cells));
  if (isMalformed)
    throw rows[rows.length - 1].createError(
      "a quote is not closed at the end of its cell. Look for a stray quote.",
    );
  const width = Math.max(...columns.values()) + 1;
  const overlong = rows.find(
    ({ cells }) => cells.length > names.length && cells.slice(width).join("").trim(),
  );
  if (overlong)
    throw overlong.createError(
      `a cell lies past the last column. Put quotes round cells that hold “${delimiter}”.`,
    );
  /** @type {(row: Row) => boolean} Files that were joined end to end repeat their header. */
  const isHeader = (row) =>
    width > 1 && row.getKeyword(key) === key && row.cells.map(normalizeColumnName).join() === names.join();
  /** @type {(row: Row) => boolean} A table that was copied from Markdown ends with a fence. */
  const isBlank = ({ cells }) => !cells.join("").trim() || cells[0].startsWith("```");
  return { header, rows: rows.filter((row) => !isBlank(row) && !isHeader(row)) };
}

// Cells as users type them, with the rules of io/rows.py.

import { UserError } from "#scripts/model/errors.js";

/** @import { Header } from "#scripts/tables/table.js" */

/** Text that a spreadsheet would run. It is written behind an apostrophe, which reading removes. */
export const FORMULA = /^'*[=+\-@]/;
export const AMBIGUOUS_NUMBER = /^-?[1-9]\d{0,2}([.,])\d{3}$/;
const MISSING = /^(|n\/?a|#n\/a|<na>|nan|null|none|[-–—])$/;
const CLOCK_TIME = /^(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)$/;
const GROUPED_NUMBER = /^-?[1-9]\d{0,2}([,.' ’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/;
const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;
// English spellings, then those that Excel and LibreOffice save in other languages.
const TRUE_WORDS =
  "true yes y t 1 1.0 WAHR VRAI VERDADERO VERDADEIRO VERO CERT WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ " +
  "ADEVĂRAT DOĞRU ИСТИНА ІСТИНА ΑΛΗΘΕΣ";
const FALSE_WORDS =
  "false no n f 0 0.0 FALSCH FAUX FALSO FALS ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS " +
  "YANLIŞ ЛОЖЬ ХИБНІСТЬ ΨΕΥΔΕΣ";
/** @type {(text: string) => string} */
const foldCase = (text) => text.toLowerCase().replaceAll("ς", "σ");
/** @type {Record<string, boolean>} */
const BOOLEAN_WORDS = Object.fromEntries(
  [FALSE_WORDS, TRUE_WORDS].flatMap((words, index) =>
    foldCase(words)
      .split(" ")
      .map((word) => [word, index === 1]),
  ),
);

export class Row {
  /**
   * @param {Header} header
   * @param {number} number As a spreadsheet shows it.
   * @param {string[]} cells
   */
  constructor(header, number, cells) {
    this.header = header;
    this.number = number;
    this.cells = cells;
  }

  /** @param {string} problem */
  createError(problem) {
    return new UserError(`${this.header.fileName}, row ${this.number}: ${problem}`);
  }

  /**
   * Return the cell at `index` without outer spaces or a formula guard.
   * @param {number} index
   */
  getCell(index) {
    const text = this.cells[index]?.trim() ?? "";
    return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
  }

  /** @param {string} column */
  getText(column) {
    return this.getCell(this.header.columns.get(column) ?? -1);
  }

  /**
   * Return the cell in lower case, or nothing if it marks a missing value, as `NA` does.
   * @param {string} column
   */
  getKeyword(column) {
    const word = foldCase(this.getText(column));
    return MISSING.test(word) ? "" : word;
  }

  /**
   * Return a subject, coder or class with plain spaces. R's `NA` is empty, unless it is a subject.
   * @param {string} column
   */
  getName(column) {
    const text = this.getText(column).replaceAll("\u00a0", " ");
    return column !== "subject" && ["NA", "NaN", "nan"].includes(text) ? "" : text;
  }

  /**
   * @template Choice
   * @param {string} column
   * @param {Record<string, Choice>} choices By keyword.
   * @param {string} expected What an error says to write.
   */
  parseChoice(column, choices, expected) {
    const word = this.getKeyword(column);
    if (!word) return undefined;
    if (!Object.hasOwn(choices, word))
      throw this.createError(`${column} is “${this.getText(column)}”. Write ${expected}.`);
    return choices[word];
  }

  /** @param {string} column */
  parseBoolean(column) {
    return this.parseChoice(column, BOOLEAN_WORDS, "true or false");
  }

  /**
   * Return the finite number in `column`, or null. A name that ends in `_s` also allows `1:03.25`.
   * @param {string} column
   */
  parseNumber(column) {
    let text = this.getKeyword(column);
    if (!text) return null;
    if (column.endsWith("_s")) {
      text = text.replace(/\s*s$/, "");
      const clock = CLOCK_TIME.exec(text);
      if (clock)
        return Number(clock[1] ?? 0) * 3600 + Number(clock[2]) * 60 + Number(clock[3].replace(",", "."));
    }
    const ambiguousMark = AMBIGUOUS_NUMBER.exec(text)?.[1];
    if (ambiguousMark && ambiguousMark !== this.header.decimalMark) {
      const [decimal, whole] = [this.header.decimalMark, ""].map((mark) => text.replace(ambiguousMark, mark));
      throw this.createError(`${column} is “${text}”, which is ambiguous. Write ${decimal} or ${whole}.`);
    }
    const groupMark = !ambiguousMark && GROUPED_NUMBER.exec(text)?.[1];
    const plain = (groupMark ? text.replaceAll(groupMark, "") : text).replace(",", ".").replace("−", "-");
    if (PLAIN_NUMBER.test(plain) && Number.isFinite(Number(plain))) return Number(plain);
    throw this.createError(`${column} is “${this.getText(column)}”. Write a plain number, such as 12.5.`);
  }
}

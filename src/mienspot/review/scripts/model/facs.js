// FACS text, parsed as in core/facs.py.

import { UserError } from "#scripts/model/errors.js";

const NOT_A_CODE = /\b\d+x\b|\bx\d+\b|\d+\.\d*[1-9]\d*|\d{3,}/g; // counts, times and frame numbers
const REFERENCE = /ref\s*(?:\((?:[^()]|\([^()]*\))*\)|[a-z]{0,2}\d+)/g;
const DOUBT =
  /\?|(?<![a-z])(?:[a-e]?or|loses|maybe|not?|without)(?:au|[lr])?(?![a-z])|\d[a-e]?\s*\/\s*[a-z]?\d/;
// Sides, intensities A to E, and joining words.
const NOTATION = /^(?:[lratbu]?(?:au|ad)?[lratbum]?|[a-e]|[a-e]?or|and|ref|loses|maybe|neutral)$/;

/** @type {(code: number) => boolean} The FACS manual defines AUs, and head, eye and visibility codes. */
const isFacsCode = (code) => (code <= 46 && code !== 3) || (code >= 50 && code <= 98);

/** @type {(text: string) => number[]} */
const findNumbers = (text) => [...text.matchAll(/(\d+)(?:\.0+)?/g)].map(([, digits]) => Number(digits));

/**
 * Return the parts of `text` between the separators that no bracket encloses.
 * @param {string} text
 */
function splitTerms(text) {
  const terms = [""];
  let depth = 0;
  for (const character of text) {
    depth = Math.max(0, depth + Number(character === "(") - Number(character === ")"));
    if (depth === 0 && "+,;&".includes(character)) terms.push("");
    else terms[terms.length - 1] += character;
  }
  return terms;
}

/**
 * Parse text such as `4(B/C)+L12A+ref(24)`. Alternatives, doubts and `ref(...)` are unknown.
 * @param {string} facsText
 */
export function parseActionUnits(facsText) {
  const lowerCase = facsText.toLowerCase();
  const text = lowerCase.replace(NOT_A_CODE, " ");
  const words = (text.match(/\p{L}+/gu) ?? []).filter((word) => !NOTATION.test(word));
  const terms = splitTerms(text.replace(REFERENCE, " "));
  const certain = new Set(terms.filter((term) => !DOUBT.test(term)).flatMap(findNumbers));
  const doubted = new Set(
    [...(text.match(REFERENCE) ?? []), ...terms.filter((term) => DOUBT.test(term))].flatMap(findNumbers),
  );
  const neutral = new Set([0]); // AU 0 means that nothing moved
  return {
    present: certain.difference(neutral),
    unknown: doubted.difference(certain).difference(neutral),
    isCoded: certain.size + doubted.size > 0 || text.trim() === "neutral",
    notUnderstood: [...(lowerCase.match(NOT_A_CODE) ?? []), ...words],
  };
}

/**
 * Throw a `UserError` unless `text` is empty or FACS text that is understood whole.
 * @param {string} text
 */
export function checkActionUnits(text) {
  const { present, unknown, isCoded, notUnderstood } = parseActionUnits(text);
  const invalid = [...notUnderstood, ...[...present, ...unknown].filter((code) => !isFacsCode(code))];
  if (!invalid.length && (isCoded || !text.trim())) return;
  throw new UserError(
    `“${invalid[0] ?? text}” is not a FACS code. Type AUs such as 1+2, L12B or 4+7?, or neutral.`,
  );
}

/**
 * Return FACS text with the terms of both `first` and `second`, in the order of their AUs.
 * @type {(first: string, second: string) => string}
 */
export function joinActionUnits(first, second) {
  const terms = new Set([first, second].flatMap(splitTerms).map((term) => term.trim()));
  /** @type {(term: string) => number} */
  const getUnit = (term) => findNumbers(term)[0] ?? 0;
  return [...terms]
    .filter(Boolean)
    .sort((left, right) => getUnit(left) - getUnit(right))
    .join("+");
}

// Runs the page's parsers on the JSON `{ tables: [base64], facsTexts: [text] }` from standard input.

import { json } from "node:stream/consumers";
import { UserError } from "#scripts/model/errors.js";
import { parseActionUnits } from "#scripts/model/facs.js";
import { readLabelTable } from "#scripts/tables/reader.js";

function parseTable(base64) {
  try {
    const codings = readLabelTable({ name: "labels.csv", bytes: Uint8Array.fromBase64(base64) });
    return codings.map(({ rows: _, ...coding }) => coding);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return null;
  }
}

const { tables, facsTexts } = await json(process.stdin);
const results = { tables: tables.map(parseTable), facsTexts: facsTexts.map(parseActionUnits) };
console.log(JSON.stringify(results, (_, value) => (value instanceof Set ? [...value] : value)));

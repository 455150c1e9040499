// The reviews of a whole study: collecting one coder's, and adding those that arrive as files.

import { CODER_SEPARATOR } from "#scripts/model/comparison.js";
import { UserError } from "#scripts/model/errors.js";
import { formatCount, formatTime, normalizeRecordingName } from "#scripts/model/format.js";
import { importLabels } from "#scripts/model/importing.js";
import { computeProgress, formatProgress, isComplete } from "#scripts/model/watched.js";
import { collectReview, containsWork, openSession } from "#scripts/storage/session.js";
import { readLabelTable } from "#scripts/tables/reader.js";
import { selectLabels } from "#scripts/tables/selection.js";

/** @import { RecordingSummary } from "#scripts/model/types.js" */
/** @import { Session } from "#scripts/storage/session.js" */
/** @import { Store } from "#scripts/storage/store.js" */
/** @import { Coding, TableFile } from "#scripts/tables/reader.js" */

/**
 * @typedef {object} StudyEntry
 * @property {Session} session
 * @property {boolean} hasWork Whether the recording belongs in the study's table.
 * @property {boolean} isImported Whether its labels come from a review of earlier results.
 * @property {string} caveat A word or two for the index's row.
 * @property {string[]} problems What to tell the coder who saves the study.
 */

/**
 * Return the state of each recording's review by `coder`.
 * @param {Store} store
 * @param {RecordingSummary[]} summaries
 * @param {string} coder
 * @returns {StudyEntry[]}
 */
export function collectStudy(store, summaries, coder) {
  return summaries.map((summary) => {
    const { session, hasWork, isImported, hasEarlier, hasUnnamed } = collectReview(store, summary, coder);
    const progress = computeProgress(session.review, summary.faces);
    const absent = coder
      .split(CODER_SEPARATOR)
      .filter((_, index) => !session.comparedLabels.length || !containsWork(session.comparedLabels[index]));
    const verb = session.comparedLabels.length ? "resolved" : "reviewed";
    /** @type {[applies: boolean, caveat: string, problem: string][]} */
    const findings = [
      [
        session.isDamaged,
        "damaged",
        "damaged. The stored review cannot be read: add the file that was saved.",
      ],
      [
        isImported,
        "out of date",
        "out of date. It was reviewed on other results, and is saved with the new proposals unreviewed.",
      ],
      [
        hasEarlier && !isImported,
        "earlier review",
        "an out-of-date review is left out. Open the page to import it.",
      ],
      [
        hasUnnamed,
        "review from 0.1.0",
        "a review from mienspot 0.1.0 is left out. If it is yours, open the page to import it.",
      ],
      [!hasWork, "", `missing. There is no review by ${absent.join(" or ")}, so it is left out.`],
      [hasWork && !isComplete(progress), "", `incomplete, with ${formatProgress(progress, verb)}.`],
    ];
    const applicable = findings.filter(([applies]) => applies);
    const problems = applicable.map(([, , problem]) => `${summary.name}: ${problem}`);
    return { session, hasWork, isImported, caveat: applicable[0]?.[1] ?? "", problems };
  });
}

/**
 * Merge one coder's `codings` of one recording into their stored review.
 * @param {Session} session
 * @param {Coding[]} codings
 * @param {TableFile} file
 * @param {number} storedTime When the stored review last changed before any file was added.
 * @returns {string} A caveat about the file, or nothing.
 * @throws {UserError} Nothing was merged.
 */
function mergeCodings(session, codings, file, storedTime) {
  const { review } = session;
  const subject = `${file.name}: “${review.summary.name}”`;
  const { labels, hasSameResults, hasOtherResults, isOtherVideo } = selectLabels(
    codings,
    review.summary,
    file.name,
  );
  if (isOtherVideo)
    throw new UserError(`${subject} is from another study, with another video of this name. It is left out.`);
  const { state, conflicts } = importLabels(review, labels, { base: review.state, hasSameResults });
  if (conflicts.length) {
    const cause = file.lastModified < storedTime ? "is out of date, and differs" : "differs";
    throw new UserError(
      `${subject} ${cause} from ${review.coder}'s review here in ${formatCount(conflicts.length, "annotation")}, ` +
        `first at ${formatTime(conflicts[0].onset_s)}. It is left out. To use it instead, load it on the recording's page.`,
    );
  }
  const wasSaved = !session.isUnsaved;
  review.commit(state);
  if (wasSaved) session.markSaved();
  session.persist();
  return hasOtherResults
    ? `${subject} is out of date. It was saved from other results, so new proposals are unreviewed.`
    : "";
}

/**
 * Merge saved tables into their coders' stored reviews. Files that cover different faces or spans add up, and
 * of two that contradict each other the newer is used.
 * @param {Store} store
 * @param {RecordingSummary[]} summaries
 * @param {TableFile[]} files
 * @param {string} defaultCoder The owner of rows that name no coder. If it is empty, they are refused.
 */
export function importFiles(store, summaries, files, defaultCoder) {
  const summariesByName = new Map(
    summaries.map((summary) => [normalizeRecordingName(summary.name), summary]),
  );
  /** @type {Set<string>} */
  const problems = new Set();
  const imported = new Set();
  /** @type {Map<string, number>} */
  const changeTimes = new Map();

  /** @type {(operation: () => void) => void} */
  function collectProblem(operation) {
    try {
      operation();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.add(error.message);
    }
  }

  /** @type {(codings: Coding[], file: TableFile) => void} */
  function importCodings(codings, file) {
    const { recording } = codings[0];
    const coder = codings[0].coder || defaultCoder;
    const summary = summariesByName.get(normalizeRecordingName(recording));
    if (!summary)
      throw new UserError(`${file.name}: “${recording}” is from another study or page. It is left out.`);
    if (!coder)
      throw new UserError(`${file.name} names no coder. Enter as its coder, and add or load it then.`);
    if (coder.includes(CODER_SEPARATOR))
      throw new UserError(`${file.name} is an agreed table. Add each coder's own file.`);
    const session = openSession(store, summary, coder);
    const storedTime = changeTimes.get(session.key) ?? session.changed;
    const caveat = mergeCodings(session, codings, file, storedTime);
    if (caveat) problems.add(caveat);
    changeTimes.set(session.key, Math.max(storedTime, file.lastModified));
    imported.add(summary);
  }

  for (const file of files.toSorted((first, second) => second.lastModified - first.lastModified)) {
    collectProblem(() => {
      const groups = Map.groupBy(readLabelTable(file), ({ recording, coder }) => `${recording}\n${coder}`);
      for (const codings of groups.values()) collectProblem(() => importCodings(codings, file));
    });
  }
  return { recordingCount: imported.size, problems: [...problems] };
}

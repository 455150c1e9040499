// The entry point of a study's index: each recording's progress, and one table of a coder's labels.

import { CODER_SEPARATOR } from "#scripts/model/comparison.js";
import { formatCount, formatFileName } from "#scripts/model/format.js";
import { computeProgress, formatProgress, isComplete } from "#scripts/model/watched.js";
import { RELAY_HASH, serveRelay } from "#scripts/storage/relay.js";
import { collectStudy, importFiles } from "#scripts/storage/study.js";
import { buildRows } from "#scripts/tables/writer.js";
import { drawAgreement } from "#scripts/view/agreement_table.js";
import { addLinkedCoder, identifyCoder } from "#scripts/view/coder_dialog.js";
import {
  createElement,
  getButton,
  getElement,
  getElements,
  getHashParameters,
  setText,
  showMessage,
} from "#scripts/view/dom.js";
import { downloadTable, listenForFiles, openBrowserStore } from "#scripts/view/file_transfer.js";

/** @import { RecordingSummary } from "#scripts/model/types.js" */
/** @import { Store } from "#scripts/storage/store.js" */
/** @import { StudyEntry } from "#scripts/storage/study.js" */

/**
 * @param {StudyEntry} entry
 * @param {number} index
 */
function drawProgress({ session, hasWork, caveat }, index) {
  const { review, comparedLabels, isUnsaved } = session;
  for (const face of review.summary.faces) {
    const progress = computeProgress(review, [face]);
    const tone = isComplete(progress) ? "accepted" : "unreviewed";
    const text = formatProgress(progress, comparedLabels.length ? "resolved" : "reviewed");
    const notes = [caveat, hasWork && isUnsaved && "not saved"].filter(Boolean).join(", ");
    getElement(`[data-progress="${index}/${face.number}"]`).replaceChildren(
      createElement("span", { className: `badge ${hasWork ? tone : ""}` }, hasWork ? text : "not started"),
      createElement("small", {}, notes),
    );
  }
}

/** @type {(heading: string, problems: string[]) => void} */
function showProblems(heading, problems) {
  getElement("#problems").hidden = !problems.length;
  setText("#problems strong", heading);
  getElement("#problems ul").replaceChildren(...problems.map((problem) => createElement("li", {}, problem)));
}

/**
 * @param {Store} store
 * @param {RecordingSummary[]} summaries
 */
async function runIndex(store, summaries) {
  const coder = await identifyCoder(store, summaries);
  const coders = coder.split(CODER_SEPARATOR);
  /** @type {string[]} */
  let fileProblems = [];

  function drawStudy() {
    const entries = collectStudy(store, summaries, coder);
    entries.forEach(drawProgress);
    if (coders.length === 1) return;
    const compared = entries.filter(({ hasWork }) => hasWork).map(({ session }) => session.comparedLabels);
    getElement("#study-agreement").hidden = false;
    setText(
      "#study-agreement h2",
      `Agreement over the ${formatCount(compared.length, "recording")} that both reviewed`,
    );
    drawAgreement(coders, compared);
  }

  getButton("saveStudy").onclick = ({ detail: clickCount }) => {
    if (clickCount > 1) return;
    const entries = collectStudy(store, summaries, coder);
    const saved = entries.filter(({ hasWork }) => hasWork);
    const runProblems = getElements("[data-problem]").map(({ dataset }) => dataset.problem ?? "");
    showProblems("Check these before you use the table", [
      ...entries.flatMap(({ problems }) => problems),
      ...runProblems,
      ...fileProblems,
    ]);
    if (!saved.length) return showMessage("There are no labels to save yet.", "rejected");
    const rows = buildRows(saved.map(({ session }) => session.review));
    downloadTable(
      formatFileName(coder),
      rows,
      `${saved.length} of ${formatCount(entries.length, "recording")}.`,
      () => {
        for (const { session, isImported } of saved) if (!isImported) session.persistAsSaved();
        drawStudy();
      },
    );
  };
  const input = getElement("#files", HTMLInputElement);
  getButton("addFiles").onclick = () => input.click();
  listenForFiles(input, document.documentElement, (files) => {
    const { recordingCount, problems } = importFiles(
      store,
      summaries,
      files,
      coders.length === 1 ? coder : "",
    );
    fileProblems = problems;
    showProblems("Check these files", problems);
    showMessage(`Added labels for ${formatCount(recordingCount, "recording")}.`);
    drawStudy();
  });
  // Another tab may be editing all the time, so a hidden index waits until it is shown.
  store.onChange = () => document.hidden || drawStudy();
  document.addEventListener("visibilitychange", () => document.hidden || drawStudy());
  drawStudy();
}

if (location.hash === RELAY_HASH) {
  serveRelay(openBrowserStore());
} else {
  /** @type {RecordingSummary[]} */
  const summaries = JSON.parse(getElement("#data").textContent);
  // A page's link to the next recording comes here, since only the index knows the order.
  const parameters = getHashParameters();
  const previousIndex = summaries.findIndex(({ recordingId }) => recordingId === parameters.get("after"));
  const nextLink =
    previousIndex < 0 ? null : getElement(`a[data-index="${previousIndex + 1}"]`, HTMLAnchorElement);
  if (nextLink) {
    location.replace(addLinkedCoder(nextLink.href, parameters.get("coder") ?? ""));
  } else {
    if (previousIndex >= 0) showMessage("That was the last recording.");
    await runIndex(openBrowserStore(), summaries);
  }
}

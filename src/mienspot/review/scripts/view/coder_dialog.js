// Who is coding. The answer lasts through links and reloads, and whoever opens a page anew is asked again.

import { CODER_SEPARATOR } from "#scripts/model/comparison.js";
import { importFiles } from "#scripts/storage/study.js";
import {
  createElement,
  getButton,
  getElement,
  getElements,
  getHashParameters,
  setText,
} from "#scripts/view/dom.js";
import { listenForFiles } from "#scripts/view/file_transfer.js";

/** @import { RecordingSummary } from "#scripts/model/types.js" */
/** @import { Store } from "#scripts/storage/store.js" */

const SESSION_KEY = "mienspot/coder";
const NAME_PATTERN = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._'’-]*$/u;
const MISSING_VALUE_PATTERN = /^(NA|NaN|nan)$/;

/** @param {string} [coder] Stored if it is given. */
function accessTabCoder(coder) {
  try {
    if (coder) sessionStorage.setItem(SESSION_KEY, coder);
    return sessionStorage.getItem(SESSION_KEY);
  } catch {
    return null; // storage is disabled
  }
}

/**
 * Return the URL `href` with `coder` in its fragment. Firefox does not share a tab's storage between files.
 * @type {(href: string, coder: string) => string}
 */
export const addLinkedCoder = (href, coder) =>
  `${href}${href.includes("#") ? "&" : "#"}${new URLSearchParams({ coder })}`;

/** Return the coder that a link passed to this page, and remove it from the address, which may be bookmarked. */
function takeLinkedCoder() {
  const parameters = getHashParameters();
  const coder = parameters.get("coder");
  if (!coder?.split(CODER_SEPARATOR).every((name) => NAME_PATTERN.test(name))) return null;
  parameters.delete("coder");
  history.replaceState(null, "", `#${parameters}`);
  accessTabCoder(coder);
  return coder;
}

/** @type {(store: Store, recordingIds?: Set<string>) => string[]} */
function listCoders(store, recordingIds) {
  const keys = store.listKeys().filter(({ recordingId }) => recordingIds?.has(recordingId) ?? true);
  const names = keys.map(({ coder }) => coder).filter((coder) => coder && !coder.includes(CODER_SEPARATOR));
  return [...new Set(names)].sort();
}

/**
 * Show the dialog, and resolve with one coder's name or with two joined for a comparison.
 * @param {Store} store
 * @param {RecordingSummary[]} summaries
 * @param {boolean} isRequired Whether the dialog stays open without an answer.
 * @returns {Promise<string>}
 */
function askForCoder(store, summaries, isRequired) {
  const dialog = getElement("#coder-dialog", HTMLDialogElement);
  const input = getElement("#coder-name", HTMLInputElement);
  const selects = /** @type {HTMLSelectElement[]} */ (getElements("#compare-form select"));
  /** @type {PromiseWithResolvers<string>} */
  const { promise, resolve } = Promise.withResolvers();

  /** @param {string} coder */
  function submitCoder(coder) {
    accessTabCoder(coder);
    dialog.onclose = null;
    dialog.close();
    resolve(coder);
  }

  function drawCoders() {
    getElement("#known-coders").replaceChildren(
      ...listCoders(store).map((name) => createElement("button", { onclick: () => submitCoder(name) }, name)),
    );
    const names = listCoders(store, new Set(summaries.map(({ recordingId }) => recordingId)));
    selects.forEach((select, index) => {
      select.replaceChildren(...names.map((name) => new Option(name)));
      select.selectedIndex = Math.min(index, names.length - 1);
    });
    getElement("#compare-form").hidden = names.length < 2;
  }

  getElement("#coder-form").onsubmit = (event) => {
    event.preventDefault();
    const name = input.value.trim().replace(/\s+/g, " ").normalize();
    if (MISSING_VALUE_PATTERN.test(name)) {
      setText("#coder-problems", `In a table, “${name}” means a missing value. Type a longer name.`);
    } else if (NAME_PATTERN.test(name)) {
      submitCoder(listCoders(store).find((known) => known.toLowerCase() === name.toLowerCase()) ?? name);
    } else {
      setText("#coder-problems", "Type a name of letters, digits, spaces, full stops and hyphens.");
    }
  };
  getElement("#compare-form").onsubmit = (event) => {
    event.preventDefault();
    const names = selects.map(({ value }) => value).sort();
    if (names[0] === names[1]) setText("#coder-problems", "Choose two different coders.");
    else submitCoder(names.join(CODER_SEPARATOR));
  };
  const fileInput = getElement("#coder-files", HTMLInputElement);
  getButton("addCoderFiles").onclick = () => fileInput.click();
  listenForFiles(fileInput, dialog, (files) => {
    const { problems } = importFiles(store, summaries, files, "");
    setText("#coder-problems", problems.join("\n"));
    drawCoders();
    if (!isRequired) dialog.onclose = () => location.reload(); // the open review may have changed
  });
  dialog.onclose = () => isRequired && dialog.showModal();
  getElement("#coder-dialog .close").hidden = isRequired;
  setText("#coder-problems", "");
  drawCoders();
  dialog.showModal();
  input.focus();
  return promise;
}

/**
 * Return this tab's coder, after asking if there is none, and set up the button that changes it.
 * @param {Store} store
 * @param {RecordingSummary[]} summaries The recordings of this page.
 */
export async function identifyCoder(store, summaries) {
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const knownCoder = takeLinkedCoder() ?? (navigation?.type === "navigate" ? null : accessTabCoder());
  const coder = knownCoder ?? (await askForCoder(store, summaries, true));
  for (const link of document.links) link.href = addLinkedCoder(link.href, coder);
  const names = coder.split(CODER_SEPARATOR);
  setText("#coder", names.length > 1 ? `Comparing ${names.join(" and ")}` : `Coder: ${coder}`);
  getElement("#coder").onclick = async () => {
    await askForCoder(store, summaries, false);
    location.reload();
  };
  // The Back button can restore a page that belongs to the previous coder.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  return coder;
}

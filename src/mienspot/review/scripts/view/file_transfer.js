// Files into and out of the page, and the browser's storage.

import { Store } from "#scripts/storage/store.js";
import { formatTable } from "#scripts/tables/writer.js";
import { createElement, reportErrors, showNotice } from "#scripts/view/dom.js";

/** @import { TableRow } from "#scripts/model/types.js" */
/** @import { TableFile } from "#scripts/tables/reader.js" */

/** Return the store of this browser, which reports its failure and other tabs' changes. */
export function openBrowserStore() {
  const store = new Store(() => localStorage);
  store.onFailure = () =>
    showNotice(
      "storage-notice",
      "This browser cannot keep edits through a reload. Save the labels before you leave.",
    );
  addEventListener("storage", ({ key }) => key && store.onChange(key));
  return store;
}

/**
 * Call `handleFiles` with the files that are chosen in `input` or dropped on `dropTarget`.
 * @param {HTMLInputElement} input
 * @param {HTMLElement} dropTarget
 * @param {(files: TableFile[]) => void} handleFiles
 */
export function listenForFiles(input, dropTarget, handleFiles) {
  /** @type {(file: File) => Promise<TableFile>} */
  const readFile = async (file) => ({
    name: file.name,
    lastModified: file.lastModified,
    bytes: new Uint8Array(await file.arrayBuffer()),
  });
  /** @type {(files: File[]) => unknown} */
  const receiveFiles = (files) =>
    files.length && reportErrors(async () => handleFiles(await Promise.all(files.map(readFile))));
  input.onchange = () => {
    receiveFiles([...(input.files ?? [])]);
    input.value = "";
  };
  dropTarget.ondragover = (event) => event.preventDefault();
  dropTarget.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    receiveFiles([...(event.dataTransfer?.files ?? [])]);
  };
}

/**
 * Download a table. A page cannot tell a finished download from a cancelled one, so `handleSaved` is called
 * only when the coder confirms it.
 * @param {string} fileName
 * @param {TableRow[]} rows
 * @param {string} description What the table holds.
 * @param {() => void} handleSaved
 */
export function downloadTable(fileName, rows, description, handleSaved) {
  const href = URL.createObjectURL(new Blob([formatTable(rows)], { type: "text/csv" }));
  createElement("a", { href, download: fileName }).click();
  showNotice("save-notice", `Downloading ${fileName}: ${description}`, {
    "It is saved": handleSaved,
    "I cancelled": () => {},
  });
}

// Firefox gives each file on disk its own storage. A study's pages therefore keep their records in step
// with the index's, through a hidden frame. Where storage is shared, every relayed record is already there.

/** @import { Store } from "#scripts/storage/store.js" */

export const RELAY_HASH = "#relay";
const CONNECTION_TIMEOUT_MS = 1500;
// No web page can frame a local file, so no web page can use the relay.
const isLocalFile = () => location.protocol === "file:";

/** @type {(store: Store, recordingId: string) => [string, string | null][]} */
const readEntries = (store, recordingId) =>
  store.listKeys(recordingId).map(({ key }) => [key, store.readText(key)]);

/** @type {(store: Store, entries: [string, string][]) => void} */
function receiveEntries(store, entries) {
  for (const [key, text] of entries) store.receiveText(key, text);
}

/**
 * In the framed index: store the records that the page sends, and answer its first message with ours.
 * @param {Store} store
 */
export function serveRelay(store) {
  if (!isLocalFile()) return;
  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    receiveEntries(store, data.entries);
    if (data.recordingId) parent.postMessage({ entries: readEntries(store, data.recordingId) }, "*");
  });
  parent.postMessage({ isReady: true }, "*");
}

/**
 * In a review page: exchange one recording's records with the index, now and after every write.
 * @param {Store} store
 * @param {string} indexUrl
 * @param {string} recordingId
 * @returns {Promise<void>} Resolves when the index has answered, or after a timeout.
 */
export async function connectRelay(store, indexUrl, recordingId) {
  if (!isLocalFile()) return;
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, src: indexUrl + RELAY_HASH });
  /** @type {PromiseWithResolvers<void>} */
  const { promise, resolve } = Promise.withResolvers();
  addEventListener("message", ({ source, data }) => {
    if (!source || source !== frame.contentWindow) return;
    const index = frame.contentWindow;
    if (data.isReady) {
      store.onWrite = (key, text) => index.postMessage({ entries: [[key, text]] }, "*");
      index.postMessage({ recordingId, entries: readEntries(store, recordingId) }, "*");
    } else {
      receiveEntries(store, data.entries);
      resolve();
    }
  });
  document.body.prepend(frame);
  setTimeout(resolve, CONNECTION_TIMEOUT_MS);
  return promise;
}

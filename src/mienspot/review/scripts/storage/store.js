// Stored reviews. What the browser refuses to store is kept in memory until the page closes.

import { decodeRecord, parseKey } from "#scripts/storage/records.js";

/** @typedef {Pick<Storage, "getItem" | "setItem" | "key" | "length">} StorageBackend */

export class Store {
  isPersistent = true;
  /** Called once, when the backend first fails. */
  onFailure = () => {};
  /** @type {(key: string, text: string) => void} Called after this page has written an entry. */
  onWrite = () => {};
  /** @type {(key: string) => void} Called after another page has written an entry. */
  onChange = () => {};
  /** @type {Map<string, string>} */
  #unstored = new Map();

  /** @param {() => StorageBackend} getBackend Throws where storage is disabled. */
  constructor(getBackend) {
    this.getBackend = getBackend;
  }

  /**
   * @template Result
   * @param {(backend: StorageBackend) => Result} operation
   */
  #access(operation) {
    try {
      return operation(this.getBackend());
    } catch {
      if (this.isPersistent) this.onFailure();
      this.isPersistent = false;
      return null;
    }
  }

  /** @param {string} key */
  readText(key) {
    return this.#unstored.get(key) ?? this.#access((backend) => backend.getItem(key));
  }

  /**
   * @param {string} key
   * @returns The record, or null if it is absent or damaged.
   */
  readRecord(key) {
    return decodeRecord(this.readText(key) ?? "");
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  #setText(key, text) {
    this.#unstored.set(key, text);
    this.#access((backend) => {
      backend.setItem(key, text);
      this.#unstored.delete(key);
    });
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  writeText(key, text) {
    this.#setText(key, text);
    this.onWrite(key, text);
  }

  /**
   * Store an entry from another page's storage, if it is newer than the one here.
   * @param {string} key
   * @param {string} text
   */
  receiveText(key, text) {
    if (!parseKey(key) || text === this.readText(key)) return;
    if ((decodeRecord(text)?.changed ?? 0) <= (this.readRecord(key)?.changed ?? 0)) return;
    this.#setText(key, text);
    this.onChange(key);
  }

  /**
   * Return the keys of the stored reviews of one recording, or of all.
   * @param {string} [recordingId]
   */
  listKeys(recordingId) {
    const stored = this.#access((backend) =>
      Array.from({ length: backend.length }, (_, index) => backend.key(index) ?? ""),
    );
    return [...new Set([...(stored ?? []), ...this.#unstored.keys()])]
      .filter((key) => !recordingId || key.includes(recordingId))
      .flatMap((key) => parseKey(key) ?? []);
  }
}

// Decodes a face's embedded clips (see clip_encoder.py) on demand, so that every frame is exact.

import { findNearestIndex } from "#scripts/model/series.js";

/** @import { Face } from "#scripts/model/face.js" */

const MAX_CACHED_CLIPS = 16; // about 7 MB a clip
const POLL_INTERVAL_MS = 20;

export class ClipDecoder {
  isSupported = "VideoDecoder" in window;
  /** @type {Map<number, ImageBitmap[]>} By clip index, least recently used first. */
  #cache = new Map();
  #isBusy = false;
  /** @type {number[]} */
  #clipIndexByFrame = [];
  /** @type {number[]} */
  #firstFrames = [];

  /**
   * @param {Face} face
   * @param {string} codec
   * @param {() => void} onDecoded
   */
  constructor(face, codec, onDecoded) {
    this.face = face;
    this.codec = codec;
    this.onDecoded = onDecoded;
    for (const [clipIndex, length] of face.data.clipLengths.entries()) {
      this.#firstFrames.push(this.#clipIndexByFrame.length);
      this.#clipIndexByFrame.push(...Array(length).fill(clipIndex));
    }
  }

  /**
   * Return the image nearest to `time`: null where there is none, and undefined until it is decoded.
   * @param {number} time
   */
  getImage(time) {
    const { clipTimes } = this.face.series;
    const frame = findNearestIndex(clipTimes, time);
    if (!this.isSupported || !(Math.abs(clipTimes[frame] - time) < 2 * this.face.summary.frameInterval))
      return null;
    const clipIndex = this.#clipIndexByFrame[frame];
    const images = this.#cache.get(clipIndex);
    if (!images) {
      // There is no queue: the redraw after a decode asks for whatever is still needed.
      if (!this.#isBusy) this.#loadClip(clipIndex);
      return undefined;
    }
    this.#cache.delete(clipIndex);
    this.#cache.set(clipIndex, images);
    return images[frame - this.#firstFrames[clipIndex]] ?? null;
  }

  /** @param {number} clipIndex */
  async #loadClip(clipIndex) {
    this.#isBusy = true;
    try {
      this.#cache.set(clipIndex, await this.#decodeClip(await this.#readClip(clipIndex)));
    } catch (error) {
      if (error instanceof DOMException && error.name === "NotSupportedError") this.isSupported = false;
      this.#cache.set(clipIndex, []);
    }
    if (this.#cache.size > MAX_CACHED_CLIPS) {
      const [[oldestIndex, images]] = this.#cache;
      for (const image of images) image.close();
      this.#cache.delete(oldestIndex);
    }
    this.#isBusy = false;
    this.onDecoded();
  }

  /**
   * Return a clip's bytes, after waiting for the HTML parser to pass its element.
   * @param {number} clipIndex
   */
  async #readClip(clipIndex) {
    const findElement = () => document.getElementById(`clip-${this.face.number}-${clipIndex}`);
    while (document.readyState === "loading" && !findElement()?.nextElementSibling) {
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    }
    return Uint8Array.fromBase64(findElement()?.textContent ?? "");
  }

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  async #decodeClip(bytes) {
    /** @type {VideoDecoderConfig} */
    const config = { codec: this.codec, hardwareAcceleration: "prefer-software" };
    if (!(await VideoDecoder.isConfigSupported(config)).supported)
      config.hardwareAcceleration = "no-preference";
    /** @type {Promise<ImageBitmap>[]} */
    const images = [];
    /** @type {DOMException | undefined} */
    let failure;
    const decoder = new VideoDecoder({
      output: (frame) => images.push(createImageBitmap(frame).finally(() => frame.close())),
      error: (error) => {
        failure = error;
      },
    });
    decoder.configure(config);
    const view = new DataView(bytes.buffer);
    for (let start = 0, frame = 0; start < bytes.length; frame++) {
      const end = start + 4 + view.getUint32(start);
      const data = bytes.subarray(start + 4, end);
      decoder.decode(
        new EncodedVideoChunk({ type: frame ? "delta" : "key", timestamp: frame * 33333, data }),
      );
      start = end;
    }
    await decoder.flush().catch((error) => Promise.reject(failure ?? error));
    decoder.close();
    return Promise.all(images);
  }
}

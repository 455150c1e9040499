// The full video, which follows the playhead and marks each face. It is linked, not embedded.

import { TIME_TOLERANCE } from "#scripts/model/intervals.js";
import { createElement, getButton, getElement, setPressed } from "#scripts/view/dom.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { PageData } from "#scripts/model/types.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

const MAX_DRIFT = 0.25; // seconds of video, before it is sought again
const MAX_STALE_TIME = 0.6; // seconds between the frame shown and the playhead, before the video is hidden
const PLAYBACK_RATE_RANGE = [1 / 16, 16]; // browsers throw outside it

export class VideoPanel {
  #panel = getElement("#video-panel");
  #video = getElement("#video-panel video", HTMLVideoElement);
  /** @type {number | null} The time last sought while paused. */
  #soughtTime = null;
  /** The time of the frame that the element shows, which lags `currentTime` during a seek. */
  #shownTime = 0;

  /**
   * @param {Editor} editor
   * @param {NonNullable<PageData["video"]>} source
   * @param {Dispatch} dispatch
   */
  constructor(editor, source, dispatch) {
    this.editor = editor;
    this.source = source;
    const video = this.#video;
    const input = getElement("#video-panel input", HTMLInputElement);
    const urls = [...new Set(source.urls.map((url) => new URL(url, location.href).href))];
    /** @param {string} [url] */
    const openVideo = (url) => {
      this.#panel.classList.toggle("unplayable", !url);
      this.#soughtTime = null;
      if (url) video.src = url;
    };
    video.onerror = () => openVideo(urls.shift());
    // A file whose video codec is unknown loads as sound only.
    video.onloadedmetadata = () => (video.videoWidth ? this.followPlayhead() : openVideo());
    video.onseeked = () => this.followPlayhead();
    input.onchange = () => input.files?.length && openVideo(URL.createObjectURL(input.files[0]));
    getButton("locate").onclick = () => input.click();
    getButton("sound").onclick = () => {
      video.muted = !video.muted;
      setPressed(getButton("sound"), !video.muted);
    };
    this.markers = editor.faces.map((face) => {
      const onclick = () => dispatch(() => editor.setLane(face, editor.action));
      const label = createElement("span", {}, `Face ${face.number}`);
      return createElement("button", { className: "face-marker", hidden: true, onclick }, label);
    });
    getElement("#face-markers").append(...this.markers);
    // Decoding the video would slow the parsing of the page's clips.
    if (document.readyState === "complete") openVideo(urls.shift());
    else addEventListener("load", () => openVideo(urls.shift()));
  }

  /** Seek, play or pause the video to match the playhead. */
  followPlayhead() {
    const video = this.#video;
    const { playback } = this.editor;
    const { start, timeScale } = this.source;
    if (!video.videoWidth) return;
    // Slightly into the frame, so that rounding never shows the one before.
    const time = Math.min(video.duration, start + playback.time * timeScale + 2 * TIME_TOLERANCE);
    const shouldPlay = playback.isRunning && time < video.duration;
    const [minRate, maxRate] = PLAYBACK_RATE_RANGE;
    video.playbackRate = Math.max(minRate, Math.min(maxRate, playback.speed * timeScale));
    if (!shouldPlay) video.pause();
    if (!video.seeking) {
      this.#shownTime = video.currentTime;
      const needsSeek = shouldPlay
        ? Math.abs(video.currentTime - time) > MAX_DRIFT
        : time !== this.#soughtTime;
      if (needsSeek) video.currentTime = time;
      else if (shouldPlay && video.paused && !video.ended) video.play().catch(() => {}); // a pause may abort it
      this.#soughtTime = shouldPlay ? null : time;
    }
    this.#panel.classList.toggle("stale", Math.abs(this.#shownTime - time) > MAX_STALE_TIME * timeScale);
    this.#drawMarkers((this.#shownTime - start) / timeScale);
  }

  /** @param {number} time Of the frame shown. */
  #drawMarkers(time) {
    const { videoWidth, videoHeight } = this.#video;
    this.#panel.style.setProperty("--aspect", String(videoWidth / videoHeight));
    for (const [index, face] of this.editor.faces.entries()) {
      const marker = this.markers[index];
      const box = face.getBox(time);
      marker.hidden = !box;
      setPressed(marker, face === this.editor.face);
      const [left, top, width, height] = (box ?? []).map((fraction) => `${100 * fraction}%`);
      if (box) Object.assign(marker.style, { left, top, width, height });
    }
  }
}

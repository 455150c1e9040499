// The playhead, and the modes in which it moves.

import { getMarkTime, getNeutralMark } from "#scripts/model/annotation.js";
import { clamp } from "#scripts/model/intervals.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Span } from "#scripts/model/types.js" */

/**
 * `loop` repeats the selection, `flip` alternates its neutral frame and its apex, and `continuous` plays the
 * recording.
 * @typedef {"paused" | "loop" | "flip" | "continuous"} Mode
 */

const SPEEDS = [1, 0.5, 0.25, 0.1];
const FLIP_INTERVAL_MS = 400;
const MAX_TICK = 0.25; // seconds. A hidden tab gets no animation frames, and must not skip what nobody saw.

export class Playback {
  /** @type {Mode} */
  mode = "paused";
  speed = SPEEDS[0];
  /** The time of the frame that is shown. */
  time = 0;
  #exactTime = 0;
  /** @type {number | null} */
  #lastTick = null;

  /**
   * @param {Editor} editor
   * @param {number} loopMargin Seconds that the loop shows on each side of the selection.
   */
  constructor(editor, loopMargin) {
    this.editor = editor;
    this.loopMargin = loopMargin;
    this.summary = editor.review.summary;
    this.seek(this.summary.start);
  }

  get isRunning() {
    return this.mode === "loop" || this.mode === "continuous";
  }

  /** @returns {Span | undefined} */
  get loopSpan() {
    const { selected } = this.editor;
    const { start, end } = this.summary;
    if (!selected) return undefined;
    return [
      Math.max(start, selected.onset_s - this.loopMargin),
      Math.min(end, selected.offset_s + this.loopMargin),
    ];
  }

  /** @param {number} time */
  isInLoop(time) {
    const { loopSpan } = this;
    const { frameInterval } = this.summary;
    return (
      loopSpan !== undefined && loopSpan[0] - frameInterval <= time && time <= loopSpan[1] + frameInterval
    );
  }

  /**
   * @param {number} time
   * @param {Mode} mode
   */
  seek(time, mode = "paused") {
    this.#exactTime = clamp(time, this.summary.start, this.summary.end);
    this.time = this.#exactTime;
    this.mode = mode;
    this.#lastTick = null;
  }

  /** @param {Mode} mode */
  toggleMode(mode) {
    const isRestart = mode === "continuous" && this.time >= this.summary.end;
    this.seek(isRestart ? 0 : this.time, this.mode === mode ? "paused" : mode);
  }

  /** Pause, or else play: the loop if the playhead is in it and watched time is not being recorded. */
  togglePlay() {
    if (this.mode !== "paused") this.seek(this.time);
    else this.toggleMode(this.isInLoop(this.time) && !this.editor.isWatching ? "loop" : "continuous");
  }

  cycleSpeed() {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
  }

  /** Keep the time until the next call of `advance`, as when the frame has not been decoded yet. */
  stall() {
    this.#lastTick = null;
  }

  /** @param {number} now The time of the animation frame, in milliseconds. */
  advance(now) {
    const { selected, face } = this.editor;
    const { loopSpan, time: previousTime } = this;
    if (!selected && this.mode !== "continuous") this.mode = "paused";
    const elapsed = Math.min(MAX_TICK, (now - (this.#lastTick ?? now)) / 1000);
    this.#lastTick = now;
    if (this.mode === "flip" && selected) {
      const mark = Math.floor(now / FLIP_INTERVAL_MS) % 2 ? "apex_s" : getNeutralMark(selected);
      this.#exactTime = face.snapToFrame(getMarkTime(selected, mark));
      this.time = this.#exactTime;
    } else if (this.mode === "loop" && loopSpan) {
      this.#exactTime += elapsed * this.speed;
      if (this.#exactTime > loopSpan[1]) this.#exactTime = loopSpan[0];
      this.time = face.snapToFrame(this.#exactTime);
    } else if (this.mode === "continuous") {
      this.#exactTime += elapsed * this.speed;
      if (this.#exactTime >= this.summary.end) this.seek(this.summary.end);
      else this.time = face.snapToFrame(this.#exactTime);
      this.editor.recordWatchedTime(previousTime, this.time);
    }
  }
}

// The timeline's zoom and playhead, and what the pointer does on it.

import { getMarkTime, MARKS, moveMark } from "#scripts/model/annotation.js";
import { setMark } from "#scripts/model/edits.js";
import { formatTime } from "#scripts/model/format.js";
import { clamp, getDuration } from "#scripts/model/intervals.js";
import { createElement, getButton, getElement, setPressed, setText } from "#scripts/view/dom.js";
import { Lanes } from "#scripts/view/lanes.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation, Span } from "#scripts/model/types.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

const MIN_VIEW_DURATION = 0.5; // seconds
const INITIAL_VIEW_DURATION = 40;
const HANDLE_RADIUS = 6; // pixels
const MAX_WATCHED_BUTTONS = 8;

/**
 * Return the pointer's position within its target, from 0 to 1 on each axis.
 * @param {MouseEvent} event
 */
function getPointerFraction({ clientX, clientY, target }) {
  const { left, top, width, height } = /** @type {Element} */ (target).getBoundingClientRect();
  return { x: clamp((clientX - left) / width, 0, 1), y: (clientY - top) / height };
}

export class Timeline {
  /** @type {Span} */
  #view = [0, 0];
  #eventCanvas = getElement("#event-canvas");
  /** @type {Annotation | undefined} The selection as it would be if the dragged mark were dropped. */
  #dragPreview;
  /** @type {string | undefined} The selection that the view last scrolled to. */
  #followedId;
  #drawnTime = 0;

  /**
   * @param {Editor} editor
   * @param {Dispatch} dispatch
   */
  constructor(editor, dispatch) {
    const { start, end } = editor.review.summary;
    this.editor = editor;
    this.dispatch = dispatch;
    this.lanes = new Lanes(editor, dispatch);
    this.#setView(start, INITIAL_VIEW_DURATION);
    for (const canvas of [this.#eventCanvas, getElement("#action-canvas")]) {
      canvas.onpointerdown = (event) => this.#handlePointerDown(event);
      canvas.onpointermove = (event) =>
        canvas.classList.toggle("over-handle", Boolean(this.#findHandle(event)));
      canvas.ondblclick = (event) => dispatch(() => this.#selectAtPointer(event));
      canvas.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    }
    getElement("#overview").onpointerdown = (event) =>
      this.#startDrag(event, (move) => {
        const center = start + getPointerFraction(move).x * (end - start);
        this.#setView(center - this.#viewDuration / 2, this.#viewDuration);
      });
  }

  get #viewDuration() {
    return this.#view[1] - this.#view[0];
  }

  get #secondsPerPixel() {
    return this.#viewDuration / this.#eventCanvas.clientWidth;
  }

  /**
   * @param {number} factor Above 1 to zoom out.
   * @param {number} pivot The time that keeps its position.
   */
  zoom(factor, pivot = clamp(this.editor.playback.time, ...this.#view)) {
    const { start, end } = this.editor.review.summary;
    const duration = clamp(this.#viewDuration * factor, MIN_VIEW_DURATION, end - start);
    this.#setView(pivot - ((pivot - this.#view[0]) * duration) / this.#viewDuration, duration);
  }

  /**
   * @param {number} viewStart
   * @param {number} duration
   */
  #setView(viewStart, duration) {
    const { start, end } = this.editor.review.summary;
    const first = clamp(viewStart, start, end - duration);
    this.#view = [first, Math.min(end, first + duration)];
  }

  /** @param {MouseEvent} event */
  #getPointerTime(event) {
    return this.#view[0] + getPointerFraction(event).x * this.#viewDuration;
  }

  /**
   * Return the selection's mark under the pointer, if there is one.
   * @param {MouseEvent} event
   */
  #findHandle(event) {
    const { selected } = this.editor;
    const radius = HANDLE_RADIUS * this.#secondsPerPixel;
    if (!selected || getDuration(selected) < 2 * radius) return undefined;
    const distances = MARKS.map((mark) =>
      Math.abs(getMarkTime(selected, mark) - this.#getPointerTime(event)),
    );
    const minDistance = Math.min(...distances);
    return minDistance < radius ? MARKS[distances.indexOf(minDistance)] : undefined;
  }

  /**
   * @param {PointerEvent} event
   * @param {(move: PointerEvent) => void} handleMove Called with `event` too.
   */
  #startDrag(event, handleMove, handleRelease = () => {}) {
    const target = /** @type {HTMLElement} */ (event.target);
    const controller = new AbortController();
    const options = { signal: controller.signal };
    const finishDrag = () => {
      controller.abort();
      this.dispatch(handleRelease);
    };
    target.setPointerCapture(event.pointerId);
    target.addEventListener("pointermove", (move) => this.dispatch(() => handleMove(move)), options);
    target.addEventListener("lostpointercapture", finishDrag, options);
    this.dispatch(() => handleMove(event));
  }

  /**
   * Drag a mark, or else move the playhead. The selection stays, so that a mark can be set anywhere.
   * @param {PointerEvent} event
   */
  #handlePointerDown(event) {
    const { editor } = this;
    const mark = this.#findHandle(event);
    /** @param {PointerEvent} move */
    const seekToPointer = (move) => editor.playback.seek(editor.face.snapToFrame(this.#getPointerTime(move)));
    if (!mark) return this.#startDrag(event, seekToPointer);
    /** @param {PointerEvent} move */
    const previewMark = (move) => {
      if (!this.#dragPreview && Math.abs(move.clientX - event.clientX) < 2) return editor.showMark(mark);
      seekToPointer(move);
      this.#dragPreview = moveMark(editor.requireSelection(), mark, editor.playback.time);
    };
    this.#startDrag(event, previewMark, () => {
      const preview = this.#dragPreview;
      this.#dragPreview = undefined;
      if (preview) setMark(editor, mark, getMarkTime(preview, mark));
    });
  }

  /** @param {MouseEvent} event */
  #selectAtPointer(event) {
    const { face, review } = this.editor;
    const action =
      event.target === this.#eventCanvas ? "" : this.lanes.getActionAt(getPointerFraction(event).y);
    const [time, margin] = [this.#getPointerTime(event), 2 * this.#secondsPerPixel];
    const annotation = review
      .getLane(face.number, action ?? this.editor.action)
      .findLast(
        (other) =>
          review.isVisible(other) && other.onset_s - margin <= time && time <= other.offset_s + margin,
      );
    if (!annotation) return;
    this.#followedId = annotation.id;
    this.editor.select(annotation);
  }

  /**
   * Pan with a sideways wheel, and zoom with a vertical one unless there is something to scroll.
   * @param {WheelEvent} event
   */
  #handleWheel(event) {
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const { scrollHeight, clientHeight } = getElement("#chart");
    const canScroll =
      document.documentElement.scrollHeight > innerHeight ||
      (event.target !== this.#eventCanvas && scrollHeight > clientHeight);
    if (canScroll && !isSideways && !event.ctrlKey) return;
    event.preventDefault();
    const shift = (event.deltaX || event.deltaY) * this.#secondsPerPixel;
    const factor = Math.exp(clamp(event.deltaY * (event.ctrlKey ? 0.01 : 0.002), -0.4, 0.4));
    this.dispatch(() =>
      isSideways
        ? this.#setView(this.#view[0] + shift, this.#viewDuration)
        : this.zoom(factor, this.#getPointerTime(event)),
    );
  }

  /** Draw everything, after a command. */
  draw() {
    const { selected, isWatching, playback } = this.editor;
    if (
      selected &&
      selected.id !== this.#followedId &&
      (selected.onset_s < this.#view[0] || selected.offset_s > this.#view[1])
    ) {
      const duration = Math.max(this.#viewDuration, 1.5 * getDuration(selected));
      this.#setView(selected.onset_s - duration / 6, duration);
    }
    this.#followedId = selected?.id;
    setPressed(getButton("continuous"), playback.mode === "continuous");
    setPressed(getButton("watch"), isWatching);
    this.#followPlayhead();
    this.#drawWatchedButtons();
    this.lanes.drawLegend();
    this.lanes.draw(this.#view, this.#dragPreview ?? selected);
    this.#positionPlayhead();
  }

  /** Draw what depends on the playhead. */
  drawPlayhead() {
    const { selected, isWatching } = this.editor;
    if (this.#followPlayhead()) this.lanes.draw(this.#view, selected);
    else if (isWatching) this.lanes.drawEvents(this.#view, selected);
    this.#positionPlayhead();
  }

  /** Scroll to a playhead that has just left the view, and return whether it had. */
  #followPlayhead() {
    const { time, mode } = this.editor.playback;
    const hasLeft = time !== this.#drawnTime && (time < this.#view[0] || time > this.#view[1]);
    const shouldFollow = hasLeft && (mode === "continuous" || mode === "paused");
    if (shouldFollow) this.#setView(time - this.#viewDuration / 6, this.#viewDuration);
    this.#drawnTime = time;
    return shouldFollow;
  }

  #positionPlayhead() {
    const { time } = this.editor.playback;
    const x = (time - this.#view[0]) / this.#secondsPerPixel;
    Object.assign(getElement("#playhead"), {
      hidden: x < 0 || time > this.#view[1],
    }).style.transform = `translateX(${x}px)`;
    setText("#now", formatTime(time));
  }

  #drawWatchedButtons() {
    const [start, end] = this.#view;
    const spans = this.editor.watched.filter(({ onset_s, offset_s }) => offset_s > start && onset_s < end);
    const buttons = spans.slice(0, MAX_WATCHED_BUTTONS).map((span) => {
      const onclick = () => this.dispatch(() => this.editor.removeWatchedSpan(span));
      const text = `${formatTime(span.onset_s, 1)}–${formatTime(span.offset_s, 1)} ✕`;
      return createElement(
        "button",
        { className: "badge accepted", title: "Watched. Click to remove.", onclick },
        text,
      );
    });
    getElement("#watched").replaceChildren(...buttons);
  }
}

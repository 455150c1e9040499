// The aligned face: large at the playhead, and small at the selection's onset, apex and offset.

import { getMarkTime, MARKS } from "#scripts/model/annotation.js";
import { DEFAULT_POSITIONS } from "#scripts/model/face.js";
import { TIME_TOLERANCE } from "#scripts/model/intervals.js";
import { ClipDecoder } from "#scripts/view/clip_decoder.js";
import { getButton, getElement, setPressed, setText } from "#scripts/view/dom.js";
import { drawArrows, drawDiagram, resetFaceCanvas } from "#scripts/view/drawing.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation, PageData } from "#scripts/model/types.js" */

const PREFETCH_TIME = 1; // seconds ahead of the playhead

export class Stage {
  /** Whether the frame at the playhead is still being decoded. */
  isPending = false;
  #showsArrows = true;

  /**
   * @param {Editor} editor
   * @param {PageData["clipFormat"]} clipFormat
   * @param {() => void} requestRedraw
   */
  constructor(editor, { box, codec }, requestRedraw) {
    this.editor = editor;
    this.box = box;
    this.decoders = editor.faces.map((face) => new ClipDecoder(face, codec, requestRedraw));
  }

  get #decoder() {
    return this.decoders[this.editor.faces.indexOf(this.editor.face)];
  }

  toggleArrows() {
    this.#showsArrows = !this.#showsArrows;
  }

  /** Draw everything, after a command. */
  draw() {
    const { selected, visible, playback } = this.editor;
    setText('[data-command="play"]', playback.mode === "paused" ? "Play" : "Pause");
    setText('[data-command="speed"]', `${playback.speed}×`);
    setPressed(getButton("flip"), playback.mode === "flip");
    setPressed(getButton("arrows"), this.#showsArrows);
    this.drawPlayhead();
    if (!selected) return;
    for (const mark of MARKS) {
      this.#drawFace(
        getElement(`[data-mark="${mark}"] canvas`, HTMLCanvasElement),
        getMarkTime(selected, mark),
      );
    }
    // Prefetch the next annotation, so that judging this one does not end on blank images.
    const next = visible.at(visible.indexOf(selected) + 1);
    if (!next) return;
    const times = [next.onset_s - playback.loopMargin, ...MARKS.map((mark) => getMarkTime(next, mark))];
    for (const time of times) this.#decoder.getImage(time);
  }

  /** Draw what depends on the playhead. */
  drawPlayhead() {
    const { face, selected, playback } = this.editor;
    const { time } = playback;
    const { context, image } = this.#drawFace(getElement("#loop", HTMLCanvasElement), time);
    this.isPending = image === undefined;
    if (playback.isRunning) this.#decoder.getImage(time + PREFETCH_TIME);
    const annotation = !this.isPending && playback.isInLoop(time) ? selected : undefined;
    const movement = annotation && this.#showsArrows ? face.computeMovement(annotation) : undefined;
    if (movement)
      drawArrows(
        context,
        image ? face.getRegionPositions(movement.neutralTime) : DEFAULT_POSITIONS,
        movement,
      );
    setText("#gain", movement?.regions.length ? `arrows ×${movement.gain}` : "");
    setText("#phase", annotation ? this.#describePhase(annotation, time) : "");
    const gap = face.findGap(time);
    setText("#remark", gap ? `Not observed: ${gap.reason}` : image ? "" : this.#explainMissingImage());
  }

  /**
   * @param {Annotation} annotation
   * @param {number} time
   */
  #describePhase(annotation, time) {
    const { face } = this.editor;
    const mark = [MARKS[1], ...MARKS].find((name) => {
      const markTime = annotation[name];
      return (
        markTime !== null && Math.abs(face.snapToFrame(markTime) - face.snapToFrame(time)) < TIME_TOLERANCE
      );
    });
    if (mark) return mark.replace("_s", "");
    return time < annotation.onset_s ? "before" : time > annotation.offset_s ? "after" : "during";
  }

  #explainMissingImage() {
    if (this.isPending) return "Loading…";
    if (!this.editor.face.data.clipLengths.length) return "A diagram of the measured movement";
    if (!this.#decoder.isSupported) return "This browser cannot decode the clips, so this is a diagram";
    return "The page has no clip of this span, so this is a diagram";
  }

  /**
   * Draw the face at `time`. The canvas stays blank while the image is being decoded, so that it never shows
   * another annotation or another person.
   * @param {HTMLCanvasElement} canvas
   * @param {number} time
   */
  #drawFace(canvas, time) {
    const { face, selected, playback } = this.editor;
    const image = this.#decoder.getImage(time);
    const context = resetFaceCanvas(canvas, this.box);
    if (image) {
      context.drawImage(image, ...this.box);
    } else if (image === null && !face.findGap(time)) {
      const { neutralTime, gain } =
        selected && playback.isInLoop(time)
          ? face.computeMovement(selected)
          : { neutralTime: time - 1, gain: 3 };
      drawDiagram(context, face.computeDisplacements(neutralTime, time), Math.max(1, gain / 2));
    }
    if (image === undefined) delete canvas.dataset.time;
    else canvas.dataset.time = time.toFixed(3);
    return { context, image };
  }
}

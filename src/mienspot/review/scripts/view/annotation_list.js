// The list of a lane's annotations, with the choice of face, lane and threshold. Only rows in view exist.

import { STATUS_SYMBOLS } from "#scripts/model/annotation.js";
import { formatLane, formatTime } from "#scripts/model/format.js";
import { clamp, getDuration } from "#scripts/model/intervals.js";
import { createElement, getButton, getElement, getElements, setPressed, setText } from "#scripts/view/dom.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation } from "#scripts/model/types.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

const ROW_HEIGHT = 30; // pixels
const OVERSCAN_ROWS = 4;

export class AnnotationList {
  #list = getElement("#list");
  #slider = getElement("#threshold", HTMLInputElement);
  #laneSelect = getElement("#lane", HTMLSelectElement);
  /** @type {Annotation[]} */
  #annotations = [];
  /** The selection and index that the list last scrolled to. */
  #scrollTarget = "";

  /**
   * @param {Editor} editor
   * @param {boolean} isComparison A comparison has no threshold.
   * @param {Dispatch} dispatch
   */
  constructor(editor, isComparison, dispatch) {
    const { review, faces } = editor;
    this.editor = editor;
    this.isComparison = isComparison;
    this.#list.onscroll = () => this.#drawRows();
    this.#list.onpointerup = ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-id]");
      const annotation = review.getAnnotation(row?.getAttribute("data-id") ?? "");
      if (annotation) dispatch(() => editor.select(annotation));
    };
    const slider = this.#slider;
    const minScore = review.proposals.reduce(
      (low, { score }) => Math.min(low, score ?? 1),
      review.summary.threshold,
    );
    slider.min = String(Math.floor(minScore * 20) / 20);
    slider.oninput = () => dispatch(() => Object.assign(review, { threshold: slider.valueAsNumber }));
    slider.onpointerup = () => slider.blur(); // the arrow keys step frames again
    this.#laneSelect.onchange = () => {
      dispatch(() => editor.setLane(editor.face, this.#laneSelect.value));
      this.#laneSelect.blur();
    };
    for (const face of faces) {
      const onclick = () => dispatch(() => editor.setLane(face, editor.action));
      getElement("#faces").append(createElement("button", { onclick }, `Face ${face.number}`));
    }
    getElement("#faces").hidden = faces.length === 1;
  }

  draw() {
    const { faces, face, action, actions, review, selected, lane, visible } = this.editor;
    this.#annotations = visible;
    for (const [index, tab] of getElements("#faces button").entries()) setPressed(tab, faces[index] === face);
    if ([...this.#laneSelect.options].map(({ value }) => value).join() !== actions.join()) {
      this.#laneSelect.replaceChildren(...actions.map((name) => new Option(formatLane(name), name)));
    }
    this.#laneSelect.value = action;
    this.#laneSelect.hidden = actions.length === 1;
    getElement("#threshold-row").hidden = this.isComparison || Boolean(action);
    getButton("acceptLane").hidden = !action;
    this.#slider.valueAsNumber = review.threshold;
    setText("#threshold-value", review.threshold.toFixed(2));
    const hiddenCount = lane.length - visible.length;
    setText("#list-count", `${visible.length} shown${hiddenCount ? `, ${hiddenCount} weaker` : ""}`);
    getElement("#rows").style.height = `${visible.length * ROW_HEIGHT}px`;
    const index = selected ? visible.indexOf(selected) : -1;
    if (index >= 0 && this.#scrollTarget !== `${selected?.id} ${index}`) {
      const { scrollTop, clientHeight } = this.#list;
      this.#list.scrollTop = clamp(
        scrollTop,
        (index + 2) * ROW_HEIGHT - clientHeight,
        (index - 1) * ROW_HEIGHT,
      );
      this.#scrollTarget = `${selected?.id} ${index}`;
    }
    this.#drawRows();
  }

  #drawRows() {
    const { scrollTop, clientHeight } = this.#list;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - OVERSCAN_ROWS);
    const annotations = this.#annotations.slice(
      first,
      (scrollTop + clientHeight) / ROW_HEIGHT + OVERSCAN_ROWS,
    );
    getElement("#rows").replaceChildren(
      ...annotations.map((annotation, index) => this.#createRow(annotation, first + index)),
    );
  }

  /**
   * @param {Annotation} annotation
   * @param {number} index
   */
  #createRow(annotation, index) {
    const { id, status, kind, action_units, side, score, peak } = annotation;
    const figure =
      score?.toFixed(2) ?? (this.editor.review.getProposal(id) ? (peak?.toFixed(1) ?? "") : "added");
    const row = createElement(
      "div",
      { className: status, role: "option", ariaSelected: String(id === this.editor.selected?.id) },
      createElement("span", { className: "symbol", title: status }, STATUS_SYMBOLS[status]),
      createElement("span", {}, formatTime(annotation.onset_s)),
      createElement("span", { className: "muted" }, kind || `${getDuration(annotation).toFixed(1)} s`),
      createElement("span", { title: action_units }, annotation.action ? side : action_units),
      createElement("span", { className: "muted" }, figure),
    );
    Object.assign(row.style, { top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
    row.dataset.id = id;
    return row;
  }
}

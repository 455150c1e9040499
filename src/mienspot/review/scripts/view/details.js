// The selected annotation in words and numbers, with the controls that change it.

import { getNeutralMark, getNoun, MARKS, STATUS_SYMBOLS } from "#scripts/model/annotation.js";
import { listDifferences } from "#scripts/model/comparison.js";
import { correctAnnotation, nudgeMark, setActionUnits } from "#scripts/model/edits.js";
import { UserError } from "#scripts/model/errors.js";
import { checkActionUnits, parseActionUnits } from "#scripts/model/facs.js";
import { formatLane, formatTime } from "#scripts/model/format.js";
import { getDuration } from "#scripts/model/intervals.js";
import {
  createElement,
  getButton,
  getElement,
  getElements,
  reportErrors,
  setPressed,
  setText,
} from "#scripts/view/dom.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Annotation, PageData } from "#scripts/model/types.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

const DIRECTION_ARROWS = [..."→↘↓↙←↖↑↗"];
const MAX_LISTED_REGIONS = 5;
/** @type {Record<string, string>} */
const CUT_DESCRIPTIONS = {
  start: "its start was not seen",
  end: "its end was not seen",
  both: "neither end was seen",
};

/** @type {(heading: string, ...texts: string[]) => HTMLElement} */
const createListItem = (heading, ...texts) =>
  createElement(
    "li",
    {},
    createElement("b", {}, heading),
    ...texts.map((text) => createElement("span", {}, text)),
  );

/** @param {Annotation | null} version */
function describeVersion(version) {
  if (!version) return "nothing here";
  if (version.status !== "accepted") return `${STATUS_SYMBOLS[version.status]} ${version.status}`;
  const times = `${formatTime(version.onset_s)}–${formatTime(version.offset_s)}`;
  const apex = version.apex_s === null ? "" : `apex ${formatTime(version.apex_s)}`;
  return [version.action_units, times, version.kind, version.side, apex].filter(Boolean).join(" · ");
}

export class Details {
  #unitsInput = getElement("#units", HTMLInputElement);
  #sideSelect = getElement("#side", HTMLSelectElement);
  /** The id of the event whose AUs are in the input. */
  #typedId = "";

  /**
   * @param {Editor} editor
   * @param {PageData} page
   * @param {Dispatch} dispatch
   */
  constructor(editor, page, dispatch) {
    this.editor = editor;
    this.page = page;
    for (const mark of MARKS) {
      for (const button of getElements(`[data-mark="${mark}"] [data-nudge]`)) {
        button.onclick = () => dispatch(() => nudgeMark(editor, Number(button.dataset.nudge), mark));
      }
    }
    for (const button of getElements("[data-kind]")) {
      button.onclick = () => dispatch(() => correctAnnotation(editor, { kind: button.dataset.kind }));
    }
    this.#sideSelect.onchange = () => {
      dispatch(() => correctAnnotation(editor, { side: this.#sideSelect.value }));
      this.#sideSelect.blur();
    };
    const input = this.#unitsInput;
    const commitUnits = () => {
      const annotation = editor.review.getAnnotation(this.#typedId);
      if (annotation) dispatch(() => setActionUnits(editor, annotation, input.value.trim()));
    };
    input.onfocus = () => editor.selected && this.#showUnits(editor.selected);
    input.onblur = commitUnits;
    addEventListener("pagehide", () => document.activeElement === input && commitUnits());
    input.onkeydown = ({ key }) =>
      reportErrors(() => {
        const stored = editor.review.getAnnotation(this.#typedId)?.action_units ?? "";
        if (key === "Escape") input.value = stored;
        if (key === "Enter" && input.value !== stored) checkActionUnits(input.value);
        if (key === "Escape" || key === "Enter") input.blur();
      });
  }

  /** @param {Annotation} annotation */
  #showUnits(annotation) {
    this.#typedId = annotation.id;
    this.#unitsInput.value = annotation.action_units;
  }

  focusUnits() {
    if (this.editor.requireSelection().action)
      throw new UserError("Only events have a list of action units.");
    this.draw(); // the input is hidden until the selection has been drawn
    this.#unitsInput.focus();
    this.#unitsInput.select();
  }

  draw() {
    const { selected, lane, visible, mark, action, face, faces, review } = this.editor;
    const noun = getNoun(this.editor);
    getElement("#annotation").hidden = !selected;
    getElement("#evidence").hidden = !selected;
    getElement("#nothing").hidden = Boolean(selected);
    for (const command of ["split", "merge", "delete"]) getButton(command).disabled = !selected;
    getButton("revert").disabled = !(
      selected &&
      review.getProposal(selected.id) &&
      selected.id in review.state.edits
    );
    if (!selected) {
      const advice = lane.length ? "Lower the threshold to see weaker candidates, or play" : "Play";
      setText("#nothing", `No ${noun}s to review. ${advice} the recording, and press + where you see one.`);
      return;
    }
    const scope = [faces.length > 1 && `Face ${face.number}`, action && formatLane(action)].filter(Boolean);
    const position = `${visible.indexOf(selected) + 1} of ${visible.length}`;
    setText("#title", scope.length ? `${scope.join(", ")}: ${position}` : `Event ${position}`);
    Object.assign(getElement("#status"), {
      textContent: selected.status,
      className: `badge ${selected.status}`,
    });
    for (const name of MARKS) {
      const time = selected[name];
      setText(`[data-mark="${name}"] time`, time === null ? "none" : formatTime(time));
      setPressed(getElement(`[data-mark="${name}"] .still`), name === mark);
    }
    getElement("#event-fields").hidden = Boolean(action);
    for (const button of getElements("[data-kind]"))
      setPressed(button, button.dataset.kind === selected.kind);
    this.#sideSelect.value = selected.side;
    setPressed(getButton("accept"), selected.status === "accepted");
    setPressed(getButton("reject"), selected.status === "rejected");
    if (document.activeElement !== this.#unitsInput) this.#showUnits(selected);
    this.#drawFacts(selected);
    this.#drawEvidence(selected);
  }

  /** @param {Annotation} annotation */
  #drawFacts(annotation) {
    const { review } = this.editor;
    const proposal = review.getProposal(annotation.id);
    const versions = proposal?.versions;
    const differences = versions && listDifferences(versions, review.summary.frameInterval);
    const facts = [
      differences && (differences.length ? `Differs: ${differences.join(", ")}` : "The coders agree"),
      `${getDuration(annotation).toFixed(2)} s`,
      annotation.score === null ? !proposal && "added" : `score ${annotation.score.toFixed(2)}`,
      proposal?.rejectionReason && `below the threshold: ${proposal.rejectionReason}`,
      annotation.peak !== null && `peak ${annotation.peak.toFixed(1)}`,
      annotation.during_speech && "during speech",
      CUT_DESCRIPTIONS[annotation.cut],
      annotation.label,
    ];
    setText("#facts", facts.filter(Boolean).join(" · "));
    getElement("#versions").hidden = !versions;
    for (const [index, version] of versions?.entries() ?? []) {
      setText(`[data-command="version${index}"] .version`, describeVersion(version));
    }
  }

  /** @param {Annotation} annotation */
  #drawEvidence(annotation) {
    const { face, review } = this.editor;
    const { unitNames, regionNames } = this.page;
    const probabilities = review.getProposal(annotation.id)?.probabilities ?? {};
    const { present, unknown } = parseActionUnits(annotation.action_units || annotation.action);
    getElement("#unit-list").replaceChildren(
      ...[...present, ...unknown].map((unit) =>
        createListItem(`AU ${unit}`, unitNames[unit] ?? "", probabilities[unit]?.toFixed(2) ?? ""),
      ),
    );
    const { assessedUnits } = face.details;
    setText(
      "#assessed",
      assessedUnits.length ? `AUs assessed: ${assessedUnits.join(", ")}. Others may be present.` : "",
    );
    setText("#neutral-mark", getNeutralMark(annotation) === "onset_s" ? "Onset" : "Offset");
    const regions = face.computeMovement(annotation).regions.slice(0, MAX_LISTED_REGIONS);
    getElement("#regions").replaceChildren(
      ...regions.map(({ region, x, y, magnitude }) => {
        const arrow = DIRECTION_ARROWS.at(Math.round(Math.atan2(y, x) / (Math.PI / 4))) ?? "";
        return createListItem(arrow, regionNames[region], (100 * magnitude).toFixed(1));
      }),
    );
  }
}

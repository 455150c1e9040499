// Every command of the review page, with its keys and its line in the help. A button names its command in
// `data-command`.

import * as edits from "#scripts/model/edits.js";
import { clamp } from "#scripts/model/intervals.js";
import { getElement } from "#scripts/view/dom.js";

/** @import { Editor } from "#scripts/model/editor.js" */
/** @import { Details } from "#scripts/view/details.js" */
/** @import { FileControls } from "#scripts/view/file_controls.js" */
/** @import { CommandGroups } from "#scripts/view/keys.js" */
/** @import { Stage } from "#scripts/view/stage.js" */
/** @import { Timeline } from "#scripts/view/timeline.js" */

const ONCE = true; // a held key or a double click does not repeat the command

/**
 * @param {{ editor: Editor, stage: Stage, details: Details, timeline: Timeline, files: FileControls }} parts
 * @param {string[]} comparedCoders Two names in a comparison, and otherwise none.
 * @returns {CommandGroups}
 */
export function createCommands({ editor, stage, details, timeline, files }, comparedCoders) {
  const { playback, review } = editor;
  const slider = getElement("#threshold", HTMLInputElement);
  /** @param {number} change */
  const changeThreshold = (change) => {
    if (comparedCoders.length) return;
    review.threshold = Number(
      clamp(review.threshold + change, Number(slider.min), Number(slider.max)).toFixed(2),
    );
  };
  /** @type {CommandGroups} */
  const groups = {
    Judge: {
      next: [["J", "↓"], "Next in the list", () => editor.selectAdjacent(1)],
      previous: [["K", "↑"], "Previous in the list", () => editor.selectAdjacent(-1)],
      unreviewed: [["N"], "Next unreviewed", () => editor.selectNextUnreviewed()],
      accept: [["A"], "Accept, and go on", () => edits.judgeAnnotation(editor, "accepted"), ONCE],
      reject: [["R"], "Reject, and go on", () => edits.judgeAnnotation(editor, "rejected"), ONCE],
      acceptLane: [["Shift+A"], "Accept the lane's other actions", () => edits.acceptLane(editor), ONCE],
      lowerThreshold: [["["], "Lower the threshold", () => changeThreshold(-0.05)],
      raiseThreshold: [["]"], "Raise the threshold", () => changeThreshold(0.05)],
      nextLane: [["L"], "Next lane", () => editor.cycleLane(1)],
      previousLane: [["Shift+L"], "Previous lane", () => editor.cycleLane(-1)],
      nextFace: [["G"], "Next face", () => editor.cycleFace()],
    },
    View: {
      play: [["Space"], "Play or pause", () => playback.togglePlay(), ONCE],
      speed: [["S"], "Slow down: 0.5×, 0.25×, 0.1×", () => playback.cycleSpeed()],
      back: [["←"], "Back a frame", () => editor.stepFrame(-1)],
      forward: [["→"], "Forward a frame", () => editor.stepFrame(1)],
      backSecond: [["Shift+←"], "Back a second", () => editor.stepSecond(-1)],
      forwardSecond: [["Shift+→"], "Forward a second", () => editor.stepSecond(1)],
      flip: [
        ["F"],
        "Flip between onset and apex",
        () => editor.requireSelection() && playback.toggleMode("flip"),
      ],
      arrows: [["V"], "Show or hide the arrows", () => stage.toggleArrows()],
    },
    "Correct the times": {
      onset: [["1"], "Choose the onset", () => editor.showMark("onset_s")],
      apex: [["2"], "Choose the apex", () => editor.showMark("apex_s")],
      offset: [["3"], "Choose the offset", () => editor.showMark("offset_s")],
      earlier: [[","], "Move it a frame earlier", () => edits.nudgeMark(editor, -1)],
      later: [["."], "Move it a frame later", () => edits.nudgeMark(editor, 1)],
      setOnset: [["I"], "Set the onset to this frame", () => edits.setMark(editor, "onset_s")],
      setApex: [["P"], "Set the apex to this frame", () => edits.setMark(editor, "apex_s")],
      setOffset: [["O"], "Set the offset to this frame", () => edits.setMark(editor, "offset_s")],
    },
    Edit: {
      kind: [["M"], "Macro or micro", () => edits.toggleKind(editor)],
      units: [["E"], "Type the action units", () => details.focusUnits()],
      side: [["H"], "Side: left, right or both", () => edits.cycleSide(editor)],
      add: [["+", "="], "Add from this frame", () => edits.addAnnotation(editor), ONCE],
      split: [["C"], "Split at this frame", () => edits.splitAtPlayhead(editor), ONCE],
      merge: [["Shift+C"], "Merge with the next", () => edits.mergeWithNext(editor), ONCE],
      delete: [["D", "Delete"], "Delete, or reject a proposal", () => edits.deleteAnnotation(editor), ONCE],
      revert: [["Shift+D"], "Revert to the proposal", () => edits.revertAnnotation(editor), ONCE],
      undo: [["U", "Ctrl+Z"], "Undo", () => editor.revealChange(review.undo())],
      redo: [["Y", "Ctrl+Shift+Z"], "Redo", () => editor.revealChange(review.redo())],
    },
    "Watch for what was missed": {
      continuous: [["T"], "Play on through the recording", () => playback.toggleMode("continuous"), ONCE],
      watch: [["W"], "Count played time as watched", () => editor.toggleWatching(), ONCE],
      watchAll: [["Shift+W"], "Mark all as watched", () => editor.markAllWatched(), ONCE],
      start: [["Home"], "Go to the start", () => playback.seek(0)],
    },
    "Timeline and files": {
      zoomIn: [["Z"], "Zoom in", () => timeline.zoom(0.5)],
      zoomOut: [["X"], "Zoom out", () => timeline.zoom(2)],
      zoomAll: [["0"], "Zoom all the way out", () => timeline.zoom(Infinity)],
      save: [["Ctrl+S"], "Save the labels", () => files.saveTable(), ONCE],
      load: [["Ctrl+O"], "Load saved labels", () => getElement("#file").click(), ONCE],
      help: [["?"], "Show these keys", () => getElement("#help", HTMLDialogElement).showModal()],
    },
  };
  comparedCoders.forEach((coder, index) => {
    const description = `Use ${coder}'s version, and go on`;
    groups.Judge[`version${index}`] = [
      [`${4 + index}`],
      description,
      () => edits.chooseVersion(editor, index),
      ONCE,
    ];
  });
  return groups;
}

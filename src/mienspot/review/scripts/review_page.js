// The review page's entry point. Every command goes through `dispatch`, which stores the review and redraws.

import { CODER_SEPARATOR } from "#scripts/model/comparison.js";
import { Editor } from "#scripts/model/editor.js";
import { Face } from "#scripts/model/face.js";
import { computeProgress, formatProgress, isComplete } from "#scripts/model/watched.js";
import { connectRelay } from "#scripts/storage/relay.js";
import { containsWork, openSession } from "#scripts/storage/session.js";
import { drawAgreement } from "#scripts/view/agreement_table.js";
import { AnnotationList } from "#scripts/view/annotation_list.js";
import { identifyCoder } from "#scripts/view/coder_dialog.js";
import { createCommands } from "#scripts/view/commands.js";
import { Details } from "#scripts/view/details.js";
import {
  getButton,
  getElement,
  getHashParameters,
  reportErrors,
  setText,
  showMessage,
  showNotice,
} from "#scripts/view/dom.js";
import { FileControls } from "#scripts/view/file_controls.js";
import { openBrowserStore } from "#scripts/view/file_transfer.js";
import { bindCommands } from "#scripts/view/keys.js";
import { Stage } from "#scripts/view/stage.js";
import { Timeline } from "#scripts/view/timeline.js";
import { VideoPanel } from "#scripts/view/video_panel.js";

/** @import { PageData } from "#scripts/model/types.js" */
/** @import { Session } from "#scripts/storage/session.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

const WATCHED_PERSIST_INTERVAL_MS = 1000;

/** @param {Session} session */
function drawHeader({ review, isUnsaved, comparedLabels }) {
  const progress = computeProgress(review, review.summary.faces);
  setText("#progress", formatProgress(progress, comparedLabels.length ? "resolved" : "reviewed"));
  getElement("#progress").classList.toggle("accepted", isComplete(progress));
  getButton("undo").disabled = !review.canUndo;
  getButton("redo").disabled = !review.canRedo;
  getButton("save").classList.toggle("unsaved", isUnsaved);
}

/**
 * @param {Session} session
 * @param {string[]} coders
 */
function setUpComparison({ comparedLabels }, coders) {
  for (const [index, coder] of coders.entries()) {
    setText(`[data-command="version${index}"] b`, coder);
    if (!containsWork(comparedLabels[index])) {
      showNotice(`missing-notice-${index}`, `This browser has no review of this recording by ${coder}.`);
    }
  }
  Object.assign(getButton("agreement"), { hidden: false }).onclick = () => {
    drawAgreement(coders, [comparedLabels]);
    getElement("#agreement-dialog", HTMLDialogElement).showModal();
  };
}

/**
 * @param {PageData} page
 * @param {Face[]} faces
 * @param {Session} session
 */
function runEditor(page, faces, session) {
  const { review, store } = session;
  const comparedCoders = session.comparedLabels.length ? review.coder.split(CODER_SEPARATOR) : [];
  const editor = new Editor(review, faces, page.clipFormat.loopMargin, showMessage);
  const { playback } = editor;
  let [needsRedraw, isFrameRequested] = [true, false];

  function requestFrame() {
    if (!isFrameRequested) requestAnimationFrame(drawFrame);
    isFrameRequested = true;
  }

  function requestRedraw() {
    needsRedraw = true;
    requestFrame();
  }

  /** @type {Dispatch} */
  function dispatch(command) {
    reportErrors(command);
    editor.repairSelection();
    session.persist();
    requestRedraw();
  }

  /** @param {number} now */
  function drawFrame(now) {
    const { time, mode } = playback;
    if (stage.isPending) playback.stall();
    playback.advance(now);
    if (needsRedraw || mode !== playback.mode) {
      drawHeader(session);
      for (const view of [list, details, stage, timeline]) view.draw();
    } else if (time !== playback.time) {
      for (const view of [stage, timeline]) view.drawPlayhead();
    }
    videoPanel?.followPlayhead();
    [needsRedraw, isFrameRequested] = [false, false];
    if (playback.mode !== "paused") requestFrame();
  }

  const files = new FileControls(session, dispatch);
  const list = new AnnotationList(editor, comparedCoders.length > 0, dispatch);
  const details = new Details(editor, page, dispatch);
  const timeline = new Timeline(editor, dispatch);
  const stage = new Stage(editor, page.clipFormat, requestRedraw);
  const videoPanel = page.video && new VideoPanel(editor, page.video, dispatch);
  bindCommands(createCommands({ editor, stage, details, timeline, files }, comparedCoders), dispatch);
  if (comparedCoders.length) setUpComparison(session, comparedCoders);

  new ResizeObserver(requestRedraw).observe(getElement("main"));
  matchMedia("(prefers-color-scheme: dark)").onchange = requestRedraw;
  store.onChange = (key) => {
    if (key === session.key && (store.readRecord(key)?.changed ?? 0) > session.changed)
      dispatch(() => session.reload());
  };
  // Watched time grows during playback, without a command.
  setInterval(
    () => editor.isWatching && playback.isRunning && dispatch(() => {}),
    WATCHED_PERSIST_INTERVAL_MS,
  );
  for (const name of ["beforeunload", "pagehide"]) addEventListener(name, () => session.persist());

  dispatch(() => {
    editor.setLane(
      faces.find(({ number }) => getHashParameters().get("face") === `${number}`) ?? faces[0],
      "",
    );
    playback.seek(editor.face.series.times[0]);
    const unreviewed = editor.visible.find(({ status }) => status === "unreviewed");
    if (unreviewed) editor.select(unreviewed);
  });
}

if (!Uint8Array.fromBase64) showNotice("browser-notice", "This browser is too old for this page. Update it.");
/** @type {PageData} */
const page = JSON.parse(getElement("#data").textContent);
const store = openBrowserStore();
const faces = Promise.all(page.faces.map((data) => Face.load(data, page.summary)));
if (page.indexUrl) await connectRelay(store, page.indexUrl, page.summary.recordingId);
const coder = await identifyCoder(store, [page.summary]);
runEditor(page, await faces, openSession(store, page.summary, coder));

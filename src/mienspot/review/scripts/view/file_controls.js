// Saving and loading a review page's labels, and importing earlier reviews.

import { STATUS_SYMBOLS } from "#scripts/model/annotation.js";
import { formatCount, formatFileName, formatTime } from "#scripts/model/format.js";
import { importLabels } from "#scripts/model/importing.js";
import { getSpan, sumDurations } from "#scripts/model/intervals.js";
import { readLabelTable } from "#scripts/tables/reader.js";
import { selectCoder, selectLabels } from "#scripts/tables/selection.js";
import { buildRows } from "#scripts/tables/writer.js";
import { getElement, showMessage, showNotice } from "#scripts/view/dom.js";
import { downloadTable, listenForFiles } from "#scripts/view/file_transfer.js";

/** @import { EarlierReview, Session } from "#scripts/storage/session.js" */
/** @import { TableFile } from "#scripts/tables/reader.js" */
/** @import { Dispatch } from "#scripts/view/keys.js" */

export class FileControls {
  /**
   * @param {Session} session
   * @param {Dispatch} dispatch
   */
  constructor(session, dispatch) {
    this.session = session;
    this.dispatch = dispatch;
    listenForFiles(getElement("#file", HTMLInputElement), document.documentElement, ([file]) =>
      dispatch(() => this.#loadTable(file)),
    );
    addEventListener("beforeunload", (event) => {
      if (session.isUnsaved && !session.store.isPersistent) event.preventDefault();
    });
    if (session.isDamaged) {
      showNotice(
        "damage-notice",
        "Your stored review of this recording is damaged. Load the labels that you saved.",
      );
    }
    for (const [index, earlier] of session.findEarlierReviews().entries()) this.#offerImport(earlier, index);
  }

  /** Download the labels. */
  saveTable() {
    const { review } = this.session;
    const { state } = review;
    const { annotations, watched } = review.getLabels();
    const counts = Object.keys(STATUS_SYMBOLS).map(
      (status) => `${annotations.filter((annotation) => annotation.status === status).length} ${status}`,
    );
    const caveat = watched.length ? "" : " No time is watched, so only judged events will count.";
    downloadTable(
      formatFileName(review.summary.name, review.coder),
      buildRows([review]),
      `${counts.join(", ")}.${caveat}`,
      () => this.dispatch(() => this.session.markSaved(state)),
    );
  }

  /** @param {TableFile} file */
  #loadTable(file) {
    const { session } = this;
    const { review } = session;
    const codings = selectCoder(readLabelTable(file), review.coder, file.name);
    const { labels, hasSameResults, isOtherVideo } = selectLabels(codings, review.summary, file.name);
    const hasEdits = Object.keys(review.state.edits).length + review.state.watched.length > 0;
    const questions = [
      isOtherVideo && `${file.name} was saved from another video of the same name. Load it anyway?`,
      session.isUnsaved &&
        hasEdits &&
        `This page has edits that are in no file. Replace them with ${file.name}?`,
    ];
    if (questions.some((question) => question && !confirm(question))) return;
    const { state, threshold } = importLabels(review, labels, { hasSameResults });
    review.commit(state, { threshold });
    session.markSaved();
    const watchedTime = formatTime(sumDurations(labels.watched.map(getSpan)), 1);
    const kept = labels.others.length
      ? ` Its ${formatCount(labels.others.length, "other row")} will be saved too.`
      : "";
    const count = formatCount(labels.annotations.length, "annotation");
    showMessage(
      `Loaded ${count} and ${watchedTime} of watched time from ${file.name}.${kept} Press U to undo.`,
    );
  }

  /**
   * @param {EarlierReview} earlier
   * @param {number} index
   */
  #offerImport(earlier, index) {
    const { state, changed } = earlier.record;
    const source = earlier.coder
      ? "You reviewed this recording on other results"
      : "This browser holds a review of this recording from mienspot 0.1.0, without a coder's name";
    const editCount = formatCount(Object.keys(state.edits).length, "edit");
    const spanCount = formatCount(state.watched.length, "watched span");
    const importReview = () => {
      const conflictCount = this.session.importEarlierReview(earlier);
      const kept = conflictCount
        ? ` ${conflictCount} that you have since judged differently stay as they are here.`
        : "";
      showMessage(`Imported ${editCount}.${kept} What only the new results propose is unreviewed.`);
    };
    showNotice(
      `earlier-notice-${index}`,
      `${source}: ${editCount} and ${spanCount}, ${new Date(changed).toLocaleString()}.`,
      {
        [earlier.coder ? "Import it" : "It is mine: import it"]: () => this.dispatch(importReview),
        "Not now": () => {},
      },
    );
  }
}

// The types that the scripts share. Times are seconds from the first frame, and intervals are half-open.
// Fields in snake case are the columns of labels.csv.

/** @typedef {[number, number]} Span */
/** @typedef {[number, number]} Point */
/** @typedef {"accepted" | "rejected" | "unreviewed"} Status */
/** @typedef {"onset_s" | "apex_s" | "offset_s"} Mark */
/** @typedef {Record<string, string | number | boolean | null | undefined>} TableRow */

/**
 * An event, or one action such as an AU activation or a blink.
 * @typedef {object} Annotation
 * @property {string} id
 * @property {number} face
 * @property {string} action `AU12`, `blink` and so on, or empty for an event. It names the lane.
 * @property {number} onset_s
 * @property {number | null} apex_s
 * @property {number} offset_s
 * @property {Status} status
 * @property {string} kind `macro` or `micro`, or empty for an action.
 * @property {boolean} isKindFixed Whether a coder chose `kind` against the duration.
 * @property {number | null} score
 * @property {string} action_units FACS text.
 * @property {string} unassessed_action_units The AUs that speech or occlusion hid from the model.
 * @property {string} side The person's own `left`, `right` or `both`, or empty where unknown.
 * @property {number | null} peak
 * @property {number | null} onset_velocity
 * @property {string} cut Which ends were not observed: `start`, `end`, `both`, or empty.
 * @property {boolean} during_speech
 * @property {string} label
 * @property {Record<string, string>} extra The cells of the user's own columns.
 */

/**
 * What the page shows about a proposal, and does not save.
 * @typedef {object} Evidence
 * @property {Record<string, number>} [probabilities] By AU.
 * @property {string} [rejectionReason] Why the detector left a candidate below the threshold.
 * @property {(Annotation | null)[]} [versions] In a comparison: what each coder has.
 */

/** @typedef {Annotation & Evidence} Proposal */

/**
 * A span in which every annotation of one lane has been coded.
 * @typedef {object} WatchedSpan
 * @property {number} face
 * @property {string} action
 * @property {number} onset_s
 * @property {number} offset_s
 * @property {Record<string, string>} [extra]
 */

/**
 * What a loaded table says about one face as a whole.
 * @typedef {object} FaceFacts
 * @property {string} [subject]
 * @property {number} [fps]
 * @property {string} [assessed_action_units]
 * @property {boolean} [micro_assessed]
 * @property {string} [label]
 * @property {Record<string, string>} [extra] The user's own cells on rows without times.
 */

/**
 * One coder's labels of one recording, independent of any proposals.
 * @typedef {object} Labels
 * @property {Annotation[]} annotations
 * @property {WatchedSpan[]} watched
 * @property {Record<number, FaceFacts>} facts By face.
 * @property {TableRow[]} others A loaded table's rows for other recordings, which are saved again.
 */

/**
 * @typedef {object} ReviewState
 * @property {Record<string, Annotation>} edits By id. An edit is a whole annotation, so that it has the same
 *   meaning without the proposals that it was made on.
 * @property {string[]} removed The ids of proposals that were merged into another annotation.
 * @property {WatchedSpan[]} watched
 * @property {Record<number, FaceFacts>} facts
 * @property {TableRow[]} others
 * @property {string[]} imported The stamps of the earlier stored reviews that were imported.
 */

/**
 * @typedef {object} FaceSummary
 * @property {number} number
 * @property {string} subject
 * @property {number | null} fps
 * @property {number[]} assessedUnits
 * @property {boolean} isMicroAssessed
 * @property {Span[]} observed The time in which the whole face was observed.
 * @property {Record<string, Span[]>} actions For each assessed action, the further time in which it was.
 */

/**
 * What a review page and the index both know about a recording. See summary.py.
 * @typedef {object} RecordingSummary
 * @property {string} name
 * @property {string} recordingId Identifies the name and the video.
 * @property {string} resultsId Identifies the proposals.
 * @property {number} duration
 * @property {number} start Of the analysed span.
 * @property {number} end
 * @property {number} frameInterval
 * @property {number} threshold
 * @property {FaceSummary[]} faces
 * @property {Partial<Proposal>[]} proposals Fields with default values are omitted.
 */

/** @typedef {{ width: number, step: number, data: string }} PackedSeries */

/**
 * @typedef {object} FaceData
 * @property {number} number
 * @property {{ start_s: number, end_s: number, reason: string }[]} gaps
 * @property {number[]} clipLengths The frame count of each embedded clip.
 * @property {string[]} traceNames The lane of each column of the series `traces`.
 * @property {Record<string, PackedSeries>} series
 */

/**
 * See page_data.py.
 * @typedef {object} PageData
 * @property {RecordingSummary} summary
 * @property {FaceData[]} faces
 * @property {Record<string, string>} unitNames
 * @property {string[]} regionNames
 * @property {{ box: [number, number, number, number], codec: string, loopMargin: number }} clipFormat
 * @property {{ urls: string[], start: number, timeScale: number } | null} video
 * @property {string | null} indexUrl
 */

export {};

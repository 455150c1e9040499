// The columns of labels.csv, as in io/labels.py.

// biome-ignore format: a compact list
export const REQUIRED_COLUMNS = [
  "recording", "onset_s", "apex_s", "offset_s", "kind", "score", "action_units", "face", "cut",
  "during_speech", "peak", "side", "status",
];

/** Written only where a row has a value. `page_id` identifies the video and the results that were reviewed. */
// biome-ignore format: a compact list
export const OPTIONAL_COLUMNS = [
  "subject", "fps", "label", "assessed_action_units", "coder", "unassessed_action_units", "micro_assessed",
  "action", "onset_velocity", "page_id",
];

export const COLUMNS = [...REQUIRED_COLUMNS, ...OPTIONAL_COLUMNS];

/** The name under which a user's own column `action` is saved, since ours would give it another meaning. */
export const USER_ACTION_COLUMN = "user_action";

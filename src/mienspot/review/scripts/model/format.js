// Numbers, times and names as text.

/**
 * Return one spelling of a name: macOS decomposes accents, and Windows has its own separator.
 * @param {string} name
 */
export const normalizeRecordingName = (name) => name.trim().normalize().replaceAll("\\", "/");

/**
 * Return `count` followed by `noun`, in the plural where needed.
 * @param {number} count
 * @param {string} noun
 */
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Return `time` as `1:05.27` or `1:00:05.27`.
 * @param {number} time In seconds.
 */
export function formatTime(time, decimals = 2) {
  const rounded = Number(time.toFixed(decimals));
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const minutes = Math.floor(rounded / 60);
  if (minutes < 60) return `${minutes}:${seconds}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${seconds}`;
}

/**
 * Return the name of a lane as the page shows it.
 * @param {string} action
 */
export const formatLane = (action) => action.replace("_", " ") || "events";

/**
 * Return the name of a saved table. Each coder, and each recording, has its own.
 * @param {...string} names
 */
export const formatFileName = (...names) =>
  `${["labels", ...names].join("-").replace(/[^\p{L}\p{M}\p{N}+.-]+/gu, "_")}.csv`;

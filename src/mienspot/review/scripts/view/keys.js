// Binds commands to their keys and buttons, and lists them in the help.

import { createElement, getButton, getElement } from "#scripts/view/dom.js";

/** @typedef {[keys: string[], description: string, run: () => unknown, isOnce?: boolean]} Command */
/** @typedef {Record<string, Record<string, Command>>} CommandGroups By heading, then by command name. */
/** @typedef {(command: () => unknown) => void} Dispatch Runs a command, stores the review and redraws. */

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/**
 * Return a name such as `Ctrl+Shift+Z`. A symbol is named by what it types, whatever modifiers the keyboard
 * layout needs for it, and a letter outside the Latin alphabet by its position.
 * @param {KeyboardEvent} event
 */
function getKeyName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const typed = /^\p{L}$/u.test(key) && !/[a-z]/i.test(key) ? code.replace("Key", "") : key;
  const name = KEY_NAMES[typed] ?? (typed.length === 1 ? typed.toUpperCase() : typed);
  const isSymbol = /^[!-@[-`]$/.test(name);
  if (altKey && !isSymbol) return "";
  return ((ctrlKey && !altKey) || metaKey ? "Ctrl+" : "") + (shiftKey && !isSymbol ? "Shift+" : "") + name;
}

/** @type {(keyName: string, target: Element) => boolean} */
function isHandledByTarget(keyName, target) {
  if (document.querySelector("dialog[open]")) return true;
  if (target.matches("input[type=text]")) return keyName !== "Ctrl+S";
  if (target.matches("input[type=range], select")) return /^([←→↑↓]|Home)$/.test(keyName);
  return keyName === "Space" && target.matches("button");
}

/**
 * @param {CommandGroups} groups
 * @param {Dispatch} dispatch
 */
export function bindCommands(groups, dispatch) {
  /** @type {Map<string, Command>} */
  const commandsByKey = new Map();
  for (const [heading, commands] of Object.entries(groups)) {
    const section = createElement("section", {}, createElement("h3", {}, heading));
    for (const [name, command] of Object.entries(commands)) {
      const [keys, description, run, isOnce] = command;
      for (const key of keys) commandsByKey.set(key, command);
      const keyCaps = createElement("span", {}, ...keys.map((key) => createElement("kbd", {}, key)));
      section.append(createElement("p", {}, createElement("span", {}, description), keyCaps));
      const button = getButton(name);
      if (!button) continue;
      button.title = `${description} (${keys[0]})`;
      button.onclick = ({ detail: clickCount }) => (isOnce && clickCount > 1) || dispatch(run);
    }
    getElement("#keys").append(section);
  }
  addEventListener("keydown", (event) => {
    const keyName = getKeyName(event);
    const command = commandsByKey.get(keyName);
    const target = /** @type {HTMLElement} */ (event.target);
    if (!command || isHandledByTarget(keyName, target)) return;
    event.preventDefault();
    if (target.matches("input[type=text]")) target.blur();
    const [, , run, isOnce] = command;
    if (!(isOnce && event.repeat)) dispatch(run);
  });
  // A clicked button would otherwise keep the focus, and take the space bar.
  addEventListener("click", ({ detail: clickCount, target }) => {
    if (clickCount && target instanceof Element) target.closest("button")?.blur();
  });
}

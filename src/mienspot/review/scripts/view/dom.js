// Access to the DOM. Users' text only ever enters it as text nodes.

import { UserError } from "#scripts/model/errors.js";

/**
 * Return the element that matches `selector`, which the template guarantees.
 * @template {Element} [Type=HTMLElement]
 * @param {string} selector
 * @param {new () => Type} [_type] The element's class, for the type checker.
 */
export const getElement = (selector, _type) => /** @type {Type} */ (document.querySelector(selector));

/** @type {(selector: string) => HTMLElement[]} */
export const getElements = (selector) =>
  /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

export const getHashParameters = () => new URLSearchParams(location.hash.slice(1));

/** @type {(command: string) => HTMLButtonElement} */
export const getButton = (command) => getElement(`[data-command="${command}"]`, HTMLButtonElement);

/** @type {(button: Element, isPressed: boolean) => void} */
export const setPressed = (button, isPressed) => button.setAttribute("aria-pressed", String(isPressed));

/**
 * Set an element's text, without invalidating the layout where it is unchanged.
 * @type {(selector: string, text: string) => void}
 */
export function setText(selector, text) {
  const element = getElement(selector);
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {number | undefined} */
let messageTimer;

/**
 * Show `text` for as long as it takes to read.
 * @param {string} text
 * @param {string} tone A status, which sets the colour.
 */
export function showMessage(text, tone = "") {
  const message = Object.assign(getElement("#message"), {
    textContent: text,
    className: tone,
    hidden: false,
  });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => Object.assign(message, { hidden: true }), 1500 + 55 * text.length);
}

/**
 * Show `text` until one of its buttons is clicked. It replaces an earlier notice with the same `id`.
 * @param {string} id
 * @param {string} text
 * @param {Record<string, () => void>} buttons Handlers by label.
 */
export function showNotice(id, text, buttons = {}) {
  const notice = createElement("p", { id, className: "notice" }, text);
  for (const [label, handleClick] of Object.entries(buttons)) {
    const button = createElement("button", { onclick: handleClick }, label);
    button.addEventListener("click", () => notice.remove());
    notice.append(button);
  }
  document.getElementById(id)?.remove();
  getElement("#notices").append(notice);
}

/**
 * Run `operation`, and show the message of a `UserError` that it throws.
 * @param {() => unknown} operation
 */
export async function reportErrors(operation) {
  try {
    await operation();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    showMessage(error.message, "rejected");
  }
}

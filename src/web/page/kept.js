// What outlasts a reload.

import { byId } from "./output.js";
import { words } from "./words.js";

/** It stands in where a browser refuses to store anything. @type {Map<string, string>} */
const unstored = new Map();

/** @template T @param {string} name @param {T} otherwise @returns {T} */
export function kept(name, otherwise) {
  try {
    return JSON.parse(unstored.get(name) ?? localStorage.getItem(`rdd:${name}`) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** @param {string} name @param {unknown} value */
export function keep(name, value) {
  try {
    localStorage.setItem(`rdd:${name}`, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, JSON.stringify(value));
    byId("notice").textContent = words.notKept;
  }
}

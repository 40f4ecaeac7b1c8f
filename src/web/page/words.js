// What the page itself says. The English is in `words.json`, and the engine has the other languages.

import { kept } from "./kept.js";
import english from "./words.json";

const COMMENT = /(?<=\/\/ ).+/g;

export const words = { ...english };
/** The tag that goes with each request, and what that language has for the examples' comments. */
export const language = { tag: kept("language", navigator.language), comments: /** @type {Map<string, string>} */ (new Map()) };

/** @type {(template: string, values: Record<string, unknown>) => string} */
export const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

export const withComments = (/** @type {string} */ example) => example.replace(COMMENT, (comment) => language.comments.get(comment) ?? comment);

/**
 * Puts the page into the language of the tag. Gives each language's code and name, and the code of this one.
 * @param {import("./engine.js").Engine} engine @returns {Promise<{languages: [string, string][], spoken: string}>}
 */
export async function translate(engine) {
  const [names, comments] = [Object.keys(english), EXAMPLES.flatMap(([, text]) => text.match(COMMENT) ?? [])];
  const answer = await engine.ask({ action: "translate", args: [...Object.values(english), ...comments] });
  Object.assign(words, Object.fromEntries(names.map((name, at) => [name, answer.texts[at]])));
  language.comments = new Map(comments.map((comment, at) => [comment, answer.texts[names.length + at]]));

  document.documentElement.lang = answer.spoken;
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-text], [data-label]"))) {
    const [text, label] = [part.dataset.text, part.dataset.label].map((name) => words[/** @type {keyof typeof words} */ (name)]);
    if (text) part.textContent = text;
    if (label) part.ariaLabel = label;
  }
  return answer;
}

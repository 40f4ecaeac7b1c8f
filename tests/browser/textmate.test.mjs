// The syntax file for editors, in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const require = createRequire(new URL("src/web/", root));
const [textmate, oniguruma] = [require("vscode-textmate"), require("vscode-oniguruma")];

await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const loadGrammar = async () => JSON.parse(read("grammar/editors/rdd.tmLanguage.json"));
const grammar = await new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar }).loadGrammar("source.rdd");

test("each kind of token has its scope", () => {
  const line = 'val n = r | map s"a${f("}")} $x" || 1.5e3 /* a /* b */ c */ // d';
  const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
  const scope = (text) => tokens.find(({ endIndex }) => endIndex > line.indexOf(text)).scopes.at(-1).split(".").slice(0, 2).join(".");
  assert.deepEqual(["val", "map", 's"', "$x", "||", "1.5", "c */", "// d"].map(scope), [
    "storage.type", "entity.name", "string.interpolated", "variable.other", "keyword.operator", "constant.numeric", "comment.block", "comment.line",
  ]);
});

test("nothing is left open at the end of a script", () => {
  for (const folder of ["scripts/", "tests/cases/scala/", "tests/cases/language/"]) {
    for (const name of readdirSync(new URL(folder, root)).filter((name) => /\.(rdd|scala)$/.test(name))) {
      const end = read(folder + name).split("\n").reduce((state, line) => grammar.tokenizeLine(line, state).ruleStack, textmate.INITIAL);
      assert.equal(end.depth, 1, name);
    }
  }
});

import js from "@eslint/js";
import globals from "globals";

const bundled = { WORKER: "readonly", EXAMPLES: "readonly", SAMPLES: "readonly" };

export default [js.configs.recommended, { languageOptions: { globals: { ...globals.browser, ...globals.node, ...bundled } } }];

// Paths are relative to the repository's root, where tests/run starts eslint.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    // tsc checks the names in these, and knows Node's globals.
    files: ["**/*.mjs"],
    rules: { "no-undef": "off" },
  },
);

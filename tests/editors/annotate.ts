// Writing hints into the code, from the editor's own controls to the saved file.
import type { TestContext } from "node:test";
import type { Editor } from "./drivers/editor.ts";
import type { VSCode } from "./drivers/vscode.ts";
import { pollText } from "./poll.ts";
import type { Sandbox } from "./sandbox.ts";
import { expectSaved } from "./saved.ts";

const HALF = "function half(n) { return n / 2; }\n";
const THIRD = "function third(m) { return m / 3; }\n";
const N = { line: 1, column: 15 };
const jsDoc = (name: string) => `/**\n * @param {number} ${name}\n * @returns {number}\n */\n`;

const PLACE = { title: "Annotate n as number", shown: /@param \{number\} n/, text: `/**\n * @param {number} n\n */\n${HALF}${THIRD}` };
/** Each has a file of its own, so that none starts from what another wrote. */
const ACTIONS = {
  place: PLACE,
  function: { title: "Annotate this function (2 types)", shown: /@returns \{number\}/, text: jsDoc("n") + HALF + THIRD },
  file: { title: "Annotate this file (4 types)", shown: /@param \{number\} m/, text: jsDoc("n") + HALF + jsDoc("m") + THIRD },
};

export const UNANNOTATED = Object.fromEntries([...Object.keys(ACTIONS), "hint"].map((name) => [`${name}.js`, HALF + THIRD]));

export async function checkActions(t: TestContext, sandbox: Sandbox, editor: Editor): Promise<void> {
  for (const [scope, { title, shown, text }] of Object.entries(ACTIONS)) {
    await t.test(`an action annotates the ${scope}`, async () => {
      await editor.open(`${scope}.js`);
      await editor.applyAction(N, title);
      await pollText(() => editor.screen(), shown);
      await expectSaved(sandbox, editor, `${scope}.js`, text);
    });
  }
}

export async function checkHintEdit(sandbox: Sandbox, editor: VSCode): Promise<void> {
  await editor.open("hint.js");
  await pollText(() => editor.screen(), /half\(n: number\)/);
  await editor.doubleClickFirstHint(": number");
  await pollText(() => editor.screen(), PLACE.shown);
  await expectSaved(sandbox, editor, "hint.js", PLACE.text);
}

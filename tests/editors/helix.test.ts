import assert from "node:assert/strict";
import { test } from "node:test";
import { checkActions, UNANNOTATED } from "./annotate.ts";
import { Helix } from "./drivers/helix.ts";
import { journey, launch } from "./journey.ts";
import { checkLine, HOLE, LINE, LINES_FILE, PRECEDENTS } from "./lines.ts";
import { poll } from "./poll.ts";
import { HINTED, SAMPLE } from "./sample.ts";

for (const mode of ["alone", "beside"] as const) {
  await test(`Helix, ${mode}`, async (t) => {
    const others = ["view.jsx", "typed.ts", "view.tsx"];
    const files = { "main.js": SAMPLE, ...Object.fromEntries(others.map((name) => [name, `${SAMPLE}export {}; // in ${name}\n`])) };
    const { sandbox, editor } = await launch(t, files, (sandbox) => Helix.open(sandbox, "main.js", mode));
    await editor.awaitHints(HINTED);
    await journey(t, sandbox, editor, mode);
    for (const name of others) {
      await t.test(`${name} is served too`, async () => {
        await editor.command(`open ${name}`);
        await editor.awaitHints(new RegExp(`${HINTED.source}[^]*// in ${name}`));
      });
    }
  });
}

/** Helix closes the bracket by itself. */
const LINE_ITEMS = [
  { name: "after a dot", typed: "socket.", label: "emit(topic, payload);" },
  { name: "before a closing bracket", typed: "socket.emit(topic, p", label: "payload);" },
  { name: "on an empty line", typed: "", label: LINE },
];

const awaitSnippet = (editor: Helix, label: string) =>
  poll(() => editor.screen(), (screen) => screen.split("\n").some((row) => row.includes(` ${label} `) && row.includes(" snippet")), `the item ${label}`);

await test("Helix's lines and annotations, alone", async (t) => {
  const { sandbox, editor } = await launch(t, { ...PRECEDENTS, ...UNANNOTATED }, (sandbox) => Helix.open(sandbox, "hint.js", "alone"));
  await editor.awaitHints(/half\(n: number\)/);
  await checkActions(t, sandbox, editor);
  await editor.open(LINES_FILE);
  for (const { name, typed, label } of LINE_ITEMS) {
    await t.test(`the line is the item below the best word, and is accepted ${name}`, () => checkLine(sandbox, editor, async () => {
      await editor.clearLine(HOLE);
      await editor.type(typed);
      await editor.invokeMenu();
      await awaitSnippet(editor, label);
      // Helix would lift a preselected item to the top.
      assert.equal((await editor.menu()).indexOf("a snippet"), 1);
      await editor.accept(1);
    }));
  }
});

await test("Helix lists the line last beside TypeScript, where Shift-Tab finds it", async (t) => {
  const { sandbox, editor } = await launch(t, PRECEDENTS, (sandbox) => Helix.open(sandbox, LINES_FILE, "beside"));
  const hasBoth = (menu: string[]) => menu[0] === "★ emit" && menu.includes("last");
  await checkLine(sandbox, editor, async () => {
    // A menu that opened before TypeScript's server had started never gets its items.
    await poll(async () => {
      await editor.clearLine(HOLE);
      await editor.type("socket.");
      return poll(() => editor.menu(), hasBoth, "", 2000).catch(() => editor.menu());
    }, hasBoth, "both servers' items");
    await editor.press("BTab");
    await awaitSnippet(editor, "emit(topic, payload);");
    await editor.press("Enter");
  });
});

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { checkActions, UNANNOTATED } from "./annotate.ts";
import { awaitTypeScript, checkCompletion } from "./completion.ts";
import { ENABLE_PHOG, enableTypeScript, Neovim } from "./drivers/neovim.ts";
import { journey, launch } from "./journey.ts";
import { awaitLine, checkLine, HOLE, LINE, LINES_FILE, PRECEDENTS } from "./lines.ts";
import { poll, pollText } from "./poll.ts";
import { BLANK_LINE, HINTED, SAMPLE } from "./sample.ts";
import { ROOT, shipped } from "./sandbox.ts";

const FILES = { "main.js": SAMPLE };
const PLAIN = shipped("neovim/plain.lua");
/** The very lines that the manual gives. */
const GHOST_TEXT = /^vim\.lsp\.inline_completion\.enable[^`]*/m.exec(fs.readFileSync(path.join(ROOT, "docs/neovim.md"), "utf8"))?.[0] ?? "";
/** The arrow key, to go where a plugin that closes brackets leaves the cursor. */
const LEFT = "\x1b[D";
const ERROR = /error|warning|stack traceback|^E\d+:/im;

const SET_UPS = [
  { name: "the plugin", mode: "alone", init: ENABLE_PHOG },
  { name: "the plugin", mode: "beside", init: ENABLE_PHOG + enableTypeScript() },
  { name: "no plugin", mode: "alone", init: PLAIN },
  { name: "no plugin", mode: "beside", init: PLAIN.replace('mode = "alone"', 'mode = "beside"') + enableTypeScript() },
] as const;

for (const { name, mode, init } of SET_UPS) {
  await test(`Neovim with ${name}, ${mode}`, async (t) => {
    const { sandbox, editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", init, { hasPlugin: name === "the plugin" }));
    await journey(t, sandbox, editor, mode);
    await t.test("Neovim has reported no error", async () => {
      assert.doesNotMatch(await editor.messages(), ERROR);
    });
  });
}

await test("Neovim's lines and annotations", async (t) => {
  const { sandbox, editor } = await launch(t, { ...PRECEDENTS, ...UNANNOTATED }, (sandbox) => Neovim.open(sandbox, "hint.js", ENABLE_PHOG + GHOST_TEXT));
  await checkActions(t, sandbox, editor);
  await editor.open(LINES_FILE);
  const takeGhostText = async (typedFirst = "") => {
    await awaitLine(editor);
    await editor.type(`${typedFirst}\t`);
    await pollText(() => editor.screen(), new RegExp(` ${String(HOLE)},${String(LINE.length + 1)} `));
  };

  await t.test("Tab takes the ghost text while the menu is open", () => checkLine(sandbox, editor, async () => {
    await editor.typeLine(HOLE, "socket.");
    await poll(() => editor.menu(), (menu) => menu.includes("emit"), "the members");
    await takeGhostText();
  }));
  await t.test("Tab takes the ghost text before a closing bracket", () => checkLine(sandbox, editor, async () => {
    await editor.typeLine(HOLE, `socket.emit()${LEFT}`);
    await takeGhostText();
  }));
  await t.test("Tab takes the next call on an empty line", () => checkLine(sandbox, editor, async () => {
    await editor.clearLine(HOLE);
    await takeGhostText();
  }));
  await t.test("Tab straight after more typing doubles nothing", () => checkLine(sandbox, editor, async () => {
    await editor.typeLine(HOLE, `socket.emit()${LEFT}`);
    await takeGhostText("to");
  }));
  await t.test("Tab straight after other typing takes nothing", () => checkLine(sandbox, editor, async () => {
    await editor.clearLine(HOLE);
    await awaitLine(editor);
    await editor.type("zz\t");
    await pollText(() => editor.screen(), /^zz\s*$/m);
  }, "zz"));
  await t.test("the next call is an item below the best word, and is accepted", () => checkLine(sandbox, editor, async () => {
    await editor.clearLine(HOLE);
    await editor.invokeMenu();
    const menu = await poll(() => editor.menu(), (menu) => menu[0] === "socket" && menu[1] === "a snippet", "a call below `socket`");
    await editor.accept(menu.indexOf("a snippet"));
  }));
  await t.test("Neovim has reported no error", async () => {
    assert.doesNotMatch(await editor.messages(), ERROR);
  });
});

for (const name of ["a_first", "z_last"]) {
  await test(`the plugin keeps the order and the text where TypeScript's server is named ${name}`, async (t) => {
    // On a receiver that may be undefined, TypeScript's edits cover the dot even after a prefix, and phog's do not.
    const text = SAMPLE.replace(/= (\{.*\});/, "= Math.random() ? $1 : undefined;");
    const files = { "main.ts": text, "tsconfig.json": '{ "compilerOptions": { "strict": true } }' };
    // Without "fuzzy", Neovim hides those items.
    const init = `${ENABLE_PHOG}${enableTypeScript(name)}vim.opt.completeopt:append("fuzzy")`;
    const { sandbox, editor } = await launch(t, files, (sandbox) => Neovim.open(sandbox, "main.ts", init));
    await awaitTypeScript(editor);
    const completion = { file: "main.ts", lead: "shelf.", prefix: "zeni", isInvoked: true };
    await checkCompletion(sandbox, editor, "beside", completion);
    await checkCompletion(sandbox, editor, "beside", { ...completion, chosen: "zenith", finalLead: "shelf?." });
    assert.doesNotMatch(await editor.messages(), ERROR);
  });
}

await test("the plugin shows both servers' hints, before and after an edit", async (t) => {
  const withHints = 'vim.lsp.config("ts_ls", { init_options = { preferences = { includeInlayParameterNameHints = "all" } } })';
  const { editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", ENABLE_PHOG + enableTypeScript() + withHints));
  const screen = () => editor.screen();
  const both = `${HINTED.source}[^]*shout\\(greeting: "hello"\\)`;
  await pollText(screen, new RegExp(both));
  await editor.command(`call append(0, ['function cry(word) { return word.toUpperCase(); }', '', '', '', '', 'cry("a");'])`);
  await pollText(screen, new RegExp(`cry\\(word: ~?string\\)[^]*cry\\(word: "a"\\)[^]*${both}`));
  assert.doesNotMatch(await editor.messages(), ERROR);
});

await test("the plugin gives the full list again when TypeScript's server stops", async (t) => {
  const { sandbox, editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", ENABLE_PHOG + enableTypeScript()));
  await awaitTypeScript(editor);
  await editor.command("lsp stop ts_ls");
  await editor.command('lua vim.wait(60000, function() return #vim.lsp.get_clients() == 1 end)');
  await checkCompletion(sandbox, editor, "alone", { lead: "shelf." });
});

await test("the plugin keeps to a mode that the user has set", async (t) => {
  const init = `vim.lsp.config("phog", { settings = { phog = { completion = { mode = "beside" } } } })\n${ENABLE_PHOG}`;
  const { editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", init));
  await pollText(() => editor.screen(), HINTED);
  await editor.clearLine(BLANK_LINE);
  await editor.type("shelf.");
  assert.match((await poll(() => editor.menu(), (menu) => menu.length > 0, "a menu")).join(), /^★ /);
});

await test("a wrong setting is named, with its default", async (t) => {
  const init = `vim.lsp.config("phog", { settings = { phog = { hints = { tiers = "all" } } } })\n${ENABLE_PHOG}`;
  const { editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", init));
  await pollText(() => editor.screen(), /phog\.hints\.tiers must be .* the default, "both"/);
});

await test(":checkhealth and :help", async (t) => {
  const { editor } = await launch(t, FILES, (sandbox) => Neovim.open(sandbox, "main.js", ENABLE_PHOG));
  const screen = () => editor.screen();
  await pollText(screen, HINTED);
  await editor.command("checkhealth phog");
  assert.doesNotMatch(await pollText(screen, /OK .*bin\/phog[^]*completion model[^]*OK Running in .*project, in mode .?alone/), /ERROR|WARNING/);
  await editor.command('lua vim.lsp.config("phog", { cmd = { "no-such-phog" } })');
  await editor.command("checkhealth phog");
  await pollText(screen, /ERROR .?no-such-phog.? is not an executable/);
  await editor.command("help phog-settings");
  await pollText(screen, /The server's settings, with their defaults/);
});

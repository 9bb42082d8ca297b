import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test, type TestContext } from "node:test";
import { checkActions, checkHintEdit, UNANNOTATED } from "./annotate.ts";
import { VSCode } from "./drivers/vscode.ts";
import { journey, launch } from "./journey.ts";
import { awaitLine, checkLine, HOLE, LINES_FILE, PRECEDENTS } from "./lines.ts";
import { poll, pollText } from "./poll.ts";
import { release } from "./release.ts";
import { HINTED, SAMPLE, UNHINTED } from "./sample.ts";
import { PHOG, ROOT, type Sandbox } from "./sandbox.ts";

const FILES = { "main.js": SAMPLE, ...PRECEDENTS, ...UNANNOTATED };
const vsix = release("vsix");

/** `member` is the label of the item that the line goes on from. */
async function checkGhostText(t: TestContext, sandbox: Sandbox, editor: VSCode, member: string): Promise<void> {
  const { keyboard } = editor.page;
  const awaitGhostText = async (grey: RegExp) => {
    await pollText(() => editor.ghostText(), grey);
    await awaitLine(editor);
  };
  const pressTab = async () => {
    await keyboard.press("Tab");
    await pollText(() => editor.ghostText(), /^$/);
  };
  await editor.open(LINES_FILE);

  for (const typed of ["socket.", "socket.em"]) {
    await t.test(`ghost text extends the selected item after ${typed}`, () => checkLine(sandbox, editor, async () => {
      await editor.type(typed);
      await poll(() => editor.menu(), (menu) => menu[0] === member, `${member} on top`);
      await awaitGhostText(/it\(topic, payload\);$/);
      assert.equal((await editor.menu())[0], member);
      // The first Tab takes the item, and the second the rest.
      await keyboard.press("Tab");
      await poll(() => editor.menu(), (menu) => menu.length === 0, "the menu to close");
      await awaitGhostText(/^\(topic/);
      await pressTab();
    }));
  }
  await t.test("Tab takes the ghost text before a bracket that VS Code closed", () => checkLine(sandbox, editor, async () => {
    await editor.type("socket.emit(");
    await awaitGhostText(/^topic/);
    await pressTab();
  }));
  await t.test("Tab takes the next call on an empty line", () => checkLine(sandbox, editor, async () => {
    await editor.clearLine(HOLE);
    await awaitGhostText(/^socket/);
    await pressTab();
  }));
}

await test("VS Code, beside", async (t) => {
  const { sandbox, editor } = await launch(t, FILES, (sandbox) => VSCode.open(sandbox, vsix, { file: "main.js" }));
  const [screen, status, notifications] = [() => editor.screen(), () => editor.status(), () => editor.notifications()];
  await journey(t, sandbox, editor, "beside");
  await checkGhostText(t, sandbox, editor, "★ emit");
  await checkActions(t, sandbox, editor);
  await t.test("a double click writes a hint", () => checkHintEdit(sandbox, editor));
  await editor.open("main.js");

  await t.test("the status says ready, and nothing else has popped up", async () => {
    await pollText(status, /phog: ready/);
    assert.doesNotMatch(await notifications(), /phog/);
  });
  await t.test("hints toggle", async () => {
    await editor.command("phog: Toggle Type Hints");
    await pollText(screen, UNHINTED);
    await editor.command("phog: Toggle Type Hints");
    await pollText(screen, HINTED);
  });
  await t.test("a wrong setting is named, with its default", async () => {
    await editor.configure({ "phog.hints.tiers": "all" });
    await pollText(notifications, /phog\.hints\.tiers must be .* the default, "both"/);
  });
  await t.test("a damaged model stops the server with its reason, and a restart mends that", async () => {
    const model = sandbox.write("models/types.model", "damaged");
    await editor.configure({ "phog.server.models": "~/models" });
    await pollText(notifications, /phog could not start: .*types\.model/);
    await pollText(status, /phog: stopped/);
    await pollText(screen, UNHINTED);
    fs.copyFileSync(path.join(ROOT, "models/pretrained/types.model"), model);
    await editor.command("phog: Restart Server");
    await pollText(status, /phog: ready/);
    await pollText(screen, HINTED);
  });
  await t.test("an untitled buffer is served", async () => {
    await editor.command("File: New Untitled Text File");
    await pollText(status, /Plain Text/);
    await editor.paste('function yell(greeting, qq) { return greeting.toUpperCase(); }\nyell("a");\n');
    await editor.command("Change Language Mode");
    await editor.pick("javascript", "JavaScript");
    await pollText(screen, /yell\(greeting: ~?string, qq\)/);
  });
  await t.test("the log shows", async () => {
    await editor.command("phog: Show Log");
    await pollText(screen, /phog could not start/);
  });
});

await test("VS Code, alone", async (t) => {
  const settings = { "js/ts.suggest.enabled": false };
  const { sandbox, editor } = await launch(t, FILES, (sandbox) => VSCode.open(sandbox, vsix, { file: "main.js", settings }));
  await journey(t, sandbox, editor, "alone");
  await checkGhostText(t, sandbox, editor, "emit");
});

await test("VS Code, in an untrusted workspace of two folders", async (t) => {
  const files = {
    "main.js": 'import { zz } from "../second/zz.js";\nexport const qq = zz();\n',
    "../second/zz.js": 'export function zz() {\n  return "a";\n}\n',
  };
  const { sandbox, editor } = await launch(t, files, (sandbox) => {
    const own = sandbox.write("project/own-server", `#!/bin/sh\ntouch "$HOME/was-run"\nexec "${PHOG}" "$@"\n`);
    fs.chmodSync(own, 0o755);
    const settings = { "phog.server.path": own, "phog.server.models": path.join(sandbox.project, "missing") };
    const workspace = sandbox.write("both.code-workspace", JSON.stringify({ folders: [{ path: "project" }, { path: "second" }], settings }));
    return VSCode.open(sandbox, vsix, { file: "main.js", workspace, isTrusted: false });
  });
  await t.test("a function in the second folder gives a hint in the first", async () => {
    await pollText(() => editor.screen(), /const qq: ~?string = /);
  });
  await t.test("the workspace's paths are ignored", async () => {
    await poll(() => editor.status(), (status) => status.includes("Restricted Mode") && status.includes("phog: ready"), "phog in Restricted Mode");
    assert.ok(!fs.existsSync(path.join(sandbox.home, "was-run")));
  });
  await t.test("the user's own relative path is refused", async () => {
    await editor.configure({ "phog.server.path": "own-server" });
    await pollText(() => editor.notifications(), /phog\.server\.path is relative, which needs a trusted workspace/);
    assert.ok(!fs.existsSync(path.join(sandbox.home, "was-run")));
  });
});

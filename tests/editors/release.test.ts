// The release files, unpacked outside the checkout. vscode.test.ts installs the .vsix in the editor.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test, type TestContext } from "node:test";
import { release } from "./release.ts";
import { BLANK_LINE, MEMBERS, SAMPLE } from "./sample.ts";
import { Sandbox } from "./sandbox.ts";

const NOTICES = ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE", "model-cards/completion.md", "model-cards/types.md"];

await test("the archive", async (t) => {
  const sandbox = unpack(t, "tar", "-xzf", release("archive"));
  const folder = path.join(sandbox.home, fs.readdirSync(sandbox.home).find((name) => name.startsWith("phog-")) ?? "");
  await checkMainJob(t, sandbox, path.join(folder, "phog"));
  await t.test("holds the notices, the manual and the editors' files", () => {
    checkFiles(folder, [...NOTICES, "README.md", "docs/settings.md", "editors/neovim/lsp/phog.lua", "editors/helix/config.toml"]);
  });
  await t.test("completes the subcommands in a shell", () => {
    checkFiles(path.join(folder, "shell-completions"), ["_phog", "phog.fish", "_phog.ps1"]);
    const script = 'source shell-completions/phog.bash; COMP_WORDS=(phog ty); COMP_CWORD=1; _phog phog ty phog; echo "${COMPREPLY[*]}"';
    assert.equal(execFileSync("bash", ["-c", script], { cwd: folder, encoding: "utf8" }), "types\n");
  });
});

await test("the .vsix", async (t) => {
  const sandbox = unpack(t, "unzip", "-q", release("vsix"));
  const folder = path.join(sandbox.home, "extension");
  await checkMainJob(t, sandbox, path.join(folder, "server/phog"));
  await t.test("holds the notices", () => {
    checkFiles(folder, [...NOTICES, "NOTICE-PACKAGES"]);
  });
});

function unpack(t: TestContext, program: string, ...args: string[]): Sandbox {
  const sandbox = new Sandbox({ "main.js": SAMPLE, "unfinished.js": `${SAMPLE.trimEnd()}\nshelf.\n` });
  t.after(() => {
    sandbox.remove();
  });
  execFileSync(program, args, { cwd: sandbox.home });
  return sandbox;
}

async function checkMainJob(t: TestContext, sandbox: Sandbox, program: string): Promise<void> {
  // With no environment, the program cannot lean on a library or a model that the tests have fetched.
  const phog = (...args: string[]) => execFileSync(program, args, { cwd: sandbox.project, env: {}, encoding: "utf8" });
  await t.test("completes a member", () => {
    assert.match(phog("complete", `unfinished.js:${String(BLANK_LINE)}:7`), new RegExp(`^ *[\\d.]+% +(${MEMBERS.join("|")}) `));
  });
  await t.test("hints and abstains", () => {
    assert.match(phog("types", "main.js"), /greeting: ~?string[^]*qq +abstains/);
  });
}

function checkFiles(folder: string, names: string[]): void {
  const isLacking = (name: string) => !fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size;
  assert.deepEqual(names.filter(isLacking), []);
}

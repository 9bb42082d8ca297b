// VS Code, as code-server on the loopback interface, seen through Chromium.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { type Browser, chromium, type Page } from "playwright-core";
import { PATIENCE_MS, poll, pollText } from "../poll.ts";
import type { Sandbox } from "../sandbox.ts";
import type { Editor } from "./editor.ts";

const USER_SETTINGS = "vscode/User/settings.json";
/** A remote window, such as code-server's, takes a machine's paths from these and not from the user's. */
const REMOTE_SETTINGS = "vscode/Machine/settings.json";
const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.editor.useModal": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "js/ts.tsserver.automaticTypeAcquisition.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
};

export interface Options {
  /** Relative to the project. */
  file: string;
  settings?: object;
  /** The absolute path of a `.code-workspace` file to open instead of the project. */
  workspace?: string;
  isTrusted?: boolean;
  viewport?: { width: number; height: number };
}

export class VSCode implements Editor {
  page!: Page;
  private readonly sandbox: Sandbox;
  private server?: ChildProcess;
  private browser?: Browser;

  private constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
  }

  static async open(sandbox: Sandbox, vsix: string, options: Options): Promise<VSCode> {
    const code = new VSCode(sandbox);
    try {
      sandbox.write(USER_SETTINGS, JSON.stringify({ ...QUIET, ...options.settings }));
      await code.browse(await code.serve(vsix, options), options);
      return code;
    } catch (error) {
      await code.close();
      throw error;
    }
  }

  /** Replaces the remote settings, in the editor: code-server does not watch their file. */
  async configure(settings: object): Promise<void> {
    const text = JSON.stringify(settings);
    await this.command("Preferences: Open Remote Settings (JSON)");
    await pollText(() => this.status(), /JSON with Comments/);
    await this.page.keyboard.press("Control+a");
    await this.paste(text);
    await this.save();
    await poll(() => this.sandbox.read(REMOTE_SETTINGS), (saved) => saved === text, "the new settings");
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
    await this.page.locator(".tab.active").click({ button: "middle" });
  }

  /** Unlike typing, this closes no brackets. */
  async paste(text: string): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.press("Control+v");
    await pollText(() => this.screen(), new RegExp(text.slice(0, 20).replace(/\W/g, ".")));
  }

  /** Runs a command by its title. */
  async command(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    // A longer title that holds the same words may come first.
    await this.page.locator(".quick-input-list .label-name").getByText(title, { exact: true }).first().click();
  }

  /** Fills the quick input that is open, and chooses the first row once it holds `row`. */
  async pick(text: string, row: string): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row }).waitFor();
    await this.page.keyboard.press("Enter");
  }

  async open(file: string): Promise<void> {
    await this.page.keyboard.press("Control+p");
    await this.pick(path.join(this.sandbox.project, file), file);
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.press("Control+g");
    await this.pick(`:${String(line)}:${String(column)}`, `line ${String(line)}`);
    await pollText(() => this.status(), new RegExp(`Ln ${String(line)}, Col ${String(column)}\\b`));
  }

  async clearLine(line: number): Promise<void> {
    await this.goTo(line, 1);
    await this.page.keyboard.press("Shift+End");
    // Delete would join the lines where nothing is selected.
    await this.type(" ");
    await this.page.keyboard.press("Backspace");
  }

  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  invokeMenu(): Promise<void> {
    return this.page.keyboard.press("Control+Space");
  }

  menu(): Promise<string[]> {
    return this.page.locator(".suggest-widget.visible .monaco-list-row:visible").evaluateAll((rows) =>
      rows
        .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
        .map((row) => row.querySelector(".label-name")?.textContent ?? ""),
    );
  }

  /** The first item must have the focus unasked. */
  async accept(index: number): Promise<void> {
    for (let step = 0; step < index; step++) await this.page.keyboard.press("ArrowDown");
    await this.page.keyboard.press("Enter");
  }

  save(): Promise<void> {
    return this.page.keyboard.press("Control+s");
  }

  async hover({ line, column }: { line: number; column: number }): Promise<void> {
    await this.goTo(line, column);
    await this.page.keyboard.press("Control+k");
    await this.page.keyboard.press("Control+i");
  }

  /** Source actions, such as the whole file's, have a list of their own. */
  async applyAction({ line, column }: { line: number; column: number }, title: string): Promise<void> {
    await this.goTo(line, column);
    if (title.includes("this file")) await this.command("Source Action...");
    else await this.page.keyboard.press("Control+.");
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    // The list ignores the mouse until it has moved.
    await row.hover({ force: true });
    await row.click();
  }

  doubleClickFirstHint(label: string): Promise<void> {
    return this.page.locator(".view-line span span", { hasText: label }).first().dblclick();
  }

  /** Each of its tokens is an element. */
  async ghostText(): Promise<string> {
    return (await this.textOf(".ghost-text-decoration, .ghost-text-decoration-preview")).replaceAll("\n", "");
  }

  screen(): Promise<string> {
    return this.textOf(".view-line, .monaco-hover:visible");
  }

  status(): Promise<string> {
    return this.textOf(".statusbar-item:visible");
  }

  notifications(): Promise<string> {
    return this.textOf(".notification-list-item-message");
  }

  async close(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid === undefined || this.server.exitCode !== null) return;
    // The whole group: the extension host and both language servers too.
    process.kill(-this.server.pid, "SIGKILL");
    await once(this.server, "exit");
  }

  private async textOf(selector: string): Promise<string> {
    return (await this.page.locator(selector).allTextContents()).join("\n").replaceAll("\u00a0", " ").replace(/[\u200a-\u200c]/g, "");
  }

  /** Installs the extension, and returns the host and port served on. */
  private async serve(vsix: string, { isTrusted = true }: Options): Promise<string> {
    const { home } = this.sandbox;
    // The system's PATH, so that only the server inside the extension can answer.
    const env = { ...this.sandbox.env, PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}" };
    const entry = path.resolve(onPath("code-server"), "../../share/code-server/out/node/entry.js");
    const common = [entry, "--user-data-dir", path.join(home, "vscode"), "--extensions-dir", path.join(home, "extensions")];
    await promisify(execFile)(process.execPath, [...common, "--install-extension", vsix], { env });

    const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    if (isTrusted) flags.push("--disable-workspace-trust");
    this.server = spawn(process.execPath, [...common, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    let log = "";
    for (const stream of [this.server.stdout, this.server.stderr]) stream?.on("data", (chunk) => (log += String(chunk)));
    const address = /(?<=listening on http:\/\/)127\.0\.0\.1:\d+/;
    return address.exec(await pollText(() => log, address))?.[0] ?? "";
  }

  private async browse(host: string, { file, workspace, viewport = { width: 1200, height: 800 } }: Options): Promise<void> {
    const executablePath = process.env.CHROMIUM ?? onPath("chromium");
    this.browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    this.page = await this.browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    this.page.setDefaultTimeout(PATIENCE_MS);
    // Without the host and port in this URI, providers go silent after some seconds.
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${path.join(this.sandbox.project, file)}`]]);
    const query = new URLSearchParams({ ...(workspace ? { workspace } : { folder: this.sandbox.project }), payload });
    await this.page.goto(`http://${host}/?${query.toString()}`);
    await this.page.locator(".view-line").first().click();
  }
}

function onPath(program: string): string {
  const found = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, program)).find(fs.existsSync);
  if (!found) throw new Error(`${program} is not on the PATH`);
  return found;
}

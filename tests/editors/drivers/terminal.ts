// A program in a terminal of its own: tmux, on a socket inside the sandbox.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import type { Sandbox } from "../sandbox.ts";

/** Both editors show an item as its label, then its kind. */
const MENU_ROW = /((?:★ )?[\w$]+)\?? +(?:field|property|method|function|variable|constant|keyword|text|class|module|value)\b/i;
/** Its label is free text, which cannot be told from the code to its left. */
const SNIPPET_ROW = /\S +snippet\b/i;

export class Terminal {
  protected readonly sandbox: Sandbox;

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
  }

  async run(...command: string[]): Promise<void> {
    const config = this.sandbox.write("tmux.conf", "set -s escape-time 0\nset -g status off\nset -g default-shell /bin/sh\n");
    await this.tmux("-f", config, "new-session", "-d", "-x", "140", "-y", "50", "-c", this.sandbox.project, ...command);
  }

  /** Takes tmux's names for keys. */
  async press(...keys: string[]): Promise<void> {
    await this.tmux("send-keys", ...keys);
  }

  async type(text: string): Promise<void> {
    await this.tmux("send-keys", "-l", "--", text.replace(/;$/, "\\;"));
  }

  screen(): Promise<string> {
    return this.tmux("capture-pane", "-p");
  }

  /** The screen is tall enough for the menu always to open below the cursor. */
  async menu(): Promise<string[]> {
    const [cursorRow, ...rows] = (await this.tmux("display-message", "-p", "#{cursor_y}", ";", "capture-pane", "-p")).split("\n");
    return rows.slice(Number(cursorRow) + 1).flatMap((row) => (SNIPPET_ROW.test(row) ? "a snippet" : (MENU_ROW.exec(row)?.[1] ?? [])));
  }

  async close(): Promise<void> {
    await this.tmux("kill-server");
  }

  private async tmux(...args: string[]): Promise<string> {
    const socket = path.join(this.sandbox.home, "tmux");
    return (await promisify(execFile)("tmux", ["-u", "-S", socket, ...args], { env: this.sandbox.env })).stdout;
  }
}

import { poll, pollText } from "../poll.ts";
import { type Sandbox, shipped } from "../sandbox.ts";
import type { Editor } from "./editor.ts";
import { Terminal } from "./terminal.ts";

const NO_DOWNLOADS = "\n[language-server.typescript-language-server.config]\ndisableAutomaticTypingAcquisition = true\n";

export class Helix extends Terminal implements Editor {
  static async open(sandbox: Sandbox, file: string, mode: "alone" | "beside"): Promise<Helix> {
    sandbox.write(".config/helix/config.toml", shipped("helix/config.toml"));
    sandbox.write(".config/helix/languages.toml", shipped(`helix/languages-${mode}.toml`) + NO_DOWNLOADS);
    const helix = new Helix(sandbox);
    await helix.run("hx", file);
    await pollText(() => helix.screen(), / NOR /);
    return helix;
  }

  /** Helix asks for hints only when it falls idle after a key, so this presses one until they show. */
  async awaitHints(pattern: RegExp): Promise<void> {
    await poll(async () => {
      await this.press("Escape");
      return pollText(() => this.screen(), pattern, 1000).catch(() => this.screen());
    }, (screen) => pattern.test(screen), String(pattern));
  }

  async command(line: string): Promise<void> {
    // A key that follows Escape too closely is read as Alt and that key. Insert mode makes the Escape visible.
    if ((await this.screen()).includes(" NOR ")) {
      await this.type("i");
      await pollText(() => this.screen(), / INS /);
    }
    await this.press("Escape");
    await pollText(() => this.screen(), / NOR /);
    await this.type(`:${line}\r`);
  }

  async open(file: string): Promise<void> {
    await this.command(`open ${file}`);
    await pollText(() => this.screen(), new RegExp(` NOR .* ${file} `));
  }

  async clearLine(line: number): Promise<void> {
    await this.command(`goto ${String(line)}`);
    await this.type("Xc");
    // Inside a block, Helix indents the new line.
    const status = await pollText(() => this.screen(), / INS /);
    if (!new RegExp(` INS .* ${String(line)}:1\\b`).test(status)) await this.press("C-u");
    await pollText(() => this.screen(), new RegExp(` INS .* ${String(line)}:1\\b`));
  }

  invokeMenu(): Promise<void> {
    return this.press("C-x");
  }

  accept(index: number): Promise<void> {
    return this.press(...Array<string>(index + 1).fill("C-n"), "Enter");
  }

  save(): Promise<void> {
    return this.command("write");
  }

  async hover({ line, column }: { line: number; column: number }): Promise<void> {
    await this.command(`goto ${String(line)}`);
    await this.type(`${String(column - 1)}l k`);
  }

  async applyAction({ line, column }: { line: number; column: number }, title: string): Promise<void> {
    await this.command(`goto ${String(line)}`);
    await this.type(`${String(column - 1)}l a`);
    const rows = (await poll(() => this.screen(), (screen) => screen.includes(title), `the action "${title}"`)).split("\n");
    // The list opens on the row below the cursor, with its first action chosen.
    const index = rows.findIndex((row) => row.includes(title)) - line;
    await this.press(...Array<string>(index).fill("C-n"), "Enter");
  }
}

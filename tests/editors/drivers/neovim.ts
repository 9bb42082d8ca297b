import fs from "node:fs";
import path from "node:path";
import { poll, pollText } from "../poll.ts";
import { ROOT, type Sandbox } from "../sandbox.ts";
import type { Editor } from "./editor.ts";
import { Terminal } from "./terminal.ts";

export const ENABLE_PHOG = 'vim.lsp.enable("phog")\n';

/** Servers start in the order of their names, and the order decides how Neovim merges their items. */
export const enableTypeScript = (name = "ts_ls") => `
vim.lsp.config("${name}", {
  cmd = { "typescript-language-server", "--stdio" },
  filetypes = { "javascript", "typescript" },
  root_markers = { "package.json" },
  init_options = { disableAutomaticTypingAcquisition = true },
})
vim.lsp.enable("${name}")
`;

export class Neovim extends Terminal implements Editor {
  static async open(sandbox: Sandbox, file: string, init: string, { hasPlugin = true } = {}): Promise<Neovim> {
    const plugin = path.join(sandbox.home, ".local/share/nvim/site/pack/phog/start/phog");
    if (hasPlugin) fs.cpSync(path.join(ROOT, "editors/neovim"), plugin, { recursive: true });
    sandbox.write(".config/nvim/init.lua", init);
    const neovim = new Neovim(sandbox);
    await neovim.run("nvim", "-n", "-i", "NONE", file);
    await pollText(() => neovim.screen(), new RegExp(path.basename(file)));
    return neovim;
  }

  async command(line: string): Promise<void> {
    await this.press("C-\\", "C-n");
    await this.type(`:${line}\r`);
  }

  /** All that Neovim has said so far. The next key clears an error from the screen, but not from here. */
  async messages(): Promise<string> {
    await this.command('call writefile(split(execute("messages"), "\\n") + ["END"], $HOME .. "/messages")');
    return pollText(() => this.sandbox.read("messages"), /^END$/m);
  }

  async open(file: string): Promise<void> {
    await this.command(`edit ${file}`);
    await this.command(`lua vim.wait(60000, function() return #vim.lsp.get_clients({ bufnr = 0, name = "phog" }) > 0 end)`);
    await pollText(() => this.screen(), new RegExp(`^${file} `, "m"));
  }

  /** In one burst, so that Neovim asks for ghost text only once, at the end. */
  async typeLine(line: number, keys: string): Promise<void> {
    await this.command(String(line));
    await this.type(`0Di${keys}`);
  }

  async clearLine(line: number): Promise<void> {
    await this.command(String(line));
    await this.type("0Di");
    await pollText(() => this.screen(), new RegExp(` ${String(line)},1 .*\\n-- INSERT --`));
  }

  invokeMenu(): Promise<void> {
    return this.press("C-x", "C-o");
  }

  accept(index: number): Promise<void> {
    return this.press(...Array<string>(index + 1).fill("C-n"), "C-y");
  }

  save(): Promise<void> {
    return this.command("write");
  }

  async hover({ line, column }: { line: number; column: number }): Promise<void> {
    await this.command(`call cursor(${String(line)}, ${String(column)})`);
    await this.type("K");
  }

  async applyAction({ line, column }: { line: number; column: number }, title: string): Promise<void> {
    await this.command(`call cursor(${String(line)}, ${String(column)})`);
    await this.type("gra");
    const numberOf = async () => (await this.screen()).split("\n").find((row) => row.includes(`: ${title}`))?.split(":")[0] ?? "";
    await this.type(`${await poll(numberOf, Boolean, `the action "${title}"`)}\r`);
  }
}

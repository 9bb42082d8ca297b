// A throw-away home and project, outside the checkout, for one run of an editor.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const PHOG = path.resolve(process.env.PHOG ?? path.join(ROOT, "target/release/phog"));

export class Sandbox {
  readonly home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "phog-")));
  readonly project = path.join(this.home, "project");
  /** `phog` and the TypeScript server are on the PATH, as a user would have them. */
  readonly env = {
    HOME: this.home,
    TMPDIR: this.home,
    LANG: "C.UTF-8",
    PATH: [path.join(this.home, "bin"), path.join(import.meta.dirname, "node_modules/.bin"), process.env.PATH].join(path.delimiter),
  };

  /** The names of `files` are relative to the project. */
  constructor(files: Record<string, string> = {}) {
    fs.mkdirSync(path.join(this.home, "bin"));
    fs.symlinkSync(fs.realpathSync(PHOG), path.join(this.home, "bin/phog"));
    for (const [name, text] of Object.entries({ "package.json": "{}\n", ...files })) this.write(`project/${name}`, text);
  }

  /** `name` is relative to the home. */
  write(name: string, text: string): string {
    const file = path.join(this.home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  }

  /** A missing file reads as empty, because Helix moves a file away while it saves. */
  read(name: string): string {
    try {
      return fs.readFileSync(path.join(this.home, name), "utf8");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
      throw error;
    }
  }

  remove(attempts = 10): void {
    try {
      fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 1 });
    } catch (error) {
      // An editor on its way out may write a last log, and rmSync's own retries do not look for new files.
      if (attempts === 1) throw error;
      this.remove(attempts - 1);
    }
  }
}

export const shipped = (name: string) => fs.readFileSync(path.join(ROOT, "editors", name), "utf8");

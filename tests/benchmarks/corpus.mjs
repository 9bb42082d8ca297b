// The prepared corpus, as maps from relative path to text, and scratch copies of them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const CORPUS = fileURLToPath(new URL("../../.cache/corpus", import.meta.url));

export function readSources(root) {
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => /(?<!\.d)\.[cm]?[jt]sx?$/.test(name));
  const files = names.sort().filter((name) => fs.statSync(path.join(root, name)).isFile());
  return new Map(files.map((name) => [name, fs.readFileSync(path.join(root, name), "utf8")]));
}

export function readSplit(split) {
  const folder = path.join(CORPUS, split);
  return fs.readdirSync(folder).map((name) => ({ name, files: readSources(path.join(folder, name)) }));
}

/** Runs `work` on a scratch folder that holds `files`. */
export async function inFolder(files, work) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "phog-")));
  try {
    fs.writeFileSync(path.join(root, "package.json"), "{}");
    for (const [file, text] of files) {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      fs.writeFileSync(path.join(root, file), text);
    }
    return await work(root);
  } finally {
    fs.rmSync(root, { recursive: true });
  }
}

export const rounded = (value) => Number(value.toPrecision(3));

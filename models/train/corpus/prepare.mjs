// Builds the corpus: DIR/SPLIT/PACKAGE holds a package's kept sources and its labels.tsv.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { NearDuplicates, isGenerated } from "./filter.mjs";
import { labelPackage } from "./label.mjs";

const SOURCE = /(?<!\.min|\.d)\.[cm]?[jt]sx?$/;
const BUILT = /(^|\/)(dist|vendor|generated|third_party)\//;
// Held-out packages go first, so that code they share with a training package is dropped from training.
const SPLITS = ["test", "validation", "train"];

/**
 * Unpacks a package, once, without running any of its code.
 * @param {string} spec
 * @param {string} home
 */
function download(spec, home) {
  const root = path.join(home, "package");
  if (fs.existsSync(root)) return root;
  const staging = path.join(home, "staging");
  fs.mkdirSync(staging, { recursive: true });
  const archive = execFileSync("npm", ["pack", "--silent", "--ignore-scripts", spec], { cwd: staging });
  execFileSync("tar", ["xzf", archive.toString().trim()], { cwd: staging });
  fs.renameSync(path.join(staging, "package"), root);
  fs.rmSync(staging, { recursive: true });
  return root;
}

/**
 * @param {string} root
 * @param {string[]} folders
 * @returns {Map<string, string>} text by relative path
 */
function readSources(root, folders) {
  const sources = new Map();
  for (const folder of folders) {
    for (const entry of fs.readdirSync(path.join(root, folder), { recursive: true, encoding: "utf8" }).sort()) {
      const file = path.posix.join(folder, ...entry.split(path.sep));
      if (!SOURCE.test(file) || BUILT.test(file) || !fs.statSync(path.join(root, file)).isFile()) continue;
      sources.set(file, fs.readFileSync(path.join(root, file), "utf8").replace(/^\uFEFF|\r/g, ""));
    }
  }
  return sources;
}

/** phog never reads node_modules, so the packages that npm bundles move out of it. @param {string} file */
const storedPath = (file) => file.replaceAll("node_modules", "bundled");

const [manifest, corpus] = process.argv.slice(2).map((argument) => path.resolve(argument));
const rows = fs.readFileSync(manifest, "utf8").trim().split("\n").slice(1).map((row) => row.split("\t"));
const seen = new NearDuplicates();

for (const [split, name, version, , folders] of rows.sort((a, b) => SPLITS.indexOf(a[0]) - SPLITS.indexOf(b[0]))) {
  const folder = name.replace("/", "+");
  const root = download(`${name}@${version}`, path.join(corpus, "downloads", `${folder}@${version}`));
  const sources = readSources(root, folders.split(","));
  const kept = [...sources].filter(([, text]) => !isGenerated(text) && seen.addIfNew(text));
  const home = path.join(corpus, split, folder);
  const labelFile = path.join(home, "labels.tsv");
  // The labels are written last, so a package that has them is whole.
  if (fs.existsSync(labelFile)) continue;
  for (const [file, text] of kept) {
    const stored = path.join(home, storedPath(file));
    fs.mkdirSync(path.dirname(stored), { recursive: true });
    fs.writeFileSync(stored, text);
  }
  const labels = labelPackage(root, sources, kept.map(([file]) => file));
  fs.writeFileSync(labelFile, labels.map(([file, ...rest]) => `${[storedPath(file), ...rest].join("\t")}\n`).join(""));
  console.log(`${split} ${name}: kept ${kept.length} of ${sources.size} files, ${labels.length} labels`);
}

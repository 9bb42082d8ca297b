// Bundles the extension into DIR, with the licences of the packages that end up in it. Usage: node bundle.mjs DIR
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = path.dirname(fileURLToPath(import.meta.url));
const into = path.resolve(process.argv[2] ?? ".");

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: ["src/extension.ts"],
  outfile: path.join(into, "extension.js"),
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});

const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const notices = [...packages].sort().map((folder) => {
  const licence = fs.readdirSync(path.join(here, folder)).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${folder} has no licence file`);
  return `# ${folder.replace(/^.*node_modules\//, "")}\n\n${fs.readFileSync(path.join(here, folder, licence), "utf8")}`;
});
fs.writeFileSync(path.join(into, "NOTICE-PACKAGES"), notices.join("\n"));

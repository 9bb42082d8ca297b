// Annotates a split's packages, TypeScript ones with their types stripped, and counts the checker's errors before and after.
// Usage: run annotate PHOG [SPLIT] [--errors] [--no-peer]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import ts from "typescript";
import { inFolder, readSources, readSplit, rounded } from "./corpus.mjs";

const [phog, split = "validation", ...flags] = process.argv.slice(2);
const IMPLICIT_ANY = 7006;
// TypeScript 6 is strict unless told otherwise, so null checks are on too.
const OPTIONS = {
  allowJs: true,
  checkJs: true,
  noImplicitAny: true,
  noEmit: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  jsx: ts.JsxEmit.Preserve,
  types: [],
};

function stripped(files) {
  const compilerOptions = { ...OPTIONS, noEmit: false, removeComments: true };
  const strip = ([fileName, text]) => [fileName.replace(/\.ts(x?)$/, ".js$1"), ts.transpileModule(text, { fileName, compilerOptions }).outputText];
  return new Map([...files].map(strip));
}

/** Without annotations, and without JSDoc, which forEachChild does not visit. */
function nodesOf(source) {
  const nodes = [];
  const visit = (node) => {
    nodes.push(node);
    ts.forEachChild(node, (child) => {
      if (child !== node.type && !(ts.isParameter(node) && child === node.questionToken)) visit(child);
    });
  };
  visit(source);
  return nodes;
}

/** Each file's syntax, and each error by its file, its node's number and its code. */
function check(root, names) {
  const program = ts.createProgram(names.map((name) => path.join(root, name)), OPTIONS);
  const [trees, errors] = [new Map(), new Map()];
  for (const name of names) {
    const source = program.getSourceFile(path.join(root, name));
    const found = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
    const nodes = nodesOf(source);
    const starts = new Map(nodes.map((node, index) => [node.getStart(), index]));
    trees.set(name, nodes.map((node) => `${node.kind}${ts.isSourceFile(node) ? "" : (node.text ?? "")}`).join());
    for (const { code, start, length, messageText } of found) {
      const message = ts.flattenDiagnosticMessageText(messageText, " ");
      const line = source.getLineAndCharacterOfPosition(start).line + 1;
      errors.set(`${name} ${starts.get(start) ?? message} ${code}`, { code, text: `${name}:${line} ${source.text.slice(start, start + Math.min(length, 40)).split("\n")[0]}: TS${code} ${message}` });
    }
  }
  return { trees, errors };
}

function annotate(root, ...options) {
  const { status, stderr } = spawnSync(phog, ["annotate", root, ...options], { encoding: "utf8" });
  if (status > 1) throw new Error(stderr);
  return status;
}

function inferFromUsage(root, files) {
  const service = ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCompilationSettings: () => OPTIONS,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => [...files.keys()].map((name) => path.join(root, name)),
    getScriptVersion: () => "",
    getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(ts.sys.readFile(file) ?? ""),
  });
  const fixed = [...files].map(([name, text]) => {
    try {
      const { changes } = service.getCombinedCodeFix({ type: "file", fileName: path.join(root, name) }, "inferFromUsage", ts.getDefaultFormatCodeSettings(), {});
      const edits = changes.flatMap((change) => change.textChanges).sort((one, other) => other.span.start - one.span.start);
      return [name, edits.reduce((text, { span, newText }) => text.slice(0, span.start) + newText + text.slice(span.start + span.length), text)];
    } catch {
      console.error(`TypeScript's fix crashed on ${name}`);
      return [name, text];
    }
  });
  for (const [name, text] of fixed) fs.writeFileSync(path.join(root, name), text);
}

const TOOLS = {
  phog: { write: (root) => annotate(root, "--write"), isDone: (root) => annotate(root, "--check") === 0 },
  "phog --likely": { write: (root) => annotate(root, "--write", "--likely"), isDone: (root) => annotate(root, "--check", "--likely") === 0 },
  ...(flags.includes("--no-peer") ? {} : { "infer from usage": { write: inferFromUsage } }),
};
const typesIn = (files) => [...files.values()].reduce((sum, text) => sum + (text.match(/@(param|type|returns?|this) \{/g)?.length ?? 0), 0);
const implicitAnys = ({ errors }) => [...errors.values()].filter(({ code }) => code === IMPLICIT_ANY).length;

const totals = {};
for (const { name, files: original } of readSplit(split)) {
  const isTypeScript = [...original.keys()].filter((file) => /\.tsx?$/.test(file)).length > original.size / 2;
  const files = isTypeScript ? stripped(original) : original;
  const before = await inFolder(files, (root) => check(root, [...files.keys()]));
  for (const [tool, { write, isDone }] of Object.entries(TOOLS)) {
    await inFolder(files, (root) => {
      const started = performance.now();
      write(root, files);
      const seconds = (performance.now() - started) / 1000;
      const after = check(root, [...files.keys()]);
      const caused = [...after.errors].filter(([key]) => !before.errors.has(key));
      if (flags.includes("--errors") && tool === "phog") console.error(caused.map(([, { text }]) => `${name}/${text}`).join("\n"));
      const figures = {
        seconds,
        written: typesIn(readSources(root)) - typesIn(files),
        caused: caused.length,
        anysBefore: implicitAnys(before),
        anysAfter: implicitAnys(after),
        treesChanged: [...after.trees].filter(([file, tree]) => before.trees.get(file) !== tree).length,
        unfinished: isDone ? Number(!isDone(root)) : NaN,
      };
      const total = (totals[`${tool}, ${isTypeScript ? "stripped" : "JavaScript"}`] ??= {});
      for (const [figure, value] of Object.entries(figures)) total[figure] = (total[figure] ?? 0) + value;
    });
  }
}
const row = ({ seconds, written, caused, anysBefore, anysAfter, treesChanged, unfinished }) => ({
  seconds: rounded(seconds),
  "types written": written,
  "TS7006 before": anysBefore,
  "TS7006 gone, %": rounded(100 - (100 * anysAfter) / anysBefore),
  "new errors per 100": rounded((100 * caused) / written),
  "trees changed": treesChanged,
  "second runs with edits": unfinished,
});
console.table(Object.fromEntries(Object.entries(totals).map(([tool, total]) => [tool, row(total)])));

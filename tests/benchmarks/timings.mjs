// Times every LSP method and subcommand, on files of 200, 2,000 and 20,000 lines that are made of a split's code.
// Usage: run timings PHOG [SPLIT]
import { execFileSync } from "node:child_process";
import path from "node:path";
import { Client, positionAt } from "../scorecard/client.mjs";
import { inFolder, readSplit, rounded } from "./corpus.mjs";

const [phog, split = "validation"] = process.argv.slice(2);
const canBeWrapped = (source) => !/^(import|export|#!)/m.test(source);
const { files } = readSplit(split).find(({ files }) => [...files.values()].filter(canBeWrapped).length > files.size / 2);
const REPEATS = 30;

/** Whole files, each in a function of its own, and all in one function, as an AMD module is. */
function fileOf(lines) {
  let text = "";
  for (const source of [...files.values(), ...files.values()].filter((source) => source.includes(" this."))) {
    const left = lines - text.split("\n").length;
    if (source.split("\n").length <= left && canBeWrapped(source)) text += `(function () {\n${source}\n})();\n`;
  }
  return `define(function () {\n${text}});\n`;
}

const median = (times) => rounded(times.sort((a, b) => a - b)[times.length >> 1]);
const timed = async (work) => {
  const started = performance.now();
  await work();
  return performance.now() - started;
};

async function timeMethods(root, text, record) {
  const file = path.join(root, "timed.js");
  let client;
  record("initialize", await timed(async () => (client = await Client.start([phog, "server"], root))));
  await client.idle();
  const statements = [...text.matchAll(/^ +(?=(\w+)\.\w+\()/gm)];
  const parameters = [...text.matchAll(/\((?=\w+(, \w+)*\) \{)/g)];
  const spread = (matches, step) => matches[Math.floor((step * matches.length) / REPEATS)];
  const ask = (buffer, method, params) => client.editAndAsk(file, buffer, `textDocument/${method}`, params);
  record("didOpen, then completion", (await ask(text, "completion", { position: positionAt(text, statements[0].index) })).ms);

  const whole = { start: positionAt(text, 0), end: { line: 99_999, character: 0 } };
  for (let step = 0; step < REPEATS; step++) {
    const statement = spread(statements, step);
    const start = statement.index + statement[0].length;
    const typing = (typed) => [`${text.slice(0, start)}${typed}\n${text.slice(start)}`, positionAt(text.slice(0, start) + typed, start + typed.length)];
    const afterKey = async (name, typed, method, params) => {
      const [buffer, position] = typing(typed);
      const { result, ms } = await ask(buffer, method, params(position));
      record(name, ms);
      return result;
    };
    const resolve = async (method, item) => item && record(method, await timed(() => client.request(method, item)));
    const visible = ({ line }) => ({ range: { start: { line: Math.max(0, line - 60), character: 0 }, end: { line: line + 60, character: 0 } } });
    const inline = (position) => ({ position, context: { triggerKind: 2 } });
    const list = await afterKey("completion", `${statement[1]}.`, "completion", (position) => ({ position }));
    await resolve("completionItem/resolve", list?.items[0]);
    await afterKey("inlineCompletion, a line", `${statement[1]}?.`, "inlineCompletion", inline);
    await afterKey("inlineCompletion, an empty line", "", "inlineCompletion", inline);
    await afterKey("inlineCompletion, a comment", "// the val", "inlineCompletion", inline);
    const hints = await afterKey("inlayHint, 120 lines", "a;", "inlayHint", visible);
    await resolve("inlayHint/resolve", hints?.[0]);
    await afterKey("inlayHint, whole file", "b;", "inlayHint", () => ({ range: whole }));
    const position = positionAt(text, spread(parameters, step).index + 1);
    record("hover", (await ask(text, "hover", { position })).ms);
    const action = (triggerKind) => ask(text, "codeAction", { range: { start: position, end: position }, context: { diagnostics: [], triggerKind } });
    record("codeAction, as the cursor moves", (await action(2)).ms);
    record("codeAction, with the whole file", (await action(1)).ms);
  }
  record("shutdown", await timed(() => client.request("shutdown")));
  client.stop();
}

async function timeCommands(root, text, record) {
  const { line, character } = positionAt(text, text.indexOf(" this.") + 6);
  const cursor = `timed.js:${line + 1}:${character + 1}`;
  const commands = { "phog info": ["info"], "phog complete": ["complete", cursor], "phog complete --line": ["complete", cursor, "--line"] };
  Object.assign(commands, { "phog types FILE": ["types", "timed.js"], "phog types .": ["types", "."], "phog annotate FILE": ["annotate", "timed.js"], "phog annotate .": ["annotate", "."] });
  for (const [name, args] of [1, 2, 3].flatMap(() => Object.entries(commands))) {
    record(name, await timed(() => execFileSync(phog, args, { cwd: root, stdio: "ignore" })));
  }
}

const times = {};
for (const lines of [200, 2000, 20_000]) {
  const text = fileOf(lines);
  const record = (name, ms) => ((times[name] ??= {})[`${lines} lines`] ??= []).push(ms);
  await inFolder([...(lines > 200 ? files : []), ["timed.js", text]], async (root) => {
    await timeMethods(root, text, record);
    await timeCommands(root, text, record);
  });
}
const medians = (bySize) => Object.fromEntries(Object.entries(bySize).map(([size, all]) => [size, median(all)]));
console.table(Object.fromEntries(Object.entries(times).map(([name, bySize]) => [name, medians(bySize)])));

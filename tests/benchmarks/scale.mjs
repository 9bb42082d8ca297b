// Indexes workspaces of growing size, made of the corpus repeated with its names changed.
// Usage: run scale PHOG [FILES...]
import path from "node:path";
import { Client, positionAt } from "../scorecard/client.mjs";
import { inFolder, readSplit, rounded } from "./corpus.mjs";

const [phog, ...sizes] = process.argv.slice(2);
const corpus = ["test", "validation", "train"].flatMap(readSplit).flatMap(({ name, files }) => [...files].map(([file, text]) => [path.join(name, file), text]));

/** Every copy after the first has its own long names, as other projects would. */
function* workspace(count) {
  const stride = Math.max(1, corpus.length / count);
  for (let index = 0; index < count; index++) {
    const at = Math.floor(index * stride);
    const [copy, [file, text]] = [Math.floor(at / corpus.length), corpus[at % corpus.length]];
    yield [`copy${copy}/${file}`, copy ? text.replace(/\b[a-z]+[A-Z]\w{4,}/g, `$&${copy}`) : text];
  }
}

const rows = {};
for (const count of (sizes.length ? sizes : [1000, 10_000, 100_000]).map(Number)) {
  let bytes = 0;
  for (const [, text] of workspace(count)) bytes += text.length;
  const [file, text] = [...workspace(200)].find(([, text]) => text.length > 10_000 && text.includes(" this."));
  rows[count] = await inFolder(workspace(count), async (root) => {
    const started = performance.now();
    const client = await Client.start([phog, "server"], root);
    const cursors = [...text.matchAll(/ this\./g)].map(({ index }) => index + 6);
    const complete = async (step) => {
      const position = positionAt(text, cursors[step % cursors.length]);
      return (await client.editAndAsk(path.join(root, file), text, "textDocument/completion", { position })).ms;
    };
    await complete(0);
    const first = performance.now() - started;
    const during = [];
    // It is indexing for as long as it uses the processor between requests.
    for (let used = -1; client.cpuSeconds() - used > 0.05; ) {
      during.push(await complete(during.length));
      used = client.cpuSeconds();
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
    const seconds = (performance.now() - started) / 1000 - 0.25;
    const after = [];
    for (let step = 0; step < 50; step++) after.push(await complete(step));
    const [peak, idleFrom] = [client.peakMegabytes(), client.cpuSeconds()];
    await new Promise((resolve) => setTimeout(resolve, 3000));
    const idle = client.cpuSeconds() - idleFrom;
    client.stop();
    const median = (times) => rounded(times.sort((a, b) => a - b)[times.length >> 1]);
    return {
      "source MB": rounded(bytes / 2 ** 20),
      "first answer ms": rounded(first),
      "indexing s": rounded(seconds),
      "meanwhile p50 ms": median(during),
      "meanwhile worst ms": rounded(Math.max(...during)),
      "afterwards p50 ms": median(after),
      "peak MB": Math.round(peak),
      "idle CPU s": rounded(idle),
    };
  });
}
console.table(rows);

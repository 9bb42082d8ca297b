// What every editor must do with the sample, alone and beside TypeScript.
import type { TestContext } from "node:test";
import { awaitTypeScript, checkCompletion, type Completion, type Mode } from "./completion.ts";
import type { Editor } from "./drivers/editor.ts";
import { pollText } from "./poll.ts";
import { GREETING, HINTED, QQ } from "./sample.ts";
import { Sandbox } from "./sandbox.ts";

const PLACES: Record<string, Completion> = {
  "after a dot": { lead: "shelf." },
  "after a prefix": { lead: "shelf.", prefix: "ze" },
  "after a prefix, on request": { lead: "shelf.", prefix: "ze", isInvoked: true },
  "after ?.": { lead: "shelf?." },
  "after ?. and a prefix": { lead: "shelf?.", prefix: "ze" },
  "after an emoji": { lead: '"😀" + shelf.' },
};

/** Opens an editor on a new sandbox, and clears both away when the test ends. */
export async function launch<E extends Editor>(t: TestContext, files: Record<string, string>, open: (sandbox: Sandbox) => Promise<E>) {
  const sandbox = new Sandbox(files);
  const opening = open(sandbox);
  t.after(async () => {
    await opening.then((editor) => editor.close(), () => undefined);
    sandbox.remove();
  });
  return { sandbox, editor: await opening };
}

/** `main.js` must be open, and hold the sample. */
export async function journey(t: TestContext, sandbox: Sandbox, editor: Editor, mode: Mode): Promise<void> {
  const screen = () => editor.screen();
  await t.test("a hint shows, and none where phog abstains", async () => {
    await pollText(screen, HINTED);
  });
  if (mode === "beside") await awaitTypeScript(editor);
  await t.test("a hover gives the type and the confidence", async () => {
    await editor.hover(GREETING);
    await pollText(screen, /phog: (robust|likely), \d+% confidence/);
  });
  await t.test("a hover says that phog abstains", async () => {
    await editor.hover(QQ);
    await pollText(screen, /phog abstains on .?qq/);
  });

  for (const [name, place] of Object.entries(PLACES)) {
    await t.test(`phog's item is first, and is accepted ${name}`, () => checkCompletion(sandbox, editor, mode, place));
    if (mode === "alone") continue;
    // This prefix leaves one starred item, so that a late answer cannot move the rows below it.
    const choice = place.prefix ? { prefix: "zep", chosen: "zeppelin" } : { chosen: "volume" };
    await t.test(`TypeScript's item is accepted ${name}`, () => checkCompletion(sandbox, editor, mode, { ...place, ...choice }));
  }
}

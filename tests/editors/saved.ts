import type { Editor } from "./drivers/editor.ts";
import { poll } from "./poll.ts";
import type { Sandbox } from "./sandbox.ts";

/** Saves the open file, which is named relative to the project, and waits for it to hold exactly `text`. */
export async function expectSaved(sandbox: Sandbox, editor: Editor, file: string, text: string): Promise<void> {
  await editor.save();
  await poll(() => sandbox.read(`project/${file}`), (saved) => saved === text, `${file} to hold\n${text}`);
}

// One completion on the sample's blank line, from the first key to the saved file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import type { Editor } from "./drivers/editor.ts";
import { poll } from "./poll.ts";
import { BLANK_LINE, MEMBERS } from "./sample.ts";
import { PHOG, Sandbox } from "./sandbox.ts";

export type Mode = "alone" | "beside";

export interface Completion {
  /** Typed first, up to a dot. */
  lead: string;
  /** Typed into the open menu, or before asking for it if `isInvoked`. */
  prefix?: string;
  isInvoked?: boolean;
  /** The item of TypeScript's to accept, instead of phog's first. */
  chosen?: string;
  /** What the line starts with afterwards, if the item changes the lead. */
  finalLead?: string;
  file?: string;
}

/** Sees phog's best item on top, accepts an item, and checks the whole file. */
export async function checkCompletion(sandbox: Sandbox, editor: Editor, mode: Mode, completion: Completion): Promise<void> {
  const { lead, prefix = "", isInvoked, chosen, finalLead = lead, file = "main.js" } = completion;
  const read = () => sandbox.read(`project/${file}`);
  const lines = read().split("\n");
  const withLine = (text: string) => lines.with(BLANK_LINE - 1, text).join("\n");
  const saveAndExpect = async (text: string) => {
    await editor.save();
    await poll(read, (saved) => saved === withLine(text), `the line "${text}"`);
  };
  const star = mode === "beside" ? "★ " : "";
  const tops = bestMembers(sandbox, file, withLine(lead + prefix), lead + prefix).map((label) => star + label);

  // So that no case can pass on the text that the one before it saved.
  await editor.clearLine(BLANK_LINE);
  await saveAndExpect("");
  await editor.clearLine(BLANK_LINE);
  if (isInvoked) {
    await editor.type(lead + prefix);
    await editor.invokeMenu();
  } else {
    await editor.type(lead);
    await poll(() => editor.menu(), (menu) => menu.includes("volume"), "the members");
    if (prefix) await editor.type(prefix);
  }
  // Beside TypeScript, the labels without a star are its own.
  const isSettled = (menu: string[]) =>
    tops.includes(menu[0] ?? "") && MEMBERS.every((member) => menu.includes(member) === member.startsWith(prefix));
  const menu = await poll(() => editor.menu(), isSettled, `${tops.join(" or ")} on top of the members`);
  await editor.accept(chosen ? menu.indexOf(chosen) : 0);
  await saveAndExpect(finalLead + (chosen ?? menu[0]?.slice(star.length) ?? ""));
}

/** A menu that opened before TypeScript's server had started never gets its items, so this opens one after another. */
export async function awaitTypeScript(editor: Editor): Promise<void> {
  const hasBoth = (menu: string[]) => menu.includes("volume") && menu.some((label) => label.startsWith("★"));
  const openMenu = async () => {
    await editor.clearLine(BLANK_LINE);
    await editor.type("shelf.");
    return poll(() => editor.menu(), hasBoth, "", 5000).catch(() => editor.menu());
  };
  await poll(openMenu, hasBoth, "both servers' items");
  await editor.clearLine(BLANK_LINE);
}

/** Which member leads is up to the model, so the command line is asked. A near tie counts for both. */
function bestMembers(sandbox: Sandbox, file: string, text: string, typed: string): string[] {
  const copy = new Sandbox();
  try {
    // Helix may still be removing the backup that it made while saving.
    fs.cpSync(sandbox.project, copy.project, { recursive: true, filter: (source) => !source.endsWith(".bck") });
    const place = [copy.write(`project/${file}`, text), BLANK_LINE, Array.from(typed).length + 1].join(":");
    const output = execFileSync(PHOG, ["complete", "--json", place], { encoding: "utf8" });
    const { items } = JSON.parse(output) as { items: { label: string; probability: number }[] };
    const [best] = items;
    assert.ok(best && MEMBERS.includes(best.label), `phog's first item is ${String(best?.label)}, which is not a member`);
    return items.filter((item) => MEMBERS.includes(item.label) && item.probability > best.probability - 0.02).map((item) => item.label);
  } finally {
    copy.remove();
  }
}

import { setTimeout as pause } from "node:timers/promises";
import { inspect } from "node:util";

/** Generous, because the machine may be busy. Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_SECONDS ?? 90) * 1000;

/** Looks until what it sees passes the test, and fails with the last thing seen. */
export async function poll<T>(look: () => T | Promise<T>, passes: (seen: T) => boolean, wanted: string, patience = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + patience;
  for (;;) {
    const seen = await look();
    if (passes(seen)) return seen;
    if (Date.now() > deadline) throw new Error(`Waited for ${wanted}, but saw:\n${typeof seen === "string" ? seen : inspect(seen)}`);
    await pause(60);
  }
}

export const pollText = (look: () => string | Promise<string>, pattern: RegExp, patience?: number) =>
  poll(look, (text) => pattern.test(text), String(pattern), patience);

import { execFileSync } from "node:child_process";
import path from "node:path";
import { PHOG, ROOT, Sandbox } from "./sandbox.ts";

/** Builds a release file around the server under test, and returns its path. It lasts until the process ends. */
export function release(kind: "archive" | "vsix"): string {
  const dist = new Sandbox();
  process.on("exit", () => {
    dist.remove();
  });
  const env = { ...process.env, PHOG, DIST: dist.home };
  return execFileSync(path.join(ROOT, "editors/release"), [kind], { env, encoding: "utf8", stdio: "pipe" }).trim();
}

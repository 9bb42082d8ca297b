// Which program to run as the server, and with what arguments.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";

/** Throws an error that names the setting at fault, or gives the server's own reason. */
export async function executable(extensionPath: string): Promise<Executable> {
  const bundled = path.join(extensionPath, "server", process.platform === "win32" ? "phog.exe" : "phog");
  const command = pathSetting("phog.server.path") ?? bundled;
  const models = pathSetting("phog.server.models");
  const flags = models ? ["--models", models] : [];
  // Not the workspace, where Windows would look for libraries to load.
  const options = { cwd: extensionPath };
  // A server that dies at its start, as on a damaged model, would only show as a broken connection.
  await new Promise<void>((resolve, reject) => {
    execFile(command, ["info", ...flags], { ...options, timeout: 60_000 }, (error, _, stderr) => {
      if (error) reject(new Error(stderr.trim().replace(/^phog: /, "") || error.message));
      else resolve();
    });
  });
  return { command, args: ["server", ...flags], options };
}

/** VS Code withholds an untrusted workspace's own values, as package.json asks. */
function pathSetting(name: string): string | undefined {
  const value = vscode.workspace.getConfiguration().get(name) ?? "";
  if (typeof value !== "string") throw new Error(`${name} must be a path, not ${JSON.stringify(value)}.`);
  if (!value) return undefined;
  let resolved = value.replace(/^~(?=$|[/\\])/, homedir);
  if (!path.isAbsolute(resolved)) {
    // The user's own relative path must not lead into an untrusted folder either.
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
    if (!folder) throw new Error(`${name} is relative, which needs a trusted workspace folder.`);
    resolved = path.join(folder.uri.fsPath, resolved);
  }
  if (!existsSync(resolved)) throw new Error(`${name} is ${resolved}, which does not exist.`);
  return resolved;
}

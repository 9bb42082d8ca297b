// The entry point: commands, and what a change of settings sets off.
import * as vscode from "vscode";
import { Server } from "./server";
import { affectsLaunch, affectsServerSettings, toggleHints } from "./settings";
import { Status } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("phog", { log: true });
  const status = new Status();
  const own = (server = new Server(context.extensionPath, log, status));
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("phog.restart", () => own.restart()),
    vscode.commands.registerCommand("phog.showLog", () => {
      log.show(true);
    }),
    vscode.commands.registerCommand("phog.toggleHints", toggleHints),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (affectsLaunch(change)) await own.restart();
      else if (affectsServerSettings(change)) await own.announceSettings();
    }),
    // TypeScript's extension may have come or gone.
    vscode.extensions.onDidChange(() => own.announceSettings()),
  );
  await own.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

// The status bar item, shown only over files that phog serves.
import * as vscode from "vscode";
import { DOCUMENTS } from "./documents";

const STATES = {
  starting: { icon: "sync~spin", tooltip: "phog is starting." },
  indexing: { icon: "sync~spin", tooltip: "phog is reading the workspace. Until then it answers from what it has read." },
  ready: { icon: "check", tooltip: "phog is ready. Click to see its log." },
  stopped: { icon: "warning", tooltip: "phog has stopped. Click to restart it." },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly showWhereServed = (): void => {
    const document = vscode.window.activeTextEditor?.document;
    if (document && vscode.languages.match(DOCUMENTS, document)) this.item.show();
    else this.item.hide();
  };
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(this.showWhereServed),
    // This also fires when a document's language changes.
    vscode.workspace.onDidOpenTextDocument(this.showWhereServed),
  ];

  constructor() {
    this.item.name = "phog";
    this.showWhereServed();
  }

  set(state: keyof typeof STATES): void {
    const { icon, tooltip } = STATES[state];
    const isStopped = state === "stopped";
    this.item.text = `$(${icon}) phog: ${state}`;
    this.item.tooltip = tooltip;
    this.item.command = isStopped ? "phog.restart" : "phog.showLog";
    this.item.backgroundColor = isStopped ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }
}

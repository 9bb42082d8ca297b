// The life of the server process.
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import { CloseAction, DidChangeConfigurationNotification, ErrorAction, LanguageClient, State } from "vscode-languageclient/node";
import { DOCUMENTS } from "./documents";
import { executable } from "./launch";
import { serverSettings } from "./settings";
import type { Status } from "./status";

/** A server that keeps crashing is left stopped. */
const MOST_RESTARTS = 3;

export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops take turns, so that two servers never run at once. */
  private turn = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: Status,
  ) {}

  restart(): Promise<void> {
    return (this.turn = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.turn = this.turn.then(async () => {
      const client = this.client;
      this.client = undefined;
      // This fails for a server that is dead or hung, which the client then kills.
      await client?.dispose().catch(() => undefined);
    }));
  }

  /** The server answers this by asking for its settings. */
  async announceSettings(): Promise<void> {
    if (this.client?.isRunning()) await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  private async start(): Promise<void> {
    try {
      this.client = await this.createClient();
      await this.client.start();
    } catch (error) {
      this.reportStop(`phog could not start: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  private async createClient(): Promise<LanguageClient> {
    let restarts = 0;
    const copyToLog = (input: Readable) => {
      createInterface({ input }).on("line", (line) => {
        // The log adds its own time and level.
        const [, level, text = line] = /^\S+Z +([A-Z]+) (.*)/.exec(line) ?? [];
        this.log[level === "INFO" ? "info" : level === "WARN" ? "warn" : "error"](text);
      });
    };
    const client = new LanguageClient("phog", await executable(this.extensionPath), {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      stdioOptions: { stdout: copyToLog, stderr: copyToLog },
      initializationOptions: serverSettings,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          if (restarts++ < MOST_RESTARTS) return { action: CloseAction.Restart, handled: true };
          this.reportStop("phog keeps crashing, and has been left stopped.");
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        workspace: { configuration: ({ items }) => items.map(serverSettings) },
        // The status item stands in for VS Code's own progress display, which only needs to hear of the end.
        handleWorkDoneProgress: (token, progress, next) => {
          this.status.set(progress.kind === "end" ? "ready" : "indexing");
          if (progress.kind === "end") next(token, progress);
        },
      },
    });
    client.onDidChangeState(({ newState }) => {
      this.status.set(newState === State.Running ? "ready" : newState === State.Starting ? "starting" : "stopped");
    });
    return client;
  }

  private reportStop(message: string): void {
    this.status.set("stopped");
    this.log.error(message);
    void vscode.window.showErrorMessage(message, "Show Log").then((choice) => {
      if (choice) this.log.show(true);
    });
  }
}

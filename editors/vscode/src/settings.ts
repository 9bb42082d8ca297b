// VS Code's settings, as the server takes them.
import * as vscode from "vscode";

const TYPESCRIPT_EXTENSIONS = ["vscode.typescript-language-features", "TypeScriptTeam.native-preview"];
/** The first has replaced the other two, which older versions still go by. */
const SUGGESTION_SWITCHES = ["js/ts.suggest.enabled", "javascript.suggest.enabled", "typescript.suggest.enabled"] as const;

/** Values are passed on unchecked: the server names a wrong one in a message. */
export function serverSettings(): object {
  const settings = vscode.workspace.getConfiguration("phog");
  const completion = settings.get<{ mode?: unknown }>("completion");
  const automatic = typeScriptSuggests() ? "beside" : "alone";
  return {
    // Without the dot, VS Code ranks phog's members below all of TypeScript's.
    completion: { includeDot: "always", ...completion, mode: completion?.mode === "auto" ? automatic : completion?.mode },
    hints: settings.get("hints"),
    inline: settings.get("inline"),
  };
}

export function affectsServerSettings(change: vscode.ConfigurationChangeEvent): boolean {
  return ["phog", ...SUGGESTION_SWITCHES].some((section) => change.affectsConfiguration(section));
}

export function affectsLaunch(change: vscode.ConfigurationChangeEvent): boolean {
  return change.affectsConfiguration("phog.server");
}

export async function toggleHints(): Promise<void> {
  const hints = vscode.workspace.getConfiguration("phog.hints");
  // The user's value would have no effect under the workspace's.
  const isSetByWorkspace = hints.inspect("enable")?.workspaceValue !== undefined;
  const target = isSetByWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
  await hints.update("enable", hints.get("enable") === false, target);
}

function typeScriptSuggests(): boolean {
  const isOn = (name: string) => vscode.workspace.getConfiguration().get(name) !== false;
  const [both, javascript, typescript] = SUGGESTION_SWITCHES;
  return TYPESCRIPT_EXTENSIONS.some((id) => vscode.extensions.getExtension(id)) && isOn(both) && (isOn(javascript) || isOn(typescript));
}

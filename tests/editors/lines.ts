// A file whose last function is sure to go on as the five before it do.
import type { Editor } from "./drivers/editor.ts";
import { pollText } from "./poll.ts";
import type { Sandbox } from "./sandbox.ts";
import { expectSaved } from "./saved.ts";

export const LINES_FILE = "lines.js";
export const LINE = "socket.emit(topic, payload);";
/** The empty line that the tests type on, counted from 1. */
export const HOLE = 23;

const definition = (name: string, line: string) => `function ${name}(socket, topic, payload) {\n  socket.open();\n${line}\n}\n`;
const withLine = (line: string) => ["a", "b", "c", "d", "e"].map((name) => definition(name, `  ${LINE}`)).join("") + definition("last", line);

export const PRECEDENTS = { [LINES_FILE]: withLine("") };

/** Waits for the whole line, typed or grey: the one that is not indented. Neovim also draws a bracket that the line will replace. */
export const awaitLine = (editor: Editor) => pollText(() => editor.screen(), /^socket\.emit\(topic, payload\);\)?\s*$/m);

/** Empties the hole, runs `write`, and checks that it left `line` there and changed nothing else. */
export async function checkLine(sandbox: Sandbox, editor: Editor, write: () => Promise<void>, line = LINE): Promise<void> {
  // So that no case can pass on the text that the one before it saved.
  await editor.clearLine(HOLE);
  await expectSaved(sandbox, editor, LINES_FILE, withLine(""));
  await write();
  await expectSaved(sandbox, editor, LINES_FILE, withLine(line));
}

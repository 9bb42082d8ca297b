/** What a user can do and see in any of the editors. Lines and columns count from 1. */
export interface Editor {
  /** Opens another file of the project. */
  open(file: string): Promise<void>;
  /** Empties the line, and leaves the cursor there ready to type. */
  clearLine(line: number): Promise<void>;
  type(text: string): Promise<void>;
  /** Asks for the menu by hand. */
  invokeMenu(): Promise<void>;
  /** The labels on the screen, from the top. */
  menu(): Promise<string[]>;
  accept(index: number): Promise<void>;
  save(): Promise<void>;
  hover(place: { line: number; column: number }): Promise<void>;
  /** Lists the code actions at a place, and chooses one. */
  applyAction(place: { line: number; column: number }, title: string): Promise<void>;
  /** The code with its hints, and any hover. */
  screen(): Promise<string>;
  close(): Promise<void>;
}

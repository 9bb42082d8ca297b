import { test } from "node:test";
import { Helix } from "./drivers/helix.ts";
import { journey, launch } from "./journey.ts";
import { HINTED, SAMPLE } from "./sample.ts";

for (const mode of ["alone", "beside"] as const) {
  await test(`Helix, ${mode}`, async (t) => {
    const others = ["view.jsx", "typed.ts", "view.tsx"];
    const files = { "main.js": SAMPLE, ...Object.fromEntries(others.map((name) => [name, `${SAMPLE}export {}; // in ${name}\n`])) };
    const { sandbox, editor } = await launch(t, files, (sandbox) => Helix.open(sandbox, "main.js", mode));
    await editor.awaitHints(HINTED);
    await journey(t, sandbox, editor, mode);
    for (const name of others) {
      await t.test(`${name} is served too`, async () => {
        await editor.command(`open ${name}`);
        await editor.awaitHints(new RegExp(`${HINTED.source}[^]*// in ${name}`));
      });
    }
  });
}

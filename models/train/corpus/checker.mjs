// What the labeller and the library table both ask of the TypeScript checker.
import path from "node:path";
import ts from "typescript";

/** @type {ts.CompilerOptions} */
export const OPTIONS = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  allowJs: true,
  allowImportingTsExtensions: true,
  noEmit: true,
  strict: true,
  typeRoots: [path.join(import.meta.dirname, "node_modules/@types")],
  types: ["node"],
};

/** @type {[ts.TypeFlags, string][]} */
const PRIMITIVES = [
  [ts.TypeFlags.StringLike, "string"],
  [ts.TypeFlags.NumberLike, "number"],
  [ts.TypeFlags.BooleanLike, "boolean"],
  [ts.TypeFlags.BigIntLike, "bigint"],
  [ts.TypeFlags.ESSymbolLike, "symbol"],
  [ts.TypeFlags.Void | ts.TypeFlags.Undefined | ts.TypeFlags.Null, "void"],
];

/** The primitive that a type or its literals belong to; null and undefined count as void. @param {ts.Type} type */
export const primitiveOf = (type) => PRIMITIVES.find(([flags]) => type.flags & flags)?.[1];

/** The distinct members of a union, without the void that makes it optional. @param {string[]} members */
export function withoutVoid(members) {
  const distinct = [...new Set(members)].filter((member) => member !== "void").sort();
  return distinct.length ? distinct : ["void"];
}

/** Read-only views and look-alikes go by the name of the real thing. @param {string} name */
export const plainName = (name) => name.replace(/^Readonly(?=Array|Map|Set)|(?<=Promise)Like$|^NonShared(?=Buffer)/, "");

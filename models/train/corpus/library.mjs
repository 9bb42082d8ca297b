// Prints models/semantic/library.tsv: the members of JavaScript's, the browser's and Node's built-in
// objects, read from TypeScript's and @types/node's declarations. models/semantic/src/library.rs has the format.
import ts from "typescript";
import { OPTIONS, plainName, primitiveOf, withoutVoid } from "./checker.mjs";

const MODULES = ["assert", "buffer", "child_process", "crypto", "dns", "events", "fs", "fs/promises", "http", "http2", "https", "net", "os", "path", "perf_hooks", "process", "querystring", "readline", "stream", "stream/promises", "timers/promises", "tls", "url", "util", "worker_threads", "zlib"];
const CONSTANT_TABLES = /^typeof\.(WebGL|(http2|zlib)\.constants)/;
// Strings still have these methods that write HTML, and nobody means them.
const OBSOLETE = /^String\t(anchor|big|blink|bold|fixed|fontcolor|fontsize|italics|link|small|strike|sub|sup)\t/;
// Nothing returns these. They say what the name of a tag or of an event stands for.
const TABLES = ["HTMLElementTagNameMap", "HTMLElementEventMap", "WindowEventMap"];
const UNKNOWN = "?";
const DEEPEST = 3;

const entry = `${import.meta.dirname}/entry.ts`;
const host = ts.createCompilerHost(OPTIONS, true);
host.readFile = (/** @type {string} */ file) => (file === entry ? MODULES.map((name, at) => `import m${at} = require("node:${name}");`).join("\n") : ts.sys.readFile(file));
const program = ts.createProgram([entry], OPTIONS, host);
const checker = program.getTypeChecker();
const source = /** @type {ts.SourceFile} */ (program.getSourceFile(entry));

/** @type {Map<string, ts.Type>} the types to list; it grows as their members mention others */
const owners = new Map();
/** @type {string[]} */
const rows = [];

/** @typedef {{ variables: Map<ts.Type, string>, name?: string, depth: number }} Scope */

/** @type {(name: string, type: ts.Type) => string} */
function own(name, type) {
  if (!owners.has(name)) owners.set(name, type);
  return name;
}

/** Two modules may each have a `Server`; only a global keeps its bare name. @param {ts.Symbol} symbol */
function ownerName(symbol) {
  const isGlobal = checker.resolveName(symbol.name, undefined, ts.SymbolFlags.Type, false) === symbol;
  const module = /([\w]+)\.d\.ts$/.exec(symbol.declarations?.[0].getSourceFile().fileName ?? "")?.[1];
  return isGlobal ? plainName(symbol.name) : `${module}.${symbol.name}`;
}

/** @type {(type: ts.Type, scope: Scope) => string} */
function print(type, scope) {
  const known = scope.variables.get(type) ?? primitiveOf(type);
  if (known) return known;
  if (scope.depth > DEEPEST) return UNKNOWN;
  const inner = { variables: scope.variables, depth: scope.depth + 1 };
  if ("isThisType" in type && type.isThisType) return "this";
  if (type.isUnion()) return either(type.types.map((member) => print(member, scope)));
  if (type.isIntersection()) return print(type.types[0], scope);
  // That of `querySelector`. Other type parameters are mostly set by an argument.
  if (type.isTypeParameter() && type.getDefault()?.symbol?.name === "Element") return "Element";
  if (!(type.flags & ts.TypeFlags.Object)) return UNKNOWN;
  if (checker.isTupleType(type)) {
    const elements = checker.getTypeArguments(/** @type {ts.TypeReference} */ (type)).map((element) => print(element, inner));
    return elements.length === 2 && elements.some((element) => element !== UNKNOWN) ? `Array<?,${elements}>` : "Array";
  }
  const symbol = type.getSymbol();
  const isInstance = symbol && symbol.flags & (ts.SymbolFlags.Interface | ts.SymbolFlags.Class) && !checker.typeToString(type).startsWith("typeof");
  if (isInstance) {
    const declared = /** @type {ts.InterfaceType} */ (checker.getDeclaredTypeOfSymbol(symbol));
    const name = ownerName(symbol);
    if (name === symbol.name || name.includes(".")) own(name, declared);
    const parameters = checker.getTypeArguments(/** @type {ts.TypeReference} */ (type)).slice(0, declared.typeParameters?.length ?? 0);
    const printed = parameters.map((argument) => print(argument, inner));
    return printed.some((argument) => argument !== UNKNOWN) ? `${name}<${printed}>` : name;
  }
  const hasMembers = type.getProperties().length > 0;
  if (type.getCallSignatures().length && !(hasMembers && scope.name)) return printSignatures(type.getCallSignatures(), inner);
  return scope.name && hasMembers ? own(`typeof.${scope.name}`, type) : UNKNOWN;
}

/** The `null` and `undefined` that `print` leaves out. @param {ts.Type[]} types */
function printAbsent(types) {
  const parts = types.flatMap((type) => (type.isUnion() ? type.types : []));
  const has = (/** @type {ts.TypeFlags} */ flag) => parts.some((part) => part.flags & flag);
  return (has(ts.TypeFlags.Null) ? "|null" : "") + (has(ts.TypeFlags.Undefined) ? "|undefined" : "");
}

/** The strings of a type that allows only a few. @param {ts.Type} type */
function printLiterals(type) {
  const present = checker.getNonNullableType(type);
  const literals = present.isUnion() ? present.types.map((part) => (part.isStringLiteral() ? part.value : "?")) : ["?"];
  return literals.every((literal) => /^[\w-]*$/.test(literal)) ? literals.map((literal) => `'${literal}'`).join("|") : undefined;
}

/** The fewest and the most arguments, as `1-2` or `1-`. @param {readonly ts.Signature[]} signatures */
function printArity(signatures) {
  const lists = signatures.map((signature) => signature.getDeclaration().parameters.filter(({ name }) => name.getText() !== "this"));
  const fewest = Math.min(...lists.map((list) => list.filter((parameter) => !parameter.questionToken && !parameter.dotDotDotToken).length));
  const hasRest = lists.flat().some((parameter) => parameter.dotDotDotToken);
  return `${fewest}-${hasRest ? "" : Math.max(...lists.map((list) => list.length))}`;
}

/** A choice of types is listed only where it comes down to one. @param {string[]} choices */
function either(choices) {
  const [first, ...others] = withoutVoid(choices);
  const head = first.split("<")[0];
  if (!others.length) return first;
  return !head.startsWith("(") && others.every((other) => other.split("<")[0] === head) ? head : UNKNOWN;
}

/** Overloads are merged into one signature. @type {(signatures: readonly ts.Signature[], scope: Scope) => string} */
function printSignatures(signatures, scope) {
  const printed = signatures.map((signature) => {
    const types = signature.parameters.map((parameter) => {
      const type = checker.getNonNullableType(checker.getTypeOfSymbol(parameter));
      const isRest = parameter.valueDeclaration && ts.isParameter(parameter.valueDeclaration) && parameter.valueDeclaration.dotDotDotToken;
      return isRest ? (type.getNumberIndexType() ?? type) : type;
    });
    const variables = new Map(scope.variables);
    const mapped = types[0]?.getCallSignatures()[0]?.getReturnType();
    if (mapped && signature.typeParameters?.includes(mapped)) variables.set(mapped, "$r");
    return { parameters: types.map((type) => print(type, scope)), result: print(signature.getReturnType(), { ...scope, variables }) };
  });
  const length = Math.max(...printed.map(({ parameters }) => parameters.length));
  const parameters = Array.from({ length }, (_, at) => {
    const choices = printed.flatMap((signature) => signature.parameters[at] ?? []);
    return choices.find((choice) => choice.startsWith("(")) ?? either(choices);
  });
  // Overloads that only narrow the result by a type argument say nothing new.
  const results = printed.map(({ result }) => result).filter((result) => ![UNKNOWN, "Array", "NodeListOf"].includes(result));
  const result = results.length ? either(results) : printed[0].result;
  const isPlain = /^[\w$]/.test(result) && result !== "this" && scope.depth <= 1;
  return `(${parameters})=>${result}${isPlain ? printAbsent(signatures.map((signature) => signature.getReturnType())) : ""}`;
}

/** @type {(owner: string, member: ts.Symbol, variables: Map<ts.Type, string>) => void} */
function addMember(owner, member, variables) {
  if (!/^([A-Za-z$][\w$]*|__(dir|file)name)$/.test(member.name)) return;
  const type = checker.getTypeOfSymbol(member);
  const name = owner === "globalThis" ? member.name : `${owner.replace(/^typeof\.|^node:/, "").replace("/", ".")}.${member.name}`;
  const isStatic = /^(globalThis|node:|typeof\.[^.]*$)/.test(owner) && member.name !== "prototype";
  const kind = type.getConstructSignatures().length ? "class" : type.getCallSignatures().length ? "method" : "property";
  const printed = printLiterals(type) ?? print(type, { variables, name: isStatic ? name : undefined, depth: 0 });
  const absent = /^[\w$']/.test(printed) ? printAbsent([type]) : "";
  const arity = kind === "method" ? [printArity(type.getCallSignatures())] : [];
  rows.push([owner, member.name, kind, printed + absent, ...arity].join("\t"));
}

for (const symbol of checker.getSymbolsInScope(source, ts.SymbolFlags.Value)) {
  if (!["global", "globalThis", "undefined"].includes(symbol.name)) addMember("globalThis", symbol, new Map());
}
source.statements.filter(ts.isImportEqualsDeclaration).forEach((statement, at) => own(`node:${MODULES[at]}`, checker.getTypeAtLocation(statement.name)));
for (const name of TABLES) own(name, checker.getDeclaredTypeOfSymbol(/** @type {ts.Symbol} */ (checker.resolveName(name, undefined, ts.SymbolFlags.Type, false))));

for (const [owner, type] of owners) {
  if (CONSTANT_TABLES.test(owner)) continue;
  const declared = type.isClassOrInterface() ? type : undefined;
  const variables = new Map(declared?.typeParameters?.map((parameter, at) => [/** @type {ts.Type} */ (parameter), `$${at}`]));
  const scope = { variables, depth: 0 };
  const bases = declared ? checker.getBaseTypes(declared) : [];
  const inherited = new Set(bases.flatMap((base) => base.getProperties().map((member) => member.valueDeclaration)));
  for (const member of type.getProperties()) {
    if (!inherited.has(member.valueDeclaration)) addMember(owner, member, variables);
  }
  const [element, keyed] = [type.getNumberIndexType(), type.getStringIndexType()];
  const special = [
    ...bases.map((base) => [":extends", print(base, scope)]),
    [":call", type.getCallSignatures().length ? printSignatures(type.getCallSignatures(), scope) : UNKNOWN],
    [":new", type.getConstructSignatures().length ? printSignatures(type.getConstructSignatures(), scope) : UNKNOWN],
    [":index", element ? print(element, scope) : UNKNOWN],
    [":key", keyed ? print(keyed, scope) + printAbsent([keyed]) : UNKNOWN],
  ];
  for (const [name, printed] of special) {
    if (!printed.startsWith(UNKNOWN)) rows.push([owner, name, "", printed].join("\t"));
  }
}
console.log([...new Set(rows)].filter((row) => !OBSOLETE.test(row)).sort().join("\n"));

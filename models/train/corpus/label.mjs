// Labels parameters, returns, variables and a sample of expressions with the TypeScript checker.
// docs/training.md describes the labels.
import path from "node:path";
import ts from "typescript";
import { OPTIONS, plainName, primitiveOf, withoutVoid } from "./checker.mjs";

const EXPRESSION_STRIDE = 16;
const TYPED_JSDOC = /@(param|returns?|type)\s*\{/;

/** @typedef {[file: string, place: string, start: number, end: number, origin: string, label: string]} Row */

/**
 * @param {string} root
 * @param {Map<string, string>} sources every file of the package, by relative path
 * @param {string[]} wanted the files to label
 * @returns {Row[]}
 */
export function labelPackage(root, sources, wanted) {
  const typed = wanted.filter((file) => /\.[cm]?tsx?$/.test(file) || TYPED_JSDOC.test(sources.get(file) ?? ""));
  const host = ts.createCompilerHost(OPTIONS, true);
  host.readFile = (file) => sources.get(path.relative(root, file)) ?? ts.sys.readFile(file);
  const program = ts.createProgram(typed.map((file) => path.join(root, file)), OPTIONS, host);
  return typed.flatMap((file) => {
    const source = program.getSourceFile(path.join(root, file));
    return source ? labelFile(file, source, program) : [];
  });
}

/**
 * @param {string} file
 * @param {ts.SourceFile} source
 * @param {ts.Program} program
 */
function labelFile(file, source, program) {
  const checker = program.getTypeChecker();
  const isAscii = Buffer.byteLength(source.text) === source.text.length;
  /** @param {number} offset */
  const bytes = (offset) => (isAscii ? offset : Buffer.byteLength(source.text.slice(0, offset)));
  /** @type {Row[]} */
  const rows = [];
  let expressions = 0;

  /** @type {(place: string, anchor: ts.Node, written: ts.TypeNode | undefined, infer: () => ts.Type | undefined) => void} */
  const add = (place, anchor, written, infer) => {
    const type = written ? checker.getTypeFromTypeNode(written) : infer();
    const label = type && (place === "expression" ? expressionLabel : labelOf)(type, program);
    if (label) rows.push([file, place, bytes(anchor.getStart()), bytes(anchor.end), written ? "written" : "inferred", label]);
  };

  /** @param {ts.Node} node */
  const visit = (node) => {
    if (ts.isTypeNode(node) || ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
    if (ts.isFunctionLike(node) && "body" in node && node.body) {
      for (const parameter of node.parameters) {
        if (!ts.isIdentifier(parameter.name) || parameter.dotDotDotToken) continue;
        add("parameter", parameter.name, parameter.type ?? ts.getJSDocType(parameter), () => checker.getTypeAtLocation(parameter));
      }
      const close = node.getChildren().find((child) => child.kind === ts.SyntaxKind.CloseParenToken);
      const inferReturn = () => checker.getSignatureFromDeclaration(node)?.getReturnType();
      if (close) add("return", close, node.type ?? ts.getJSDocReturnType(node), inferReturn);
    } else if (ts.isVariableDeclaration(node) && ts.isIdentifier(node.name)) {
      add("variable", node.name, node.type ?? ts.getJSDocType(node), () => checker.getTypeAtLocation(node.name));
    } else if (isValue(node) && expressions++ % EXPRESSION_STRIDE === 0) {
      add("expression", node, undefined, () => checker.getTypeAtLocation(node));
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
  return rows;
}

/** @param {ts.Node} node */
function isValue(node) {
  const isKey = node.parent && ts.isBindingElement(node.parent) && node.parent.propertyName === node;
  const isName = isKey || (node.parent && "name" in node.parent && node.parent.name === node);
  // The checker has no type for the string of a JSX attribute, which is no expression to it.
  const isAttribute = node.parent && ts.isJsxAttribute(node.parent);
  return ts.isExpression(node) && !isName && !isAttribute && !ts.isParenthesizedExpression(node) && !ts.isAssertionExpression(node);
}

/**
 * One of the nine labels of Bielik and Vechev, "Adversarial Robustness for Code".
 * @param {ts.Type} type
 * @param {ts.Program} program
 */
function expressionLabel(type, program) {
  const signature = type.getCallSignatures()[0];
  const label = labelOf(signature?.getReturnType() ?? type, program) ?? "";
  if (!["string", "number", "boolean", "void"].includes(label)) return "other";
  return signature ? `() => ${label}` : label;
}

/**
 * Null where the checker knows nothing.
 * @param {ts.Type} type
 * @param {ts.Program} program
 * @returns {string | null}
 */
function labelOf(type, program, isElement = false) {
  const checker = program.getTypeChecker();
  const primitive = primitiveOf(type);
  if (primitive) return primitive;
  if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Never)) return null;
  if (type.isUnionOrIntersection()) {
    const members = type.types.map((member) => labelOf(member, program, isElement));
    if (!members.every((member) => member !== null)) return null;
    if (type.isIntersection()) return members.find((member) => member !== "shape") ?? "shape";
    return members.includes("generic") ? "generic" : withoutVoid(members).join(" | ");
  }
  if ("isThisType" in type && type.isThisType) return labelOf(type.getConstraint() ?? checker.getAnyType(), program, isElement);
  if (type.flags & (ts.TypeFlags.Unknown | ts.TypeFlags.Instantiable)) return "generic";
  if (checker.isTupleType(type)) return "Array";
  if (checker.isArrayType(type)) {
    const [element] = checker.getTypeArguments(/** @type {ts.TypeReference} */ (type));
    const name = isElement ? null : labelOf(element, program, true);
    return name === "string" || name === "number" || name === "boolean" ? `${name}[]` : "Array";
  }
  if (type.getCallSignatures().length || type.getConstructSignatures().length) return "Function";
  const symbol = type.getSymbol();
  if (!symbol) return "shape";
  if (symbol.flags & ts.SymbolFlags.Class) {
    const declaration = /** @type {ts.Declaration | undefined} */ (symbol.valueDeclaration);
    return ts.getNameOfDeclaration(declaration)?.getText() ?? symbol.name;
  }
  const name = plainName(symbol.name);
  const inLibrary = symbol.declarations?.some((declaration) => program.isSourceFileDefaultLibrary(declaration.getSourceFile()) || name === "Buffer");
  const hasConstructor = symbol.flags & ts.SymbolFlags.Variable || name !== symbol.name;
  return inLibrary && hasConstructor && name !== "Object" ? name : "shape";
}

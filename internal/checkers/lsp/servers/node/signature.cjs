// Tells what can be seen of a module from outside it.
"use strict";

/** @typedef {import("typescript").Node} Node */

/**
 * Gives a module's declarations, inferred types included. They are empty if they cannot be written down in full.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {import("typescript").Program | undefined} program
 * @param {string} file
 */
module.exports = function signature(ts, program, file) {
  const source = program?.getSourceFile(file);
  if (!program || !source || !/(?<!\.d)\.[cm]?tsx?$/.test(file) || !ts.isExternalModule(source) || source.text.includes("@internal")) return "";
  let declarations = "";
  /** @type {import("typescript").WriteFileCallback} */
  const write = (name, text) => void (name.endsWith(".map") || (declarations = text));
  // The last argument has declarations emitted whatever the options say, as for tsc's own incremental builds.
  /** @type {import("typescript").EmitResult} */
  const result = Reflect.apply(program.emit, program, [source, write, undefined, true, undefined, true]);
  // A type that holds itself is cut short with `any`, which releases from 5.7 mark with a comment.
  const marked = !program.getCompilerOptions().removeComments && !/^([0-4]|5\.[0-6])\b/.test(ts.version);
  const elided = marked ? /\/\*elided\*\// : /\bany\b/;
  if (!declarations || result.diagnostics.length > 0 || elided.test(declarations)) return "";
  const notes = unwritten(ts, program.getTypeChecker(), source);
  return notes ? declarations + notes.join("\n") : "";
};

/**
 * Makes further declarations for what importers can tell from a module's source, and not from its own declarations.
 * It gives nothing if a generic class has a private member, whose unwritten type decides which instances are assignable.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {import("typescript").TypeChecker} checker
 * @param {import("typescript").SourceFile} source
 */
function unwritten(ts, checker, source) {
  /** @type {string[]} */
  const notes = [];

  /**
   * Describes a value with no stated type. An assertion cannot be called through it, it is declared `string` if it is one of
   * some strings, and an enum can take the result of its formula.
   * @param {Node} value
   */
  function inferred(value) {
    const type = checker.getTypeAtLocation(value);
    const widened = (type.isUnion() ? type.types : [type]).filter((t) => Reflect.get(t, "freshType") === t);
    const formula = ts.isVariableDeclaration(value.parent) && type.flags & (ts.TypeFlags.NumberLike | ts.TypeFlags.StringLike) && value.parent.initializer;
    return `=${widened.map((t) => checker.typeToString(t)).sort()} ${formula && !ts.isCallExpression(formula) ? formula.getText() : ""}`;
  }

  /**
   * @param {Node} node
   * @param {string | undefined} owner The top-level name that the node is part of.
   * @param {boolean} local Whether it is within a function or a block.
   * @returns {boolean} Whether it has a private member of a generic class.
   */
  function visit(node, owner, local) {
    const declaration = /** @type {import("typescript").Declaration & {type?: Node}} */ (node);
    const id = ts.getNameOfDeclaration(declaration), name = id && ts.isIdentifier(id) ? id.text : undefined;
    const flags = ts.getCombinedModifierFlags(declaration);
    owner ??= ts.isExportAssignment(node) || (flags & ts.ModifierFlags.Default && !name) ? "default" : name;
    /** @param {string} text */
    const note = (text) => notes.push(`declare const ${owner}: ${JSON.stringify(`${name} ${text}`.replace(/\s+/g, " "))};`);
    const isParameter = ts.isParameterPropertyDeclaration(node, node.parent);
    const isValue = isParameter || ts.isVariableDeclaration(node) || ts.isBindingElement(node) || ts.isPropertyDeclaration(node);
    if (isValue && !local && id && name && !declaration.type) note(inferred(id));
    if (ts.isExportAssignment(node)) note(inferred(node.expression));
    if (ts.isEnumDeclaration(node) && !local) note(node.getText()); // It may be ambient, or be used only in a formula.
    if (ts.isFunctionLike(node) && node.type?.kind === ts.SyntaxKind.NeverKeyword) note("never"); // A call ends the flow only if this is stated.
    if (flags & ts.ModifierFlags.Private || (id && ts.isPrivateIdentifier(id))) {
      if (ts.findAncestor(node, ts.isClassLike)?.typeParameters) return true;
    }
    local ||= ts.isBlock(node) || (ts.isFunctionLike(node) && !ts.isConstructorDeclaration(node));
    return Boolean(ts.forEachChild(node, (child) => visit(child, owner, local)));
  }
  return source.statements.some((statement) => visit(statement, undefined, false)) ? undefined : notes;
}

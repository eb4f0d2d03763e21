// Tells what can be seen of a module from outside it.
"use strict";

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
  return declarations + inferences(ts, program.getTypeChecker(), source).join("\n");
};

/**
 * Makes a further declaration for each value with no stated type. Its own does not tell that, although an assertion cannot be
 * called through such a value, and it has `string` for a constant that is one of some strings.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {import("typescript").TypeChecker} checker
 * @param {import("typescript").Node} node
 * @param {string} [owner] The top-level name that the node is part of.
 * @returns {string[]}
 */
function inferences(ts, checker, node, owner) {
  /** @param {readonly import("typescript").Node[]} nodes */
  const within = (nodes, name = owner) => nodes.flatMap((child) => inferences(ts, checker, child, name));
  /** @param {import("typescript").Node} value @param {string} name */
  function declare(value, name) {
    const type = checker.getTypeAtLocation(value);
    const widened = (type.isUnion() ? type.types : [type]).filter((t) => Reflect.get(t, "freshType") === t);
    return [`declare const ${owner ?? name}: ${JSON.stringify(`${name}=${widened.map((t) => checker.typeToString(t)).sort()}`)};`];
  }
  if (ts.isSourceFile(node) || ts.isModuleBlock(node)) return within(node.statements);
  if (ts.isVariableStatement(node)) return within(node.declarationList.declarations);
  if (ts.isModuleDeclaration(node) && node.body) return within([node.body], owner ?? node.name.text);
  if (ts.isClassDeclaration(node)) return within(node.members, owner ?? node.name?.text ?? "default");
  if (ts.isExportAssignment(node)) return declare(node.expression, "default");
  const inferred = (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) && !node.type;
  return inferred && ts.isIdentifier(node.name) ? declare(node.name, node.name.text) : [];
}

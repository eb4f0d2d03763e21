// Tells whether a change to a module can be seen from outside it.
"use strict";
const { createHash } = require("node:crypto");

/**
 * Gives a digest of a module's declarations, inferred types included. It is empty if they cannot be written down in full.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {import("typescript").Program | undefined} program
 * @param {string} file
 */
module.exports = function signature(ts, program, file) {
  const source = program?.getSourceFile(file);
  if (!program || !source || !/(?<!\.d)\.[cm]?tsx?$/.test(file) || !ts.isExternalModule(source) || source.text.includes("@internal")) return "";
  const hash = createHash("sha256");
  let written = false;
  /** @type {import("typescript").WriteFileCallback} */
  const write = (name, text) => void (name.endsWith(".map") || (written = Boolean(hash.update(text))));
  // The last argument has declarations emitted whatever the options say, as for tsc's own incremental builds.
  /** @type {import("typescript").EmitResult} */
  const result = Reflect.apply(program.emit, program, [source, write, undefined, true, undefined, true]);
  if (!written || result.diagnostics.length > 0) return "";

  // Declarations leave out references, and the types of private members, which an index can still reach.
  for (const r of [...source.referencedFiles, ...source.typeReferenceDirectives, ...source.libReferenceDirectives]) hash.update(r.fileName);
  /** @param {import("typescript").Node} node */
  const visit = (node) => {
    const isPrivate = ts.canHaveModifiers(node) && ts.getModifiers(node)?.some((m) => m.kind === ts.SyntaxKind.PrivateKeyword);
    if (isPrivate) hash.update(source.text.slice(node.pos, node.end));
    else ts.forEachChild(node, visit);
  };
  visit(source);
  return hash.digest("hex");
};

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
  return result.diagnostics.length > 0 ? "" : declarations;
};

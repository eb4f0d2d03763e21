// The members of a union are in the order in which a checker first met them. A type like UnionToTuple can tell that order, by making
// an intersection of functions and inferring from the last. Code that uses one is right or wrong only in the order of a whole run.
"use strict";

/**
 * @typedef {import("typescript").Program} Program
 * @typedef {import("typescript").Signature} Signature
 * @typedef {import("typescript").Type} Type
 * @typedef {import("typescript").TypeChecker} TypeChecker
 */

/** The edits of TypeScript's text that show such an inference. @type {[string | RegExp, string][]} */
const probes = [
  [/(inference\.contraCandidates \? )(getIntersectionType\(inference\.contraCandidates\))/, "$1globalThis.noteIntersection($2)"],
  ["function inferFromSignatures(source, target, kind) {", "$& globalThis.noteInference(checker, source, kind);"],
];

/** The intersections that were inferred. @type {WeakSet<Type>} */
const inferred = new WeakSet();
/** The functions among which each checker has chosen by their order. @type {WeakMap<TypeChecker, Set<Signature>>} */
const choices = new WeakMap();
/** The programs that were checked in tsc's order, and their checkers. @type {WeakSet<Program | TypeChecker>} */
const whole = new WeakSet();

Object.assign(globalThis, {
  /** @param {Type} type */
  noteIntersection(type) {
    if (type.isIntersection()) inferred.add(type);
    return type;
  },
  /** @param {TypeChecker} checker @param {Type} source @param {import("typescript").SignatureKind} kind */
  noteInference(checker, source, kind) {
    const signatures = inferred.has(source) ? checker.getSignaturesOfType(source, kind) : [];
    // With more parameters they are overloads, such as those for the events of a component.
    if (signatures.length < 2 || signatures.some((s) => s.parameters.length > 1)) return;
    for (const signature of signatures) choices.set(checker, (choices.get(checker) ?? new Set()).add(signature));
  },
});

/**
 * Reports whether some errors may rest on such a choice: they name a member of its union, or are failed assertions about types.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {Program} program
 * @param {string[]} messages
 */
function matters(ts, program, messages) {
  const checker = program.getTypeChecker(), signatures = [...(choices.get(checker) ?? [])];
  if (signatures.length === 0 || whole.has(program)) return false;
  const members = signatures.map((s) => (s.parameters.length > 0 ? checker.getTypeOfSymbol(s.parameters[0]) : s.getReturnType()));
  // The types that are keywords have a fixed order.
  const names = members.filter((type) => type.flags & (ts.TypeFlags.Literal | ts.TypeFlags.StructuredType)).map((type) => checker.typeToString(type));
  const quoted = ["false", ...names].map((name) => (name.startsWith('"') ? name : `'${name}'`));
  return messages.some((message) => quoted.some((name) => message.includes(name)));
}

/** Checks a program's files in tsc's order. Its checker must be new. @param {Program} program */
function checkAll(program) {
  program.getSemanticDiagnostics();
  whole.add(program).add(program.getTypeChecker());
}

/** Reports whether a checker has met its types in tsc's order, which a new one would not. @param {TypeChecker} checker */
const isSettled = (checker) => whole.has(checker);

module.exports = { probes, matters, checkAll, isSettled };

// TypeScript makes a new type checker for every version of a program, and most of a check is then spent on the types of
// libraries, which have not changed. This keeps the checker.
//
// A checker stores what it has worked out by syntax node and by symbol. A file that is parsed again has new ones, so nothing is known
// of it. What is known of the other files stays true if the checker has followed no import from them to such a file, and if that
// declares nothing global. Where this does not hold, a new checker is made.
"use strict";
const path = require("node:path");
const files = require("./files.cjs");
const order = require("./order.cjs");

/**
 * @typedef {import("typescript").Diagnostic} Diagnostic
 * @typedef {import("typescript").SourceFile & {
 *   moduleAugmentations?: object[], jsGlobalAugmentations?: object, symbol?: import("typescript").Symbol,
 *   redirectInfo?: {redirectTarget: SourceFile},
 * }} SourceFile
 * @typedef {import("typescript").Program & {
 *   getResolvedModule(from: SourceFile, name: string, mode: number): import("typescript").ResolvedModuleWithFailedLookupLocations | undefined,
 * }} Program
 * @typedef {{
 *   add(d: Diagnostic): void, lookup(d: Diagnostic): Diagnostic | undefined,
 *   getDiagnostics(file?: string): Diagnostic[], getGlobalDiagnostics(): Diagnostic[],
 * }} Collection
 * @typedef {import("./typescript.cjs").TypeScript & {
 *   createTypeChecker(host: object): import("typescript").TypeChecker & {getDiagnostics(file: SourceFile): Diagnostic[]},
 *   createDiagnosticCollection(): Collection,
 *   bindSourceFile(file: SourceFile, options: import("typescript").CompilerOptions): void,
 * }} TypeScript With what it exports and does not declare.
 */

// Releases 5.6 to 6.0 have all of this text. Earlier ones explain a mismatch of two types only once, and keep no checker.
/** @type {[string | RegExp, string][]} */
const patches = [
  ["typeChecker || (typeChecker = createTypeChecker(program))", "typeChecker = globalThis.checkerOf(program)"],
  [/(var diagnostics = )createDiagnosticCollection\(\)(;\s+var suggestionDiagnostics = )create\w+/, "$1host.newCollection()$2host.newCollection"],
  // A checker corrects only ten spellings. The rest is left set by a check that threw, or that gave up on control flow.
  ["var suggestionCount = 0;", "$& host.onResume(() => (suggestionCount = 0, !(currentNode || resolutionTargets.length || instantiationDepth || flowAnalysisDisabled)));"],
  [/\blinks\.(specifierCache|extendedContainers|serializedTypes)/g, "host.namingOf(links).$1"],
  [/(function updateLanguageServiceSourceFile\(.*\s+if \()textChangeRange/, "$1false"], // A changed file must share no node with the old.
];
const tooOld = "/* Reported */";

/** Matches the errors that are reported where a type is first worked out, and not again. */
const reportedOnce = /circular|excessive|too (complex|large)|directly or indirectly|recursive|imported helper/i;
/** A checker also keeps the types of old versions, so it serves a limited number of them. */
const maxUpdates = 100;
/** Replacing this much text counts as one more update. Each character holds about 100 bytes. */
const charactersPerUpdate = 40_000;
const maxKept = 4;
/** Parsing more files than this takes longer than what a kept checker saves. */
const maxParsed = 100;
/** A checker that has checked more files than this has followed so many imports that few edits could keep it. */
const maxChecked = 12;
/** An idle server parses up to this many files again, so that a checker forgets them. */
const maxReleased = 300;
/** A longer file, in characters, could keep a request waiting while it warms a checker. */
const maxSample = 40_000;

/** @type {TypeScript} */
let ts;

/** A type checker, and the program that it now answers for. */
class Kept {
  /** The files from which the checker has followed an import to each file. @type {Map<string, Set<string>>} */
  importers = new Map();
  /** The files with an error that would not be reported again. @type {WeakSet<SourceFile>} */
  unrepeatable = new WeakSet();
  /** The files that have left the program. What is known of them is no longer kept true. @type {WeakSet<SourceFile>} */
  retired = new WeakSet();
  /** How declarations can name each symbol, which depends on all of the program's files. @type {WeakMap<object, object>} */
  naming = new WeakMap();
  /** Whether it has found a global type missing. That is reported with the file being checked, and only a new checker tells the next. */
  spent = false;
  updatesLeft = maxUpdates;
  /** The files that it has checked. @type {Set<string>} */
  checked = new Set();
  /** Whether it has checked its project's samples. */
  isWarm = false;
  /** Readies the checker for another program, and reports whether it is in working order. */
  resume = () => false;

  /** @param {Program} program */
  constructor(program) {
    this.program = program;
    const own = {
      /** @type {Program["getResolvedModule"]} */
      getResolvedModule: (from, name, mode) => this.follow(from, this.program.getResolvedModule(from, name, mode)),
      newCollection: () => this.newCollection(),
      onResume: (/** @type {() => boolean} */ then) => (this.resume = then),
      namingOf: (/** @type {object} */ links) => this.naming.get(links) ?? this.naming.set(links, {}).get(links),
    };
    this.checker = ts.createTypeChecker(new Proxy(own, { get: (_, key) => Reflect.get(own, key) ?? Reflect.get(this.program, key) }));
  }

  /** Records an import. @param {SourceFile} from @param {ReturnType<Program["getResolvedModule"]>} resolution */
  follow(from, resolution) {
    const resolved = resolution?.resolvedModule?.resolvedFileName;
    const file = resolved && (this.program.getSourceFile(resolved)?.fileName ?? resolved);
    if (file) this.importers.set(file, (this.importers.get(file) ?? new Set()).add(from.fileName));
    return resolution;
  }

  /** Makes a collection of diagnostics that keeps those of each version of a file apart. @returns {Collection} */
  newCollection() {
    const global = ts.createDiagnosticCollection();
    /** @type {WeakMap<SourceFile, Collection>} */
    const byFile = new WeakMap();
    /** @param {SourceFile | undefined} file */
    const of = (file) => (file && (byFile.get(file) ?? byFile.set(file, ts.createDiagnosticCollection()).get(file))) ?? global;
    return {
      add: (d) => {
        if (!d.file) this.spent = Boolean(this.checker); // What is found while a checker is made goes with no file.
        else if (reportedOnce.test(ts.flattenDiagnosticMessageText(d.messageText, " "))) this.unrepeatable.add(d.file);
        of(d.file).add(d);
      },
      lookup: (d) => of(d.file).lookup(d),
      getDiagnostics: (name) => {
        if (name === undefined) return []; // An emit of all files asks so, and only to have them checked.
        const source = original(this.program.getSourceFile(name));
        this.checked.add(name);
        if (source && source.text.length <= maxSample) samplesOf(this.program).set(path.extname(name), name);
        return of(source).getDiagnostics(name);
      },
      getGlobalDiagnostics: global.getGlobalDiagnostics,
    };
  }

  /** Reports whether the checker can do without a file, or take it in. @param {SourceFile | undefined} file */
  isReplaceable(file) {
    if (!file) return true;
    ts.bindSourceFile(file, this.program.getCompilerOptions());
    const declaresGlobals = !ts.isExternalModule(file) || file.moduleAugmentations?.length || file.jsGlobalAugmentations || file.symbol?.globalExports;
    // What is exported beside `export =` or `module.exports =` is merged into that value, which may be another file's.
    const exports = file.symbol?.exports;
    const merges = exports?.has(ts.InternalSymbolName.ExportEquals) && exports.size > 1;
    return !declaresGlobals && !merges && !this.unrepeatable.has(file) && !this.retired.has(file);
  }

  /** Moves on to a later program, if nothing that is known would be false of it. @param {Program} program */
  update(program) {
    const versions = (/** @type {string} */ name) => [this.program, program].map((p) => original(p.getSourceFile(name)));
    const names = new Set([...this.program.getSourceFiles(), ...program.getSourceFiles()].map((file) => file.fileName));
    const replaced = new Set([...names].filter((name) => new Set(versions(name)).size > 1));
    for (const name of replaced) {
      const importers = [...(this.importers.get(name) ?? [])];
      if (!importers.every((other) => replaced.has(other)) || !versions(name).every((file) => this.isReplaceable(file))) return false;
    }
    const leaving = [...replaced].flatMap((name) => versions(name)[0] ?? []);
    this.updatesLeft -= 1 + leaving.reduce((sum, file) => sum + file.text.length, 0) / charactersPerUpdate;
    if (this.spent || this.updatesLeft < 0 || !this.resume()) return false;
    for (const file of leaving) if (program.getSourceFile(file.fileName) !== file) this.retired.add(file);
    for (const importers of this.importers.values()) for (const name of importers) if (replaced.has(name)) importers.delete(name);
    this.program = program;
    const { declaration, composite } = program.getCompilerOptions();
    if (declaration || composite) this.naming = new WeakMap(); // Only then is a type that cannot be named an error.
    return true;
  }
}

/** A component has to be compiled before it is parsed, which takes far longer. @param {string} name */
const isScript = (name) => /\.[cm]?[jt]sx?$/.test(name);

/** A second copy of a package's file only stands for the first. @param {SourceFile | undefined} file */
const original = (file) => file?.redirectInfo?.redirectTarget ?? file;

/** @type {WeakMap<Program, Kept>} */
const owners = new WeakMap();
/** The versions of a program have the same options. The most recent come last. @type {Map<import("typescript").CompilerOptions, Kept>} */
const recent = new Map();

/** The last file of each extension that was checked, by configuration file. @type {Map<unknown, Map<string, string>>} */
const samples = new Map();

/** @param {Program} program */
function samplesOf(program) {
  const { configFilePath } = program.getCompilerOptions();
  const found = samples.get(configFilePath) ?? new Map();
  samples.set(configFilePath, found);
  return found;
}

/** @param {Program} program */
function checkerOf(program) {
  let kept = owners.get(program);
  if (kept?.program === program && !kept.spent) return kept.checker;
  kept = recent.get(program.getCompilerOptions());
  return adopt(kept?.update(program) ? kept : new Kept(program)).checker;
}

/** Makes a checker the one for its program. @param {Kept} kept */
function adopt(kept) {
  const options = kept.program.getCompilerOptions();
  owners.set(kept.program, kept);
  recent.delete(options);
  recent.set(options, kept);
  [...recent.keys()].slice(0, -maxKept).forEach((old) => recent.delete(old));
  return kept;
}

/** Lists the project's files whose imports a checker has followed, if it can do without them all. @param {Kept} kept */
function followers(kept) {
  const all = [...new Set([...kept.importers.values()].flatMap((names) => [...names]))].filter((name) => !name.includes("/node_modules/"));
  const isFree = (/** @type {string} */ name) => isScript(name) && kept.isReplaceable(kept.program.getSourceFile(name));
  return all.length <= maxReleased && all.every(isFree) ? all : undefined;
}

/**
 * Yields steps that leave each program with a checker that knows the types of its libraries, and that the next edit is likely to keep.
 * They read no source from the disk, where it may be changing.
 * @param {(program: Program, names: string[]) => boolean} reparse It reports whether it could.
 */
function* warm(reparse) {
  for (let kept of [...recent.values()]) {
    if (order.isSettled(kept.checker)) continue;
    if (kept.checked.size > maxChecked) {
      const names = followers(kept);
      kept.checked.clear();
      kept.isWarm = Boolean(names && reparse(kept.program, names));
      yield (kept = kept.isWarm ? kept : adopt(new Kept(kept.program)));
    }
    for (const name of kept.isWarm ? [] : [...samplesOf(kept.program).values()]) {
      const source = kept.program.getSourceFile(name);
      if (source) yield kept.checker.getDiagnostics(source);
    }
    kept.isWarm = true;
  }
}

/** Loads TypeScript, for all who will require it. @param {string} folder @returns {import("./typescript.cjs").TypeScript} */
function load(folder) {
  const main = files.slashed(require.resolve(folder));
  const text = files.read(main) ?? "";
  const fits = !text.includes(tooOld) && patches.every(([old]) => (typeof old === "string" ? text.includes(old) : old.test(text)));
  files.documents.set(main, [...order.probes, ...(fits ? patches : [])].reduce((patched, [old, now]) => patched.replace(old, now), text));
  Object.assign(globalThis, { checkerOf });
  ts = require(folder);
  files.documents.delete(main);
  return ts;
}

/** Lists the files that must be parsed again with some changed ones for the checkers to be kept. @param {files.Changes} changes */
function importersOf(changes) {
  if (files.moved(changes)) recent.clear(); // An import may lead elsewhere now.
  const found = new Set(changes.keys());
  for (const name of found) {
    for (const kept of recent.values()) {
      if (!kept.isReplaceable(kept.program.getSourceFile(name))) return [];
      kept.importers.get(name)?.forEach((importer) => found.add(importer));
    }
  }
  const importers = [...found].slice(changes.size);
  return importers.length <= maxParsed && importers.every(isScript) ? importers : [];
}

/** Has the next version of a program get a new checker. @param {import("typescript").Program} program */
const discard = (program) => recent.delete(program.getCompilerOptions());

module.exports = { load, importersOf, discard, warm };

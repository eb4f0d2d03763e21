// Checks a project as vue-tsc does, but keeps the program from one change to the next.
"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");
const files = require("./files.cjs");
const { errors } = require("./service.cjs");

/**
 * @typedef {import("./typescript.cjs").TypeScript} TypeScript
 * @typedef {(ts: TypeScript, options: import("typescript").CreateProgramOptions) => object} Plugins
 */

/**
 * @param {TypeScript} ts
 * @param {string} folder vue-tsc's
 * @param {import("./typescript.cjs").Config} config
 * @returns {import("./typescript.cjs").Checker}
 */
module.exports = function start(ts, folder, config) {
  const load = createRequire(path.join(folder, "package.json"));
  const plugins = pluginsOf(load);
  const { proxyCreateProgram } = load("@volar/typescript/lib/node/proxyCreateProgram");
  const options = { ...config.parsed().options, allowNonTsExtensions: true };
  const host = createHost(ts, options);
  /** @type {typeof ts.createProgram} */
  let createProgram;
  /** @type {import("typescript").Program | undefined} */
  let program;
  let stale = true;

  function update() {
    const { fileNames: rootNames, projectReferences } = config.parsed();
    if (!program) createProgram = proxyCreateProgram(ts, ts.createProgram, plugins); // It remembers where imports lead.
    if (!program || stale) program = createProgram({ rootNames, projectReferences, options, host, oldProgram: program });
    stale = false;
    return program;
  }

  return {
    program: update,
    changed(changes) {
      stale = true;
      if (!files.moved(changes)) return;
      program = undefined;
      host.getModuleResolutionCache?.()?.clear();
    },
    async diagnose(file) {
      const now = update();
      const source = now.getSourceFile(file);
      if (!source) return;
      const typeErrors = errors(ts, file, [...now.getSyntacticDiagnostics(source), ...now.getSemanticDiagnostics(source)]);
      return file.endsWith(".vue") ? [...markupErrors(file, folder), ...typeErrors] : typeErrors;
    },
  };
};

/** Lists the errors that would stop Vue 3's compiler, most of which vue-tsc passes over. @param {string} file @param {string} folder */
function markupErrors(file, folder) {
  /** @type {{version?: string, parse(text: string, options: object): {errors: {message: string, loc?: {start: {offset?: number}}}[]}}} */
  let compiler;
  try {
    compiler = require(require.resolve("vue/compiler-sfc", { paths: [path.dirname(file), folder] }));
  } catch {
    return []; // Before Vue 2.7 there is no such module.
  }
  const found = compiler.version ? compiler.parse(files.read(file) ?? "", { filename: file, sourceMap: false }).errors : [];
  return found.map((e) => ({ range: files.lines(file).range({ start: e.loc?.start.offset }), code: "syntax", message: e.message }));
}

/**
 * Gets the function with which vue-tsc sets up its compiler, which differs in every release.
 * @param {NodeJS.Require} load
 * @returns {Plugins}
 */
function pluginsOf(load) {
  /** @type {Plugins} */
  let plugins;
  load("@volar/typescript/lib/quickstart/runTsc").runTsc = (/** @type {Plugins[]} */ ...args) => (plugins = args[2]);
  load("./index.js").run("tsc");
  return (ts, options) => {
    try {
      return plugins(ts, options);
    } catch {
      return plugins(ts, options); // It throws once when a project has more extensions than .vue.
    }
  };
}

/** The global types that some releases write into node_modules, which is read-only here. @type {Map<string, string>} */
const written = new Map();

/** Makes a host that parses each version of a file once. @param {TypeScript} ts @param {import("typescript").CompilerOptions} options */
function createHost(ts, options) {
  ts.sys.writeFile = (file, text) => void written.set(files.slashed(file), text);
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  /** @type {Map<string, {version: number, source?: import("typescript").SourceFile}>} */
  const parsed = new Map();
  // Without it, each file's package.json is parsed again after every change. A change to one starts a new server.
  const cache = ts.createModuleResolutionCache(host.getCurrentDirectory(), host.getCanonicalFileName, options);
  /** @type {Partial<import("typescript").CompilerHost>} */
  const own = {
    jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
    getModuleResolutionCache: () => cache,
    writeFile: ts.sys.writeFile,
    readFile: (file) => written.get(file) ?? ts.sys.readFile(file),
    fileExists: (file) => written.has(file) || ts.sys.fileExists(file),
    directoryExists: (dir) => ts.sys.directoryExists(dir) || [...written.keys()].some((file) => file.startsWith(dir)),
    getSourceFile(file, format) {
      const version = files.version(file);
      if (parsed.get(file)?.version !== version) parsed.set(file, { version, source: getSourceFile(file, format) });
      return parsed.get(file)?.source;
    },
  };
  return Object.assign(host, own, { useSourceOfProjectReferenceRedirect: () => true });
}

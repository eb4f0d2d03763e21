// Finds the project of each file as tsserver would, and has it checked by TypeScript or by its framework's own checker.
"use strict";
const path = require("node:path").posix;
const files = require("./files.cjs");
const fixes = require("./fixes.cjs");
const incremental = require("./incremental.cjs");
const navigation = require("./navigation.cjs");
const order = require("./order.cjs");
const createService = require("./service.cjs");
const signature = require("./signature.cjs");

/**
 * @typedef {typeof import("typescript")} TypeScript
 * @typedef {{file: string, parsed(): import("typescript").ParsedCommandLine}} Config
 * @typedef {{
 *   changed(changes: files.Changes): void | Promise<void>,
 *   diagnose(file: string): Promise<import("./server.cjs").Diagnostic[] | undefined>,
 *   program?(): import("typescript").Program | undefined,
 * }} Checker It gives no diagnostics for a file that is not in its program.
 */

// A project with several frameworks has its scripts checked by the first.
const frameworks = ["astro", "svelte", "vue"];
const maxLoaded = 12;
/** The options that bear on what type is inferred: those that `strict` sets, and the others. */
const strictOptions = "strictNullChecks strictFunctionTypes strictBindCallApply strictBuiltinIteratorReturn noImplicitAny noImplicitThis useUnknownInCatchVariables".split(" ");
const otherOptions = `noUncheckedIndexedAccess exactOptionalPropertyTypes target lib jsx jsxFactory jsxImportSource allowJs
  module moduleResolution customConditions moduleSuffixes baseUrl paths pathsBasePath rootDirs preserveSymlinks esModuleInterop
  allowSyntheticDefaultImports resolveJsonModule resolvePackageJsonExports resolvePackageJsonImports`.split(/\s+/);

/** Makes a function remember its results. @template K, V @param {(key: K) => V} compute @returns {(key: K) => V} */
function once(compute) {
  const results = new Map();
  return (key) => results.get(key) ?? results.set(key, compute(key)).get(key);
}

/** @param {Record<string, string>} packages @returns {import("./server.cjs").Backend} */
module.exports = function start(packages) {
  const ts = incremental.load(packages.typescript);
  const installed = frameworks.filter((name) => packages[name]);
  const extensions = installed.map((extension) => ({ extension, isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }));
  const registry = ts.createDocumentRegistry(ts.sys.useCaseSensitiveFileNames, "", ts.JSDocParsingMode?.ParseForTypeErrors);
  /** @param {string} file */
  const frameworkOf = (file) => frameworks.find((name) => file.endsWith("." + name));

  class Project {
    /** @type {Map<string, Checker>} */
    checkers = new Map();
    /** @type {import("typescript").ParsedCommandLine | undefined} */
    #parsed;
    /** The packages of types that it gets without an import. An install starts a new server. @type {(string | undefined)[] | undefined} */
    #types;

    /** @param {string} file */
    constructor(file) {
      this.file = file;
      const roots = () => this.parsed().fileNames.filter((name) => !frameworkOf(name));
      this.plain = createService(ts, registry, () => ({ ...this.parsed(), fileNames: roots() }));
    }

    parsed() {
      const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
      this.#parsed ??= ts.getParsedCommandLineOfConfigFile(this.file, undefined, host, undefined, undefined, extensions);
      return (this.#parsed ??= { options: {}, fileNames: [], errors: [] });
    }

    /** Gives a text that is the same for projects that infer types alike. @param {string[]} ambient Its files that declare globals. */
    dialect(ambient) {
      const { options } = this.parsed();
      const find = (/** @type {string} */ name) => ts.resolveTypeReferenceDirective(name, this.file, options, ts.sys).resolvedTypeReferenceDirective;
      this.#types ??= ts.getAutomaticTypeDirectiveNames(options, ts.sys).map((name) => find(name)?.resolvedFileName);
      const values = [strictOptions.map((name) => options[name] ?? options.strict), otherOptions.map((name) => options[name] || null)];
      return JSON.stringify([values, this.#types, ambient]);
    }

    /** @param {files.Changes} changes */
    async changed(changes) {
      if (files.moved(changes)) this.#parsed = undefined;
      for (const checker of [this.plain, ...this.checkers.values()]) await checker.changed(changes);
    }

    /** @param {string} file */
    async checker(file) {
      const used = (/** @type {string} */ name) => this.parsed().fileNames.some((other) => other.endsWith("." + name));
      const framework = frameworkOf(file) ?? installed.find(used);
      if (framework && !this.checkers.has(framework)) {
        this.checkers.set(framework, await require(`./${framework}.cjs`)(ts, packages[framework], this));
      }
      return { framework, checker: this.checkers.get(framework ?? "") ?? this.plain };
    }
  }

  /** The most recently used come last. @type {Map<string, Project>} */
  const projects = new Map();
  /** @param {string} file */
  const projectAt = (file) => projects.get(file) ?? /** @type {Project} */ (projects.set(file, new Project(file)).get(file));

  /** @param {Project} project */
  function use(project) {
    projects.delete(project.file);
    projects.set(project.file, project);
    [...projects.values()].filter((p) => p.plain.loaded()).slice(0, -maxLoaded).forEach((p) => p.plain.unload());
    return project;
  }

  /** Yields the projects above a file, the nearest first, each with those that it refers to. @param {string} file */
  function* projectsAbove(file) {
    for (let dir = file; dir !== path.dirname(dir) && path.basename(dir) !== "node_modules"; ) {
      dir = path.dirname(dir);
      const configs = new Set(["tsconfig.json", "jsconfig.json"].map((name) => path.join(dir, name)).filter(ts.sys.fileExists));
      for (const config of configs) {
        yield projectAt(config);
        projectAt(config).parsed().projectReferences?.forEach((r) => configs.add(ts.resolveProjectReferencePath(r)));
      }
    }
  }

  /** @param {string} file */
  function includer(file) {
    for (const project of projectsAbove(file)) if (project.parsed().fileNames.includes(file)) return use(project);
  }

  /** Lists the project that includes a file, or else those that may import it. @param {string} file */
  function candidates(file) {
    const own = includer(file);
    return own ? [own] : [...new Set([...files.documents.keys()].flatMap((open) => includer(open) ?? []))];
  }

  // The open files that are in no project make one together.
  /** @type {Set<string>} */
  const looseFiles = new Set();
  const options = { allowJs: true, jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.CommonJS };
  const loose = createService(ts, registry, () => ({ options, fileNames: [...looseFiles], errors: [] }));

  /** @param {string} file */
  function looseService(file) {
    if (!looseFiles.has(file)) {
      for (const other of looseFiles) if (!files.documents.has(other)) looseFiles.delete(other);
      looseFiles.add(file);
      loose.changed(new Map([[file, files.CREATED]]));
    }
    return loose;
  }

  /** @param {string} file */
  const serviceOf = (file) => (candidates(file).find((p) => p.plain.has(file))?.plain ?? looseService(file)).service();

  /** @param {files.Changes} changes */
  async function changed(changes) {
    for (const file of incremental.importersOf(changes)) files.touch(file, changes);
    if (changes.size > 0) for (const project of [loose, ...projects.values()]) await project.changed(changes);
  }

  /** @param {import("typescript").Program} program @param {string[]} names */
  function reparse(program, names) {
    const owner = [...projects.values()].find((project) => project.plain.owns(program));
    if (owner) names.forEach((name) => files.touch(name, new Map()));
    owner?.plain.reparse();
    return owner !== undefined;
  }

  return {
    changed,
    idle: () => incremental.warm(reparse),
    requests: {
      ...navigation(serviceOf),
      ...fixes(ts, serviceOf),
      "squiggle/signature": async (file) => signature(ts, (await includer(file)?.checker(file))?.checker.program?.(), file),
      async "squiggle/settle"(file, { messages }) {
        const checker = (await includer(file)?.checker(file))?.checker;
        await checker?.diagnose(file);
        const program = checker?.program?.();
        if (!program || !order.matters(ts, program, messages)) return;
        incremental.discard(program);
        await changed(files.touch(file, new Map())); // A program remembers its errors.
        order.checkAll(checker?.program?.() ?? program);
      },
      "squiggle/dialects"(_, { uris, ambient }) {
        const above = once((/** @type {string} */ dir) => [...projectsAbove(path.join(dir, "file"))]);
        const included = once((/** @type {Project} */ project) => new Set(project.parsed().fileNames));
        const globals = (ambient ?? []).map(files.fromURI);
        const digest = once((/** @type {Project | undefined} */ project) =>
          ts.sys.createHash?.(project?.dialect(globals.filter((file) => included(project).has(file))) ?? ""));
        return uris.map(files.fromURI).map((file) => {
          const near = above(path.dirname(file));
          return digest(near.find((project) => included(project).has(file)) ?? near[0]);
        });
      },
      async "textDocument/diagnostic"(file) {
        for (const project of candidates(file)) {
          const { framework, checker } = await project.checker(file);
          const items = await checker.diagnose(file);
          if (items) return { kind: "full", items, framework };
        }
        return { kind: "full", loose: true, items: frameworkOf(file) ? [] : looseService(file).syntaxErrors(file) };
      },
    },
  };
};

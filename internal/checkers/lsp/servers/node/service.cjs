// TypeScript's language service, for one configuration.
"use strict";
const files = require("./files.cjs");

/**
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {import("typescript").DocumentRegistry} registry
 * @param {() => import("typescript").ParsedCommandLine} parse It is called again when files come or go.
 */
function createService(ts, registry, parse) {
  /** @type {import("typescript").LanguageService | undefined} */
  let running;
  /** @type {import("typescript").ParsedCommandLine | undefined} */
  let parsed;
  let version = 0, built = 0;
  let moved = false;
  const config = () => (parsed ??= parse());
  /** Where imports lead, until a file comes or goes. @type {import("typescript").ModuleResolutionCache | undefined} */
  let resolutions;
  /** @type {Map<string, string | undefined>} */
  const texts = new Map();
  /** @param {string} file */
  const text = (file) => texts.get(file) ?? texts.set(file, ts.sys.readFile(file)).get(file);

  /** @type {import("typescript").LanguageServiceHost} */
  const host = {
    ...ts.sys,
    ...{ useSourceOfProjectReferenceRedirect: () => true, hasInvalidatedResolutions: () => moved, setCompilerHost },
    jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
    useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getCompilationSettings: () => config().options,
    getProjectReferences: () => config().projectReferences,
    getScriptFileNames: () => config().fileNames,
    getProjectVersion: () => String(version),
    getScriptVersion: (file) => String(files.version(file)),
    // The service asks for each file and each package.json after every change.
    readFile: (file) => (file.endsWith("/package.json") ? text(file) : ts.sys.readFile(file)),
    getScriptSnapshot(file) {
      const found = text(file);
      return found === undefined ? undefined : ts.ScriptSnapshot.fromString(found);
    },
  };

  /** By itself, each version of a program would start with an empty cache. @param {import("typescript").CompilerHost} compiler */
  function setCompilerHost(compiler) {
    if (!compiler) return;
    const cache = (resolutions ??= ts.createModuleResolutionCache(compiler.getCurrentDirectory(), compiler.getCanonicalFileName, config().options));
    compiler.getModuleResolutionCache = () => cache;
    compiler.resolveModuleNameLiterals = (literals, from, reference, options, source) => literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(source, literal, reference?.commandLine.options ?? options);
      const resolve = (/** @type {typeof resolutions} */ known) => ts.resolveModuleName(literal.text, from, options, compiler, known, reference, mode);
      const found = resolve(cache);
      return found.resolvedModule ? found : resolve(undefined); // It may have been written where the client does not look.
    });
  }

  /** Gives the service, with its program up to date. */
  function service() {
    running ??= ts.createLanguageService(host, registry);
    running.getProgram();
    [moved, built] = [false, version];
    return running;
  }

  /** @param {string} file */
  const has = (file) => service().getProgram()?.getSourceFile(file) !== undefined;

  return {
    service,
    has,
    program: () => service().getProgram(),
    loaded: () => running !== undefined,
    unload() {
      running?.dispose();
      running = resolutions = undefined;
      texts.clear();
    },
    /** @param {files.Changes} changes */
    changed(changes) {
      version++;
      for (const file of changes.keys()) texts.delete(file);
      if (files.moved(changes)) [parsed, resolutions, moved] = [undefined, undefined, true];
    },
    /** Parses the files that were touched again, from the texts that it has. */
    reparse() {
      version++;
      service().getProgram()?.getTypeChecker();
    },
    /** Reports whether a program is its own, and has all its texts. @param {import("typescript").Program} program */
    owns: (program) => running !== undefined && built === version && program.getCompilerOptions() === parsed?.options,
    /** @param {string} file */
    syntaxErrors: (file) => errors(ts, file, service().getSyntacticDiagnostics(file)),
    /** @param {string} file */
    async diagnose(file) {
      if (has(file)) return errors(ts, file, [...service().getSyntacticDiagnostics(file), ...service().getSemanticDiagnostics(file)]);
    },
  };
}

/**
 * Puts the errors among a file's diagnostics in the protocol's form.
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {string} file
 * @param {readonly import("typescript").Diagnostic[]} diagnostics
 */
function errors(ts, file, diagnostics) {
  const lines = files.lines(file);
  return diagnostics
    .filter((d) => d.category === ts.DiagnosticCategory.Error)
    .map((d) => ({ range: lines.range(d), code: d.code, message: ts.flattenDiagnosticMessageText(d.messageText, "\n") }));
}

module.exports = Object.assign(createService, { errors });

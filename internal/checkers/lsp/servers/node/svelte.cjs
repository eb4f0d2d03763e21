// Checks a project with the class that svelte-check's watch mode uses, a file at a time.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path").posix;
const files = require("./files.cjs");
const { errors } = require("./service.cjs");

/**
 * @typedef {import("./server.cjs").Position} Position
 * @typedef {{configPromise: Promise<{preprocess?: {style?: object} | {style?: object}[]} | undefined>}} Document
 * @typedef {{kitFile?: boolean, positionAt(offset: number): Position, getOriginalPosition(at: Position): Position}} Snapshot
 * @typedef {import("typescript").LanguageService & {
 *   getCurrentProgram(): {getModuleResolutionCache(): import("typescript").ModuleResolutionCache | undefined} | undefined,
 * }} Service With what TypeScript does not declare.
 * @typedef {{
 *   getService(asItIs?: boolean): Service, updateSnapshot(document: object): void,
 *   hasFile(file: string): boolean, updateTsOrJsFile(file: string): void,
 *   snapshotManager: {get(file: string): Snapshot | undefined},
 * }} Container
 * @typedef {{
 *   getLSContainer(config: string): Promise<Container>,
 *   getDiagnosticsForFile(uri: string): Promise<{diagnostics: (import("./server.cjs").Diagnostic & {severity: number, source: string})[]}>,
 *   removeDocument(uri: string): Promise<void>,
 *   docManager: {get(uri: string): Document | undefined, openClientDocument(item: {uri: string, text: string}): object},
 *   pluginHost: {plugins: {onWatchFileChanges?(changes: {fileName: string, changeType: number}[]): Promise<void>}[]},
 * }} SvelteCheck
 */

/** @type {(new (root: string, options: object) => SvelteCheck) | undefined} */
let SvelteCheck;

/**
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {string} folder svelte-check's
 * @param {import("./typescript.cjs").Config} config
 * @returns {Promise<import("./typescript.cjs").Checker>}
 */
module.exports = async function start(ts, folder, config) {
  const root = path.dirname(config.file);
  const updateProxy = await proxyUpdater(root);
  config.parsed().fileNames.forEach(updateProxy);
  process.chdir(root); // SvelteKit's configuration goes by it.
  SvelteCheck ??= loadClass(folder);
  const check = new SvelteCheck(root, { tsconfig: config.file, diagnosticSources: ["js", "svelte"] });
  const container = await check.getLSContainer(config.file);
  /** @type {Set<string>} */
  const opened = new Set();
  /** @param {string} file */
  const open = (file) => container.updateSnapshot(check.docManager.openClientDocument({ uri: uriOf(file), text: files.read(file) ?? "" }));

  /** An event would give a new text only to the first project that has the file. @param {string} file */
  function update(file) {
    if (!container.hasFile(file) && !opened.has(file)) return;
    if (file.endsWith(".svelte")) open(file);
    else container.updateTsOrJsFile(file);
  }

  /** @param {string} file */
  async function diagnoseComponent(file) {
    // Styles have no bearing on types, and their preprocessors load Vite's configuration, which writes a file.
    const preprocess = (await check.docManager.get(uriOf(file))?.configPromise)?.preprocess;
    for (const step of [preprocess ?? []].flat()) step.style &&= () => ({ code: "" });
    const { diagnostics } = await check.getDiagnosticsForFile(uriOf(file));
    // An error with no code is a failure of the configuration or of a preprocessor, which the sandbox may have caused.
    return diagnostics
      .filter((d) => d.severity === 1 && (d.code !== undefined || !d.source.startsWith("svelte")))
      .map((d) => (d.source !== "svelte" && !(Number(d.code) > 0) ? { ...d, code: "syntax" } : d));
  }

  /** @param {import("typescript").SourceFile} source */
  function diagnoseScript({ fileName, text }) {
    const service = container.getService();
    const all = [...service.getSyntacticDiagnostics(fileName), ...service.getSemanticDiagnostics(fileName)];
    const snapshot = container.snapshotManager.get(fileName);
    if (!snapshot?.kitFile) return errors(ts, fileName, all);
    // SvelteKit's own files get annotations between markers. Of the errors in those, svelte-check shows the ones about $types.
    const lines = files.lines(fileName);
    const added = (/** @type {number} */ at) => text.lastIndexOf("Ωignore_startΩ", at) > text.lastIndexOf("Ωignore_endΩ", at);
    const original = (/** @type {number} */ at) => lines.offset(snapshot.getOriginalPosition(snapshot.positionAt(at)));
    const shown = all.filter((d) => !added(d.start ?? 0) || [2307, 2355, 2694].includes(d.code));
    return errors(ts, fileName, shown.map((d) => ({ ...d, start: original(d.start ?? 0), length: 0 })));
  }

  return {
    program: () => container.getService().getProgram(),
    async changed(changes) {
      // svelte-check drops its own record of where an import led, and then gets the same answer from TypeScript's.
      if (files.moved(changes)) container.getService(true).getCurrentProgram()?.getModuleResolutionCache()?.clear();
      const events = [];
      for (const [file, kind] of changes) {
        const proxy = updateProxy(file);
        if (proxy) update(proxy);
        if (kind !== files.DELETED) update(file);
        else if (opened.delete(file) || check.docManager.get(uriOf(file))) await check.removeDocument(uriOf(file));
        if (kind !== files.CHANGED) events.push({ fileName: file, changeType: kind });
      }
      // A failed import is tried again only if it has a new file's name in it, which an index's does not. Every one has the empty name.
      if (events.some((e) => e.changeType === files.CREATED)) events.push({ fileName: root + "/.ts", changeType: files.CREATED });
      for (const plugin of check.pluginHost.plugins) await plugin.onWatchFileChanges?.(events);
      // A file that comes back starts its versions again, and would pass for the old one if the program still held that.
      if (events.some((e) => e.changeType === files.DELETED)) container.getService().getProgram();
    },
    async diagnose(file) {
      const source = container.getService().getProgram()?.getSourceFile(file);
      if (!source || !file.endsWith(".svelte")) return source && diagnoseScript(source);
      if (!opened.has(file)) open(file);
      opened.add(file);
      return diagnoseComponent(file);
    },
  };
};

/** Spells a URI as svelte-check does. @param {string} file */
function uriOf(file) {
  const escape = (/** @type {string} */ c) => "%" + c.charCodeAt(0).toString(16).toUpperCase();
  const rooted = file.replace(/^[A-Z]:/, (drive) => "/" + drive.toLowerCase());
  return "file://" + rooted.split("/").map((part) => encodeURIComponent(part).replace(/[!'()*]/g, escape)).join("/");
}

/** Gets the class out of svelte-check's bundle, which exports nothing and runs the command when it is loaded. @param {string} folder */
function loadClass(folder) {
  const dist = path.join(files.slashed(folder), "dist/src");
  const definition = /\.SvelteCheck = SvelteCheck;/;
  const bundles = fs.readdirSync(dist).filter((name) => name.endsWith(".js")).map((name) => path.join(dist, name));
  for (const file of bundles) {
    const text = files.read(file) ?? "";
    files.documents.set(file, text.replace(/^parseOptions\(/m, "void (").replace(definition, "$& module.SvelteCheck = SvelteCheck;"));
  }
  const bundle = bundles.find((file) => definition.test(files.read(file) ?? ""));
  if (bundle) require(bundle);
  bundles.forEach((file) => files.documents.delete(file));
  const loaded = bundle && /** @type {{SvelteCheck?: typeof SvelteCheck}} */ (require.cache[require.resolve(bundle)]).SvelteCheck;
  if (!loaded) throw new Error("this release of svelte-check is not supported");
  return loaded;
}

/**
 * SvelteKit types a page's data from a rewritten copy of its load function, which `svelte-kit sync` makes.
 * This gives a function that takes such a file or its copy, brings the copy up to date in memory, and names it if there is one.
 * @param {string} root
 */
async function proxyUpdater(root) {
  /** @type {((text: string, isServer: boolean) => {code: string} | null) | undefined} */
  let rewrite;
  try {
    const manifest = Module.createRequire(root + "/").resolve("@sveltejs/kit/package.json");
    rewrite = (await import(new URL("src/core/sync/write_types/index.js", files.toURI(manifest)).href)).tweak_types;
  } catch {
    // The project does not use SvelteKit, or its copies stay as they were generated.
  }
  return (/** @type {string} */ file) => {
    const source = file.replace(/\/\.svelte-kit\/types(\/.*\/)proxy(?=\+[^/]*$)/, "$1");
    const name = path.basename(source);
    if (!rewrite || !/^\+(page|layout)(\.server)?\.[jt]s$/.test(name)) return;
    const proxy = path.join(root, ".svelte-kit/types", path.relative(root, path.dirname(source)), "proxy" + name);
    const code = fs.existsSync(proxy) && rewrite(files.read(source) ?? "", name.includes(".server."))?.code;
    if (!code) return;
    files.documents.set(proxy, code);
    return proxy;
  };
}

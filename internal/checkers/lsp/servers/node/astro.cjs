// Checks a project with the checker of `astro check`, a file at a time.
"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");
const files = require("./files.cjs");

/**
 * @typedef {{check(file: string): Promise<(import("./server.cjs").Diagnostic & {severity?: number, source?: string})[]>}} Linter
 * @typedef {{getScriptFileNames(): string[], getProjectVersion(): string}} ProjectHost
 */

/**
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {string} folder that of @astrojs/check
 * @param {import("./typescript.cjs").Config} config
 * @returns {import("./typescript.cjs").Checker}
 */
module.exports = function start(ts, folder, config) {
  const load = createRequire(path.join(folder, "package.json"));
  // The checker reads a file again when its time changes, and resolves imports again when the system's version does.
  const system = Object.assign(ts.sys, { version: 0, getModifiedTime: (/** @type {string} */ file) => new Date(files.version(file)) });
  const server = load.resolve("@astrojs/language-server");
  const kit = createRequire(createRequire(server).resolve("@volar/kit"));
  const volar = kit("@volar/typescript/lib/protocol/createProject"), services = kit("@volar/language-service/lib/languageService");
  const { createLanguageServiceHost } = volar;
  let version = 0;
  // The checker's own host never learns of new files. The first that it makes is this project's, and the rest are for references.
  volar.createLanguageServiceHost = (/** @type {ProjectHost[]} */ ...args) => {
    volar.createLanguageServiceHost = createLanguageServiceHost;
    Object.assign(args[4], { getScriptFileNames: () => config.parsed().fileNames, getProjectVersion: () => String(version) });
    return createLanguageServiceHost(...args);
  };
  /** @type {{context: {inject(name: string): import("typescript").LanguageService | undefined}}} */
  let service;
  const { createLanguageService } = services;
  services.createLanguageService = (/** @type {object[]} */ ...args) => {
    services.createLanguageService = createLanguageService;
    return (service = createLanguageService(...args));
  };
  /** @type {Linter} */
  const linter = new (load(server).AstroCheck)(path.dirname(config.file), load.resolve("typescript"), config.file).linter;
  return {
    program: () => service?.context.inject("typescript/languageService")?.getProgram(),
    changed(changes) {
      version++;
      if (files.moved(changes)) system.version++;
    },
    async diagnose(file) {
      if (!config.parsed().fileNames.includes(file)) return;
      const found = (await linter.check(file)).filter((d) => (d.severity ?? 1) === 1);
      return found.map((d) => (d.source === "astro" && d.code !== undefined ? { ...d, code: "syntax" } : d));
    },
  };
};

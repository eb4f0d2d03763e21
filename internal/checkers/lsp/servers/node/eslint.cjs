// Lints with the project's ESLint, and keeps the types that typescript-eslint holds in step with the files.
"use strict";
const files = require("./files.cjs");
const signature = require("./signature.cjs");

/** Past this many changed files, it is quicker to load the types again than to parse each. */
const maxStale = 20;

/** @param {Record<string, string>} packages @returns {import("./server.cjs").Backend} */
module.exports = function start(packages) {
  // For a single run, typescript-eslint reads files from the disk once, whatever text it is given.
  process.env.TSESTREE_SINGLE_RUN = "false";
  /** @type {Partial<typeof import("eslint")> & Pick<typeof import("eslint"), "ESLint">} */
  const library = require(packages.eslint);
  /** @type {import("eslint").ESLint | undefined} */
  let instance;
  /** The types of the file that was linted last, which only a rule is given. @type {import("typescript").Program | undefined} */
  let program;
  /** @type {import("eslint").Rule.RuleModule} */
  const rule = { create: (context) => ((program = context.sourceCode?.parserServices?.program), {}) };
  async function create() {
    const ESLint = /** @type {typeof library.ESLint} */ ((await library.loadESLint?.()) ?? library.ESLint);
    /** @type {import("eslint").Linter.Config} */
    const overrideConfig = { plugins: { squiggle: { rules: { types: rule } } }, rules: { "squiggle/types": "warn" } };
    return new ESLint(ESLint.configType === "flat" ? { overrideConfig } : {});
  }
  const eslint = async () => (instance ??= await create());
  /** The files that changed since the types were loaded. It is undefined while they are not. @type {Set<string> | undefined} */
  let stale;

  /** @param {string} file */
  async function usesTypes(file) {
    if (await (await eslint()).isPathIgnored(file)) return false;
    const config = await (await eslint()).calculateConfigForFile(file);
    const options = config?.languageOptions?.parserOptions ?? config?.parserOptions;
    return Boolean(options?.project || options?.projectService || options?.EXPERIMENTAL_useProjectService);
  }

  /** @param {string} file */
  async function lint(file) {
    program = undefined;
    const results = await (await eslint()).lintText(files.read(file) ?? "", { filePath: file, warnIgnored: false });
    return results.flatMap((result) => result.messages);
  }

  function dropTypes() {
    stale = undefined;
    for (const [name, loaded] of Object.entries(require.cache)) {
      if (/typescript-estree[\\/]dist[\\/]index\.js$/.test(name)) loaded?.exports.clearCaches();
    }
  }

  /** typescript-eslint learns a file's new text only by parsing it. @param {string} next is about to be linted. */
  async function updateTypes(next) {
    stale?.delete(next);
    for (const file of stale ?? []) {
      if (!stale || stale.size > maxStale || !(await usesTypes(file))) dropTypes();
      else await lint(file);
    }
    stale = new Set();
  }

  return {
    changed(changes) {
      if (stale && files.moved(changes)) dropTypes();
      for (const file of changes.keys()) stale?.add(file);
    },
    requests: {
      "squiggle/usesTypes": usesTypes,
      "squiggle/signature": (file) => (program ? signature(require(require.resolve("typescript", { paths: [file] })), program, file) : ""),
      async "textDocument/diagnostic"(file) {
        if (await usesTypes(file)) await updateTypes(file);
        const messages = await lint(file);
        const fatal = messages.find((m) => m.fatal);
        if (fatal && !fatal.line) throw new Error(fatal.message); // The parser's settings are at fault.
        const items = messages.filter((m) => m.ruleId || m.fatal).map((m) => {
          const start = { line: (m.line || 1) - 1, character: (m.column || 1) - 1 };
          return { range: { start, end: start }, code: m.ruleId ?? "syntax", message: m.message };
        });
        return { kind: "full", items };
      },
    },
  };
};

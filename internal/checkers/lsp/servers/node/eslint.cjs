// Lints with the project's ESLint, and keeps the types that typescript-eslint holds in step with the files.
"use strict";
const files = require("./files.cjs");
const signature = require("./signature.cjs");

/** Past this many changed files, it is quicker to load the types again than to parse each. */
const maxStale = 20;

/** @param {string} file */
const isScript = (file) => /\.[cm]?tsx?$/.test(file);

/** @param {Record<string, string>} packages @returns {import("./server.cjs").Backend} */
module.exports = function start(packages) {
  // For a single run, typescript-eslint reads files from the disk once, whatever text it is given.
  process.env.TSESTREE_SINGLE_RUN = "false";
  /** @type {Partial<typeof import("eslint")> & Pick<typeof import("eslint"), "ESLint">} */
  const library = require(packages.eslint);
  /** @type {import("eslint").ESLint | undefined} */
  let instance;
  const eslint = async () => (instance ??= new (/** @type {typeof library.ESLint} */ ((await library.loadESLint?.()) ?? library.ESLint))());
  /**
   * @typedef {{parseForESLint?(text: string, options: object): {services?: {program?: import("typescript").Program}}}} Parser
   * @type {{parser?: Parser, parserOptions?: {parser?: Parser}} | undefined} The settings of the last file that uses types.
   */
  let typed;
  /** The files that changed since the types were loaded. It is undefined while they are not. @type {Set<string> | undefined} */
  let stale;

  /** @param {string} file */
  async function usesTypes(file) {
    if (await (await eslint()).isPathIgnored(file)) return false;
    const config = await (await eslint()).calculateConfigForFile(file);
    const options = config?.languageOptions?.parserOptions ?? config?.parserOptions;
    const uses = Boolean(options?.project || options?.projectService || options?.EXPERIMENTAL_useProjectService);
    if (uses) typed = config.languageOptions;
    return uses;
  }

  /**
   * Gives the types a script's text, whether or not its own lint uses them. In SvelteKit's usual settings only components do.
   * @param {string} file
   */
  function parse(file) {
    const parser = typed?.parserOptions?.parser ?? typed?.parser;
    if (!isScript(file)) return undefined;
    try {
      return parser?.parseForESLint?.(files.read(file) ?? "", { ...typed?.parserOptions, filePath: file }).services?.program;
    } catch {
      return undefined; // It has a syntax error, or is in no project.
    }
  }

  /** @param {string} file */
  async function lint(file) {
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
      if (!stale || stale.size > maxStale) dropTypes();
      else if (await usesTypes(file)) await lint(file);
      else if (!parse(file)) dropTypes();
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
      async "squiggle/signature"(file) {
        if (!isScript(file) || !stale) return ""; // It is not worth loading the types for.
        await updateTypes(file);
        await usesTypes(file);
        const program = parse(file);
        if (!program) stale?.add(file);
        return program ? signature(require(require.resolve("typescript", { paths: [file] })), program, file) : "";
      },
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

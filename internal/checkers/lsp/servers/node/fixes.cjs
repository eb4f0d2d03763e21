// The requests for what a missing name may have meant.
"use strict";
const files = require("./files.cjs");

/**
 * @param {import("./typescript.cjs").TypeScript} ts
 * @param {(file: string) => import("typescript").LanguageService} serviceOf
 * @returns {import("./server.cjs").Backend["requests"]}
 */
module.exports = (ts, serviceOf) => ({
  "textDocument/completion": (file, p) =>
    serviceOf(file).getCompletionsAtPosition(file, files.lines(file).offset(p.position), {})?.entries.map((e) => ({ label: e.name })),
  "textDocument/codeAction"(file, p) {
    const [service, lines] = [serviceOf(file), files.lines(file)];
    const [start, end] = [lines.offset(p.range.start), lines.offset(p.range.end)];
    const codes = service.getSemanticDiagnostics(file).filter((d) => d.start === start).map((d) => d.code);
    return service
      .getCodeFixesAtPosition(file, start, end, codes, ts.getDefaultFormatCodeSettings("\n"), {})
      .filter((fix) => fix.fixName === "import")
      .map(({ description, changes }) => {
        const edits = changes[0].textChanges.map((c) => ({ range: lines.range(c.span), newText: c.newText }));
        return { title: description, edit: { documentChanges: [{ edits }] } };
      });
  },
});

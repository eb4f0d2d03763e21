// The requests for symbols, their uses and renames.
"use strict";
const files = require("./files.cjs");

/** The protocol's kinds of symbol by TypeScript's. Any other is a variable. @type {Record<string, number>} */
const kinds = {
  module: 2, class: 5, "local class": 5, type: 5, method: 6, getter: 6, setter: 6, property: 7, constructor: 9,
  enum: 10, interface: 11, function: 12, "local function": 12, "enum member": 22,
};

/**
 * @param {(file: string) => import("typescript").LanguageService} serviceOf
 * @returns {import("./server.cjs").Backend["requests"]}
 */
module.exports = (serviceOf) => ({
  "textDocument/documentSymbol": (file) => symbols(files.lines(file), serviceOf(file).getNavigationTree(file)),
  "textDocument/definition": (file, p) => serviceOf(file).getDefinitionAtPosition(file, offset(file, p))?.map(location),
  "textDocument/implementation": (file, p) => serviceOf(file).getImplementationAtPosition(file, offset(file, p))?.map(location),
  "textDocument/references": (file, p) => serviceOf(file).getReferencesAtPosition(file, offset(file, p))?.map(location),
  "textDocument/rename"(file, p) {
    const service = serviceOf(file);
    const info = service.getRenameInfo(file, offset(file, p), { providePrefixAndSuffixTextForRename: true });
    if (!info.canRename) throw new Error(info.localizedErrorMessage);
    /** @type {Record<string, object[]>} */
    const changes = {};
    for (const at of service.findRenameLocations(file, offset(file, p), false, false, true) ?? []) {
      const { uri, range } = location(at);
      (changes[uri] ??= []).push({ range, newText: (at.prefixText ?? "") + p.newName + (at.suffixText ?? "") });
    }
    return { changes };
  },
});

/** @param {string} file @param {import("./server.cjs").Params} params */
function offset(file, params) {
  return files.lines(file).offset(params.position);
}

/** @param {import("typescript").DocumentSpan} span */
function location({ fileName, textSpan }) {
  return { uri: files.toURI(fileName), range: files.lines(fileName).range(textSpan) };
}

/**
 * Lists the declarations in a node. TypeScript merges those of one name, so each span is a declaration.
 * @param {ReturnType<typeof files.lines>} lines
 * @param {import("typescript").NavigationTree} parent
 * @returns {object[]}
 */
function symbols(lines, parent, within = { start: 0, length: Infinity }) {
  /** @param {import("typescript").TextSpan} outer @param {import("typescript").TextSpan} span */
  const holds = (outer, span) => outer.start <= span.start && span.start < outer.start + outer.length;
  return (parent.childItems ?? []).flatMap((item) =>
    item.spans.filter((span) => holds(within, span)).map((span) => ({
      name: item.text,
      kind: kinds[item.kind] ?? 13,
      range: lines.range(span),
      selectionRange: lines.range(item.nameSpan && holds(span, item.nameSpan) ? item.nameSpan : span),
      children: symbols(lines, item, span),
    })),
  );
}

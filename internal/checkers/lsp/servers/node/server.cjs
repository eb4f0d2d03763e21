// A language server around a project's own TypeScript or ESLint. It speaks only the part of the protocol that squiggle uses.
// The first argument names the module that answers requests, and the second is JSON with the folders of the packages to load.
"use strict";
const files = require("./files.cjs");

/**
 * @typedef {{line: number, character: number}} Position
 * @typedef {{start: Position, end: Position}} Range
 * @typedef {{range: Range, code?: string | number, message: string}} Diagnostic
 * @typedef {{
 *   textDocument: {uri: string, text?: string}, contentChanges: {text: string}[],
 *   changes: {uri: string, type: number}[], position: Position, range: Range, newName: string,
 *   uris: string[], ambient: string[] | null, messages: string[],
 * }} Params Each method has some of these.
 * @typedef {{
 *   changed(changes: files.Changes): void | Promise<void>,
 *   idle?(): Iterator<unknown>,
 *   requests: Record<string, (file: string, params: Params) => unknown>,
 * }} Backend
 */

// Plugins and configuration files print, which must not reach the client.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/** @type {Backend} */
const backend = require(`./${process.argv[2]}.cjs`)(JSON.parse(process.argv[3]));

/** @type {Record<string, (params: Params) => void>} */
const notifications = {
  "textDocument/didOpen": (p) => files.show(files.fromURI(p.textDocument.uri), p.textDocument.text),
  "textDocument/didChange": (p) => files.show(files.fromURI(p.textDocument.uri), p.contentChanges[0].text),
  "textDocument/didClose": (p) => files.show(files.fromURI(p.textDocument.uri), undefined),
  "workspace/didChangeWatchedFiles": (p) => p.changes.forEach((c) => files.changedOnDisk(files.fromURI(c.uri), c.type)),
};

/** @param {{id?: number, method: string, params: Params}} message */
async function handle({ id, method, params }) {
  if (id === undefined) return notifications[method]?.(params);
  if (method === "initialize") return send({ id, result: { capabilities: { diagnosticProvider: {} } } });
  const request = backend.requests[method];
  if (!request) return send({ id, error: { code: -32601, message: `${method} is not supported` } });
  // A failure here would leave the tools with old texts, so it ends the process.
  await backend.changed(files.takeChanges());
  try {
    send({ id, result: (await request(files.fromURI(params.textDocument.uri), params)) ?? null });
  } catch (error) {
    send({ id, error: { code: -32803, message: error instanceof Error ? error.message : String(error) } });
  }
}

/** @param {object} message */
function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

/** The pause, in milliseconds, after which a check is taken to be over. */
const idleAfter = 200;
/** @type {NodeJS.Timeout | undefined} */
let idleTimer;

/** Takes steps for as long as no message comes. @param {Iterator<unknown>} steps @param {number} delay */
function whenIdle(steps, delay) {
  idleTimer = setTimeout(() => {
    try {
      if (!steps.next().done) whenIdle(steps, 1);
    } catch {
      // A request will meet the same fault, and report it.
    }
  }, delay);
}

/** Handles messages one at a time, in order. */
async function serve() {
  let input = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    clearTimeout(idleTimer);
    input = Buffer.concat([input, chunk]);
    for (let headerEnd; (headerEnd = input.indexOf("\r\n\r\n")) >= 0; ) {
      const end = headerEnd + 4 + Number(/Content-Length: (\d+)/.exec(input.toString("latin1", 0, headerEnd))?.[1]);
      if (input.length < end) break;
      await handle(JSON.parse(input.toString("utf8", headerEnd + 4, end)));
      input = input.subarray(end);
    }
    if (backend.idle) whenIdle(backend.idle(), idleAfter);
  }
  process.exit();
}

serve();

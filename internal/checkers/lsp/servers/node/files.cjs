// The version of the workspace that the client shows: the disk, with its documents on top.
"use strict";
const fs = require("node:fs");
const url = require("node:url");

/** @typedef {Map<string, number>} Changes The protocol's kind of change, by file. */

const CREATED = 1, CHANGED = 2, DELETED = 3;

/** @type {Map<string, string>} */
const documents = new Map();
/** The text of each file as of its last change. @type {Map<string, string | undefined>} */
const texts = new Map();
/** @type {Map<string, number>} */
const versions = new Map();
/** @type {Changes} */
let pending = new Map();

// Each tool has its own way to read files, and all of them end here.
const readFileSync = fs.readFileSync;
Object.assign(fs, {
  /** @param {fs.PathOrFileDescriptor} file @param {BufferEncoding | {encoding?: BufferEncoding}} [options] */
  readFileSync(file, options) {
    const name = typeof file === "string" ? slashed(file) : "";
    const text = documents.get(name);
    if (text !== undefined) return (typeof options === "string" ? options : options?.encoding) ? text : Buffer.from(text);
    const stored = readFileSync(file, options);
    // A tool may meet a write that has not been notified yet. To be shown the earlier text is then a change.
    if (texts.has(name) && texts.get(name) !== String(stored).replace(/^\uFEFF/, "")) texts.delete(name);
    return stored;
  },
});

/** @param {string} file */
function slashed(file) {
  return process.platform === "win32" ? file.replaceAll("\\", "/") : file;
}

/** Gives a file's text without a byte order mark, or undefined. @param {string} file */
function read(file) {
  try {
    return fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  } catch {
    return undefined;
  }
}

/** Sets a document's text, or with none, closes it. @param {string} file @param {string | undefined} text */
function show(file, text) {
  if (!pending.has(file)) {
    pending.set(file, CHANGED);
    if (!texts.has(file)) texts.set(file, read(file));
  }
  if (text === undefined) documents.delete(file);
  else documents.set(file, text);
}

/** @param {string} file @param {number} kind */
function changedOnDisk(file, kind) {
  if (kind !== CHANGED || !pending.has(file)) pending.set(file, kind);
}

/** Gives the changes since the last call, less those that left a text as it was. */
function takeChanges() {
  const changes = pending;
  pending = new Map();
  for (const [file, kind] of changes) {
    const text = read(file);
    if (kind === CHANGED && text === texts.get(file)) changes.delete(file);
    else versions.set(file, version(file) + 1);
    texts.set(file, text);
  }
  return changes;
}

/** Adds a file to some changes, so that it is parsed again. @param {string} file @param {Changes} changes */
function touch(file, changes) {
  versions.set(file, version(file) + 1);
  return changes.set(file, CHANGED);
}

/** @param {string} file */
function version(file) {
  return versions.get(file) ?? 0;
}

/** Makes the conversions between a file's offsets and the protocol's positions. @param {string} file */
function lines(file) {
  const starts = [0, ...Array.from((read(file) ?? "").matchAll(/\r\n?|\n/g), (m) => m.index + m[0].length)];
  /** @param {number} offset */
  const position = (offset) => {
    const line = Math.max(starts.findLastIndex((start) => start <= offset), 0);
    return { line, character: offset - starts[line] };
  };
  return {
    /** @param {{start?: number, length?: number}} span */
    range: ({ start = 0, length = 0 }) => ({ start: position(start), end: position(start + length) }),
    /** @param {import("./server.cjs").Position} at */
    offset: (at) => starts[at.line] + at.character,
  };
}

/** @param {string} uri */
const fromURI = (uri) => slashed(url.fileURLToPath(uri));
/** @param {string} file */
const toURI = (file) => url.pathToFileURL(file).href;
/** Reports whether a file came or went. @param {Changes} changes */
const moved = (changes) => [...changes.values()].some((kind) => kind !== CHANGED);

module.exports = {
  CREATED, CHANGED, DELETED, documents, slashed, read, show, changedOnDisk, takeChanges, touch, version, lines, fromURI, toURI, moved,
};

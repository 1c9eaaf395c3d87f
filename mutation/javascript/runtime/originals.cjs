// Watches what tests read. They get the original text of instrumented files, and
// files outside the tree are logged, since a cached result lapses when they change.
// A read is a test's when its caller is the project's own code, and not a loader.
'use strict';

const fs = require('node:fs');
const { dirname, relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const job = require('./job.cjs');

const { existsSync, statSync } = fs;
const started = Date.now();

/**
 * Tells a file that was there before, or is missing, from one that a test has just made.
 * @param {string} path
 */
function predates(path) {
  try {
    return statSync(path).ctimeMs < started;
  } catch {
    return true;
  }
}

function calledByProject() {
  const passesOn = /[\\/](graceful-fs|fs-extra)[\\/]|^node:(fs|internal\/util)$/;
  const caller = job.callers().find((place) => place !== '' && !place.startsWith(__dirname) && !passesOn.test(place));
  return ['test', 'production'].includes(job.owner(caller ?? ''));
}

/** @param {any} file A path, a URL or a descriptor. */
function original(file) {
  const name = file?.protocol === 'file:' ? fileURLToPath(file.href) : file;
  if (typeof name !== 'string' || name.includes('node_modules')) return file;
  const path = resolve(name);
  const { root, work } = job.current();
  const below = relative(root, path);
  if (!below.startsWith('..')) {
    const kept = `${work}/originals/${below}`;
    return existsSync(kept) && calledByProject() ? kept : file;
  }
  if (!path.startsWith(resolve(dirname(work))) && predates(path) && calledByProject()) job.emitOnce(path, () => ({ e: 'read', file: path }));
  return file;
}

for (const [holder, name] of /** @type {[any, string][]} */ ([[fs, 'readFileSync'], [fs, 'readFile'], [fs, 'createReadStream'], [fs.promises, 'readFile']])) {
  const read = holder[name];
  holder[name] = Object.assign((/** @type {unknown} */ file, /** @type {unknown[]} */ ...rest) => read(original(file), ...rest), read);
}

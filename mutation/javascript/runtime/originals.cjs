// Shows tests the original text of instrumented files. A read counts as a test's
// when its caller is the project's own code, and not a loader or a compiler.
'use strict';

const fs = require('node:fs');
const { relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const job = require('./job.cjs');

const { existsSync } = fs;

/** @param {any} file A path, a URL or a descriptor. */
function original(file) {
  const name = file?.protocol === 'file:' ? fileURLToPath(file.href) : file;
  if (typeof name !== 'string' || !/\.[cm]?[jt]sx?$/.test(name) || name.includes('node_modules')) return file;
  const { root, work } = job.current();
  const below = relative(root, resolve(name));
  const kept = `${work}/originals/${below}`;
  if (below.startsWith('..') || !existsSync(kept)) return file;
  const caller = job.callers().find((place) => place !== '' && !place.startsWith(__dirname) && !/[\\/](graceful-fs|fs-extra)[\\/]|^node:(fs|internal\/util)$/.test(place));
  return ['test', 'production'].includes(job.owner(caller ?? '')) ? kept : file;
}

for (const [holder, name] of /** @type {[any, string][]} */ ([[fs, 'readFileSync'], [fs, 'readFile'], [fs, 'createReadStream'], [fs.promises, 'readFile']])) {
  const read = holder[name];
  holder[name] = Object.assign((/** @type {unknown} */ file, /** @type {unknown[]} */ ...rest) => read(original(file), ...rest), read);
}

// Notes between Vitest's host and its worker, which stays up for further test
// files. They are files, because the worker waits for them without yielding.
'use strict';

const { existsSync, readFileSync, renameSync, unlinkSync, writeFileSync } = require('node:fs');

const base = process.env.VERIFY_JS_JOB;

/** @param {'host' | 'worker'} to @param {string} text */
function send(to, text) {
  writeFileSync(`${base}.draft-${to}`, text);
  renameSync(`${base}.draft-${to}`, `${base}.${to}`);
}

/** @param {'host' | 'worker'} to */
function receive(to) {
  if (!existsSync(`${base}.${to}`)) return undefined;
  const text = readFileSync(`${base}.${to}`, 'utf8');
  unlinkSync(`${base}.${to}`);
  return text;
}

module.exports = { send, receive };

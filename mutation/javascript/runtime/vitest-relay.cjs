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
  // Take the note before reading it, or one that is sent meanwhile would be deleted unread.
  const taken = `${base}.taken-${to}`;
  renameSync(`${base}.${to}`, taken);
  const text = readFileSync(taken, 'utf8');
  unlinkSync(taken);
  return text;
}

module.exports = { send, receive };

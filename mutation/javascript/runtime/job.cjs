// The job that this process works for, and its event log. Everything that a
// test might replace (fs, the clock, the environment) is taken at load time.
'use strict';

const { closeSync, fstatSync, openSync, readFileSync, writeSync } = require('node:fs');
const { stringify, parse } = JSON;

/**
 * @typedef {object} Job
 * @property {string} root The folder of the tree under test.
 * @property {string} unit The test file, relative to root.
 * @property {string} file The test file's full path.
 * @property {string} log
 * @property {string} work The folder that holds probes.json.
 * @property {string[][] | null} only The tests to run, as one pattern per title.
 * @property {string[] | null} done The ids of tests to leave out.
 * @property {string[] | null} skip The policy's patterns for tests to leave out.
 * @property {string[] | null} others The full paths of all other test files (for Mocha).
 * @property {string} site The site whose mutant is on.
 * @property {string} kind The kind of that mutant.
 * @property {string} sabotage The id of the sabotage that is on.
 * @property {string} forgery How to forge results, a space and the id of the function; or empty.
 */

const jobFile = process.env.VERIFY_JS_JOB ?? '';
const testFile = /(^|\/)(tests?|__tests__|__mocks__|specs?|e2e)\/|[._-](test|spec)\.[cm]?[jt]sx?$/;

/** @type {Job | undefined} */
let job;
/** @type {number | undefined} */
let log;
/** The events written since the last test began or ended. @type {Set<string>} */
const written = new Set();
let size = 0;
/** Whether this process sees tests begin and end, and need not watch the log for it. */
let hosting = false;

/** @returns {Job} */
function current() {
  return (job ??= parse(readFileSync(jobFile, 'utf8')));
}

/** Takes up the next job, in a process that runs tests. */
function reload() {
  if (log !== undefined) closeSync(log);
  job = log = undefined;
  hosting = true;
  written.clear();
  return current();
}

/** @param {object} event */
function emit(event) {
  log ??= openSync(current().log, 'a');
  size += writeSync(log, stringify(event) + '\n');
}

/**
 * Writes an event unless the running test has it already.
 * @param {string} key
 * @param {() => object} event
 */
function emitOnce(key, event) {
  if (!hosting && log !== undefined) {
    const now = fstatSync(log).size;
    if (now !== size) written.clear();
    size = now;
  }
  if (!written.has(key)) {
    written.add(key);
    emit(event());
  }
}

/**
 * Writes an event after which other tests are running than before.
 * @param {object} event
 */
function emitBoundary(event) {
  written.clear();
  emit(event);
}

/**
 * Tells whose code a file name or a line of a stack trace points to.
 * @param {string} place
 * @returns {'node' | 'library' | 'test' | 'production'}
 */
function owner(place) {
  const { root, unit } = current();
  const text = (place.includes('file://') ? decodeURI(place) : place).replaceAll('\\', '/');
  const start = text.indexOf(root + '/');
  if (text.includes('/node_modules/')) return 'library';
  if (start < 0) return 'node';
  const file = text.slice(start + root.length + 1).replace(/(\?.*)?(:\d+)*\)?$/, '');
  return file === unit || testFile.test(file) ? 'test' : 'production';
}

/**
 * Gives the owners of a stack trace's frames, innermost first, less Node's own.
 * @param {unknown} stack
 */
function owners(stack) {
  const frames = String(stack).split('\n').filter((line) => /^\s+at /.test(line));
  return frames.map(owner).filter((who) => who !== 'node');
}

/** Gives the files of the calls that lead here, innermost first. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { stackTraceLimit: 100, prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ frames) => frames });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames.map((frame) => frame.getFileName() ?? '');
}

module.exports = { callers, current, reload, emit, emitOnce, emitBoundary, owner, owners };

// What the adapters of all runners share: the choice of tests, their ids, and
// the reading of their errors.
'use strict';

const { stripVTControlCharacters } = require('node:util');
const job = require('./job.cjs');

const separator = ' > ';
const longestOutput = 4000;
const faults = new Set(['TypeError', 'ReferenceError', 'SyntaxError', 'RangeError']);
/** How Vitest's matchers complain of a value that they cannot compare. */
const wrongKind = /^actual value must be .*, received|^\.to\w+\(\) expects to receive/;
const runnersTimeout = /^(Test|Hook) timed out|^test timed out|^Timeout of \d+ms|Exceeded timeout of/;

/** @param {string[]} titles */
function idOf(titles) {
  return [job.current().unit, ...titles].join(separator);
}

/**
 * Tells whether the job wants a test, or something in a group of tests.
 * @param {string[]} titles
 */
function wanted(titles) {
  const { only, done } = job.current();
  const parts = titles.join(separator).split(separator);
  if (done?.includes(idOf(titles))) return false;
  return !only || only.some((patterns) => patterns.every((pattern, i) => i >= parts.length || new RegExp(pattern, 's').test(parts[i])));
}

/**
 * Tells whether the policy skips a test.
 * @param {string[]} titles
 */
function excluded(titles) {
  return (job.current().skip ?? []).some((source) => {
    const pattern = source.startsWith('(?i)') ? new RegExp(source.slice(4), 'i') : new RegExp(source);
    return pattern.test(idOf(titles)) || pattern.test(titles[titles.length - 1]);
  });
}

/**
 * Tells an assertion from a crash. A plain error counts as an assertion where the
 * test, or a library that it called, threw it. So does a test's own read of a
 * refusal that a site's mutant has taken away.
 * @param {any} error
 */
function statusOf(error) {
  if (/assert/i.test(error?.name) || error?.code === 'ERR_ASSERTION' || error?.matcherResult) return 'failed';
  if (wrongKind.test(String(error?.message))) return 'failed';
  if (runnersTimeout.test(String(error?.message ?? error))) return 'timed-out';
  const thrower = job.owners(error?.stack).find((who) => who !== 'library');
  if (thrower === 'production' || error?.syscall || String(error?.code).startsWith('ERR_')) return 'crashed';
  const missedRefusal = job.current().site !== '' && thrower === 'test' && /^Cannot (read|destructure)/.test(error?.message);
  return faults.has(error?.name) && !missedRefusal ? 'crashed' : 'failed';
}

/** @param {any} error */
function describe(error) {
  const message = String(error?.message ?? error ?? '');
  const stack = String(error?.stack ?? '');
  const lines = (stack.includes(message) ? stack : `${message}\n${stack}`).split('\n');
  const own = lines.filter((line) => !/^\s+at /.test(line) || ['test', 'production'].includes(job.owner(line)));
  const text = stripVTControlCharacters(own.join('\n')).replace(/\?verify=\d+/g, '');
  return text.replaceAll(`file://${job.current().root}/`, '').replaceAll(`${job.current().root}/`, '').trim().slice(0, longestOutput);
}

/** Reports the tests of one job. A key is the runner's own object or id for a test. */
class Reporter {
  /** @type {Map<unknown, {test: string, parent: string}>} */
  #ids = new Map();
  /** @type {Map<string, number>} */
  #taken = new Map();

  /**
   * Gives a test its id. Tests of one title are numbered in the order of these calls.
   * @param {unknown} key
   * @param {string[]} titles
   * @param {unknown} [parent] The key of the test whose subtest this is.
   */
  add(key, titles, parent) {
    const id = idOf(titles);
    const count = (this.#taken.get(id) ?? 0) + 1;
    this.#taken.set(id, count);
    this.#ids.set(key, { test: count > 1 ? `${id} #${count}` : id, parent: this.#ids.get(parent)?.test ?? '' });
  }

  /** @param {unknown} key */
  has(key) {
    return this.#ids.has(key);
  }

  /** @param {unknown} key */
  begin(key) {
    if (this.has(key)) job.emitBoundary({ e: 'begin', ...this.#ids.get(key) });
  }

  /**
   * @param {unknown} key
   * @param {string} status
   * @param {number} [ms]
   * @param {unknown} [error]
   */
  end(key, status, ms = 0, error = '') {
    if (this.has(key)) job.emitBoundary({ e: 'end', ...this.#ids.get(key), status, ms, output: describe(error) });
  }

  /**
   * Ends a test that ran, with its first error if it has one.
   * @param {unknown} key
   * @param {number | undefined} ms
   * @param {unknown[]} errors
   */
  finish(key, ms, errors) {
    this.end(key, errors.length > 0 ? statusOf(errors[0]) : 'passed', ms, errors[0]);
  }
}

/**
 * Reports that the test file could not be loaded.
 * @param {unknown} error
 */
function unloadable(error) {
  job.emit({ e: 'error', output: describe(error) });
}

/** Reports that the runner's configuration leaves the test file out. */
function uncollected() {
  job.emit({ e: 'uncollected' });
}

function done() {
  job.emit({ e: 'done' });
}

module.exports = { Reporter, wanted, excluded, statusOf, unloadable, uncollected, done };

// Replaces a function's result by a wrong one of the same shape; see mutation.Forging.
'use strict';

const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { isDate, isMap, isPromise, isSet } = require('node:util').types;
const { deserialize, serialize } = require('node:v8');
const job = require('./job.cjs');

const junk = 'Zq';
// A large text or list is longer than the true one, and a large number is beyond every process id.
const largeText = 500;
const largeNumber = 10_000_000;

const keptFile = () => `${job.current().work}/forged`;
/** The last job that has kept a wrong result. @type {object | undefined} */
let keeper;

/**
 * Tells whether the job replaces a function's result.
 * @param {string} id
 */
function forges(id) {
  const { forgery } = job.current();
  return forgery !== '' && forgery.slice(forgery.indexOf(' ') + 1) === id;
}

/**
 * Ends a function whose result is forged.
 * @param {{value?: any, error?: any}} end What it returned or threw.
 * @returns {unknown}
 */
function forge(end) {
  const [how] = job.current().forgery.split(' ');
  /** @type {{wrong: unknown, promised: boolean} | undefined} */
  const kept = how === 'fill' && existsSync(keptFile()) ? deserialize(readFileSync(keptFile())) : undefined;
  const promised = isPromise(end.value);
  const replace = (/** @type {unknown} */ value) => {
    if (how === 'fill') return kept ? fill(value, kept.wrong) : value;
    const wrong = imitate(value, how === 'large', new Map());
    if (keeper !== job.current()) writeFileSync(keptFile(), serialize({ wrong, promised }));
    keeper = job.current();
    return wrong;
  };
  // To use a value that a sabotage took away is one more way to give no result.
  const recover = (/** @type {any} */ error) => {
    if (kept && error?.name === 'TypeError') return kept.wrong;
    throw error;
  };
  if (promised) return end.value.then(replace, recover);
  const result = 'error' in end ? recover(end.error) : replace(end.value);
  return kept?.promised ? Promise.resolve(result) : result;
}

/**
 * Leaves no part of a value as it is. An instance becomes a plain object, and what cannot be imitated a text.
 * @param {any} value
 * @param {boolean} large
 * @param {Map<object, unknown>} made The imitations so far, for a value that holds itself.
 * @returns {unknown}
 */
function imitate(value, large, made) {
  const number = large ? largeNumber : 1;
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'string') return junk.repeat(large ? value.length / junk.length + largeText : 1);
  if (typeof value === 'number') return value === number ? number + 1 : number;
  if (typeof value === 'bigint') return BigInt(Number(value) === number ? number + 1 : number);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return junk;
  if (isDate(value)) return new Date(number);
  if (!made.has(value)) {
    made.set(value, junk);
    made.set(value, imitateParts(value, large, (part) => imitate(part, large, made)));
  }
  return made.get(value);
}

/**
 * @param {object} value
 * @param {boolean} large
 * @param {(part: unknown) => unknown} wrong
 */
function imitateParts(value, large, wrong) {
  if (Array.isArray(value) || isSet(value)) {
    const items = Array.from(value, wrong);
    const list = [...(large ? items : []), items[0] ?? junk];
    return isSet(value) ? new Set([...list, ...(large ? [junk] : [])]) : list;
  }
  const entries = (isMap(value) ? [...value] : Object.entries(value)).map(([key, part]) => /** @type {const} */ ([key, wrong(part)]));
  if (isMap(value)) return new Map([...(large ? entries : []), [junk, junk]]);
  return Object.fromEntries(large || entries.length === 0 ? [...entries, [junk, junk]] : entries);
}

const isRecord = (/** @type {unknown} */ value) => Object.prototype.toString.call(value) === '[object Object]';

/**
 * Takes from a wrong value what is missing in a value, or in its fields.
 * @param {any} value
 * @param {any} wrong
 * @returns {unknown}
 */
function fill(value, wrong) {
  if (!value || (Array.isArray(value) && value.length === 0) || ((isSet(value) || isMap(value)) && value.size === 0)) return wrong;
  if (!isRecord(value) || !isRecord(wrong)) return value;
  return { ...value, ...Object.fromEntries(Object.entries(wrong).map(([key, part]) => [key, fill(value[key], part)])) };
}

module.exports = { forges, forge };

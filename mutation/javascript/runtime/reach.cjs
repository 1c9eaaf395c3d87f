// Which sites a call counts for, and whether the job's mutant acts on it. The
// seams that a call came through travel in its asynchronous context.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { readFileSync } = require('node:fs');
const job = require('./job.cjs');

/**
 * @typedef {object} Site
 * @property {string} id
 * @property {number} seam The function to come through, or anySeam or unmarkedSeam.
 * @property {number} guard The function that the callee must be, or 0 for any.
 *
 * @typedef {object} Probe One instrumented expression, with all its sites.
 * @property {Site[]} sites
 * @property {string} allow
 * @property {boolean} tested Conditions after the call read its verdict.
 * @property {boolean} raises
 * @property {boolean} data
 * @property {boolean} promised
 * @property {boolean} fallible
 * @property {boolean} nullRefuses
 * @property {number} counted The guard, if a test could replace it, or 0.
 *
 * @typedef {{probes: Probe[], targets: {sabotage: string, changed: boolean}[]}} Table
 * @typedef {{id: string, guard: number, unsure: boolean}} Hit
 */

const anySeam = 0;
const unmarkedSeam = -1;

/** @type {Table} */
const table = JSON.parse(readFileSync(`${job.current().work}/probes.json`, 'utf8'));
/** @type {AsyncLocalStorage<number[]>} */
const seams = new AsyncLocalStorage();
/** The job in which each seam was last entered. @type {Map<number, object>} */
const entered = new Map();

/**
 * Runs a seam's body.
 * @template T
 * @param {number} seam
 * @param {() => T} body
 */
function within(seam, body) {
  if (entered.size === 0) followRequestEvents();
  entered.set(seam, job.current());
  const outer = seams.getStore() ?? [];
  return outer.includes(seam) ? body() : seams.run([...outer, seam], body);
}

/** Keeps a seam's context for the listeners that it puts on a request. */
function followRequestEvents() {
  const request = /** @type {any} */ (require('node:http').IncomingMessage.prototype);
  const { on, emit } = request;
  /** @type {WeakMap<object, number[]>} */
  const contexts = new WeakMap();
  request.on = request.addListener = function (/** @type {unknown[]} */ ...args) {
    const context = seams.getStore();
    if (context) contexts.set(this, context);
    return on.apply(this, args);
  };
  request.emit = function (/** @type {unknown[]} */ ...args) {
    const context = contexts.get(this);
    return context ? seams.run(context, () => emit.apply(this, args)) : emit.apply(this, args);
  };
}

const calledByTest = () => job.callers().some((file) => job.owner(file) === 'test');

/**
 * Gives the sites that the running code counts for. A call that has no seam in its
 * context, and no test on its stack, may have lost the seam in a queue: it is unsure.
 * @param {number} probe
 * @returns {Hit[]}
 */
function hits(probe) {
  const context = seams.getStore();
  return table.probes[probe].sites.flatMap(({ id, seam, guard }) => {
    if (seam === anySeam || context?.includes(seam)) return { id, guard, unsure: false };
    const possible = !context && (seam === unmarkedSeam || entered.get(seam) === job.current());
    return possible && !calledByTest() ? { id, guard, unsure: seam !== unmarkedSeam } : [];
  });
}

/**
 * @param {Hit[]} sites
 * @param {{refused?: boolean, erred?: boolean, doubled?: boolean}} [outcome]
 */
function record(sites, outcome = {}) {
  for (const { id, unsure } of sites) {
    job.emitOnce(`${id} ${unsure} ${outcome.refused} ${outcome.erred} ${outcome.doubled}`, () => ({ e: 'reach', site: id, unsure, ...outcome }));
  }
}

/**
 * Gives the kind of mutant that acts on a call, or "".
 * @param {Hit[]} sites
 */
function acting(sites) {
  const { site, kind } = job.current();
  return sites.some(({ id }) => id === site) ? kind : '';
}

module.exports = { table, within, hits, record, acting, seams };

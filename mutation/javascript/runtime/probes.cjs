// The global __verify: all that instrumented code calls.
'use strict';

const { standIn } = require('./aftermath.cjs');
const calls = require('./calls.cjs');
const forgery = require('./forgery.cjs');
const job = require('./job.cjs');
const { use, inner, outer, decorator } = require('./middleware.cjs');
const nest = require('./nest.cjs');
const reach = require('./reach.cjs');

/**
 * Runs the body of a seam that is a generator: each step is inside the seam.
 * @param {number} seam
 * @param {any} generator
 */
function steps(seam, generator) {
  const step = (/** @type {string} */ name) => (/** @type {unknown} */ value) => reach.within(seam, () => generator[name](value));
  const iterator = { next: step('next'), throw: step('throw'), return: step('return') };
  return { [Symbol.asyncIterator in generator ? Symbol.asyncIterator : Symbol.iterator]: () => iterator };
}

/**
 * Records that changed code runs, and tells whether its sabotage is on.
 * @param {number} target
 */
function ran(target) {
  const { sabotage, changed } = reach.table.targets[target];
  job.emitOnce(String(target), () => ({ e: 'ran', changed, sabotages: sabotage ? [sabotage] : [] }));
  return sabotage !== '' && sabotage === job.current().sabotage;
}

/** @param {number} target @param {unknown} condition */
function negate(target, condition) {
  return ran(target) ? !condition : condition;
}

module.exports = Object.freeze({ ...calls, ...forgery, ...nest, use, inner, outer, decorator, within: reach.within, steps, ran, negate, standIn });

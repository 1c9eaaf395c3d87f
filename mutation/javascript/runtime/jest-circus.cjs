// Jest's own test runner, with a listener that picks tests and reports them.
'use strict';

const { createRequire } = require('node:module');
const tests = require('./tests.cjs');

/** @typedef {any} Entry A test or a describe block. */

const configFile = ['jest-cli', 'jest-config'].reduce((from, name) => createRequire(from).resolve(name), process.argv[2]);
const circus = createRequire(configFile)('jest-circus/runner');

/** @type {(entry: Entry) => string[]} */
const titles = (entry) => (entry.parent ? [...titles(entry.parent), entry.name] : []);

/**
 * @param {Entry} block
 * @param {InstanceType<typeof tests.Reporter>} reporter
 */
function choose(block, reporter) {
  block.children = block.children.filter((/** @type {Entry} */ entry) => tests.wanted(titles(entry)));
  for (const entry of block.children) {
    if (entry.children) {
      choose(entry, reporter);
      continue;
    }
    if (tests.excluded(titles(entry))) entry.mode = 'skip';
    reporter.add(entry, titles(entry));
  }
}

/**
 * @param {any} event
 * @param {any} state
 * @param {InstanceType<typeof tests.Reporter>} reporter
 */
function listen({ name, test }, state, reporter) {
  if (name === 'run_start') choose(state.rootDescribeBlock, reporter);
  else if (name === 'test_start') reporter.begin(test);
  else if (name === 'test_skip' || name === 'test_todo') reporter.end(test, 'skipped');
  else if (name === 'test_done') {
    const errors = test.errors.map((/** @type {unknown} */ error) => (Array.isArray(error) ? (error[0] ?? error[1]) : error));
    reporter.finish(test, Date.now() - test.startedAt, errors);
  }
}

/** @param {any[]} args Jest's global and project configurations, the environment, and more. */
module.exports = (...args) => {
  const environment = args[2];
  const reporter = new tests.Reporter();
  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {unknown} */ event, /** @type {unknown} */ state) => {
    listen(event, state, reporter);
    return own?.(event, state);
  };
  return (circus.default ?? circus)(...args);
};

// The host for Mocha, given to its command line with --require. The project's own
// options stay in force; this narrows the files and tests, and reports them.
'use strict';

const { realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { checkpoint } = require('./fresh.cjs');
const host = require('./host.cjs');
const tests = require('./tests.cjs');

/** @typedef {any} Suite */
/** @typedef {any} Test */

const exported = createRequire(realpathSync(process.argv[1]))('mocha');
const Mocha = exported.default ?? exported; // version 12 is an ES module
const { loadFilesAsync } = Mocha.prototype;
let reporter = new tests.Reporter();
/** @type {Set<Test>} */
const pending = new Set();

/**
 * Takes out the tests that the job does not want. Files that hold only hooks stay.
 * @param {Suite} suite
 */
function choose(suite) {
  suite.tests = suite.tests.filter((/** @type {Test} */ test) => tests.wanted(test.titlePath()));
  for (const test of suite.tests) {
    test.pending ||= tests.excluded(test.titlePath());
    reporter.add(test, test.titlePath());
    pending.add(test);
  }
  suite.suites.forEach(choose);
}

/** @param {Test} failed A test or a hook. @param {unknown} error */
function fail(failed, error) {
  if (failed.type === 'test') return end(failed, [error]);
  if (/^"(before|after) each"/.test(failed.title)) return end(failed.ctx.currentTest, [error]);
  failed.parent?.eachTest((/** @type {Test} */ test) => pending.delete(test) && reporter.end(test, 'not-run', 0, error));
  tests.unloadable(error);
}

/** @param {Test} test @param {unknown[]} errors */
function end(test, errors) {
  pending.delete(test);
  reporter.finish(test, test?.duration, errors);
}

/** @param {any} mocha @param {string[]} files @param {import('./job.cjs').Job} job */
async function runFile(mocha, files, { file, others }) {
  if (!files.includes(file)) {
    tests.uncollected();
    return true;
  }
  const before = host.leftovers();
  reporter = new tests.Reporter();
  mocha.files = files.filter((name) => !others?.includes(name));
  await loadFilesAsync.call(mocha);
  choose(mocha.suite);
  await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on('test', (/** @type {Test} */ test) => reporter.begin(test))
      .on('pass', (/** @type {Test} */ test) => end(test, []))
      .on('fail', fail)
      .on('pending', (/** @type {Test} */ test) => pending.delete(test) && reporter.end(test, 'skipped'));
  });
  mocha.dispose?.();
  if (pending.size > 0) return false;
  tests.done();
  // Hooks that came with --require hold on to the modules of the first job.
  return !mocha.options.rootHooks && !mocha.options.globalSetup?.length && host.quiet(before);
}

// The command line calls this once it has read all options and found the files.
Mocha.prototype.loadFilesAsync = function () {
  const files = this.files.map((/** @type {string} */ name) => realpathSync(name).replaceAll('\\', '/'));
  const restore = checkpoint();
  let jobs = 0;
  return host.serve((job) => {
    if (jobs++ > 0) restore();
    return runFile(new Mocha(this.options), files, job);
  });
};

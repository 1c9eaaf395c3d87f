// The host for node:test. That runner can neither pick one nested test nor say at
// once when a test starts, so this hooks its Test class, which it reveals as an
// asynchronous resource.
'use strict';

const { createHook } = require('node:async_hooks');
const { extname } = require('node:path');
const { setImmediate } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const { checkpoint } = require('./fresh.cjs');
const host = require('./host.cjs');
const tests = require('./tests.cjs');

/** @typedef {any} Test The runner's private class of tests, suites and hooks. */

let reporter = new tests.Reporter();
/** Tests that have been chosen and have not ended. @type {Set<Test>} */
const pending = new Set();
/** @type {WeakSet<Test>} */
const begun = new WeakSet();
/** The test whose beforeEach hooks come next. @type {Test} */
let starting;
/** The runs of the file's outermost tests and suites. @type {Promise<unknown>[]} */
const runs = [];
/** @type {Test} */
let root;

/** @param {Test} test */
const isSuite = (test) => test.reportedType === 'suite';

/** @type {(test: Test) => string[]} */
const titles = (test) => (test.parent ? [...titles(test.parent), test.name] : []);

/** @type {(test: Test) => Test} */
const enclosingTest = (test) => (!test.parent?.parent ? undefined : isSuite(test.parent) ? enclosingTest(test.parent) : test.parent);

/** @param {Test} test */
function choose(test) {
  const wanted = enclosingTest(test) !== undefined || tests.wanted(titles(test));
  if (!wanted || (!isSuite(test) && tests.excluded(titles(test)))) {
    Object.assign(test, { skipped: true, fn() {}, subtests: [], plan: null, expectedAssertions: undefined });
    test.hooks.before = test.hooks.after = [];
  }
  if (wanted && (!isSuite(test) || test.skipped)) {
    reporter.add(test, titles(test), enclosingTest(test));
    pending.add(test);
    test.runInAsyncScope = (/** @type {unknown[]} */ ...args) => {
      begin(test);
      return Object.getPrototypeOf(test).runInAsyncScope.apply(test, args);
    };
  }
}

/** @param {Test} test */
function begin(test) {
  if (pending.has(test) && !begun.has(test)) {
    begun.add(test);
    reporter.begin(test);
  }
}

/** @type {(test: Test) => unknown} */
function causeOf(test) {
  const subtest = test.error?.failureType === 'subtestsFailed' && test.subtests.find((/** @type {Test} */ t) => t.error && !t.isTodo);
  if (subtest) return causeOf(subtest);
  return test.error?.cause instanceof Object ? test.error.cause : test.error;
}

/** @param {Test} test */
function report(test) {
  const ms = Number(test.endTime - test.startTime) / 1e6;
  const cancelled = test.error?.failureType === 'cancelledByParent';
  if (cancelled && !begun.has(test)) return;
  pending.delete(test);
  if (test.skipped || test.isTodo) reporter.end(test, 'skipped');
  else if (cancelled) reporter.end(test, 'timed-out', ms, test.error.message);
  else if (!begun.has(test)) reporter.end(test, 'not-run', 0, causeOf(test));
  else reporter.finish(test, ms, test.error ? [causeOf(test)] : []);
}

/** @param {Test} prototype */
function hook(prototype) {
  const { start, run, postRun } = prototype;
  prototype.start = /** @this {Test} */ function () {
    root = this.root;
    // Even a test that is skipped costs its report.
    if (!this.parent.parent && !tests.wanted(titles(this))) return Promise.resolve();
    choose(this);
    if (!this.parent.parent) runs.push(new Promise((resolve) => (this.verifyEnded = resolve)));
    return start.call(this);
  };
  prototype.run = function (/** @type {unknown[]} */ ...args) {
    if (this.hookType === 'beforeEach') begin(starting);
    else if (pending.has(this)) starting = this; // oxlint-disable-line no-this-alias
    return run.apply(this, args);
  };
  prototype.postRun = function (/** @type {unknown[]} */ ...args) {
    if (isSuite(this) && ['hookFailed', 'testCodeFailure'].includes(this.error?.failureType)) tests.unloadable(causeOf(this));
    // The runner starts the next test from within postRun, so this one is reported first.
    if (pending.has(this)) report(settled(this));
    this.verifyEnded?.();
    return postRun.apply(this, args);
  };
}

/**
 * Anticipates what postRun makes of a test's time and subtests.
 * @param {Test} test
 */
function settled(test) {
  test.endTime ??= process.hrtime.bigint();
  test.startTime ??= test.endTime;
  const failure = test.subtests.find((/** @type {Test} */ t) => t.error && !t.isTodo);
  if (failure && !test.error) test.fail(Object.assign(new Error('a subtest failed'), { failureType: 'subtestsFailed' }));
  return test;
}

/** @param {string} file */
async function load(file) {
  process.argv[1] = file;
  const compiledOnRequire = /^\.c?tsx?$/.test(extname(file)) && require.extensions[extname(file)];
  const hooked = /--(import|(experimental-)?loader)/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  return compiledOnRequire && !hooked ? require(file) : import(pathToFileURL(file).href);
}

/** @type {(() => void) | undefined} */
let restore;

/** @param {import('./job.cjs').Job} job */
async function runFile(job) {
  restore?.();
  restore ??= checkpoint();
  reporter = new tests.Reporter();
  const before = host.leftovers();
  await load(job.file);
  do {
    await Promise.all(runs.splice(0));
    await setImmediate();
  } while (runs.length > 0);
  if (pending.size > 0) return false;
  tests.done();
  await root?.runHook('after', root.getRunArgs()).catch(() => {});
  for (const name of Object.keys(root?.hooks ?? {})) root.hooks[name] = [];
  require('node:test').mock.reset();
  return host.quiet(before);
}

const watcher = createHook({
  init(_id, type, _trigger, /** @type {Test} */ resource) {
    if (type !== 'Test') return;
    watcher.disable();
    let prototype = resource;
    while (!Object.hasOwn(prototype, 'start')) prototype = Object.getPrototypeOf(prototype);
    hook(prototype);
  },
}).enable();

host.serve(runFile);

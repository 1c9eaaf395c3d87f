// Runs in Vitest's worker before the test file: picks tests and reports them.
import { createRequire } from 'node:module';
// @ts-expect-error This is the project's own Vitest.
import { afterAll, beforeAll, beforeEach, vi } from 'vitest';

/** @typedef {any} Task A test, a suite or the file. */

const require = createRequire(import.meta.url);
/** @type {typeof import('./job.cjs')} */
const job = require('./job.cjs');
/** @type {typeof import('./tests.cjs')} */
const tests = require('./tests.cjs');
/** @type {typeof import('./vitest-worker.cjs')} */
const worker = require('./vitest-worker.cjs');

worker.enter();
job.reload();
const reporter = new tests.Reporter();
/** @type {Task[]} */
const chosen = [];

/** @param {Task} suite @param {string[]} above */
function choose(suite, above) {
  // Even a test that is skipped costs its report.
  suite.tasks = suite.tasks.filter((/** @type {Task} */ task) => tests.wanted([...above, task.name]));
  for (const task of suite.tasks) {
    const titles = [...above, task.name];
    if (task.tasks) {
      choose(task, titles);
    } else {
      if (tests.excluded(titles)) task.mode = 'skip';
      reporter.add(task, titles);
      chosen.push(task);
    }
  }
}

/** @type {(suite: Task) => unknown} */
const failureOf = (suite) => suite && (suite.result?.errors?.[0] ?? failureOf(suite.suite));

/** @param {Task} task */
function report(task) {
  const { state, duration, errors = [] } = task.result ?? {};
  const failure = failureOf(task.suite) ?? failureOf(task.file);
  if (state === 'pass' || state === 'fail') reporter.finish(task, duration, state === 'fail' ? errors : []);
  else reporter.end(task, failure ? 'not-run' : 'skipped', 0, failure);
}

// Versions differ in which argument is the suite, and read the hook's parameters as fixtures.
beforeAll(function () {
  choose([...arguments].findLast((argument) => argument?.tasks), []);
});

beforeEach(function () {
  const [{ task, onTestFinished }] = arguments;
  reporter.begin(task);
  onTestFinished?.(() => report(task));
});

// Only now are durations known, and the results of tests that are meant to fail.
afterAll(() => {
  chosen.forEach(report);
  tests.done();
  worker.stay(() => vi.useRealTimers().unstubAllGlobals().unstubAllEnvs());
});

// The host for Jest: node jest.cjs <Jest's package.json> <the project's arguments>.
// Jest gives every run a new sandbox, so only its own start-up is shared.
'use strict';

const { createRequire } = require('node:module');
const host = require('./host.cjs');
const tests = require('./tests.cjs');

const [manifest, ...args] = process.argv.slice(2);
const jest = createRequire(manifest)('./');

/** @param {import('./job.cjs').Job} job */
async function run(job) {
  const before = host.leftovers();
  const chosen = jest.buildArgv ? await jest.buildArgv(args.length > 0 ? args : ['--ci']) : {};
  const { results } = await jest.runCLI(
    {
      ...chosen,
      _: [job.file],
      runTestsByPath: true,
      runInBand: true,
      testRunner: require.resolve('./jest-circus.cjs'),
      reporters: [require.resolve('./jest-reporter.cjs')],
      cacheDirectory: `${job.work}/jest-cache`,
      ci: true,
      passWithNoTests: true,
      bail: 0,
      silent: true,
      ...Object.fromEntries(
        ['coverage', 'collectCoverage', 'watch', 'watchAll', 'watchman', 'forceExit', 'detectOpenHandles', 'onlyChanged', 'json', 'updateSnapshot'].map((name) => [name, false]),
      ),
    },
    chosen.projects ?? [process.cwd()],
  );
  const [result] = results.testResults;
  if (!result) tests.uncollected();
  else if (result.testExecError) tests.unloadable(result.failureMessage ?? result.testExecError);
  tests.done();
  return host.quiet(before);
}

host.serve(run);

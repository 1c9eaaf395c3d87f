// The host for Jest: node jest.cjs <Jest's package.json> <the project's arguments>.
// Jest gives every run a new sandbox, so only its own start-up is shared.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const host = require('./host.cjs');
const tests = require('./tests.cjs');

process.env.NODE_ENV ??= 'test'; // as Jest's own command does

const [manifest, ...args] = process.argv.slice(2);
const jest = createRequire(manifest)('./');

/** Finds Jest's reader of its command line, which is exported only from version 30 on. */
function argumentReader() {
  const build = path.dirname(createRequire(manifest).resolve('jest-cli'));
  const home = ['run.js', 'cli/index.js'].map((file) => path.join(build, file)).find(fs.existsSync);
  return require(home ?? build).buildArgv;
}

const buildArgv = jest.buildArgv ?? argumentReader();

/** @param {import('./job.cjs').Job} job */
async function run(job) {
  const before = host.leftovers();
  const chosen = await buildArgv(args.length > 0 ? args : ['--ci']);
  const { results } = await jest.runCLI(
    {
      ...chosen,
      _: [job.file],
      runTestsByPath: true,
      runInBand: true,
      workerIdleMemoryLimit: null, // with one, Jest 29 starts workers even in band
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

// The host for Vitest: node vitest.cjs <Vitest's package.json> <the project's arguments>.
// The Vite server and its transformed modules are shared; each job gets a new worker.
'use strict';

const { createRequire } = require('node:module');
const { pathToFileURL } = require('node:url');
const host = require('./host.cjs');
const tests = require('./tests.cjs');

const [manifest, ...args] = process.argv.slice(2);

async function start() {
  const entry = createRequire(manifest)(manifest).exports['./node'];
  const { createVitest, parseCLI } = await import(new URL(entry.import ?? entry.default, pathToFileURL(manifest)).href);
  process.env.TEST = process.env.VITEST = 'true';
  process.env.NODE_ENV ??= 'test';
  const { options } = parseCLI(['vitest', 'run', ...args]);
  const forced = { watch: false, run: true, ui: false, api: false, bail: 0, update: false, silent: true, passWithNoTests: true };
  const vitest = await createVitest(
    'test',
    { ...options, ...forced, coverage: { enabled: false }, typecheck: { enabled: false }, reporter: undefined, reporters: [{}] },
    { server: { fs: { strict: false } } },
  );
  for (const project of vitest.projects) {
    project.config.setupFiles = [`${__dirname}/vitest-setup.mjs`.replaceAll('\\', '/'), ...project.config.setupFiles];
  }
  await (vitest.standalone ?? vitest.init)?.call(vitest);
  return vitest;
}

/** @type {Promise<any> | undefined} */
let started;

/** @param {import('./job.cjs').Job} job */
async function run(job) {
  const vitest = await (started ??= start());
  const found = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, [job.file]);
  const chosen = found.filter((/** @type {any} */ spec) => (spec.moduleId ?? spec[1]) === job.file).slice(0, 1);
  if (chosen.length === 0) {
    tests.uncollected();
    return true;
  }
  await (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, chosen, false);
  const errors = vitest.state.getFiles([job.file]).flatMap((/** @type {any} */ file) => file.result?.errors ?? []);
  if (errors.length > 0) tests.unloadable(errors[0]);
  // What a global setup has made, such as a database, would carry one mutant's damage to the next.
  const fit = [vitest, ...vitest.projects].every((project) => !project.config.globalSetup?.length);
  if (!fit) await vitest.close();
  return fit;
}

host.serve(run);

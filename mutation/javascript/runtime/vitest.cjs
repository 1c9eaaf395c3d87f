// The host for Vitest: node vitest.cjs <Vitest's package.json> <the project's arguments>.
// The Vite server is shared by all jobs, and a worker by as many as it will take.
'use strict';

const { readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { setTimeout } = require('node:timers/promises');
const { pathToFileURL } = require('node:url');
const host = require('./host.cjs');
const tests = require('./tests.cjs');
const relay = require('./vitest-relay.cjs');

/** How long a run may take to end once its tests have, in ms. */
const patience = 10_000;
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
/** Vitest's specifications, by test file. @type {Map<string, any>} */
const specifications = new Map();
/** The run whose worker waits for another file, and what that file must be like. @type {{ended: Promise<unknown>, kind: string} | undefined} */
let parked;

/** @param {any} vitest @param {string} file */
async function specificationOf(vitest, file) {
  if (specifications.size === 0) {
    const all = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest);
    for (const one of all.reverse()) specifications.set(one.moduleId ?? one[1], one);
  }
  return specifications.get(file);
}

/**
 * Waits for the worker to park, and gives whether it is fit; gives undefined if the run ends first.
 * @param {Promise<unknown>} ended
 */
async function parking(ended) {
  let over = false;
  ended.finally(() => (over = true)).catch(() => {});
  for (let deadline = Infinity; Date.now() < deadline; await setTimeout(1)) {
    const note = relay.receive('host');
    if (note === 'done') deadline = Date.now() + patience;
    else if (note) return note === 'fit';
    if (over) return void (await ended);
  }
  return false;
}

/** @param {import('./job.cjs').Job} job */
async function run(job) {
  const vitest = await (started ??= start());
  const specification = await specificationOf(vitest, job.file);
  if (!specification) {
    tests.uncollected();
    return true;
  }
  const kind = `${specification.project?.name} ${readFileSync(job.file, 'utf8').match(/@(vitest|jest)-environment.*/g)}`;
  if (parked) relay.send('worker', parked.kind === kind ? job.file : '');
  if (parked?.kind !== kind) {
    await parked?.ended;
    parked = { kind, ended: (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, [specification], false) };
  }
  const fit = await parking(parked.ended);
  if (fit === undefined) parked = undefined;
  const [file] = vitest.state.getFiles([job.file]);
  const error = file?.result?.errors?.[0] ?? vitest.state.getUnhandledErrors()[0];
  if (fit === undefined && error) tests.unloadable(error);
  if (fit === undefined && file?.result?.state === 'skip') tests.done();
  // What a global setup has made, such as a database, would carry one mutant's damage to the next.
  if (![vitest, ...vitest.projects].some((project) => project.config.globalSetup?.length)) return fit ?? file?.result !== undefined;
  relay.send('worker', '');
  await parked?.ended;
  await vitest.close();
  return false;
}

host.serve(run);

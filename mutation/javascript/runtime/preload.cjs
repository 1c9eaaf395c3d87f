// Loaded first into every Node.js process of a job. It makes the probes
// available to instrumented code wherever that runs: in this process, in the
// sandboxes of test runners, and in child processes with a cleared environment.
'use strict';

const childProcess = require('node:child_process');
const { syncBuiltinESMExports } = require('node:module');
const vm = require('node:vm');

const jobFile = process.env.VERIFY_JS_JOB;
const preload = `--require ${JSON.stringify(__filename)}`;

/** @param {object} global */
function offerProbes(global) {
  /** @type {object | undefined} */
  let probes;
  const get = () => (probes ??= require('./probes.cjs'));
  Object.defineProperty(global, '__verify', { get, set() {}, configurable: true });
}

/** @param {NodeJS.ProcessEnv} env */
function withProbes(env) {
  const options = env.NODE_OPTIONS ?? '';
  return { ...env, VERIFY_JS_JOB: jobFile, NODE_OPTIONS: options.includes(preload) ? options : `${preload} ${options}` };
}

function followSandboxes() {
  vm.createContext = new Proxy(vm.createContext, {
    apply(create, self, args) {
      const context = Reflect.apply(create, self, args);
      offerProbes(context);
      return context;
    },
  });
}

function followChildren() {
  const child = /** @type {any} */ (childProcess.ChildProcess.prototype);
  const spawn = child.spawn;
  child.spawn = function (/** @type {{envPairs?: string[]}} */ options) {
    const env = Object.fromEntries((options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
    options.envPairs = Object.entries(withProbes(env)).map(([name, value]) => `${name}=${value}`);
    return spawn.call(this, options);
  };
  for (const name of /** @type {const} */ (['spawnSync', 'execSync', 'execFileSync'])) {
    /** @type {any} */ (childProcess)[name] = new Proxy(childProcess[name], {
      apply: (run, self, args) => Reflect.apply(run, self, args.map((arg) => (arg?.env ? { ...arg, env: withProbes(arg.env) } : arg))),
    });
  }
}

offerProbes(globalThis);
followSandboxes();
followChildren();
require('./originals.cjs');
syncBuiltinESMExports();

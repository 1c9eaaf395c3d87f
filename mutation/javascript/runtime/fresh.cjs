// Lets a process load the project's code anew for each job, while its
// dependencies stay loaded.
'use strict';

const { register } = require('node:module');
const { pathToFileURL } = require('node:url');
const job = require('./job.cjs');

/** @param {string} file */
const isProjects = (file) => ['test', 'production'].includes(job.owner(file));

/** Notes the environment, the folder and the globals, and gives a function that brings them back. */
function processCheckpoint() {
  const env = { ...process.env };
  const cwd = process.cwd();
  const globals = new Set(Object.keys(globalThis));
  const loaded = new Set(Object.keys(require.cache));
  return () => {
    for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
    Object.assign(process.env, env);
    if (process.cwd() !== cwd) process.chdir(cwd);
    for (const name of Object.keys(globalThis)) if (!globals.has(name) && !name.startsWith('__vi')) Reflect.deleteProperty(globalThis, name);
    for (const file of Object.keys(require.cache)) if (!loaded.has(file) && isProjects(file)) delete require.cache[file];
  };
}

/**
 * Gives the table in which Node.js keeps ES modules by their address, where
 * --expose-internals reveals it in the form that is known.
 * @returns {Map<string, unknown> | undefined}
 */
function moduleTable() {
  try {
    const internal = /** @type {any} */ (require)('internal/modules/esm/loader');
    const table = internal.getOrInitializeCascadedLoader().loadCache;
    return typeof table.keys === 'function' ? table : undefined;
  } catch {
    return undefined;
  }
}

/** Is processCheckpoint for a runner that leaves ES modules to Node.js. */
function checkpoint() {
  const restore = processCheckpoint();
  const table = moduleTable();
  if (table) {
    const loaded = new Set(table.keys());
    return () => {
      restore();
      // The table's own delete only empties an entry.
      for (const url of table.keys()) if (!loaded.has(url) && isProjects(url)) Map.prototype.delete.call(table, url);
    };
  }
  // Hooks do the same on a thread of their own, at several times the cost.
  const generation = new Int32Array(new SharedArrayBuffer(4));
  return () => {
    restore();
    if (Atomics.add(generation, 0, 1) === 0) {
      register('./fresh-hooks.mjs', pathToFileURL(__filename), { data: { generation, root: pathToFileURL(job.current().root).href } });
    }
  };
}

module.exports = { checkpoint, processCheckpoint };

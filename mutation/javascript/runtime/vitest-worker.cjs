// Keeps Vitest's worker for the next job. The worker goes through a list of files and
// resets its modules and mocks before each, so one more entry is put on that list,
// which waits for the host when its path is read. A version of Vitest that copies
// the list ends the worker as usual.
'use strict';

const { processCheckpoint } = require('./fresh.cjs');
const host = require('./host.cjs');
const relay = require('./vitest-relay.cjs');

/** @type {(() => void) | undefined} */
let restore;
let before = 0;
let dismissed = false;

/** Called before each test file. */
function enter() {
  if (dismissed) throw new Error('this worker has no further job');
  restore ??= processCheckpoint();
  before = host.leftovers(false);
}

/**
 * Called after a file's tests.
 * @param {() => void} tidy
 */
function stay(tidy) {
  relay.send('host', 'done');
  const { ctx, config, filepath } = /** @type {any} */ (globalThis).__vitest_worker__ ?? {};
  if (!config?.isolate || typeof ctx?.files?.[0] !== 'object' || !['forks', 'threads'].includes(ctx.pool)) return;
  /** @type {string | undefined} */
  let next;
  ctx.files.push({
    get filepath() {
      if (next === undefined) {
        tidy();
        restore?.();
        relay.send('host', host.leftovers(false) <= before ? 'fit' : 'spent');
        next = host.block(() => relay.receive('worker'));
        dismissed = next === '';
      }
      return next || filepath;
    },
  });
}

module.exports = { enter, stay };

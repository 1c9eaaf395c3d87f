// A runner that stays up between jobs. It starts with the job in the job file, ends
// each with a mark on standard output, and takes the next at a byte on standard input.
'use strict';

const { readSync, writeSync } = require('node:fs');
const { setImmediate, setTimeout } = require('node:timers/promises');
const job = require('./job.cjs');
const tests = require('./tests.cjs');

const exit = process.exit.bind(process);
const lasting = new Set(['TCPServerWrap', 'ProcessWrap', 'UDPWrap', 'Timeout']);

/** Counts what a test may have left running, which would disturb the next one. */
function leftovers() {
  return process.getActiveResourcesInfo().filter((kind) => lasting.has(kind)).length;
}

/**
 * Gives what is closing a moment to do so, and tells whether no more is left than before.
 * @param {number} before
 */
async function quiet(before) {
  await setImmediate();
  for (let ms = 1; ms < 10 && leftovers() > before; ms *= 2) await setTimeout(ms);
  return leftovers() <= before;
}

/** Blocks, so that no handle of this module keeps a test that hangs alive. */
function awaitJob() {
  try {
    return readSync(0, Buffer.alloc(1)) > 0;
  } catch {
    return false;
  }
}

/**
 * Does jobs until standard input ends.
 * @param {(job: import('./job.cjs').Job) => Promise<boolean>} run Resolves to whether this process is fit for another job.
 */
async function serve(run) {
  do {
    const fit = await run(job.reload()).catch((error) => {
      tests.unloadable(error);
      return false;
    });
    writeSync(1, fit ? '\0verify-fit\n' : '\0verify-spent\n');
  } while (awaitJob());
  exit(0);
}

module.exports = { serve, leftovers, quiet };

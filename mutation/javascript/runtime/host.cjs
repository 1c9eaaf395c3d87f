// A runner that stays up between jobs. It starts with the job in the job file, ends
// each with a mark on standard output, and takes the next at a byte on standard input.
'use strict';

const { readSync, writeSync } = require('node:fs');
const { setImmediate, setTimeout } = require('node:timers/promises');
const job = require('./job.cjs');
const tests = require('./tests.cjs');

const exit = process.exit.bind(process);

/**
 * Counts what a test may have left running, which would disturb the next one.
 * @param {boolean} [timers] Whether timers count; not where the runner has its own.
 */
function leftovers(timers = true) {
  const lasting = ['TCPServerWrap', 'ProcessWrap', 'UDPWrap'];
  return process.getActiveResourcesInfo().filter((kind) => lasting.includes(kind) || (timers && kind === 'Timeout')).length;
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

/**
 * Blocks the thread until there is an answer, asking less often as time passes.
 * @template T
 * @param {() => T | undefined} ask
 * @returns {T}
 */
function block(ask) {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  for (let tries = 0; ; tries++) {
    const answer = ask();
    if (answer !== undefined) return answer;
    Atomics.wait(cell, 0, 0, Math.min(0.2 + tries / 100, 50));
  }
}

/** Reads without a stream, whose handle would keep a test that hangs alive. */
function nextJob() {
  try {
    return readSync(0, Buffer.alloc(1)) > 0;
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EAGAIN' ? undefined : false;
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
  } while (block(nextJob));
  exit(0);
}

module.exports = { serve, leftovers, quiet, block };

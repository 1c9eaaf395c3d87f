// What happens once a mutant has let a refused call through. The code after the
// guard should reach its effect, so that the test's assertions decide; where it
// crashes instead, the crash is reported and is no kill.
'use strict';

const { existsSync, writeFileSync } = require('node:fs');
const job = require('./job.cjs');

/**
 * Stands for data that a guard would have returned: it has every field, can be
 * called and unpacked, and reads as text. Fields of known come first.
 * @param {any} [known]
 * @returns {any}
 */
function standIn(known = {}) {
  const text = () => 'stand-in';
  /** @type {Record<PropertyKey, unknown>} */
  const fields = { toJSON: text, toString: text, [Symbol.toPrimitive]: text, [Symbol.iterator]: () => [standIn(), standIn(), standIn()].values() };
  return new Proxy(() => standIn(), {
    get: (_, key) => (Object.hasOwn(fields, key) ? fields[key] : (known[key] ?? (typeof key === 'symbol' || key === 'then' ? undefined : standIn()))),
    set: (_, key, value) => Reflect.set(fields, key, value),
  });
}

/** @type {Set<string>} */
const noted = new Set();

/**
 * Remembers for later jobs that a guard returns text or a number, for which no object can stand.
 * @param {number} probe
 * @param {unknown} value
 */
function noteType(probe, value) {
  const file = `${job.current().work}/types/${probe}.${typeof value}`;
  if ((typeof value === 'string' || typeof value === 'number') && !noted.has(file)) {
    noted.add(file);
    writeFileSync(file, '');
  }
}

/**
 * Makes up a guard's data, passing its input through where that may fit.
 * @param {number} probe
 * @param {any[]} args
 */
function dataFor(probe, args) {
  const returns = (/** @type {string} */ type) => existsSync(`${job.current().work}/types/${probe}.${type}`);
  if (returns('string')) return args.findLast((arg) => typeof arg === 'string' && arg) ?? 'stand-in';
  if (returns('number')) return args.find((arg) => typeof arg === 'number' && arg) ?? 1;
  return standIn(args[0]?.constructor?.name === 'Object' ? args[0] : {});
}

/** The job for which crashes are being watched. @type {object | undefined} */
let watched;

/** Called when a mutant changes what happens. */
function diverge() {
  if (!watched) {
    ignoreSecondResponses();
    reportCrashes();
  }
  watched = job.current();
}

/** Drops what is written after a response has ended, which Node.js would throw at. */
function ignoreSecondResponses() {
  const response = /** @type {any} */ (require('node:http').ServerResponse.prototype);
  for (const name of ['writeHead', 'setHeader', 'appendHeader', 'removeHeader', 'write', 'end']) {
    const write = response[name];
    response[name] = function (/** @type {unknown[]} */ ...args) {
      return watched === job.current() && this.writableEnded ? this : write.apply(this, args);
    };
  }
}

/** Sees every TypeError in the project's own code, even one that a framework turns into a response. */
function reportCrashes() {
  if (!process.features.inspector) return;
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.on('Debugger.paused', ({ params }) => {
    const error = /** @type {{className?: string, description?: string} | undefined} */ (params.data);
    if (watched === job.current() && error?.className === 'TypeError' && job.owners(error.description)[0] === 'production') {
      job.emitOnce('crash', () => ({ e: 'crash', output: error.description?.split('\n', 2).join('\n') }));
    }
    session.post('Debugger.resume');
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
}

module.exports = { standIn, noteType, dataFor, diverge };

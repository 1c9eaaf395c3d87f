// The probes of guards that stand before a handler: middleware, hooks, wrappers
// and decorators. They are applied once, so reach is recorded per request. A
// request has been refused when it never gets past the guard.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { isPromise } = require('node:util').types;
const { threadId } = require('node:worker_threads');
const { diverge, standIn } = require('./aftermath.cjs');
const job = require('./job.cjs');
const reach = require('./reach.cjs');

/** @typedef {(...args: any[]) => any} Handler */

const sends = new Set(['send', 'json', 'jsonp', 'end', 'sendStatus', 'redirect', 'render', 'view']);
const prepares = new Set(['status', 'code', 'writeHead', 'write']);
/** The real response behind each muted one. @type {WeakMap<object, object>} */
const unmuted = new WeakMap();
let requests = 0;

/** @param {any} value */
const isResponse = (value) => typeof value?.end === 'function' || typeof value?.send === 'function';

/** @param {unknown} signal What was passed to an Express or Fastify continuation. */
const isError = (signal) => Boolean(signal) && signal !== 'route' && signal !== 'router';

/** One request on its way through one guard. */
class Passage {
  passed = false;
  #call = `${process.pid}.${threadId}.${++requests}`;

  /** @param {number} probe */
  constructor(probe) {
    const sites = reach.hits(probe);
    this.mutant = reach.acting(sites);
    for (const { id } of sites) job.emit({ e: 'reach', site: id, call: this.#call });
  }

  pass() {
    if (!this.passed) job.emit({ e: 'pass', call: this.#call });
    this.passed = true;
  }
}

/**
 * Gives a response that discards a refusal, and calls proceed in its place.
 * @param {any} response
 * @param {() => unknown} proceed
 */
function mute(response, proceed) {
  /** @type {any} */
  const muted = new Proxy(response, {
    get(_, key) {
      if (key === 'then') return undefined;
      if (typeof response[key] !== 'function') return response[key];
      return (/** @type {unknown[]} */ ...args) => {
        if (sends.has(String(key))) proceed();
        const result = sends.has(String(key)) || prepares.has(String(key)) ? response : response[key](...args);
        return result === response ? muted : result;
      };
    },
    set: (_, key, value) => key === 'statusCode' || Reflect.set(response, key, value),
  });
  unmuted.set(muted, response);
  return muted;
}

/**
 * Puts stand-ins where a guard that did not finish would have left its findings,
 * as in req.user = user or c.set('user', user). Its source says where that is.
 * @param {string} source
 * @param {any[]} args
 */
function furnish(source, args) {
  diverge();
  const paths = [...source.matchAll(/\b\w+((?:\.(?:locals|state))?\.\w+)\s*=(?!=)/g)].map((match) => match[1].slice(1).split('.'));
  for (const [first, second] of [...paths, ['user']]) {
    const holder = second ? (args[0]?.[first] ?? args[1]?.[first]) : args[0];
    if (Object(holder) === holder && holder[second ?? first] == null) Reflect.set(holder, second ?? first, standIn());
  }
  if (!args[0]?.var) return;
  for (const key of [...[...source.matchAll(/\.set\(\s*['"`](\w+)/g)].map((match) => match[1]), 'jwtPayload']) {
    if (args[0].get(key) === undefined) args[0].set(key, standIn());
  }
}

/**
 * Runs a guard whose refusal is discarded, however it refuses.
 * @param {Passage} passage
 * @param {Handler} guard
 * @param {any[]} args
 * @param {() => unknown} proceed
 */
function overrule(passage, guard, args, proceed) {
  /** @type {unknown} */
  let outcome;
  const go = () => (passage.passed ? outcome : (passage.pass(), (outcome = proceed())));
  const responds = isResponse(args[1]);
  const ended = (/** @type {unknown} */ value) => outcome ?? (passage.passed || (responds && !args[1].raw) ? value : go());
  const failed = (/** @type {unknown} */ error) => {
    if (passage.passed) throw error;
    return go();
  };
  try {
    const result = guard(...args.map((arg, i) => {
      if (i === 1 && responds) return mute(arg, go);
      return i === 2 && typeof arg === 'function' ? (/** @type {unknown} */ signal) => (isError(signal) ? go() : arg(signal)) : arg;
    }));
    return isPromise(result) ? result.then(ended, failed) : responds ? outcome : ended(result);
  } catch (error) {
    return failed(error);
  }
}

/**
 * Takes a request through a middleware whose last argument continues it.
 * @param {Passage} passage
 * @param {Handler} guard
 * @param {string} source
 * @param {any[]} args
 */
function through(passage, guard, source, args) {
  const next = args[args.length - 1];
  const skip = () => (furnish(source, args), next());
  if (passage.mutant === 'dead') return passage.pass(), skip();
  const watched = [...args.slice(0, -1), (/** @type {unknown[]} */ ...signal) => (isError(signal[0]) || passage.pass(), next(...signal))];
  // A Fastify hook that returns a promise continues by fulfilling it with no reply sent.
  const reply = args[1]?.raw && args[1];
  if (passage.mutant === 'ignored' && !reply) return overrule(passage, guard, watched, skip);
  if (passage.mutant === 'ignored') return void overrule(passage, guard, watched, skip);
  const result = guard(...watched);
  if (!reply || !isPromise(result)) return result;
  return result.then((value) => (reply.sent || reply.statusCode >= 300 || passage.pass(), value));
}

/**
 * Takes a call through a middleware of tRPC, which refuses by throwing and hands its findings on in next({ ctx }).
 * @param {Passage} passage
 * @param {Handler} guard
 * @param {string} source
 * @param {{ctx: any, next: Handler}} options
 */
async function along(passage, guard, source, options) {
  const next = (/** @type {unknown[]} */ ...given) => (passage.pass(), options.next(...given));
  const skip = () => {
    diverge();
    const findings = source.match(/\bctx\s*:\s*\{([^]*)/)?.[1].match(/\w+(?=\s*[:,}])/g) ?? [];
    return next({ ctx: Object.fromEntries([...findings, 'user', 'session'].map((key) => [key, options.ctx?.[key] ?? standIn()])) });
  };
  if (passage.mutant === 'dead') return skip();
  try {
    return await guard({ ...options, next });
  } catch (error) {
    if (passage.mutant !== 'ignored' || passage.passed) throw error;
    return skip();
  }
}

/**
 * Wraps a middleware, or a list of them, that is handed to a framework.
 * @param {number} probe
 * @param {any} middleware
 * @returns {any}
 */
function use(probe, middleware) {
  if (Array.isArray(middleware)) return middleware.map((one) => use(probe, one));
  if (Array.isArray(middleware?._middlewares)) return { ...middleware, _middlewares: use(probe, middleware._middlewares) };
  if (typeof middleware !== 'function') return middleware;
  return new Proxy(middleware, {
    apply(_, self, all) {
      // Express gives the handler of a parameter its value and its name after next.
      const args = all.length === 5 && typeof all[2] === 'function' ? all.slice(0, 3) : all;
      const guard = (/** @type {unknown[]} */ ...given) => Reflect.apply(middleware, self, [...given, ...all.slice(args.length)]);
      if (args.length === 1 && typeof args[0]?.next === 'function' && 'ctx' in args[0]) return along(new Passage(probe), guard, String(middleware), args[0]);
      return typeof args[args.length - 1] === 'function' ? through(new Passage(probe), guard, String(middleware), args) : guard(...args);
    },
  });
}

/** @type {AsyncLocalStorage<Map<Handler, Passage>>} */
const passages = new AsyncLocalStorage();
/** The handler that each probe's wrapper is being applied to. @type {Map<number, Handler>} */
const applying = new Map();

/**
 * Wraps the handler that is given to a wrapper; outer wraps what the wrapper makes of it.
 * @param {number} probe
 * @param {Handler} handler
 * @returns {Handler}
 */
function inner(probe, handler) {
  if (typeof handler !== 'function') return handler;
  applying.set(probe, handler);
  return new Proxy(handler, {
    apply(_, self, args) {
      passages.getStore()?.get(handler)?.pass();
      return Reflect.apply(handler, self, args.map((arg) => unmuted.get(arg) ?? arg));
    },
  });
}

/** @type {typeof inner} */
function outer(probe, guarded) {
  const handler = applying.get(probe);
  if (!handler || typeof guarded !== 'function') return guarded;
  return new Proxy(guarded, {
    apply(_, self, args) {
      const passage = new Passage(probe);
      const skip = () => {
        furnish(String(guarded), args);
        return Reflect.apply(handler, self, Array.from({ length: Math.max(args.length, handler.length) }, (_, i) => (i < args.length ? args[i] : standIn())));
      };
      if (passage.mutant === 'dead') return passage.pass(), skip();
      const guard = (/** @type {unknown[]} */ ...given) => passages.run(new Map(passages.getStore()).set(handler, passage), () => Reflect.apply(guarded, self, given));
      return passage.mutant === 'ignored' ? overrule(passage, guard, args, skip) : guard(...args);
    },
  });
}

/**
 * Wraps a method's decorator, of the standard kind or of TypeScript's older one.
 * @param {number} probe
 * @param {Handler} decorate
 * @returns {Handler}
 */
function decorator(probe, decorate) {
  return (target, key, descriptor) => {
    if (!descriptor) {
      const method = inner(probe, target);
      return outer(probe, decorate(method, key) ?? method);
    }
    const given = { ...descriptor, value: inner(probe, descriptor.value) };
    const made = decorate(target, key, given) ?? given;
    return { ...made, value: outer(probe, made.value) };
  };
}

module.exports = { Passage, furnish, use, inner, outer, decorator };

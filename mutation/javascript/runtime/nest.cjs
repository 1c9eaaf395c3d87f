// The probes of NestJS's guards, whose canActivate refuses by throwing or by giving
// false. Nest and its tests know a guard by its class, so a decorator keeps that class.
'use strict';

const { Passage, furnish } = require('./middleware.cjs');

/** @typedef {{probe: number, controller: object, method?: string}} Placement A guard on a controller's prototype, or on one method. */

/** The guard that each probe's decorator is being made with. @type {Map<number, any>} */
const naming = new Map();
/** By a guard's prototype, or by the guard itself if it is an object. @type {WeakMap<object, Placement[]>} */
const placements = new WeakMap();

/** @param {any} answer A boolean, or a promise or an observable of one. */
async function settle(answer) {
  const value = await answer;
  if (typeof value?.subscribe !== 'function') return value;
  return new Promise((resolve, error) => {
    /** @type {unknown} */
    let last;
    value.subscribe({ next: (/** @type {unknown} */ one) => (last = one), error, complete: () => resolve(last) });
  });
}

/**
 * Takes a request through a guard.
 * @param {number} probe
 * @param {Function} canActivate
 * @param {object} self
 * @param {any} context
 */
async function activate(probe, canActivate, self, context) {
  const passage = new Passage(probe);
  const ask = async () => settle(canActivate.call(self, context));
  const allowed = passage.mutant !== 'dead' && (await (passage.mutant ? ask().catch(() => false) : ask()));
  if (!allowed && !passage.mutant) return allowed;
  if (!allowed) furnish(String(canActivate), context.getArgs());
  passage.pass();
  return allowed || true;
}

/**
 * Gives the placements that cover a request, in Nest's order: the controller's, then the method's.
 * @param {Placement[]} placed
 * @param {any} context
 */
function covering(placed, context) {
  const { prototype } = context.getClass();
  return placed
    .filter(({ controller }) => controller === prototype || Object.prototype.isPrototypeOf.call(controller, prototype))
    .filter(({ method }) => !method || prototype[method] === context.getHandler())
    .sort((a, b) => Number(Boolean(a.method)) - Number(Boolean(b.method)));
}

/**
 * Watches the calls that Nest makes of a guard, and gives the list of its placements.
 * A test's own call, or a subclass's, comes through no site.
 * @param {any} holder
 */
function watch(holder) {
  const { canActivate } = holder;
  /** @type {Placement[]} */
  const placed = [];
  /** The placements that each request has yet to meet. @type {WeakMap<object, Placement[]>} */
  const ahead = new WeakMap();
  holder.canActivate = function (/** @type {any[]} */ ...args) {
    const [context] = args;
    const exact = this === holder || Object.getPrototypeOf(this ?? {}) === holder;
    if (!exact || !new Error().stack?.includes('GuardsConsumer')) return canActivate.apply(this, args);
    if (!ahead.has(context)) ahead.set(context, covering(placed, context));
    const placement = ahead.get(context)?.shift();
    return placement ? activate(placement.probe, canActivate, this, context) : canActivate.apply(this, args);
  };
  placements.set(holder, placed);
  return placed;
}

/**
 * Notes an argument of UseGuards; guarded wraps the decorator that is made of it.
 * @param {number} probe
 * @param {any} named
 */
function guard(probe, named) {
  naming.set(probe, named);
  return named;
}

/**
 * @param {number} probe
 * @param {(...args: any[]) => unknown} decorate
 */
function guarded(probe, decorate) {
  const holder = naming.get(probe)?.prototype ?? naming.get(probe);
  if (typeof holder?.canActivate !== 'function') return decorate;
  return (/** @type {any} */ target, /** @type {string | undefined} */ method, /** @type {unknown} */ descriptor) => {
    (placements.get(holder) ?? watch(holder)).push({ probe, controller: method ? target : target.prototype, method });
    return decorate(target, method, descriptor);
  };
}

/**
 * Wraps the class that a module provides as APP_GUARD. Nest may drop a class with no name.
 * @param {number} probe
 * @param {any} Guard
 */
function globalGuard(probe, Guard) {
  if (typeof Guard?.prototype?.canActivate !== 'function') return Guard;
  class Watched extends Guard {
    /** @param {unknown} context */
    canActivate(context) {
      return activate(probe, super.canActivate, this, context);
    }
  }
  return Object.defineProperty(Watched, 'name', { value: Guard.name });
}

module.exports = { guard, guarded, globalGuard };

// The probes of guards that are called or written inline.
'use strict';

const { isPromise } = require('node:util').types;
const { dataFor, diverge, noteType, standIn } = require('./aftermath.cjs');
const reach = require('./reach.cjs');

/**
 * @typedef {object} Visit One evaluation of a site.
 * @property {number} probe
 * @property {any[]} args
 * @property {import('./reach.cjs').Hit[]} sites
 * @property {string} mutant The kind that acts on it, or "".
 * @property {boolean} [forced] The truth to which the verdict's conditions are held: allow, or if false refuse.
 * @property {boolean} [refused]
 * @property {number} [runs] How often the guard had run before.
 *
 * @typedef {Record<number, Visit | undefined>} Frame The latest visits of one run of a function, by probe.
 */

/** A call of one of several guards, until one of them starts. @type {{visit: Visit, sites: Visit['sites']} | undefined} */
let calling;

/** How often each guard that a test could replace has run. @type {Map<number, number>} */
const runs = new Map();

/** @param {number} guard */
function countRun(guard) {
  runs.set(guard, (runs.get(guard) ?? 0) + 1);
}

/** @param {Visit} visit @param {Visit['sites']} sites */
function arrive(visit, sites) {
  Object.assign(visit, { sites, mutant: reach.acting(sites) });
  if (visit.mutant === 'ignored') visit.forced = true;
  reach.record(sites);
}

/** @param {Visit} visit */
function refuse(visit) {
  visit.refused = true;
  const { counted } = reach.table.probes[visit.probe];
  const doubled = counted !== 0 && runs.get(counted) === visit.runs;
  reach.record(visit.sites, { refused: !doubled, doubled });
}

/**
 * Gives a result that counts as allowing, and holds the verdict's conditions to that.
 * @param {Visit} visit
 */
function allow(visit) {
  const { allow, data, tested } = reach.table.probes[visit.probe];
  diverge();
  visit.forced = true;
  if (allow === 'null' || allow === 'false') return allow === 'null' ? undefined : false;
  if (allow === 'true' && !data) return true;
  return data || tested ? dataFor(visit.probe, visit.args) : undefined;
}

/** @param {Visit} visit @param {any} value */
function returned(visit, value) {
  const probe = reach.table.probes[visit.probe];
  if (probe.data) noteType(visit.probe, value);
  if (!probe.tested && !probe.raises && Boolean(value) !== (probe.allow === 'true')) refuse(visit);
  const empty = probe.data && probe.nullRefuses && !value;
  if (visit.mutant === 'no-return' && empty) {
    visit.forced = false;
    return dataFor(visit.probe, visit.args);
  }
  if (visit.mutant !== 'ignored') return value;
  if (visit.refused || empty) return allow(visit);
  const failure = value?.error || ['ok', 'success', 'valid', 'allowed'].some((field) => value?.[field] === false);
  return probe.data && failure ? standIn(value) : value;
}

/** @param {Visit} visit @param {unknown} error */
function threw(visit, error) {
  const { raises, fallible } = reach.table.probes[visit.probe];
  if (raises) refuse(visit);
  if (!raises || fallible) reach.record(visit.sites, { erred: true });
  if (visit.mutant === 'fail-open' || (visit.mutant === 'ignored' && raises)) return allow(visit);
  throw error;
}

/** @param {Visit} visit @param {() => any} run */
function invoke(visit, run) {
  const { promised } = reach.table.probes[visit.probe];
  const later = (/** @type {unknown} */ value) => (promised ? Promise.resolve(value) : value);
  if (visit.mutant === 'dead') return later(allow(visit));
  let result;
  try {
    result = run();
  } catch (error) {
    return later(visit.mutant === 'unawaited' ? allow(visit) : threw(visit, error));
  }
  if (visit.mutant === 'unawaited') {
    Promise.resolve(result).catch(() => {});
    return later(allow(visit));
  }
  if (!isPromise(result) && !(promised && typeof result?.then === 'function')) return returned(visit, result);
  return Promise.resolve(result).then(
    (value) => returned(visit, value),
    (error) => threw(visit, error),
  );
}

/**
 * Stands in the place of a guard's callee.
 * @param {number} probe
 * @param {Frame} frame
 * @param {(...args: any[]) => unknown} guard
 */
function call(probe, frame, guard) {
  return (/** @type {any[]} */ ...args) => {
    const sites = reach.hits(probe);
    /** @type {Visit} */
    const visit = (frame[probe] = { probe, args, sites: [], mutant: '', runs: runs.get(reach.table.probes[probe].counted) });
    arrive(visit, sites.filter((site) => site.guard === 0));
    return invoke(visit, () => {
      calling = { visit, sites };
      try {
        return guard(...args);
      } finally {
        calling = undefined;
      }
    });
  };
}

/**
 * Runs the body of a guard that is one of several called from one place.
 * @param {number} guard
 * @param {() => unknown} body
 */
function among(guard, body) {
  const sites = calling?.sites.filter((site) => site.guard === guard) ?? [];
  if (!calling || sites.length === 0) return body();
  const { visit } = calling;
  calling = undefined;
  arrive(visit, sites);
  return visit.mutant === 'dead' ? allow(visit) : body();
}

/**
 * Wraps a condition that reads a verdict, and gives its value or a forced one.
 * @param {number} probe
 * @param {Frame} frame
 * @param {boolean} allows The truth of the condition when the guard allows.
 * @param {unknown} value
 */
function test(probe, frame, allows, value) {
  const visit = frame[probe];
  if (!visit) return value;
  const truth = visit.forced === undefined ? Boolean(value) : visit.forced === allows;
  if (truth !== allows) refuse(visit);
  if (truth === Boolean(value)) return value;
  diverge();
  return truth || undefined;
}

/** @type {typeof test} */
function inline(probe, frame, allows, value) {
  /** @type {Visit} */
  const visit = (frame[probe] = { probe, args: [], sites: [], mutant: '' });
  arrive(visit, reach.hits(probe));
  if (visit.mutant === 'dead') visit.forced = true;
  return test(probe, frame, allows, value);
}

/**
 * Tells whether the exit of these probes' refusing branch is lost.
 * @param {Frame} frame
 * @param {number[]} probes
 */
function lost(frame, ...probes) {
  const gone = probes.some((probe) => frame[probe]?.refused && frame[probe].mutant === 'no-return');
  if (gone) diverge();
  return gone;
}

module.exports = { call, among, countRun, test, inline, lost };

// Module hooks that give the project's ES modules a new address in each job, since
// Node.js evaluates one address only once.

/** @type {{generation: Int32Array, root: string}} */
let shared;

/** @param {typeof shared} data */
export function initialize(data) {
  shared = data;
}

/** @type {import('node:module').ResolveHook} */
export async function resolve(specifier, context, next) {
  const found = await next(specifier, { ...context, parentURL: context.parentURL?.replace(/[?&]verify=\d+/, '') });
  if (!found.url.startsWith(shared.root + '/') || found.url.includes('/node_modules/')) return found;
  const url = new URL(found.url);
  url.searchParams.set('verify', String(Atomics.load(shared.generation, 0)));
  return { ...found, url: url.href };
}

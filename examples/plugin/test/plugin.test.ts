import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Execution } from '../src/gate.js';
import { apply, type Hook } from '../src/plugin.js';

async function execute(execution: Execution): Promise<string> {
  const hooks: Hook[] = [];
  apply({ on: (_event, hook) => hooks.push(hook) });
  return (await hooks[0](execution, async () => ({ kind: 'ran' }))).kind;
}

const reader = { name: 'reader', tools: ['read'] };

test('runs a tool that the agent was given', async () => {
  assert.equal(await execute({ tool: 'read', agent: reader }), 'ran');
});

test('denies any other tool', async () => {
  assert.equal(await execute({ tool: 'shell', agent: reader }), 'deny');
});

import { Gate, type Execution } from './gate.js';

export type Outcome = { kind: 'ran' } | { kind: 'deny'; reason: string };
export type Hook = (execution: Execution, next: () => Promise<Outcome>) => Promise<Outcome>;

export interface Host {
  on(event: 'tools/pre-execute', hook: Hook): void;
}

export function apply(host: Host, gate = new Gate()): void {
  host.on('tools/pre-execute', async function preExecute(execution, next) {
    if (!execution.agent) return next();
    const decision = await gate.evaluate(execution.agent, execution.tool);
    if (!decision.allowed) return { kind: 'deny', reason: decision.reason };
    return next();
  });
}

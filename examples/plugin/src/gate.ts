export interface Agent {
  name: string;
  tools: string[];
}

export interface Execution {
  tool: string;
  /** Absent when the host itself starts the tool. */
  agent?: Agent;
}

export type Decision = { allowed: true } | { allowed: false; reason: string };

/** Lets an agent run only the tools that it was given. */
export class Gate {
  async evaluate(agent: Agent, tool: string): Promise<Decision> {
    if (agent.tools.includes(tool)) return { allowed: true };
    return { allowed: false, reason: `${agent.name} is not allowed to run ${tool}` };
  }
}

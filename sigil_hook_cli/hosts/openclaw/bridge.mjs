// The OpenClaw plugin. A hold blocks too: it is never turned into a local approval.
import { ask, noAnswer } from "./ask.mjs";

async function judge(api, event, ctx) {
  try {
    const answer = await ask({
      toolName: event.toolName,
      params: event.params,
      toolKind: event.toolKind ?? ctx.toolKind,
      toolCallId: ctx.toolCallId ?? event.toolCallId,
      runId: ctx.runId ?? event.runId,
      sessionId: ctx.sessionId,
      sessionKey: ctx.sessionKey,
      agentId: ctx.agentId,
      cwd: workspace(api, ctx.agentId),
    });
    if (answer === null) return undefined;
    if (typeof answer.blockReason !== "string") throw new Error("it printed something else");
    return { block: true, blockReason: answer.blockReason };
  } catch (error) {
    return { block: true, blockReason: `SIGIL_HOOK_INTERNAL: ${noAnswer(error)}` };
  }
}

function workspace(api, agentId) {
  const config = api.runtime.config?.current?.() ?? api.config;
  return api.runtime.agent.resolveAgentWorkspaceDir(config, agentId ?? "main");
}

export default {
  id: "sigil-hook",
  name: "sigil-hook",
  register(api) {
    api.on("before_tool_call", (event, ctx) => judge(api, event, ctx ?? {}));
  },
};

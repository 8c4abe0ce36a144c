// Runs a guarded action in a real AgentRuntime, once for each command, and saves its results.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";

const [core, wrapper, ...commands] = process.argv.slice(2);
const { AgentRuntime } = await import(core);
const { guardAction } = await import(wrapper);

const action = {
  name: "RUN_COMMAND",
  description: "Stands in for a shell: it makes the file that `touch` would.",
  validate: async () => true,
  handler: async (runtime, message, state, options) => {
    writeFileSync(options.sigilParams.command.split(" ")[1], "");
    return { success: true, text: "ran" };
  },
};
guardAction(action, (runtime, message) => ({ command: message.content.text }));

const noDatabase = new Proxy({}, { get: () => async () => undefined });
const runtime = new AgentRuntime({ character: { name: "Test", bio: [] }, adapter: noDatabase });
runtime.registerAction(action);

const results = [];
for (const text of commands) {
  const ids = { id: randomUUID(), entityId: randomUUID(), roomId: randomUUID() };
  const message = { ...ids, content: { text } };
  await runtime.processActions(message, [{ ...ids, content: { actions: [action.name] } }]);
  results.push(...runtime.getActionResults(message.id));
}
writeFileSync("../results.json", JSON.stringify(results));
process.exit(0);

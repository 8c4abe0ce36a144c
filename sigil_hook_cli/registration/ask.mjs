// Starts sigil-hook for one call. Written by `sigil-hook install`, as is command.mjs.
import { spawn } from "node:child_process";
import command from "./command.mjs";

// Above sigil-hook's own deadline, and below the 15 s that OpenClaw gives a handler.
const TIMEOUT_MS = 12_000;

/** Null if the call is allowed, else what sigil-hook printed. Throws if it gave no answer. */
export async function ask(payload) {
  const { status, output } = await run(JSON.stringify(payload));
  if (output !== "") return JSON.parse(output) ?? {};
  if (status !== 0) throw new Error(`it ended with ${status}`);
  return null;
}

export function noAnswer(error) {
  return `sigil-hook gave no answer (${error?.code ?? error?.message}). Run \`sigil-hook doctor\`.`;
}

function run(input) {
  return new Promise((resolve, reject) => {
    // A process group of its own, so that a timeout ends the script's Python too.
    const options = { detached: true, stdio: ["pipe", "pipe", "ignore"] };
    const child = spawn(command[0], command.slice(1), options);
    const timer = setTimeout(() => {
      reject(new Error("it timed out"));
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    }, TIMEOUT_MS);
    let output = "";
    child.on("error", reject);
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      resolve({ status: status ?? signal, output });
    });
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.stdin.on("error", () => {}); // it may answer before it has read everything
    child.stdin.end(input);
  });
}

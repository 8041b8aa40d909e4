import { execFile } from "node:child_process";

const HOOK_MILLISECONDS = 5000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

// Starts recall without a shell. It never rejects, and the child never outlives `timeout`.
function runRecall(args, { cwd, input = "", timeout, signal, program }) {
  const [file, ...leading] = program ? [program] : RECALL.command;
  const env = RECALL.home ? { ...process.env, RECALL_HOME: RECALL.home } : process.env;
  const limits = { timeout, signal, killSignal: "SIGKILL", maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve) => {
    const finish = (error, output = "", complaint = "") =>
      resolve({ ok: !error, output, problem: complaint.trim() || error?.message || "" });
    try {
      const options = { cwd, env, windowsHide: true, ...limits };
      const child = execFile(file, [...leading, ...args], options, finish);
      child.stdin.on("error", () => {});
      child.stdin.end(input);
    } catch (error) {
      finish(error);
    }
  });
}

// Calls `recall hook` as Claude Code would, and resolves to the text for the model, or "".
async function runHook(event, fields) {
  const input = JSON.stringify({ hook_event_name: event, ...fields });
  const { output } = await runRecall(RECALL.hook, { input, timeout: HOOK_MILLISECONDS });
  try {
    return JSON.parse(output).hookSpecificOutput.additionalContext;
  } catch {
    return "";
  }
}

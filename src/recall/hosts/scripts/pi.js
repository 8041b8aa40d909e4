const TOOL_MILLISECONDS = 120_000;
const INDEX_MILLISECONDS = 1_800_000;

const text = (description) => ({ type: "string", description });
const SESSION = text("a session id from a search or a listing");
const TAGS = { type: "array", items: { type: "string" }, description: "tags, such as keep" };
const LIMIT = { type: "integer", description: "most results" };
const FILTERS = {
  repo: text('a folder, or "." for this project'),
  source: text("an agent: claude, codex, cursor, pi, ..."),
  since: text("an age such as 7d, or a date"),
};

// Each tool is a recall command. Parameters in `words` are its arguments, and the rest its options.
const TOOLS = {
  recall_search: {
    description: "Search past chats with every coding agent. Read a hit with recall_transcript.",
    properties: { query: text("words or a question"), ...FILTERS, tags: TAGS, limit: LIMIT },
    required: ["query"],
    words: ["query"],
    command: "find --limit=15",
  },
  recall_transcript: {
    description:
      "Read a past session, by default this project's latest. " +
      "Over 200 messages, it gives an outline unless asked for a range.",
    properties: {
      session_id: SESSION,
      range: text("a slice of the messages, such as 305:315 or -50:"),
      outline: { type: "boolean", description: "one line for each message" },
      role: text("user, assistant or tool, separated by commas"),
      ...FILTERS,
    },
    words: ["session_id"],
    command: "last",
  },
  recall_sessions: {
    description: "List recent sessions by title and id.",
    properties: { ...FILTERS, tags: TAGS, limit: LIMIT },
    words: [],
    command: "sessions --limit=20",
  },
  recall_related: {
    description: "Find other sessions on the same topic as this one.",
    properties: { session_id: SESSION, limit: LIMIT },
    required: ["session_id"],
    words: ["session_id"],
    command: "related",
  },
  recall_tag: {
    description: "Tag a session, to find it again.",
    properties: { session_id: SESSION, tags: TAGS },
    required: ["session_id", "tags"],
    words: ["session_id", "tags"],
    command: "tag",
  },
  recall_untag: {
    description: "Remove tags from a session.",
    properties: { session_id: SESSION, tags: TAGS },
    required: ["session_id", "tags"],
    words: ["session_id", "tags"],
    command: "untag",
  },
  recall_tags: {
    description: "List all tags with their counts, or the tags of one session.",
    properties: { session_id: SESSION },
    words: ["session_id"],
    command: "tags",
  },
};

function commandLine(tool, given) {
  const values = (name) => [given[name] ?? []].flat().filter((each) => each !== "" && each !== false);
  const options = Object.keys(tool.properties)
    .filter((name) => !tool.words.includes(name))
    .flatMap((name) => {
      const flag = name === "tags" ? "--tag" : `--${name}`;
      return values(name).map((value) => (value === true ? flag : `${flag}=${value}`));
    });
  const words = tool.words.flatMap(values).map(String);
  const command = tool.command === "last" && words.length ? ["show"] : tool.command.split(" ");
  return [...command, ...options, "--", ...words];
}

export default function (pi) {
  // Only when given: pi will not start if two extensions declare a flag, and pi-recall has these.
  for (const name of ["recall-bin", "recall-auto-index"]) {
    if (process.argv.some((word) => word.split("=")[0] === `--${name}`)) {
      pi.registerFlag(name, { type: "string" });
    }
  }

  const program = () => pi.getFlag("recall-bin") || process.env.RECALL_BIN;
  const run = (args, ctx, limits) => runRecall(args, { cwd: ctx.cwd, program: program(), ...limits });
  const hook = (event, ctx, fields) => {
    const session = {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile() ?? "",
      cwd: ctx.cwd,
    };
    return runHook(event, { ...session, ...fields });
  };
  // Capture runs in recall's detached worker, which also archives every other agent's new chats.
  const capture = async (event, ctx) => {
    const choice = pi.getFlag("recall-auto-index") ?? process.env.RECALL_AUTO_INDEX;
    if (!/^(0|false|off|no)$/i.test(String(choice).trim())) await hook(event, ctx);
  };

  // Registered late, and only where missing: pi refuses two extensions that load the same tool.
  function registerTools() {
    const present = new Set(pi.getAllTools().map((tool) => tool.name ?? tool));
    for (const [name, tool] of Object.entries(TOOLS).filter(([name]) => !present.has(name))) {
      pi.registerTool({
        name,
        label: name.replace("_", " "),
        description: tool.description,
        parameters: { type: "object", properties: tool.properties, required: tool.required ?? [] },
        loadMode: "essential", // omp hides the others until the model looks for them
        async execute(_id, given, signal, _update, ctx) {
          const limits = { timeout: TOOL_MILLISECONDS, signal };
          const { ok, output, problem } = await run(commandLine(tool, given), ctx, limits);
          if (!ok) throw new Error(problem);
          return { content: [{ type: "text", text: output.trim() || "Nothing found." }], details: {} };
        },
      });
    }
  }

  let briefed = ""; // the session that has had the start text
  let source = "startup";

  pi.on("session_start", async (_event, ctx) => {
    registerTools();
    await capture("Stop", ctx);
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const texts = [];
    if (briefed !== ctx.sessionManager.getSessionId()) {
      texts.push(await hook("SessionStart", ctx, { source }));
      [briefed, source] = [ctx.sessionManager.getSessionId(), "startup"];
    }
    if (event.prompt) texts.push(await hook("UserPromptSubmit", ctx, { prompt: event.prompt }));
    const content = texts.filter(Boolean).join("\n\n");
    return content ? { message: { customType: "recall", content, display: false } } : undefined;
  });
  pi.on("agent_end", (_event, ctx) => capture("Stop", ctx));
  pi.on("session_before_compact", (_event, ctx) => capture("PreCompact", ctx));
  pi.on("session_compact", () => {
    [briefed, source] = ["", "compact"];
  });
  pi.on("session_shutdown", (_event, ctx) => capture("SessionEnd", ctx));

  async function report(args, ctx, timeout) {
    const { ok, output, problem } = await run(args, ctx, { timeout });
    ctx.ui.notify(output.trim() || problem, ok ? "info" : "error");
  }
  pi.registerCommand("recall-health", {
    description: "Check recall's stores, sources and hooks",
    handler: (_words, ctx) => report(["doctor"], ctx, TOOL_MILLISECONDS),
  });
  pi.registerCommand("recall-index", {
    description: "Archive new chats now; --full rereads everything",
    handler: (words, ctx) =>
      report(words?.trim() === "--full" ? ["index", "--full"] : ["index"], ctx, INDEX_MILLISECONDS),
  });
}

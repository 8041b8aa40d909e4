export const RecallPlugin = async ({ directory }) => {
  // For each session, the start text and the latest prompt's. OpenCode builds the system prompt
  // anew for every request and never saves it, so nothing here ends up in a transcript.
  const sessions = new Map();
  const subagents = new Set();
  const hook = (event, id, fields) => runHook(event, { session_id: id, cwd: directory, ...fields });

  function sessionFor(id) {
    if (!sessions.has(id)) {
      sessions.set(id, { start: hook("SessionStart", id, { source: "startup" }), added: "" });
    }
    return sessions.get(id);
  }

  async function finish() {
    if (sessions.size === 0) return;
    sessions.clear();
    await hook("SessionEnd");
  }

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const session = sessionFor(sessionID);
      await session.start;
      if (subagents.has(sessionID)) return;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      session.added = await hook("UserPromptSubmit", sessionID, { prompt });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const session = sessionFor(sessionID);
      // Joined to the last entry, since some model servers take only one system message.
      const text = [await session.start, session.added].filter(Boolean).join("\n\n");
      if (text) system.push([system.pop(), text].filter(Boolean).join("\n\n"));
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await hook("PreCompact", sessionID);
    },

    event: async ({ event }) => {
      const { sessionID, info } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) subagents.add(info.id);
      if (event.type === "session.idle") await hook("Stop", sessionID);
      if (event.type === "session.compacted") {
        sessionFor(sessionID).start = hook("SessionStart", sessionID, { source: "compact" });
      }
      if (event.type === "server.instance.disposed") await finish();
    },

    dispose: finish,
  };
};

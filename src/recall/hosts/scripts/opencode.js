export const RecallPlugin = async ({ directory }) => {
  // Each session's start text. OpenCode builds the system prompt anew for every request.
  const briefings = new Map();
  const subagents = new Set();
  const hook = (event, id, fields) => runHook(event, { session_id: id, cwd: directory, ...fields });

  function briefing(id) {
    if (!briefings.has(id)) briefings.set(id, hook("SessionStart", id, { source: "startup" }));
    return briefings.get(id);
  }

  async function finish() {
    if (briefings.size === 0) return;
    briefings.clear();
    await hook("SessionEnd");
  }

  return {
    // The answer joins the message: a change to the system prompt would void the model's cache.
    "chat.message": async ({ sessionID }, { parts }) => {
      await briefing(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (subagents.has(sessionID) || typed.length === 0) return;
      const prompt = typed.map((part) => part.text).join("\n");
      const text = await hook("UserPromptSubmit", sessionID, { prompt });
      const { id, messageID } = parts.at(-1);
      if (text) parts.push({ id: `${id}r`, messageID, sessionID, type: "text", text, synthetic: true });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID));
      // Joined to the last entry, since some model servers take only one system message.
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
        briefings.set(sessionID, hook("SessionStart", sessionID, { source: "compact" }));
      }
      if (event.type === "server.instance.disposed") await finish();
    },

    dispose: finish,
  };
};

// Passes OpenCode's events to squiggle's hook, and its replies back. `squiggle uninstall` removes this file.
import { execFile } from 'node:child_process'

const program = 'squiggle-hook'

type Speaker = { agent: string; model: { providerID: string; modelID: string } }
type Part = { id?: string; type: string; text?: string; synthetic?: boolean }
type Call = { tool: string; sessionID: string; callID: string }
type Result = { output?: string; metadata?: { exit?: number }; content?: Part[] }
type Step =
  | { type: 'step-finish'; sessionID: string; reason: string }
  | ({ type: 'tool'; state: { status: string; input: object; error?: string } } & Call)
type Event =
  | { type: 'session.created'; properties: { info: { id: string; parentID?: string } } }
  | { type: 'session.idle' | 'session.compacted'; properties: { sessionID: string } }
  | { type: 'message.part.updated'; properties: { part: Step } }
type Client = {
  session: { prompt(request: { path: { id: string }; body: Partial<Speaker> & { parts: Part[] } }): Promise<unknown> }
  tui: { showToast(request: { body: { message: string; variant: 'info' } }): Promise<unknown> }
}
type Reply = {
  systemMessage?: string
  reason?: string
  hookSpecificOutput?: { additionalContext?: string; permissionDecisionReason?: string }
}

type Session = {
  id: string
  parent?: Session
  created?: boolean
  // The folder in which it was started, once the hook knows of it.
  started?: string
  speaker?: Speaker
  // Whether the model ended its last step by itself, and was not interrupted.
  done?: boolean
  // What the model is to read with the next result or prompt.
  unread: string[]
}

// These outlive an instance of the plugin: `opencode run` makes a new one for the turn after a held stop.
const sessions = new Map<string, Session>()
const running = new Set<string>()
const background = new Set<Promise<unknown>>()

function sessionOf(id: string): Session {
  const session = sessions.get(id) ?? { id, unread: [] }
  sessions.set(id, session)
  return session
}

function rootOf(session: Session): Session {
  return session.parent ? rootOf(session.parent) : session
}

// A hook that is missing or fails says nothing.
function run(payload: object): Promise<Reply> {
  return new Promise<string>(resolve => {
    const child = execFile(program, ['--host', 'opencode'], { timeout: 600_000, windowsHide: true }, (_, stdout) => resolve(stdout))
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload))
  }).then(JSON.parse).catch(() => ({}))
}

// OpenCode does not wait for the handlers of events, so dispose does.
function track(work: Promise<unknown>) {
  const settled = work.catch(() => {}).finally(() => background.delete(settled))
  background.add(settled)
}

export const Squiggle = async ({ client, directory }: { client: Client; directory: string }) => {
  async function send(event: string, session: Session, fields: object = {}): Promise<Reply> {
    const reply = await run({
      hook_event_name: event,
      session_id: rootOf(session).id,
      agent_id: session.parent && session.id,
      cwd: directory,
      permission_mode: rootOf(session).speaker?.agent === 'plan' ? 'plan' : undefined,
      ...fields,
    })
    if (reply.hookSpecificOutput?.additionalContext) session.unread.push(reply.hookSpecificOutput.additionalContext)
    if (reply.systemMessage) track(client.tui.showToast({ body: { message: reply.systemMessage, variant: 'info' } }))
    return reply
  }

  const sendCall = (event: string, call: Call, input: object, fields: object = {}) =>
    send(event, sessionOf(call.sessionID), { tool_name: call.tool, tool_use_id: call.callID, tool_input: input, ...fields })

  // A stop cannot be held, so the reason becomes the next prompt.
  async function stop(session: Session) {
    session.done = false
    const { reason } = await send(session.parent ? 'SubagentStop' : 'Stop', session)
    if (!reason || session.parent) return
    await client.session.prompt({ path: { id: session.id }, body: { ...session.speaker, parts: [{ type: 'text', text: reason }] } })
  }

  function follow(step: Step) {
    if (step.type === 'step-finish') {
      sessionOf(step.sessionID).done = step.reason === 'stop'
    } else if (step.type === 'tool' && step.state.status === 'error' && running.delete(step.sessionID + step.callID)) {
      track(sendCall('PostToolUseFailure', step, step.state.input, { error: step.state.error }))
    }
  }

  return {
    async 'chat.message'({ sessionID }: { sessionID: string }, { message, parts }: { message: Speaker; parts: Part[] }) {
      const session = sessionOf(sessionID)
      const typed = parts.find(part => part.type === 'text' && !part.synthetic)
      session.speaker = { agent: message.agent, model: message.model }
      if (session.parent || !typed) return
      if (!session.started) await send('SessionStart', session, { source: session.created ? 'startup' : 'resume' })
      session.started = directory
      await send('UserPromptSubmit', session, { prompt: typed.text })
      const text = session.unread.splice(0).join('\n')
      if (text) parts.push({ ...typed, id: `${typed.id}s`, text, synthetic: true })
    },

    async 'tool.execute.before'(call: Call, { args }: { args: object }) {
      const denial = (await sendCall('PreToolUse', call, args)).hookSpecificOutput?.permissionDecisionReason
      if (denial) throw new Error(denial)
      running.add(call.sessionID + call.callID)
    },

    async 'tool.execute.after'(call: Call & { args: object }, result?: Result) {
      running.delete(call.sessionID + call.callID)
      await sendCall('PostToolUse', call, call.args, { tool_response: { output: result?.output, exit: result?.metadata?.exit } })
      const text = result && sessionOf(call.sessionID).unread.splice(0).join('\n')
      if (!text) return
      if (result.content) result.content.push({ type: 'text', text })
      else result.output += `\n\n${text}`
    },

    async event({ event }: { event: Event }) {
      if (event.type === 'session.created') {
        const { id, parentID } = event.properties.info
        Object.assign(sessionOf(id), { created: true, parent: parentID ? sessionOf(parentID) : undefined })
      } else if (event.type === 'message.part.updated') {
        follow(event.properties.part)
      } else if (event.type === 'session.idle' || event.type === 'session.compacted') {
        const session = sessionOf(event.properties.sessionID)
        if (event.type === 'session.idle' && session.done) track(stop(session))
        if (event.type === 'session.compacted' && !session.parent) track(send('SessionStart', session, { source: 'compact' }))
      }
    },

    async dispose() {
      while (background.size > 0) await Promise.all(background)
      for (const session of sessions.values()) {
        if (session.started !== directory) continue
        sessions.delete(session.id)
        await send('SessionEnd', session)
      }
    },
  }
}

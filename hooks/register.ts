// Gives Claude Code's own Edit a second try when its text is in the file but for blanks.
//
// The host tries first. So an Edit that matches starts no process, and one that the host
// refuses for any other reason, such as a rule on the file, never comes to squiggle.
import type { EngineInterface, Register } from 'claude-code'

type Edit = { file_path: string; old_string: string; new_string: string; replace_all?: boolean; agentId?: string }

type Mended = { old_string: string; new_string: string; told: string }

const program = (root: string) => ['sh', `${root}/hooks/launch`, 'hook']

const notFound = /^(<tool_use_error>)?String to replace not found/

export const register: Register = on => {
  on('tool.call', { tool: 'Edit' }, async ($, edit, next) => {
    const first = await next(edit)
    if (!first.isError || !notFound.test(first.text ?? '')) return first
    const mended = await mend($, edit).catch(() => undefined)
    if (!mended) return first
    const second = await next({ ...edit, old_string: mended.old_string, new_string: mended.new_string, replace_all: false })
    if (second.deny !== undefined || second.isError) return second
    return { ...second, context: [...(second.context ?? []), mended.told] }
  }).catch((_, edit, next) => next(edit)) // which replays the host's last answer, if it has given one
}

async function mend($: EngineInterface, edit: Edit): Promise<Mended | undefined> {
  const { file_path, old_string, new_string, replace_all } = edit
  const stdin = JSON.stringify({
    hook_event_name: 'SquiggleMend',
    session_id: await $.session.id(),
    agent_id: edit.agentId,
    cwd: await $.session.cwd(),
    tool_input: { file_path, old_string, new_string, replace_all },
  })
  const env = await $.process.hookEnv()
  const { stdout } = await $.process.run([...program($.plugin.root), '--host', 'claude'], { stdin, env, timeoutMs: 5000 })
  const reply: Partial<Mended> = JSON.parse(stdout || '{}')
  if (typeof reply.old_string !== 'string' || typeof reply.new_string !== 'string' || typeof reply.told !== 'string') return undefined
  return { old_string: reply.old_string, new_string: reply.new_string, told: reply.told }
}

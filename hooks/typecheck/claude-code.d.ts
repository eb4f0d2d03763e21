// What register.ts uses of its host, so that tsc can check it where Claude Code is not installed.
// `claude plugin validate` checks it against the host's own declarations.
declare module 'claude-code' {
  export interface EngineInterface {
    plugin: { root: string }
    session: { id(): Promise<string>; cwd(): Promise<string> }
    process: {
      hookEnv(): Promise<Record<string, string>>
      run(argv: string[], init: { stdin: string; env: Record<string, string>; timeoutMs: number }): Promise<{ stdout: string }>
    }
  }

  type Call = { file_path: string; old_string: string; new_string: string; replace_all?: boolean; agentId?: string }
  type Result = { deny?: string; isError?: boolean; text?: string; context?: readonly string[] }
  type Hook = ($: EngineInterface, call: Call, next: (call: Call) => Promise<Result>) => Promise<Result>

  export type Register = (on: (event: 'tool.call', only: { tool: 'Edit' }, hook: Hook) => { catch(fallback: Hook): void }) => void
}

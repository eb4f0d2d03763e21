package verify

import (
	"regexp"

	"squiggle/internal/verify/outcome"
)

// These match what systems say when the sandbox is in the way, and not a project's own "permission denied".
var (
	noWrite   = regexp.MustCompile(`(?i)read-only file system|\bE(?:ROFS|ACCES|PERM)\b|\[Errno (?:1|13|30)\]|(?:os error|Os \{ code:) (?:1|13|30)\b|(?:/\S*|bind|connect|socket): (?:permission denied|operation not permitted)`)
	noNetwork = regexp.MustCompile(`(?i)network is unreachable|\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|in name resolution|nodename nor servname|could not resolve host|dial (?:tcp|udp):? lookup|attempting to make an HTTP request|--offline`)
	noService = regexp.MustCompile(`(?i)connection refused|ECONNREFUSED|fetch failed|Max retries exceeded`)
)

// noProgram matches a shell that cannot find a program by its bare name.
var noProgram = regexp.MustCompile(`sh: (?:(?:line )?\d+: )?([\w.+-]+): (?:command )?not found$`)

// refused reports whether a failure reads as the sandbox's doing.
func (t *trial) refused(f outcome.Failure) bool {
	return noWrite.MatchString(f.Message) || !t.command.Network && noNetwork.MatchString(f.Message)
}

// unserved reports whether a test may have wanted a service outside the sandbox, such as a database.
func (t *trial) unserved(f outcome.Failure) bool {
	return !t.command.Network && noService.MatchString(f.Message)
}

func (t *trial) refusal(f outcome.Failure) string {
	if noWrite.MatchString(f.Message) {
		return "the sandbox may be the cause: it refused a write or a socket"
	}
	return "the sandbox may be the cause: it has no network unless a [[verify]] sets network = true"
}

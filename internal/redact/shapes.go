package redact

import (
	"strings"

	"squiggle/internal/lazy"
)

// keyShape matches, at the start of a word, the keys that services mark with a prefix.
var keyShape = lazy.Regexp(`^(?:` + strings.Join([]string{
	`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}`, `sk-[A-Za-z0-9]{20,}`, `(?:gsk_|xai-|pplx-|r8_|hf_)[A-Za-z0-9]{30,}`,
	`gh[pousr]_[A-Za-z0-9]{20,}`, `github_pat_\w{20,}`, `gl(?:pat|ptt|rt|dt)-[\w-]{20,}`,
	`(?:AKIA|ASIA)[A-Z0-9]{16}\b`, `AIza[\w-]{30,}`, `ya29\.[\w.-]{20,}`, `GOCSPX-[\w-]{20,}`,
	`(?:xox[abeprs]|xapp)-\d[\w-]{12,}`, `[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`, `whsec_[A-Za-z0-9]{20,}`, `SG\.[\w-]{16,}\.[\w-]{16,}`,
	`npm_[A-Za-z0-9]{30,}`, `pypi-Ag[\w-]{30,}`, `dckr_pat_[\w-]{20,}`, `do[opr]_v1_[a-f0-9]{40,}`, `shp(?:at|ss|ca)_[a-f0-9]{32}`,
	`hv[sb]\.[\w-]{24,}`, `lin_api_\w{30,}`, `AGE-SECRET-KEY-1[A-Z0-9]{40,}`, `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`,
}, "|") + `)`)

const shortestKey = 18

// shaped finds the keys of well-known services, and signed web tokens.
func shaped(text string) (found []span) {
	inKey := func(c byte) bool { return isName(c) || c == '.' }
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' && at+1 < len(text) && strings.IndexByte("nrt", text[at+1]) >= 0 {
			at += 2 // in quoted text, a key can follow an escape
		}
		end := skip(text, at, inKey)
		if end-at >= shortestKey {
			if m := keyShape().FindStringIndex(text[at:end]); m != nil {
				found = append(found, span{at, at + m[1]})
			}
		}
		at = max(at, end-1)
	}
	return found
}

// keyGap is what a string literal, a diff or a numbered listing puts between the lines of a private key.
const keyGap = `(?:[\s"'+,|:#>→-]|\\+[nr"]|\b\d{1,6}\b)*`

var (
	// keyBody is what follows a private key's first line: perhaps headers, then lines of base64.
	keyBody = lazy.Regexp(`^(?:` + keyGap + `(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)*` +
		`(?:` + keyGap + `[\w+/=]{16,})+(?:` + keyGap + `[\w+/=]+` + keyGap + `-----END)?`)
	keyLine = lazy.Regexp(`\\+[nr]|-----END|([\w/=][\w+/=]*)`)
)

// privateKeys finds the lines of private keys in PEM armour, also of one whose end is cut off.
func privateKeys(text string) (found []span) {
	for at := 0; ; {
		i := strings.Index(text[at:], "PRIVATE KEY")
		if i < 0 {
			return found
		}
		first := strings.Contains(text[max(0, at+i-24):at+i], "-BEGIN ")
		at += i + len("PRIVATE KEY")
		rest, ok := strings.CutPrefix(strings.TrimPrefix(text[at:], " BLOCK"), "-----")
		if !ok || !first {
			continue
		}
		at = len(text) - len(rest)
		body := keyBody().FindString(rest)
		for _, m := range keyLine().FindAllStringSubmatchIndex(body, -1) {
			if m[2] >= 0 {
				found = append(found, span{at + m[2], at + m[3]})
			}
		}
		at += len(body)
	}
}

// keyTails finds the last lines of private keys whose start is cut off.
func keyTails(text string) (found []span) {
	isBase64 := func(c byte) bool { return isLetter(c) || isDigit(c) || c == '+' || c == '/' || c == '=' }
	for at := 0; ; {
		i := strings.Index(text[at:], "-----END ")
		if i < 0 {
			return found
		}
		end := at + i
		at = end + len("-----END ")
		if !strings.Contains(text[at:min(len(text), at+24)], "PRIVATE KEY") {
			continue
		}
		var lines []span
		for {
			end = skipBack(text, end, func(c byte) bool { return c <= ' ' })
			end = len(strings.TrimSuffix(strings.TrimSuffix(text[:end], `\n`), `\r`))
			start := skipBack(text, end, isBase64)
			if start < end && start > 0 && text[start-1] == '\\' { // the n of an escape
				start++
			}
			if strings.Trim(text[start:end], "+") == "" || len(lines) > 0 && end-start < 16 {
				break
			}
			lines, end = append(lines, span{skip(text, start, func(c byte) bool { return c == '+' }), end}), start // a diff keeps its mark
		}
		if len(lines) > 1 {
			found = append(found, lines...)
		}
	}
}

// places are where a secret stands with no name. The first group of each pattern is the secret. A text without the hint has no match.
var places = []struct {
	hint    string
	pattern lazy.Pattern
}{
	{"://", lazy.Regexp(`://[^\s/:@"']*:([^\s/"'\\]+)@[\w\[]`)},
	{"://", lazy.Regexp(`://(\w{24,})@\w`)},
	{"hooks.slack.com", lazy.Regexp(`hooks\.slack\.com/services/([\w/]{20,})`)},
	{"/api/webhooks/", lazy.Regexp(`/api/webhooks/\d+/([\w-]{20,})`)},
	{"sig=", lazy.Regexp(`[?&]sig=([\w%+/=-]{16,})`)},
	{"Signature=", lazy.Regexp(`Signature=([\w%+/=-]{16,})`)},
	{"earer ", lazy.Regexp(`earer ([\w.~+/=-]{20,}|[A-Za-z_-]*\d[\w.~+/=-]{6,})`)},
	{"uthorization", lazy.Regexp(`uthorization(?:\\?["'])?[:=,] *(?:\\?["'])?(?i:basic|bearer|token|apikey|bot) ([\w.~+/=:-]{6,})`)},
	{"ookie: ", lazy.Regexp(`ookie: ([\w.-]+=[^\r\n"'\\]+)`)},
	{"curl ", lazy.Regexp(`curl [^\n]*?(?:-u|--user)[ =]?(?:\\?["'])?[^\s:"']*:([^\s"'\\]+)`)},
	{"mysql", lazy.Regexp(`mysql\w* (?:[^\n|;&]* )?-p(?:\\?["'])?([^\s"'\\]+)`)},
	{"sshpass ", lazy.Regexp(`sshpass -p ?(?:\\?["'])?([^\s"'\\]+)`)},
	{" login ", lazy.Regexp(`(?:docker|podman|az|oc|registry) login (?:[^\n|;&]* )?-p (?:\\?["'])?([^\s"'\\]+)`)},
	{"redis-cli ", lazy.Regexp(`redis-cli (?:[^\n|;&]* )?-a (?:\\?["'])?([^\s"'\\]+)`)},
	{"@tcp(", lazy.Regexp(`:([^\s:"'\\]+)@tcp\(`)},
	{"IDENTIFIED ", lazy.Regexp(`IDENTIFIED (?:WITH \w+ )?BY '([^'\n]+)'`)},
	{" PASSWORD '", lazy.Regexp(` PASSWORD '([^'\n]+)'`)},
	{"assword>", lazy.Regexp(`<\w*[Pp]assword>([^<\s]+)</`)},
	{"machine ", lazy.Regexp(`machine \S+\s+login \S+\s+password (\S+)`)},
}

// placed finds secrets in URLs, in headers, and in the short options of common programs.
func placed(text string) (found []span) {
	for _, p := range places {
		if !strings.Contains(text, p.hint) {
			continue
		}
		for _, m := range p.pattern().FindAllStringSubmatchIndex(text, -1) {
			if !isPlaceholder(text[m[2]:m[3]]) {
				found = append(found, span{m[2], m[3]})
			}
		}
	}
	return found
}

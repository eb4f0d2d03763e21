package guard

import (
	"regexp"
	"strings"
	"sync"

	"squiggle/internal/shell"
)

const literal = `(?:'([^'\\\n]*)'|"([^"\\\n]*)")`

// Code is not followed. Only the commonest calls are seen, on a literal or on a name that was given one.
var (
	inlineCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(rmtree|os\.remove|os\.unlink|rmSync|unlinkSync|readFileSync|writeFileSync|appendFileSync` +
			`|open|Path|os\.system|subprocess\.(?:run|call|check_call)|execSync)` +
			`\(\s*(?:` + literal + `|(\w+))\s*(?:,\s*(?:mode=)?['"]([rwax])|\)\.(read|write|unlink)|[,)])`)
	})
	inlineName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)\b(\w+) ?= ?` + literal + `\s*(?:;|$)`) })
	longString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)'''.*?'''|\"\"\".*?\"\"\"|`.*?`") })
)

// maxInline is far above the scripts that stand in a command.
const maxInline = 32 << 10

func (j *judge) inline(c *shell.Command, _ shell.Options) {
	const given = "-c -e -p --eval --print"
	o := shell.ParseLeading(c.Args[1:], given+" -m")
	code := o.Value(given)
	if code == "" && !o.Has("-m") && (len(o.Operands) == 0 || o.Operand(0) == "-") {
		code = c.Stdin.Text
	}
	if !strings.Contains(code, "(") || len(code) > maxInline || strings.Contains(code, "chdir") {
		return
	}
	code = longString().ReplaceAllString(code, "text")
	for _, at := range inlineCall().FindAllStringSubmatchIndex(code, 100) {
		group := func(n int) string { return code[max(at[2*n], 0):max(at[2*n+1], 0)] }
		before, word := code[:at[0]], group(2)+group(3)
		line := before[strings.LastIndexByte(before, '\n')+1:]
		if strings.Count(line, `"`)%2+strings.Count(line, "'")%2 > 0 || strings.Contains(line, "#") {
			continue // it is text
		}
		if name := group(4); name != "" {
			for _, found := range inlineName().FindAllStringSubmatch(before[max(len(before)-2000, 0):], -1) {
				if found[1] == name {
					word = found[2] + found[3]
				}
			}
		}
		if word != "" {
			j.inlineEffect(c, group(1), group(5)+group(6), word)
		}
	}
}

func (j *judge) inlineEffect(c *shell.Command, function, how, word string) {
	switch {
	case shell.Among(function, "os.system execSync") || strings.HasPrefix(function, "subprocess."):
		c.Script(shell.Bash, c.Dir, word, nil)
	case shell.Among(function, "rmtree rmSync os.remove os.unlink unlinkSync") || how == "unlink":
		j.remove(c, word, strings.HasPrefix(function, "rm"))
	case shell.Among(function, "writeFileSync appendFileSync") || shell.Among(how, "w a x write"):
		j.change(c, c.Path(word))
	case function != "Path" || how == "read":
		j.Read(c, c.Path(word))
	}
}

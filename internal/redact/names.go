package redact

import (
	"slices"
	"strings"
)

// A secrecy is what a name says of its value.
type secrecy int

const (
	nothing  secrecy = iota
	hardly           // a constant's name ends in KEY more often for a map's key than for a service's
	perhaps          // programs have tokens and keys of many kinds
	password         // the value can be a plain word
)

var (
	passwordEnds = strings.Fields("password passwd passphrase _pass _pwd")
	keyEnds      = strings.Fields(`token secret credential credentials _auth apikey api_key access_key secret_key secret_key_base
		private_key signing_key encryption_key master_key license_key account_key session_key auth_key app_key service_key
		role_key client_key_data _authorization auth_ident`)
)

// secrecyOf judges a name by its last words, so that token_count and password_file say nothing.
func secrecyOf(name string) secrecy {
	if len(name) < 3 || len(name) > 80 || name == "PWD" || strings.EqualFold(name, "pass") {
		return nothing
	}
	words := append(make([]byte, 0, 164), '_')
	for i := range len(name) {
		switch c := name[i]; {
		case c == '-':
			words = append(words, '_')
		case isUpper(c) && i > 0 && isLower(name[i-1]):
			words = append(words, '_', c|0x20)
		case isUpper(c):
			words = append(words, c|0x20)
		default:
			words = append(words, c)
		}
	}
	ends := func(end string) bool { return len(words) >= len(end) && string(words[len(words)-len(end):]) == end }
	switch {
	case slices.ContainsFunc(passwordEnds, ends):
		return password
	case slices.ContainsFunc(keyEnds, ends):
		return perhaps
	case strings.HasSuffix(name, "_KEY"), strings.HasSuffix(name, "_PAT"):
		return hardly
	}
	return nothing
}

// assigned finds the values of sensitive names: NAME=value, name: "value" and --name value, in any language.
func assigned(text string) (found []span) {
	for at := 0; at < len(text); at++ {
		var name string
		from := at + 1
		switch c := text[at]; {
		case c == '=' || c == ':':
			name = nameBefore(text, at)
			if rest := text[from:]; c == ':' && strings.HasPrefix(rest, "=") || c == '=' && strings.HasPrefix(rest, ">") {
				from++
			}
		case c == '-' && strings.HasPrefix(text[at:], "--") && (at == 0 || !isName(text[at-1])):
			from = skip(text, at, isName)
			if !strings.HasPrefix(text[from:], " ") {
				at = from - 1
				continue
			}
			name = text[at:from]
		default:
			continue
		}
		at = from - 1
		kind := secrecyOf(name)
		if kind == nothing {
			continue
		}
		// A variable of the environment or an option has a literal value, where code may have an expression.
		start := skip(text, from, isBlank)
		literal := strings.HasPrefix(name, "--") || !has(name, isLower) && text[from-1] == '=' && start == from && !isBlank(text[from-2])
		value, quoted := valueAt(text, start, literal)
		before := text[:max(0, from-1-len(name))]
		if text[from-1] == '=' && start == from && !quoted && strings.HasPrefix(text[len(before):], name) {
			// So has a whole line of a file of variables or properties, and a password in a query or a connection string.
			if whole, ok := restOfLine(text, before, start); ok && (literal || kind == password) &&
				!isExpression(text[whole.start:whole.end]) {
				value, literal, quoted = whole, true, true
			} else if kind == password && before != "" && strings.IndexByte(";?&", before[len(before)-1]) >= 0 {
				literal = !isExpression(text[value.start:value.end])
			}
		}
		if isSecret(text[value.start:value.end], kind, literal, quoted) ||
			kind == password && !quoted && isPlainSetting(text, from-1, value) {
			found = append(found, value)
			at = value.end - 1
		}
	}
	return found
}

// restOfLine gives an unquoted value whole, whatever marks it has, if it and its name are all of a line.
// The line may be one within a quoted text.
func restOfLine(text, beforeName string, at int) (value span, ok bool) {
	start := skipBack(beforeName, len(beforeName), func(c byte) bool { return isName(c) || c == '.' || c == '+' })
	before := strings.TrimSuffix(beforeName[:start], "export ")
	if before != "" && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, `\`) {
		return value, false
	}
	end := skip(text[:min(len(text), at+longestValue)], at, func(c byte) bool { return c > ' ' && c != '\\' && !isQuote(c) })
	rest := text[end:]
	return span{at, end}, rest == "" || rest[0] == '\n' || rest[0] == '\r' || strings.HasPrefix(rest, `\n`) || strings.HasPrefix(rest, `\r`)
}

// isExpression reports whether an unquoted value is more likely code.
func isExpression(value string) bool {
	value = strings.TrimRight(value, ";,")
	return isSelector(value) || strings.HasSuffix(value, ")") || strings.HasSuffix(value, "]") ||
		has(value, isLower) && secrecyOf(value) != nothing
}

// nameBefore gives the name to which the sign at an index gives a value. It looks past a type, as in `key: str = `.
func nameBefore(text string, at int) string {
	end := skipBack(text, at, func(c byte) bool { return isBlank(c) || strings.IndexByte(`"'\]`, c) >= 0 })
	start := skipBack(text, end, isName)
	if start > 0 && start < end && text[start-1] == '\\' && strings.IndexByte("nrt", text[start]) >= 0 { // an escape, in quoted text
		start++
	}
	if name := text[start:end]; text[at] != '=' || name != "string" && name != "str" && name != "String" {
		return name
	}
	end = skipBack(text, start, func(c byte) bool { return isBlank(c) || c == ':' || c == '&' })
	return text[skipBack(text, end, isName):end]
}

// longestValue bounds the search for a value's end.
const longestValue = 8 << 10

// valueAt gives the value that starts at an index, without its quotes.
func valueAt(text string, at int, literal bool) (value span, quoted bool) {
	text = text[:min(len(text), at+longestValue)]
	for _, quote := range []string{`"`, `'`, "`", `\"`} {
		if !strings.HasPrefix(text[at:], quote) {
			continue
		}
		start := at + len(quote)
		end := start
		for ; end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote); end++ {
			if text[end] == '\\' && end+1 < len(text) && text[end+1] != '\n' && (quote != "'" || text[end+1] != '\'') {
				end++
			}
		}
		if !strings.HasPrefix(text[end:], quote) && quote != `"` { // never closed: a quoted text around it ends first
			end = start + len(strings.TrimRight(strings.SplitN(text[start:end], `"`, 2)[0], `\`))
		}
		return span{start, end}, true
	}
	stops := "\"'`\\;&|),"
	if !literal {
		stops += "}]="
	}
	end := skip(text, at, func(c byte) bool { return c > ' ' && strings.IndexByte(stops, c) < 0 })
	if end > at {
		end = skip(text, end, func(c byte) bool { return c == '=' }) // base64's padding
	}
	return span{at, end}, false
}

// isSecret judges the value of a sensitive name.
func isSecret(value string, kind secrecy, literal, quoted bool) bool {
	switch {
	case isPlaceholder(value), !quoted && strings.ContainsAny(value, "(["):
		return false
	case kind == hardly && (!looksRandom(value) || len(value) < 16 || strings.ContainsAny(value, "[(:.") ||
		strings.Count(value, "_")+strings.Count(value, "-") > 4):
		return false
	case literal && kind == password:
		return len(value) >= 3
	case literal:
		return len(value) >= 6 && has(value, isLetter)
	case has(value, isBlank):
		return false
	case quoted && kind == password:
		return len(value) >= 6 && secrecyOf(value) == nothing
	case !quoted && (isSelector(value) || namesOne(value) || strings.ContainsAny(value, "{<") || strings.Contains(value, "::") ||
		strings.Contains(value, "->")):
		return false
	case kind == password:
		return len(value) >= 6 && has(value, isDigit) && has(value, isLetter) && !strings.Contains(strings.ToLower(value), "pass")
	}
	return looksRandom(value) || quoted && len(value) >= 12 && has(value, isDigit) && has(value, isLetter) &&
		!strings.ContainsAny(value, "./:")
}

// looksRandom tells a generated key from an identifier, which has few runs of digits and few changes of case.
func looksRandom(value string) bool {
	digits, capitals := turns(value, isLetter, isDigit), turns(value, isLower, isUpper)
	oneWord := capitals == 0 && !strings.ContainsAny(value, "_-.")
	return len(value) >= 10 && digits >= 2 || len(value) >= 16 && ((digits+capitals)*5 >= len(value) || digits == 1 && oneWord)
}

// namesOne reports whether an unquoted value is a number or the name of another secret, as in `key: signingKey256`.
func namesOne(value string) bool {
	value = strings.ToLower(value)
	endsIn := func(word string) bool { return strings.HasSuffix(strings.TrimRight(value, "0123456789"), word) }
	return strings.HasPrefix(strings.TrimPrefix(value, "-"), "0x") && len(value) < 20 ||
		slices.ContainsFunc([]string{"token", "secret", "auth", "key"}, endsIn)
}

// isSelector reports whether a value has the form of cfg.Token2.
func isSelector(value string) bool {
	first, rest, ok := strings.Cut(value, ".")
	return ok && rest != "" && !isDigit(rest[0]) && !looksRandom(first) && !looksRandom(rest)
}

var notValues = strings.Fields("true false null nil none undefined string required")

// isPlaceholder reports whether a value is only a way to get one: a variable, a placeholder, a file or an option.
func isPlaceholder(value string) bool {
	for _, start := range []string{"{", "<", "-", "./", "../", "~/", "***", "...", "%s", "%v", "%q", "%(", "#{", Mark[:len(Mark)-1]} {
		if strings.HasPrefix(value, start) && (start != "-" || !looksRandom(value)) {
			return true
		}
	}
	isVariable := len(value) > 1 && value[0] == '$' && (!isDigit(value[1]) || len(value) == 2)
	isPath := strings.HasPrefix(value, "/") && !has(value, isUpper)
	return value == "" || value == "$" || isVariable || isPath || slices.Contains(notValues, strings.ToLower(value))
}

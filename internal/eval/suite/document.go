package suite

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/config"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
)

// formatVersion is the newest form of suite and task files that this build knows.
const formatVersion = 1

// A document is the name of a TOML file, or of a table in one, for errors to start with.
type document string

// examples gives, for each valid key, an example of its value.
type examples map[string]string

func decode[T any](d document, raw []byte, valid examples) (value T, err error) {
	decoded, _, err := textfile.Decode(raw)
	if err != nil {
		return value, d.problem("the file is not text")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	var head struct{ Version int }
	switch err = toml.Unmarshal([]byte(text), &head); {
	case err != nil || head.Version == formatVersion:
		decoder := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().EnableUnmarshalerInterface()
		err = d.explain(decoder.Decode(&value), text, valid)
	case head.Version > formatVersion:
		err = d.problem("the file is of version %d, and this squiggle knows version %d", head.Version, formatVersion).
			WithHelp("upgrade squiggle")
	default:
		err = d.problem("the file has no valid version").WithHelp("start it with the line: version = %d", formatVersion)
	}
	return value, err
}

// explain rewords an error of the decoder, which may be nil.
func (d document) explain(err error, text string, valid examples) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		return d.at(line).problem("unknown key %q", key[len(key)-1]).WithHelp("the keys there are %s", valid.beside(key))
	} else if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		for key := wrong.Key(); len(key) > 0 && strings.Contains(err.Error(), "cannot "); key = key[:len(key)-1] {
			if example, ok := valid[strings.Join(key, ".")]; ok {
				return d.at(line).problem("%s has the wrong form", strings.Join(key, ".")).WithHelp("write it as in: %s", example)
			}
		}
		if lines := strings.Split(text, "\n"); line <= len(lines) && strings.ContainsAny(lines[line-1], "\u00a0“”‘’") {
			return d.at(line).problem("this is not valid TOML").WithHelp("the line has a no-break space or a curly quote; type a plain one")
		}
		return d.at(line).problem("this is not valid TOML: %s", config.Visible(strings.TrimPrefix(err.Error(), "toml: ")))
	} else if err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	return nil
}

// beside lists the keys that are valid in the same table as a key.
func (f examples) beside(key toml.Key) string {
	table := ""
	if len(key) > 1 && f[key[0]] != "" {
		table = key[0] + "."
	}
	var list []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if rest, ok := strings.CutPrefix(name, table); ok && !strings.Contains(rest, ".") {
			list = append(list, rest)
		}
	}
	return strings.Join(list, ", ")
}

func (d document) problem(format string, args ...any) message.Message {
	return message.New("%s: %s", d, fmt.Sprintf(format, args...))
}

func (d document) at(line int) document { return document(fmt.Sprintf("%s:%d", d, line)) }

// timeout reads the key of that name, which may be absent.
func (d document) timeout(text string, otherwise time.Duration) (time.Duration, error) {
	if text == "" {
		return otherwise, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, d.problem("timeout %q is not a length of time", text).WithHelp("write it as in \"90s\" or \"10m\"")
	}
	return limit, nil
}

// commands reads one command, or a list of them. The key may be absent.
func (d document) commands(key string, raw unstable.RawMessage) ([][]string, error) {
	if raw == nil {
		return nil, nil
	}
	var one struct{ V []string }
	var several struct{ V [][]string }
	text := append([]byte("v = "), raw...)
	if toml.Unmarshal(text, &one) == nil && len(one.V) > 0 {
		several.V = [][]string{one.V}
	} else if toml.Unmarshal(text, &several) != nil {
		several.V = [][]string{nil}
	}
	if slices.ContainsFunc(several.V, func(argv []string) bool { return len(argv) == 0 || argv[0] == "" }) {
		return nil, d.problem("%s is not a list of words, or a list of such lists", key).
			WithHelp("write it as in [\"go\", \"test\"]; no shell splits it")
	}
	return several.V, nil
}

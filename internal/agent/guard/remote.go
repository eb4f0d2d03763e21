package guard

import (
	"slices"
	"strings"

	"squiggle/internal/shell"
)

// A remoteRunner is a program that runs a command in a container or on another machine.
type remoteRunner struct {
	verbs  string // the subcommands that do so, if it has any
	valued string // its options that take a value
	skip   int    // operands before the command
	script string // the option whose value is the command line
	joins  bool   // it hands its words to a shell as one line
}

var remoteRunners = byName(map[string]remoteRunner{
	"docker docker-compose podman podman-compose nerdctl": {verbs: "exec run", skip: 1, valued: `-e -u -w -v -p -l -h -m --env --env-file
		--user --workdir --volume --publish --label --name --network --net --entrypoint --platform --mount --link --index --pull --add-host
		--hostname --memory --cpus --volumes-from --cap-add --restart --shm-size --tmpfs --gpus`},
	"kubectl oc": {verbs: "exec run", skip: 1, valued: "-n -c --namespace --container --context --kubeconfig --image --env --restart"},
	"fly flyctl": {verbs: "console", valued: "-a -C --app --command", script: "-C --command"},
	"heroku":     {verbs: "run", valued: "-a -r -e -s --app --remote --env --size", joins: true},
	"ssh":        {valued: "-b -c -D -E -F -i -J -L -l -m -o -p -R -S -W", skip: 1, joins: true},
})

// followRemote applies the rules to what a remoteRunner runs.
func (j *judge) followRemote(in invocation) {
	g, ok := remoteRunners[in.Args[0]]
	if !ok {
		return
	}
	verb := 0
	if g.verbs != "" {
		verb = slices.IndexFunc(in.Args, func(word string) bool { return shell.Among(word, g.verbs) })
		if verb < 0 {
			return
		}
	}
	rest := in.Args[verb+1:]
	o := shell.ParseLeading(rest, g.valued)
	command := shell.ParseLeading(o.From(g.skip), g.valued).Operands // options may also follow the target
	if o.Has("--entrypoint") {
		command = slices.Concat([]string{o.Value("--entrypoint")}, o.From(g.skip))
	}
	outer := slices.Concat(in.outer, in.forms[0][:max(len(in.forms[0])-len(command), 1)])
	switch {
	case g.script != "":
		command = []string{"sh", "-c", o.Value(g.script)}
	case g.joins && len(command) == 0:
		command = []string{"sh"}
	case g.joins:
		command = []string{"sh", "-c", strings.Join(command, " ")}
	}
	in.Delegate(remoteHost{j, outer, in.Source}, o.Values("-e --env"), command)
}

// A remoteHost hears a command whose files are not this machine's. Only rules apply to it.
type remoteHost struct {
	j      *judge
	outer  []string
	source string
}

func (h remoteHost) Run(c *shell.Command) shell.Stream {
	c.Source = h.source
	h.j.applyRulesTo(invocation{c, c.Forms, h.outer})
	if shell.Among(c.Args[0], "echo printf") {
		return programs[c.Args[0]].follow(h.j, c)
	}
	return shell.Opaque
}

func (remoteHost) Read(*shell.Command, string)                      {}
func (remoteHost) Write(*shell.Command, string, bool, shell.Stream) {}

package shell

// checkouts are the subcommands with which other version control systems than git bring in existing work.
// They leave nothing in git's records that would tell so.
var checkouts = map[string]string{
	"jj":  "new edit next prev rebase abandon undo redo op operation sparse",
	"hg":  "update up checkout co pull merge rebase",
	"sl":  "goto go next prev pull rebase",
	"svn": "update up switch sw",
}

// ChecksOut reports whether the line has such a command, and whether that is all in it that may write.
func (l *Line) ChecksOut() (some, only bool) {
	only = l.Whole && !l.redirects
	for _, c := range l.Commands {
		verbs, isVersionControl := checkouts[c.Args[0]]
		o := Parse(c.Args[1:], "-m --message -R --repository --config")
		// With no revision, `jj new` starts a change on top of the present files.
		staysPut := o.Operand(0) == "new" && len(o.Operands) == 1
		some = some || Among(o.Operand(0), verbs) && !staysPut
		only = only && (isVersionControl || c.readOnly())
	}
	return some, some && only
}

package shell

import "strings"

// A cmdlet is a command of PowerShell or cmd, as the Bash that does the same to files.
type cmdlet struct {
	// names has the full name, and then the aliases.
	names string
	// positional and switches name parameters. NAME=value gives a default. The last positional one takes what is left over.
	positional, switches string
	// bash has the paths as "$@", the input or -Value as its own, and a variable for each other parameter. A switch is "--name".
	bash string
	// act takes the place of bash, for what gives values.
	act func(*shell, binding)
}

// valuedParameters are those of any cmdlet that take a value.
const valuedParameters = `literalpath filepath filter include exclude encoding erroraction ea warningaction errorvariable outvariable name
	itemtype type target totalcount head first tail last skip readcount delimiter width depth attributes context credential stream
	inputobject expandproperty compressionlevel outfile infile method headers body contenttype workingdirectory verb windowstyle variable`

// commonSwitches are those that matter to no translation, but that a short name may stand for.
const commonSwitches = "whatif force confirm verbose passthru raw nonewline wait"

var parameterAliases = map[string]string{"lp": "literalpath", "pspath": "literalpath", "filepath": "path", "type": "itemtype",
	"inputobject": "value", "wi": "whatif", "args": "argumentlist", "ad": "directory", "af": "file"}

const (
	// quietCommands write no file. What they print is unknown.
	quietCommands = `get-command gcm get-date get-process gps get-service get-help get-member gm get-variable get-alias get-module
		get-filehash get-acl get-itemproperty get-ciminstance get-nettcpconnection get-psdrive measure-object measure group-object group
		compare-object compare format-table ft format-list fl format-wide fw convertto-json convertfrom-json convertto-csv convertfrom-csv
		convertfrom-stringdata start-sleep set-strictmode
		.replace() .split() .substring() .contains() .startswith() .endswith() .indexof() .lastindexof() .tolower() .toupper() .trimend()
		.trimstart() .padleft() .padright() .gettype() .equals() .containskey() .getenumerator()
		[string] [math] [regex] [io.path] [datetime] [convert] [text.encoding]`
	// silentCommands print nothing that a pipe takes.
	silentCommands = "write-host write-error write-warning write-verbose write-debug write-information write-progress out-null out-host"
	// unixNames are the aliases that users also write with the options of the program of that name.
	unixNames = "rm rmdir cp mv ls cat tee sort mkdir"

	overwrites = `for p; do if [ -z "$append$noclobber" ]; then cat > "$p"; else cat >> "$p"; fi; done`
	renames    = `mv -n -- "$1" "$(dirname -- "$1")/${newname##*/}"`
)

// cmdlets and cmdCommands are by name, in lower case. They are filled by init, since their actions refer back to them.
var cmdlets, cmdCommands map[string]*cmdlet

func byName(list []*cmdlet) map[string]*cmdlet {
	named := map[string]*cmdlet{}
	for _, c := range list {
		for name := range strings.FieldsSeq(strings.ToLower(c.names)) {
			named[name] = c
		}
	}
	return named
}

func init() {
	cmdlets = byName([]*cmdlet{
		{names: "Remove-Item ri rm rmdir rd del erase", positional: "path", switches: "recurse", bash: `rm ${recurse:+-r} -- "$@"`},
		{names: "[IO.File]::Delete() [IO.Directory]::Delete()", positional: "literalpath recurse", bash: `rm ${recurse:+-r} -- "$@"`},
		{names: ".Delete()", positional: "recurse", bash: `rm ${recurse:+-r} -- "$@"`},
		{names: "Copy-Item cpi cp copy", positional: "path destination=.", switches: "recurse",
			bash: `cp ${recurse:+-r} -- "$@" "$destination"`},
		{names: "[IO.File]::Copy()", positional: "literalpath destination force", bash: `cp ${force:--n} -- "$@" "$destination"`},
		{names: "Move-Item mi mv move", positional: "path destination=.", bash: `mv ${force:--n} -- "$@" "$destination"`},
		{names: "[IO.File]::Move() [IO.Directory]::Move()", positional: "literalpath destination force",
			bash: `mv ${force:--n} -- "$@" "$destination"`},
		{names: "Rename-Item rni ren", positional: "path newname", bash: renames},
		{names: "New-Item ni", positional: "path=. value", bash: `kind=${itemtype,,}; for p; do p=$p${name:+/$name}
			if [ "${kind:0:1}" = d ]; then mkdir -- "$p"; elif [ -n "$force" ] || [ ! -e "$p" ]; then cat > "$p"; fi; realpath -- "$p"; done`},
		{names: "mkdir md [IO.Directory]::CreateDirectory()", positional: "path", bash: `mkdir -- "$@"; realpath -- "$1"`},
		{names: "Set-Content", positional: "path value", bash: overwrites},
		{names: "Out-File Export-Csv epcsv Export-Clixml", positional: "path encoding", switches: "append noclobber", bash: overwrites},
		{names: "[IO.File]::WriteAllText() [IO.File]::WriteAllLines() [IO.File]::WriteAllBytes()", positional: "literalpath value encoding",
			bash: overwrites},
		{names: "Add-Content ac [IO.File]::AppendAllText()", positional: "path value", bash: `for p; do cat >> "$p"; done`},
		{names: "Clear-Content clc", positional: "path", bash: `truncate -s 0 -- "$@"`},
		{names: "Tee-Object tee", positional: "path", switches: "append", bash: `if [ -n "$1" ]; then tee $append -- "$@"; else cat; fi`},
		{names: "Get-Content gc cat type Import-Csv ipcsv Format-Hex fhx", positional: "path", bash: `cat -- "$@"`},
		{names: "[IO.File]::ReadAllText() [IO.File]::ReadAllLines() [IO.File]::ReadAllBytes() [IO.File]::ReadLines()",
			positional: "literalpath encoding", bash: `cat -- "$@"`},
		{names: "Select-String sls", positional: "pattern path", switches: "simplematch casesensitive notmatch quiet",
			bash: `grep -E ${casesensitive:--i} ${simplematch:+-F} ${notmatch:+-v} $quiet -e "${pattern//$'\n'/|}" "$@"`},
		{names: "Compress-Archive", positional: "path destinationpath", bash: `zip "$destinationpath" "$@"`},
		{names: "Expand-Archive", positional: "path destinationpath=.", bash: `unzip "$1" -d "$destinationpath"`},
		{names: "Invoke-WebRequest iwr Invoke-RestMethod irm", positional: "uri",
			bash: `curl ${outfile:+-o$outfile} ${infile:+-T$infile} "$uri"`},
		{names: "Set-Location sl cd chdir", positional: "path=~", bash: `cd "$1"`},
		{names: "Push-Location pushd", positional: "path=.", bash: `pushd "$1"`},
		{names: "Pop-Location popd", bash: "popd"},
		{names: "Get-Location gl pwd", bash: "pwd"},
		{names: "New-TemporaryFile [IO.Path]::GetTempFileName()", bash: "mktemp"},
		{names: "[IO.Path]::GetTempPath()", bash: `echo "$TMPDIR/"`},
		{names: "New-Guid Get-Random [Guid]::NewGuid() [IO.Path]::GetRandomFileName()", bash: "echo $RANDOM"},

		{names: "Get-ChildItem gci ls dir", positional: "path=. filter", switches: "recurse file directory name hidden",
			act: (*shell).childItems},
		{names: "Get-Item gi Resolve-Path rvpa Convert-Path [IO.Path]::GetFullPath()", positional: "path", act: (*shell).items},
		{names: "Test-Path [IO.File]::Exists() [IO.Directory]::Exists()", positional: "path pathtype", act: (*shell).testPath},
		{names: "Join-Path [IO.Path]::Combine()", positional: "path childpath", act: func(s *shell, b binding) {
			s.printValues(strings.Join(append(b["path"], b["childpath"]...), "/"))
		}},
		{names: "Split-Path", positional: "path", switches: "parent leaf", act: func(s *shell, b binding) {
			s.printProperty(s.paths(b), map[bool]string{true: ".name", false: ".parent"}[b.has("leaf")])
		}},
		{names: "Write-Output echo write", positional: "value", act: func(s *shell, _ binding) { s.print(s.stdin) }},
		{names: "Select-Object select Sort-Object sort Get-Unique Out-String .Trim() .ToString()", positional: "property", switches: "unique",
			act: func(s *shell, b binding) {
				if b.has("expandproperty") {
					s.printProperty(Lines(s.stdin.Text), "."+b.text("expandproperty"))
				} else {
					s.print(s.stdin)
				}
			}},
		{names: "Set-Variable set sv New-Variable nv Clear-Variable clv Remove-Variable rv", positional: "name value",
			act: func(s *shell, b binding) {
				for _, name := range b["name"] {
					s.set("$"+strings.ToLower(name), Unknown)
				}
			}},
		{names: "Invoke-Expression iex", positional: "command", act: func(s *shell, b binding) {
			s.scriptIn(PowerShell, b.or("command", s.stdin.Text))
		}},
		{names: "Start-Process saps start", positional: "path argumentlist", switches: "nonewwindow", act: func(s *shell, b binding) {
			child := s.fork()
			child.dir = s.within(b.or("workingdirectory", "."))
			child.scriptIn(Cmd, `"`+b.text("path")+`" `+strings.Join(b["argumentlist"], " "))
		}},
	})

	// Here a switch such as /s is the variable s, and a pattern is expanded unless positional is "literalpath".
	cmdCommands = byName([]*cmdlet{
		{names: "del erase", positional: "literalpath", bash: `for p; do
			if [ -z "$s" ]; then rm -- $p; else find "$(dirname -- "$p")" -type f -iname "${p##*/}" -delete; fi
			if [ -d "$p" ]; then if [ -z "$s" ]; then rm -- "$p"/*; else find "$p" -type f -delete; fi; fi; done`},
		{names: "rd rmdir", bash: `if [ -n "$s" ]; then rm -r -- "$@"; else rmdir -- "$@"; fi`},
		{names: "copy", bash: `cp -- "$@"`},
		{names: "move", bash: `mv -- "$@"`},
		{names: "ren rename", bash: "newname=$2; " + renames},
		{names: "md mkdir", bash: `mkdir -- "$@"`},
		{names: "type more", bash: `cat -- "$@"`},
		{names: "cd chdir", bash: `cd "$1"`},
		{names: "pushd", bash: `pushd "$1"`},
		{names: "popd", bash: "popd"},
		{names: "dir", bash: `ls ${s:+-R} "$@"`},
		{names: "echo", positional: "literalpath", bash: `echo "$@"`},
		{names: "rem cls title ver setlocal endlocal goto pause set", bash: ":"},
		{names: "exit", act: func(s *shell, _ binding) { s.left = true }},
		{names: "for", act: func(s *shell, b binding) { s.printValues(b["path"]...) }},
		{names: "for/r", positional: "literalpath", bash: `top=$1; shift; for p; do find "$top" -iname "$p"; done`},
		// These are programs, which PowerShell starts too.
		{names: "xcopy", bash: `if [ -d "$1" ]; then rsync -r ${l:+-n} -- "$1/" "$2"; else cp -- "$@"; fi`},
		{names: "robocopy", positional: "literalpath", bash: `options=(-r ${l:+-n} ${mir:+--delete} ${purge:+--delete})
			if [ -n "$xd$xf" ]; then for p; do options+=("--exclude=$p"); done; elif [ -n "$3" ]; then return; fi
			rsync "${options[@]}" -- "$1/" "$2"`},
		{names: "findstr", positional: "literalpath", bash: `if [ -z "$c" ]; then c=${1// /|}; shift; fi
			if [ -n "$s" ]; then grep -rE ${i:+-i} ${m:+-l} -e "$c" "--include=${1##*/}" "$(dirname -- "$1")"
			elif [ -z "$1" ]; then grep -E ${i:+-i} ${v:+-v} -e "$c"; else for p; do grep -E ${i:+-i} ${m:+-l} -e "$c" $p; done; fi`},
		{names: "where", bash: `which "$@"`},
	})
}

package shell

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"squiggle/internal/testenv"
)

func TestWhichWindowsLinesWriteNothing(t *testing.T) {
	for text, want := range map[string]bool{
		`Get-ChildItem -Recurse *.go | Select-String TODO | Select-Object -First 5`:        true,
		`(Get-Content a.go -Raw).Split("x")[3..9] | % { $_.Trim() } | Measure-Object`:      true,
		`if (Test-Path a) { git status 2>&1 | Out-Null } else { Write-Host none }; ls -la`: true,
		`cd src; Get-Date > $null; cmd /c "dir /b & type a.txt 2>nul"; pwsh -c 'gc a'`:     true,
		`Remove-Item a -WhatIf`:      true,
		`gc a | Set-Content b`:       false,
		`gc a > b`:                   false,
		`gci | Tee-Object b`:         false,
		`gci | % { $_.MoveTo('b') }`: false,
		`gci | % Delete`:             false,
		`gci | rm`:                   false,
		`New-Item a`:                 false,
		`$doc.Save('a.xml')`:         false,
		`Update-Thing`:               false,
		`& $program`:                 false,
		`.\cat.exe a`:                false,
		`pwsh -File a.ps1`:           false,
		`cmd /c a.bat`:               false,
		`Get-Date "$(ni a)"`:         false,
		`gc a }`:                     false,
	} {
		if got := ReadIn(PowerShell, text).ReadOnly(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// A reading is whether a text is valid, and its commands, each as its name, its number of arguments, and the values of those
// that are plain text. A computed name or value is "?". Commands in classes and attributes are left out.
type reading struct {
	Valid    bool
	Commands []string
}

// askPowerShell only parses the texts on its input.
const askPowerShell = `using namespace System.Management.Automation.Language
$readings = foreach ($text in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
	$errors = $null
	$tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
	$commands = foreach ($c in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
		for ($up = $c; $up -and $up -isnot [TypeDefinitionAst] -and $up -isnot [AttributeAst]) { $up = $up.Parent }
		if ($up) { continue }
		$words = foreach ($e in $c.CommandElements) {
			if ($e -is [StringConstantExpressionAst]) { $e.Value -replace '[\x00-\x1f]' }
			elseif ($e -is [ConstantExpressionAst] -or $e -is [CommandParameterAst] -and !$e.Argument) { $e.Extent.Text }
			else { '?' }
		}
		$words -join '|'
	}
	@{ Valid = !$errors; Commands = @($commands) }
}
ConvertTo-Json @($readings) -Depth 3 -EscapeHandling EscapeNonAscii`

func powerShellReadings(t *testing.T, texts []string) (readings []reading) {
	input, _ := json.Marshal(texts)
	home := testenv.Project(t, map[string]string{"ask.ps1": askPowerShell})
	cmd := exec.Command(testenv.Tool(t, "pwsh"), "-NoProfile", "-NonInteractive", "-File", filepath.Join(home, "ask.ps1"))
	cmd.Env = append(os.Environ(), "HOME="+home, "LANG=C.UTF-8", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &readings) != nil || len(readings) != len(texts) {
		t.Fatalf("%v: %.500s", err, out)
	}
	return readings
}

func ownReading(text string) reading {
	p := parseWindows(PowerShell, text)
	r := reading{Valid: p.err == nil}
	for node := range syntax.Preorder(&syntax.File{Stmts: p.stmts}) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || call.Args[0].Lit() != "" || strings.HasSuffix(plainValue(call.Args[0]), "()") { // an operator or a method
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, plainValue(word))
		}
		r.Commands = append(r.Commands, strings.Join(words, "|"))
	}
	return r
}

func plainValue(word *syntax.Word) (text string) {
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.Lit:
			text += part.Value
		default:
			return "?"
		}
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < ' ' }), "")
}

// differences lists the commands that only one reading has. Where PowerShell's has a computed word, ours may know it.
func differences(ours, theirs reading) (list []string) {
	left := slices.Clone(ours.Commands)
	slices.SortStableFunc(theirs.Commands, func(a, b string) int { return strings.Count(a, "?") - strings.Count(b, "?") })
	for _, want := range theirs.Commands {
		i := slices.Index(left, powerShellText.Replace(want))
		if i < 0 {
			i = slices.IndexFunc(left, func(got string) bool {
				return slices.EqualFunc(strings.Split(got, "|"), strings.Split(want, "|"), func(a, b string) bool { return a == b || b == "?" })
			})
		}
		if i < 0 {
			list = append(list, "missed "+strconv.Quote(want))
		} else {
			left = slices.Delete(left, i, i+1)
		}
	}
	for _, got := range left {
		list = append(list, "extra "+strconv.Quote(got))
	}
	return list
}

func TestReadingAgreesWithPowerShell(t *testing.T) {
	data, err := os.ReadFile("testdata/powershell.txt")
	if err != nil {
		t.Fatal(err)
	}
	texts := strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n\n")
	for _, text := range texts {
		texts = append(texts, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	for i, theirs := range powerShellReadings(t, texts) {
		ours := ownReading(texts[i])
		if wrong := differences(ours, theirs); ours.Valid != theirs.Valid || theirs.Valid && wrong != nil {
			t.Errorf("%s\nvalid: %v, and to PowerShell %v; %s", texts[i], ours.Valid, theirs.Valid, wrong)
		}
	}
}

// TestRealScriptsAgreeWithPowerShell reads each script under $SQUIGGLE_PROJECTS.
func TestRealScriptsAgreeWithPowerShell(t *testing.T) {
	testenv.Long(t)
	var names, texts []string
	_ = filepath.WalkDir(os.Getenv("SQUIGGLE_PROJECTS"), func(path string, _ fs.DirEntry, _ error) error {
		if Among(filepath.Ext(path), ".ps1 .psm1") {
			data, _ := os.ReadFile(path)
			names, texts = append(names, path), append(texts, strings.TrimPrefix(string(data), "\ufeff"))
		}
		return nil
	})
	if len(texts) == 0 {
		t.Skip("set SQUIGGLE_PROJECTS to a folder of clones")
	}
	var valid, commands, differing int
	for i, theirs := range powerShellReadings(t, texts) {
		if !theirs.Valid {
			continue
		}
		valid, commands = valid+1, commands+len(theirs.Commands)
		if wrong := differences(ownReading(texts[i]), theirs); wrong != nil {
			differing++
			t.Logf("%s: %v %.300s", names[i], parseWindows(PowerShell, texts[i]).err, strings.Join(wrong, ", "))
		}
	}
	if t.Logf("%d of %d valid scripts, with %d commands, are read differently", differing, valid, commands); differing*20 > valid {
		t.Error("want at most 5%")
	}
}

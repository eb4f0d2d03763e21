// Package skills holds the skills that squiggle gives to hosts.
package skills

import "embed"

// FS has one file for each skill, at NAME/SKILL.md.
//
//go:embed */SKILL.md
var FS embed.FS

package e2e

import (
	"path/filepath"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

func TestAnAgentMayClearAwayHoweverManyFilesItMade(t *testing.T) {
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.shell("mkdir gen; for i in $(seq 1200); do echo $i > gen/$i.txt; done")
		w.shell("echo scratch > try.txt")
		w.verdict("rm try.txt").silent()
		w.verdict("rm -r gen").silent()
		w.event("UserPromptSubmit") // which ends the calls that were only proposed
		w.person("echo note >> gen/999.txt")
		w.verdict("rm -r gen").says("ask: ", "1 untracked file: gen/999.txt")
	})
}

func TestAnIgnoredSecretIsItsMakersUntilSomeoneFillsItIn(t *testing.T) {
	bothWays(t, with(shop, ".gitignore", ".env*\n!.env.example\n", ".env.example", "WORD=\n"), func(t *testing.T, w *world) {
		w.shell("cp .env.example .env")
		w.verdict("rm .env").silent()
		w.verdict("echo WORD=test > .env").silent()
		w.as("b", "").verdict("rm .env").says("ask: ")

		w.event("UserPromptSubmit") // which ends the calls that were only proposed
		w.person("echo WORD=dummy > .env")
		w.verdict("rm .env").says("ask: ", ".env")
		w.shell("echo MORE=1 >> .env")
		w.verdict("rm .env").says("ask: ", ".env")
		w.shell("cp .env .env.bak && cp .env.example .env")
		w.verdict("rm .env.bak").says("ask: ", ".env.bak")

		end := w.begin(fakehost.NewCall("Write", args{"file_path": filepath.Join(w.root, "api/.env"), "content": "A=b\n"}))
		testenv.Write(t, w.root, map[string]string{"api/.env": "A=b\n"})
		end()
		w.verdict("rm api/.env").silent()
	})
}

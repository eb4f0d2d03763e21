package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"squiggle/internal/testenv"
)

const generate = "mkdir -p gen; cp schema.txt gen/gen.go"

func generatedWorld(t *testing.T) *world {
	w := newWorld(t, map[string]string{
		".gitignore": "gen\n", "go.mod": "module shop\n\ngo 1.22\n", "schema.txt": "package gen\n\nfunc Name() {}\n",
		"a.go": "package shop\n\nimport \"shop/gen\"\n\nfunc F() { gen.Name() }\n",
	})
	w.person(generate)
	w.as("earlier", "").edit("a.go", "F()", "G()").silent() // which has the folder followed
	return w
}

func TestAGeneratorsRunIsAChange(t *testing.T) {
	t.Run("after the agent's edit", func(t *testing.T) {
		w := generatedWorld(t)
		w.edit("schema.txt", "Name() {}", "Title() { absent() }")
		w.shell(generate).says("a.go:5", "1 new error", "!may not be yours")
		w.stopAs(true).says("1 error", "a.go:5")
	})
	t.Run("after someone else's", func(t *testing.T) {
		w := generatedWorld(t)
		w.person("sed -i.bak s/Name/Title/ schema.txt")
		w.shell(generate).says("a.go:5", "may not be yours")
		w.stopAs(false)
	})
	t.Run("by a watcher", func(t *testing.T) {
		w := generatedWorld(t)
		w.edit("schema.txt", "Name", "Title")
		w.person(generate)
		w.touch().says("a.go:5", "may not be yours")
	})
}

// scriptWorld has TypeScript, and a command that installs a version of a package whose function takes some type.
func scriptWorld(t *testing.T, source string) (w *world, install func(version, parameter string) string) {
	w = newWorld(t, map[string]string{
		".gitignore": "node_modules\n", "package.json": `{"dependencies": {"pad": "1"}}`, "a.ts": source,
		"tsconfig.json": `{"compilerOptions": {"strict": true, "lib": ["es5"], "types": [], "module": "preserve"}}`,
	})
	testenv.Tool(t, "node")
	w.must(os.Mkdir(filepath.Join(w.root, "node_modules"), 0o755))
	testenv.Symlink(t, testenv.Installed(t, "typescript5/node_modules/typescript"), filepath.Join(w.root, "node_modules", "typescript"))
	return w, func(version, parameter string) string {
		return `mkdir -p node_modules/pad; cd node_modules; echo ` + version + parameter + ` > .package-lock.json; ` +
			`echo '{"version": "` + version + `.0.0"}' > pad/package.json; echo 'export function pad(n: ` + parameter + `): void' > pad/index.d.ts`
	}
}

func TestAnInstallBringsOutTheAgentsError(t *testing.T) {
	w, install := scriptWorld(t, "export const old: number = '';\n")
	w.edit("a.ts", "export", "import { pad } from 'pad';\npad('');\nexport").says("a.ts:1", "!a.ts:2")
	w.shell(install("1", "number")).says("a.ts:2", "1 fixed", "!a.ts:3")
	w.stopAs(true).says("1 error", "a.ts:2")
}

func TestAGeneratorsFirstRunBringsOutTheAgentsError(t *testing.T) {
	w, _ := scriptWorld(t, "interface Routes { home: 1 }\n")
	w.person(`echo .kit >> .gitignore; sed -i.bak 's/^{/{"include": [".kit\/types", "*.ts"], /' tsconfig.json; rm tsconfig.json.bak`)
	w.edit("a.ts", "}\n", "}\nconst routes: Routes = { home: 1 };\n").silent()
	w.shell("mkdir -p .kit/types; echo 'interface Routes { about: 1 }' > .kit/types/routes.d.ts; echo 'export {}' > env.d.ts").says("a.ts:2")
	w.stopAs(true).says("1 error", "a.ts:2")
}

func TestCheckDoubtsTheErrorsOfAGeneratorsUnseenRun(t *testing.T) {
	w, _ := scriptWorld(t, "export const port: number = config.port;\n")
	w.person(`echo .nuxt >> .gitignore; sed -i.bak 's/^{/{"include": [".nuxt\/types", "*.ts"], /' tsconfig.json; rm tsconfig.json.bak; ` +
		`echo 'export default { port: 1 }' > nuxt.config.ts; git add -A; git commit -qm nuxt`)
	w.person(`echo 'export default {}' > nuxt.config.ts; mkdir -p .nuxt/types; echo 'declare const config: {}' > .nuxt/types/config.d.ts`)
	w.squiggle(1, "check").says("a.ts:1", "may be old")
}

func TestAnUpgradeBreaksACaller(t *testing.T) {
	w, install := scriptWorld(t, "import { pad } from 'pad';\npad(1);\nexport const old: number = '';\n")
	w.person(install("1", "number"))
	w.edit("a.ts", "(1)", "(2)").silent()
	w.shell(`sed -i.bak 's/"1"/"2"/' package.json; rm package.json.bak; `+install("2", "string")).says("a.ts:2", "!a.ts:3", "!may be old")
	w.stopAs(true).says("1 error", "a.ts:2")
}

func TestAnUpgradeByWayOfACleanInstall(t *testing.T) {
	w, install := scriptWorld(t, "import { pad } from 'pad';\npad(1);\n")
	w.person(install("1", "number"))
	w.edit("a.ts", "(1)", "(2)").silent()
	w.shell(`sed -i.bak 's/"1"/"2"/' package.json; rm package.json.bak`).says("another version of pad")
	w.shell("rm -r node_modules/pad")
	w.shell(install("2", "string") + "; echo {} > ../package-lock.json")
	w.stopAs(true).says("a.ts:2")
}

func TestAnUpgradeThatWasMadeBefore(t *testing.T) {
	w, install := scriptWorld(t, "import { pad } from 'pad';\npad(1);\n")
	w.person(install("1", "number"))
	w.edit("a.ts", "(1)", "(2)").silent()
	for _, session := range []string{"first", "second"} {
		w.as(session, "").shell(`sed -i.bak 's/"1"/"2"/' package.json; rm package.json.bak; `+install("2", "string")).says("a.ts:2", "!may be old")
		w.person("git checkout package.json; " + install("1", "number"))
		w.as(session+" reader", "").create("b"+session+".ts", "export {}")
	}
}

func TestAnInstallThatChangesNoFileIsCheckedAtTheStop(t *testing.T) {
	w, install := scriptWorld(t, "import { pad } from 'pad';\npad(1);\n")
	w.person(install("1", "number"))
	w.edit("a.ts", "(1)", "(2)").silent()
	w.edit("package.json", `"1"`, `"2"`).says("another version of pad")
	w.shell(install("2", "string"))
	w.stopAs(true).says("a.ts:2", "!another version")
}

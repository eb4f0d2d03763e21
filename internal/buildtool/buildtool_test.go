package buildtool

import (
	"path/filepath"
	"runtime"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func treeOf(t *testing.T, files map[string]string) lint.Tree {
	ws, err := workspace.Open(testenv.Project(t, files), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ws.Close() })
	tree, _ := ws.Sync()
	return tree
}

func TestJavaBuild(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"m/pom.xml": "<module>\r\n libs </module>", "m/libs/pom.xml": "<module>deep/a/pom.xml</module>", "m/libs/deep/a/pom.xml": "",
		"m/example/pom.xml": "", "g/settings.gradle.kts": "", "g/app/build.gradle.kts": "", "alone/build.gradle": "",
	})
	for folder, want := range map[string]string{
		"m/libs/deep/a/src": "mvn m", "m/example/src": "mvn m/example", "g/app/src": "gradle g", "g/bare/src": "gradle g",
		"alone": "gradle alone", "scripts": " .",
	} {
		if tool, root := JavaBuild(tree, folder); tool+" "+root != want {
			t.Errorf("%s: got %s in %s, want %s", folder, tool, root, want)
		}
	}
}

func TestFindTakesWhatAWrapperHasDownloaded(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://example.com/gradle-8.5-all.zip\r\n",
		".mvn/wrapper/maven-wrapper.properties":    "distributionUrl=https://example.com/3.9.6/apache-maven-3.9.6-bin.zip\n",
	})
	programs := map[string]string{
		Gradle: ".gradle/wrapper/dists/gradle-8.5-all/x1/gradle-8.5/bin/gradle", Maven: ".m2/wrapper/dists/apache-maven-3.9.6/x2/bin/mvn",
	}
	home := testenv.Project(t, map[string]string{
		programs[Gradle] + ".txt": "", programs[Maven] + ".txt": "", "jars/a": "",
		".m2/settings.xml": "<!-- <localRepository>/no</localRepository> --><localRepository>${user.home}/jars</localRepository>",
	})
	site := lint.Site{Present: func() lint.Tree { return tree }, Env: []string{"HOME=" + home}}
	for name, program := range programs {
		if runtime.GOOS == "windows" {
			program += map[string]string{Gradle: ".bat", Maven: ".cmd"}[name]
		}
		if _, err := Find(site, tree, name, "."); err == nil {
			t.Errorf("%s was found before it was there", name)
		}
		if err := testenv.WriteFile(filepath.Join(home, program), "", 0o755); err != nil {
			t.Fatal(err)
		}
		tool, err := Find(site, tree, name, ".")
		if err != nil || tool.Argv[0] != filepath.Join(home, program) || name == Maven && tool.Store != home+"/jars" {
			t.Errorf("%s: got %+v, %v", name, tool, err)
		}
	}
}

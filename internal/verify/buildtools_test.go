package verify

import (
	"slices"
	"strings"
	"testing"

	"squiggle/internal/sandbox"
	"squiggle/internal/testenv"
)

// atHome has a project's programs run with another home folder.
func (p *project) atHome(home string) *project {
	p.site.Env = append(slices.Clip(p.site.Env), "HOME="+home)
	p.site.Launch = sandbox.Launcher{Env: p.site.Env, Root: p.root, Cache: p.site.Cache}.Launch
	p.runner = NewRunner(p.site)
	return p
}

const (
	javaFee     = "core/src/main/java/Fee.java"
	javaFeeText = "public class Fee { public static int of(int days) { return days * 2; } }"
)

// javaModules have an old failure in the module that is built first.
func javaModules(builds files) files {
	builds[javaFee] = javaFeeText
	builds["core/src/test/java/FeeTest.java"] = "public class FeeTest { @org.junit.Test public void red() { org.junit.Assert.fail(); } }"
	builds["app/src/test/java/PayTest.java"] = "public class PayTest {\n@org.junit.Test public void pays() {\n" +
		"org.junit.Assert.assertEquals(4, Fee.of(2));\n}\n}"
	return builds
}

func mavenModule(name, dependencies string) string {
	return `<project><modelVersion>4.0.0</modelVersion><parent><groupId>x</groupId><artifactId>all</artifactId><version>1</version></parent>
<artifactId>` + name + `</artifactId><dependencies>` + dependencies + `</dependencies></project>`
}

func TestMaven(t *testing.T) {
	testenv.Tool(t, "mvn")
	p := open(t, javaModules(files{
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>all</artifactId><version>1</version>
<packaging>pom</packaging><modules><module>core</module><module>app</module><module>apart</module></modules>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin></plugins></build></project>`,
		"core/pom.xml":  mavenModule("core", ""),
		"app/pom.xml":   mavenModule("app", "<dependency><groupId>x</groupId><artifactId>core</artifactId><version>1</version></dependency>"),
		"apart/pom.xml": mavenModule("apart", ""), "apart/src/test/java/ApartTest.java": "class ApartTest { @Test unfinished }",
	})).atHome(testenv.MavenHome(t))
	p.write(files{javaFee: strings.Replace(javaFeeText, "2", "3", 1)})
	commands := Affected(t.Context(), p.site, []string{javaFee})
	if len(commands) != 1 || !slices.Equal(commands[0].Targets, []string{"./app", "./core"}) {
		t.Fatalf("got %v", commands)
	}
	testenv.Long(t)
	expect(t, p.do(commands[0]), "new app/src/test/java/PayTest.java:3 pays: expected:<4> but was:<6>", "old red")
}

func TestGradle(t *testing.T) {
	testenv.Long(t)
	testenv.Tool(t, "gradle")
	p := open(t, javaModules(files{".gitignore": "build\n.gradle\n", "settings.gradle": "include 'core', 'app'", "build.gradle": `
subprojects {
  apply plugin: 'java'
  repositories { mavenLocal() }
  dependencies { testImplementation 'junit:junit:4.x' }
}
project(':app') { dependencies { implementation project(':core') } }`})).atHome(testenv.MavenHome(t))
	p.write(files{javaFee: strings.Replace(javaFeeText, "2", "3", 1)})
	command := Affected(t.Context(), p.site, []string{javaFee})[0]
	command.Timeout = MaxTime
	expect(t, p.do(command), "new app/src/test/java/PayTest.java:3 pays: java.lang.AssertionError: expected:<4> but was:<6>", "old red")
}

// testAdapter stands in for a package such as xUnit. It has the SDK's own VSTest run each method of the class Tests.
const testAdapter = `using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
[ExtensionUri("executor://own")] public class Executor : ITestExecutor {
  public void Cancel() { }
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) { }
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    foreach (var method in typeof(Tests).GetMethods().Where(m => m.IsStatic)) {
      var result = new TestResult(new TestCase("Tests." + method.Name, new("executor://own"), sources.First())) { Duration = new(50000) };
      try { method.Invoke(null, null); result.Outcome = TestOutcome.Passed; } catch (Exception e) {
        (result.Outcome, result.ErrorMessage, result.ErrorStackTrace) = (TestOutcome.Failed, e.InnerException.Message, e.InnerException.StackTrace);
      }
      handle.RecordResult(result);
    }
  }
}
[FileExtension(".dll"), DefaultExecutorUri("executor://own")] public class Discoverer : ITestDiscoverer {
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context,
    Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging.IMessageLogger log, ITestCaseDiscoverySink sink) { }
}`

func TestDotnet(t *testing.T) {
	testenv.Tool(t, "dotnet")
	const start = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>`
	const fee = "public class Fee { public static int Of(int days) => days * 2; }"
	p := open(t, files{
		".gitignore": "bin\nobj\n", "core/Core.csproj": start + "</PropertyGroup></Project>", "core/Fee.cs": fee, "tests/Adapter.cs": testAdapter,
		"tests/Own.TestAdapter.csproj": start + `<IsTestProject>true</IsTestProject><ImplicitUsings>true</ImplicitUsings>
<GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
<ItemGroup><ProjectReference Include="..\core\Core.csproj" />
<Reference Include="$(MSBuildExtensionsPath)*TestPlatform*.dll;$(MSBuildExtensionsPath)testhost.dll" /></ItemGroup></Project>`,
		"tests/Tests.cs": "public class Tests {\npublic static void Pays() { if (Fee.Of(2) != 4) throw new(\"not 4\"); }\n" +
			"public static void Red() => throw new(\"red\");\npublic static void Green() { }\n}",
	}).atHome(t.TempDir())
	p.write(files{"core/Fee.cs": strings.Replace(fee, "2", "3", 1)})
	commands := Affected(t.Context(), p.site, []string{"core/Fee.cs"})
	if len(commands) != 1 || commands[0].Dir != "tests" || Affected(t.Context(), p.site, []string{"core/README.md"}) != nil {
		t.Fatalf("got %v", commands)
	}
	testenv.Long(t)
	expect(t, p.do(commands[0]), "new tests/Tests.cs:2 Tests.Pays: not 4", "old Tests.Red")
}

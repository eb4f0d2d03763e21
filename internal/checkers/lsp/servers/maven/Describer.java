import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.*;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.DependencyRequest;

/** A Maven extension that describes each module as Project.java reads it, and ends Maven. It needs no plugin to be downloaded. */
public final class Describer extends AbstractMavenLifecycleParticipant {
  private static final String GENERATOR = "generate.*|antlr4?|xjc|schema|wsimport|wsdl2java|javacc|filter-sources";

  private ProjectDependenciesResolver resolver;
  private RepositorySystem repositories;
  private final PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
  private final Map<String, MavenProject> modules = new HashMap<>();
  private MavenSession session;

  @Override
  public void afterProjectsRead(MavenSession session) {
    this.session = session;
    for (MavenProject module : session.getProjects()) modules.put(module.getGroupId() + "+" + module.getArtifactId(), module);
    for (MavenProject module : session.getProjects()) {
      describe(module, false);
      describe(module, true);
    }
    Runtime.getRuntime().halt(0);
  }

  private void say(String key, Object value) {
    out.println("squiggle\t" + key + "\t" + value.toString().replaceAll("\\R", " "));
  }

  private void describe(MavenProject module, boolean tests) {
    String name = module.getGroupId() + "+" + module.getArtifactId();
    say("unit", name);
    say("output", tests ? name + "+tests" : name);
    if (tests) say("class", name);
    Xpp3Dom compiler = new Xpp3Dom("configuration");
    for (Plugin plugin : module.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        Xpp3Dom settings = execution.getConfiguration() == null ? new Xpp3Dom("") : (Xpp3Dom) execution.getConfiguration();
        boolean compiles = execution.getId().equals(tests ? "default-testCompile" : "default-compile");
        if (compiles && plugin.getArtifactId().equals("maven-compiler-plugin")) compiler = settings;
        if (!execution.getGoals().contains(tests ? "add-test-source" : "add-source")) continue;
        for (Xpp3Dom root : children(settings, "sources")) say("source", module.getBasedir().toPath().resolve(root.getValue()));
      }
    }
    sources(module, tests);
    options(module, compiler, tests);
    Xpp3Dom[] processors = children(compiler, "annotationProcessorPaths");
    dependencies(module, tests, processors.length == 0);
    for (Xpp3Dom processor : processors) processor(module, processor);
  }

  private void sources(MavenProject module, boolean tests) {
    for (String root : tests ? module.getTestCompileSourceRoots() : module.getCompileSourceRoots()) {
      say("source", root);
      say("source", new File(root).toPath().resolveSibling("kotlin"));
    }
    File generated = new File(module.getBuild().getDirectory(), tests ? "generated-test-sources" : "generated-sources");
    boolean generates = module.getBuildPlugins().stream().anyMatch(plugin -> plugin.getArtifactId().contains("protobuf")
        || plugin.getExecutions().stream().flatMap(execution -> execution.getGoals().stream()).anyMatch(goal -> goal.matches(GENERATOR)));
    say(generates && !tests ? "generated" : "source", generated);
    say("exclude", generated.getName() + "/{test-,}annotations/**"); // The processors will run again.
  }

  private void options(MavenProject module, Xpp3Dom compiler, boolean tests) {
    for (String level : tests ? List.of("testRelease", "release", "testSource", "source") : List.of("release", "source")) {
      if (setting(module, compiler, level).isEmpty()) continue;
      say("option", level.endsWith("elease") ? "--release" : "-source");
      say("option", setting(module, compiler, level));
      break;
    }
    Map.of("enablePreview", "--enable-preview", "parameters", "-parameters", "failOnWarning", "-Werror").forEach((flag, option) -> {
      if (setting(module, compiler, flag).equals("true")) say("option", option);
    });
    say("option", "-proc:" + setting(module, compiler, "proc"));
    say("option", setting(module, compiler, "compilerArgument"));
    for (Xpp3Dom argument : children(compiler, "compilerArgs")) say("option", "" + argument.getValue());
    for (Xpp3Dom glob : children(compiler, tests ? "testExcludes" : "excludes")) say("exclude", "" + glob.getValue());
  }

  private static Xpp3Dom[] children(Xpp3Dom parent, String name) {
    return parent.getChild(name) == null ? new Xpp3Dom[0] : parent.getChild(name).getChildren();
  }

  private static String value(Xpp3Dom parent, String name, String otherwise) {
    return parent.getChild(name) == null || parent.getChild(name).getValue() == null ? otherwise : parent.getChild(name).getValue();
  }

  private static String setting(MavenProject module, Xpp3Dom compiler, String name) {
    return value(compiler, name, module.getProperties().getProperty("maven.compiler." + name, ""));
  }

  private static String key(Artifact artifact) {
    return artifact.getGroupId() + "+" + artifact.getArtifactId();
  }

  private void dependencies(MavenProject module, boolean tests, boolean process) {
    DependencyResolutionResult result;
    try {
      result = resolver.resolve(new DefaultDependencyResolutionRequest(module, session.getRepositorySession())
          .setResolutionFilter((node, parents) -> node.getArtifact() == null || !modules.containsKey(key(node.getArtifact()))));
    } catch (DependencyResolutionException e) {
      result = e.getResult();
      if (!result.getCollectionErrors().isEmpty()) say("doubt", e.getMessage());
    }
    if (result.getDependencyGraph() == null) return;
    for (Deque<DependencyNode> left = new ArrayDeque<>(result.getDependencyGraph().getChildren()); !left.isEmpty(); ) {
      DependencyNode node = left.pop();
      left.addAll(node.getChildren());
      Artifact artifact = node.getArtifact();
      if (!artifact.getExtension().equals("jar") || !tests && node.getDependency().getScope().matches("test|runtime")) continue;
      if (modules.containsKey(key(artifact))) {
        say("class", key(artifact) + (artifact.getClassifier().equals("tests") ? "+tests" : ""));
        String classes = modules.get(key(artifact)).getBuild().getOutputDirectory();
        if (process && new File(classes, "META-INF/services/javax.annotation.processing.Processor").exists()) say("processor", classes);
      } else if (artifact.getFile() == null) {
        say("doubt", artifact + " is not downloaded; run `mvn test-compile`");
      } else {
        say("class", artifact.getFile());
        if (process) say("processor", artifact.getFile());
      }
    }
  }

  private void processor(MavenProject module, Xpp3Dom path) {
    String group = value(path, "groupId", ""), name = value(path, "artifactId", "");
    if (modules.containsKey(group + "+" + name)) {
      say("processor", modules.get(group + "+" + name).getBuild().getOutputDirectory());
      return;
    }
    org.apache.maven.artifact.Artifact managed = module.getManagedVersionMap().get(group + ":" + name + ":jar");
    String version = value(path, "version", managed == null ? "" : managed.getVersion());
    Artifact artifact = new DefaultArtifact(group, name, value(path, "classifier", ""), "jar", version);
    CollectRequest request = new CollectRequest(new Dependency(artifact, "runtime"), module.getRemoteProjectRepositories());
    try {
      repositories.resolveDependencies(session.getRepositorySession(), new DependencyRequest(request, null)).getArtifactResults()
          .forEach(result -> say("processor", result.getArtifact().getFile()));
    } catch (org.eclipse.aether.resolution.DependencyResolutionException e) {
      say("doubt", "the processor " + artifact + " is not downloaded; run `mvn test-compile`");
    }
  }
}

using System.Diagnostics;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Formatting;
using Microsoft.CodeAnalysis.Host.Mef;
using Microsoft.CodeAnalysis.Text;

/// <summary>The projects of a workspace, each loaded when one of its files is first asked about.</summary>
sealed class Build(string dotnet) {
  /// <summary>What MSBuild would hand the compiler for one framework of a project.</summary>
  sealed record Unit(string Project, string[] Outputs, bool Globs, string[] Arguments);

  public string[] Expected = [];
  readonly AdhocWorkspace workspace = new(MefHostServices.Create([typeof(Workspace).Assembly, typeof(CSharpFormattingOptions).Assembly]));
  Solution Solution { get => solution ??= workspace.CurrentSolution; set => solution = value; }
  Solution? solution;
  /// <summary>The texts that stand in for files on disk. An empty one stands for no file.</summary>
  readonly Dictionary<string, string> overlays = [];
  /// <summary>The project files that were asked for, each with why it did not load, or null.</summary>
  readonly Dictionary<string, string?> tried = [];
  readonly Dictionary<string, ProjectId> outputs = [];
  /// <summary>The projects that take in a new file in a folder, for each folder that had a source or a project.</summary>
  readonly Dictionary<string, HashSet<ProjectId>> takers = [];
  readonly HashSet<string> leftOut = [];

  public string Text(string file) => overlays.GetValueOrDefault(file) ?? (File.Exists(file) ? File.ReadAllText(file) : "");

  public async Task Show(string file, string? text) {
    if (text == null) overlays.Remove(file);
    else overlays[file] = text;
    await Reread(file);
  }

  public async Task Reread(string file) {
    if (!file.EndsWith(".cs")) { // Code is generated from it.
      solution = null;
      tried.Clear(); outputs.Clear(); takers.Clear(); leftOut.Clear();
      return;
    }
    var text = Text(file);
    foreach (var id in Solution.GetDocumentIdsWithFilePath(file)) {
      var known = await Solution.GetDocument(id)!.GetTextAsync();
      if (known.ToString() != text) Solution = Solution.WithDocumentText(id, SourceText.From(text));
    }
    if (text == "" || leftOut.Contains(file) || Solution.GetDocumentIdsWithFilePath(file).Any()) return;
    foreach (var project in Folders(file).Where(takers.ContainsKey).Take(1).SelectMany(folder => takers[folder])) {
      Solution = Solution.AddDocument(DocumentId.CreateNewId(project), Path.GetFileName(file), SourceText.From(text), filePath: file);
    }
  }

  static IEnumerable<string> Folders(string file) {
    while (Path.GetDirectoryName(file) is { } folder && folder.StartsWith(Environment.CurrentDirectory)) yield return file = folder;
  }

  static string[] ProjectsOf(string file) => Folders(file).Where(Directory.Exists)
    .Select(folder => Directory.GetFiles(folder, "*.csproj")).FirstOrDefault(list => list.Length > 0) ?? [];

  public async Task<Document[]> Find(string file) {
    if (!ProjectsOf(file).All(tried.ContainsKey)) {
      await Load([.. Expected.Append(file).SelectMany(ProjectsOf).Distinct().Where(project => !tried.ContainsKey(project))]);
      foreach (var shown in overlays.Keys) await Reread(shown);
    }
    return [.. Solution.GetDocumentIdsWithFilePath(file).Select(id => Solution.GetDocument(id)!)];
  }

  public async Task<Document[]> Require(string file) {
    var documents = await Find(file);
    if (ProjectsOf(file).Select(project => tried[project]).FirstOrDefault(failure => failure != null) is { } reason) {
      throw new Unchecked(Unchecked.Unresolved, reason);
    }
    return documents.Length > 0 ? documents : throw new Unchecked(Unchecked.LeftOut, "no .csproj above it compiles it");
  }

  async Task Load(string[] projects) {
    var folder = Directory.CreateTempSubdirectory().FullName + "/";
    File.WriteAllLines(folder + "projects", projects.Select(project => Regex.Replace(project, "[%;$@*?']", m => $"%{(int)m.Value[0]:X2}")));
    var own = Path.Combine(AppContext.BaseDirectory, "describe");
    var start = new ProcessStartInfo(dotnet, ["msbuild", own + ".xml", "-restore", "-t:Describe", "-nologo", "-v:q", "-noAutoResponse"]) {
      RedirectStandardInput = true, RedirectStandardOutput = true,
      Environment = {
        ["SquiggleOutput"] = folder, ["CustomAfterDirectoryBuildProps"] = own + ".props",
        ["CustomAfterMicrosoftCommonTargets"] = own + ".targets", ["CustomAfterMicrosoftCommonCrossTargetingTargets"] = own + ".targets",
      },
    };
    using var msbuild = Process.Start(start)!;
    var log = await msbuild.StandardOutput.ReadToEndAsync();
    var units = Directory.GetFiles(folder, "*.unit").Select(File.ReadAllLines)
      .Select(lines => new Unit(lines[0], [lines[1], lines[2][1..]], lines[3] == "=true", lines[4..])).ToList();
    Directory.Delete(folder, true);
    var errors = Regex.Matches(log, @"(?m)^.*: error (.*?)( \[.*\])?\r?$");
    foreach (var project in projects) {
      var error = errors.FirstOrDefault(m => m.Value.Contains(project));
      var cause = (error ?? errors.FirstOrDefault())?.Groups[1].Value ?? log;
      tried[project] = error == null && units.Any(unit => unit.Project == project) ? null
        : $"{Path.GetFileName(project)} does not load offline, so run `dotnet build`: {cause}";
    }
    foreach (var unit in units) Add(unit, units);
  }

  /// <summary>Adds a unit after those that it refers to, whose sources then take the place of their assemblies.</summary>
  void Add(Unit unit, List<Unit> units) {
    if (outputs.ContainsKey(unit.Outputs[0])) return;
    static string Referenced(string argument) => argument.StartsWith("/reference:") ? argument["/reference:".Length..].Trim('"') : "-";
    var references = unit.Arguments.Select(Referenced).ToHashSet();
    foreach (var other in units.Where(other => other.Outputs.Any(references.Contains))) Add(other, units);
    var folder = Path.GetDirectoryName(unit.Project)!;
    ProjectInfo info;
    try {
      var arguments = unit.Arguments.Where(argument => !outputs.ContainsKey(Referenced(argument)));
      var project = Path.GetFileNameWithoutExtension(unit.Project);
      info = CommandLineProject.CreateProjectInfo(project, LanguageNames.CSharp, arguments, folder, workspace);
    } catch (ArgumentException e) {
      tried[unit.Project] = $"{Path.GetFileName(unit.Project)} needs what is not built, so run `dotnet build`: {e.Message}";
      return;
    }
    var upstream = references.Where(outputs.ContainsKey).Select(path => new ProjectReference(outputs[path]));
    Solution = Solution.AddProject(info.WithProjectReferences(upstream));
    tried.TryAdd(unit.Project, null);
    foreach (var path in unit.Outputs) outputs[path] = info.Id;

    // MSBuild does not say what its globs were, so a new file goes where its neighbours went.
    var sources = info.Documents.Select(document => document.FilePath).ToHashSet();
    foreach (var name in new[] { "", "bin", "obj" }) takers.TryAdd(Path.Combine(folder, name), []);
    if (unit.Globs) takers[folder].Add(info.Id);
    foreach (var file in Directory.EnumerateFiles(folder, "*.cs", new EnumerationOptions { RecurseSubdirectories = true })) {
      takers.TryAdd(Path.GetDirectoryName(file)!, []);
      if (!sources.Contains(file)) leftOut.Add(file);
      else if (unit.Globs) takers[Path.GetDirectoryName(file)!].Add(info.Id);
    }
  }
}

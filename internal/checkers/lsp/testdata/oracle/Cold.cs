// For each line of input, compiles every project afresh and lists the errors. Its argument is the file that record.targets wrote.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

var libraries = new System.Collections.Concurrent.ConcurrentDictionary<string, MetadataReference>();
while (Console.ReadLine() != null) {
  var built = new Dictionary<string, MetadataReference>();
  foreach (var fields in File.ReadLines(args[0]).Select(line => line.Split('\t'))) {
    var command = CSharpCommandLineParser.Default.Parse(fields[1..], fields[0], null);
    var trees = command.SourceFiles.Select(file => file.Path).Where(File.Exists)
      .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), command.ParseOptions, path));
    var references = command.MetadataReferences
      .Select(r => built.GetValueOrDefault(Path.GetFileName(r.Reference)) ?? libraries.GetOrAdd(r.Reference, path => MetadataReference.CreateFromFile(path)));
    var compilation = CSharpCompilation.Create(command.CompilationName, trees, references, command.CompilationOptions);
    built[command.OutputFileName!] = compilation.ToMetadataReference();
    foreach (var d in compilation.GetDiagnostics().Where(d => d.Severity == DiagnosticSeverity.Error && d.Location.IsInSource)) {
      var at = d.Location.GetLineSpan();
      var file = Path.GetRelativePath(".", at.Path);
      Console.WriteLine($"{file}\t{at.StartLinePosition.Line}\t{at.StartLinePosition.Character}\t{d.Id}\t{d.GetMessage()}");
    }
  }
  Console.WriteLine();
}

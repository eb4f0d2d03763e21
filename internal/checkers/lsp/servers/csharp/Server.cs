// A language server on the .NET SDK's own Roslyn, for squiggle alone; compiler.go describes what it adds to the protocol.
// Its argument is the dotnet program.
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Text;

var build = new Build(args[0]);
var input = new BufferedStream(Console.OpenStandardInput());
var output = Console.OpenStandardOutput();
Console.SetOut(Console.Error); // Source generators print.
while (ReadLine() is { Length: > 0 } header && ReadLine() == "") {
  var body = new byte[int.Parse(header.Split(':')[1])];
  input.ReadExactly(body);
  var request = JsonNode.Parse(body)!;
  var reply = new JsonObject { ["id"] = request["id"]?.DeepClone() };
  try {
    reply["result"] = await Answer((string)request["method"]!, request["params"]!);
  } catch (Exception e) {
    reply["error"] = new JsonObject { ["code"] = (e as Unchecked)?.Code ?? -32603, ["message"] = e.Message };
  }
  if (reply["id"] == null) continue;
  var bytes = JsonSerializer.SerializeToUtf8Bytes(reply);
  output.Write([.. Encoding.ASCII.GetBytes($"Content-Length: {bytes.Length}\r\n\r\n"), .. bytes]);
  output.Flush();
}

string ReadLine() {
  var line = new StringBuilder();
  for (int c; (c = input.ReadByte()) >= 0 && c != '\n';) line.Append((char)c);
  return line.ToString().Trim();
}

static string PathOf(JsonNode? named) => new Uri((string)named!["uri"]!).LocalPath;

async Task<JsonNode?> Answer(string method, JsonNode parameters) {
  var file = parameters["textDocument"] is { } document ? PathOf(document) : "";
  switch (method) {
    case "initialize":
      return JsonNode.Parse("""{"capabilities": {"textDocumentSync": 1, "diagnosticProvider": {}}}""");
    case "textDocument/didOpen" or "textDocument/didChange" or "textDocument/didClose":
      await build.Show(file, (string?)(parameters["contentChanges"]?[0] ?? parameters["textDocument"])!["text"]);
      break;
    case "workspace/didChangeWatchedFiles":
      foreach (var change in parameters["changes"]!.AsArray()) await build.Reread(PathOf(change));
      break;
    case "squiggle/expect":
      build.Expected = [.. parameters["files"]!.AsArray().Select(PathOf)];
      break;
    case "textDocument/diagnostic":
      return new JsonObject { ["items"] = await Diagnose(file), ["inactive"] = await Inactive(file) };
    case "textDocument/documentSymbol":
      var options = (await build.Find(file)).FirstOrDefault()?.Project.ParseOptions as CSharpParseOptions;
      return Symbols.Outline(CSharpSyntaxTree.ParseText(build.Text(file), options).GetRoot());
    case "textDocument/definition":
      var position = new LinePosition((int)parameters["position"]!["line"]!, (int)parameters["position"]!["character"]!);
      return await Symbols.Definition(await build.Require(file), position);
    case "squiggle/inheritance":
      return await Symbols.Inheritance(await build.Require(file), (string)parameters["name"]!);
  }
  return null;
}

// A file has a document for each framework and project that compiles it, and the errors of them all.
async Task<JsonArray> Diagnose(string file) {
  var errors = new List<Diagnostic>();
  try {
    foreach (var document in await build.Require(file)) {
      if (SyntaxError((await document.GetSyntaxTreeAsync())!) is { } syntax) return [syntax];
      errors.AddRange(await Errors(document));
    }
  } catch (Unchecked e) when (e.Message.Contains("NU110") && !build.Text(file).Contains("#if")) { // Syntax needs no packages.
    if (SyntaxError(CSharpSyntaxTree.ParseText(build.Text(file), new(LanguageVersion.Preview))) is { } syntax) return [syntax];
    throw;
  }
  return [.. errors.DistinctBy(d => (d.Id, d.Location.SourceSpan.Start)).Select(d => Encode(d, ""))];
}

static JsonNode? SyntaxError(SyntaxTree tree) =>
  tree.GetDiagnostics().FirstOrDefault(d => d.DefaultSeverity == DiagnosticSeverity.Error) is { } error ? Encode(error, "syntax:") : null;

// Gives the ranges that #if leaves out for every framework and project.
async Task<JsonArray> Inactive(string file) {
  List<Location>? inactive = null;
  foreach (var document in await build.Find(file)) {
    var root = (await document.GetSyntaxRootAsync())!;
    var disabled = root.DescendantTrivia(node => node.ContainsDirectives).Where(t => t.IsKind(SyntaxKind.DisabledTextTrivia)).ToList();
    inactive = inactive?.FindAll(l => disabled.Any(t => t.Span.OverlapsWith(l.SourceSpan))) ?? disabled.ConvertAll(t => t.GetLocation());
  }
  return [.. (inactive ?? []).Select(l => (JsonNode)Symbols.Range(l))];
}

static async Task<IEnumerable<Diagnostic>> Errors(Document document) {
  var model = (await document.GetSemanticModelAsync())!;
  var found = model.GetDiagnostics();
  // A library can withdraw the warnings that the project takes for errors, but only in a whole compilation.
  if (found.Any(d => d.IsWarningAsError)) {
    var suppressors = document.Project.AnalyzerReferences.SelectMany(r => r.GetAnalyzers(LanguageNames.CSharp))
      .Where(a => a is DiagnosticSuppressor s && s.SupportedSuppressions.Any(rule => found.Any(d => d.Id == rule.SuppressedDiagnosticId)))
      .ToArray();
    if (suppressors.Length > 0) {
      found = await model.Compilation.WithAnalyzers([.. suppressors], document.Project.AnalyzerOptions).GetAllDiagnosticsAsync();
    }
  }
  return found.Where(d => d.Severity == DiagnosticSeverity.Error && !d.IsSuppressed && d.Location.SourceTree == model.SyntaxTree);
}

static JsonNode Encode(Diagnostic d, string prefix) =>
  new JsonObject { ["range"] = Symbols.Range(d.Location), ["code"] = prefix + d.Id, ["message"] = d.GetMessage() };

/// <summary>Why a file has no verdict, in words for the user.</summary>
sealed class Unchecked(int code, string reason) : Exception(reason) {
  public const int Unresolved = 1, LeftOut = 3;
  public int Code => code;
}

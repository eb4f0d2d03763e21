using System.Text.Json.Nodes;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

/// <summary>Answers questions about the names in one file.</summary>
static class Symbols {
  public static JsonObject Range(Location location) {
    static JsonObject Position(LinePosition p) => new() { ["line"] = p.Line, ["character"] = p.Character };
    var span = location.GetLineSpan();
    return new() { ["start"] = Position(span.StartLinePosition), ["end"] = Position(span.EndLinePosition) };
  }

  public static JsonArray Outline(SyntaxNode parent) {
    var positional = (parent as RecordDeclarationSyntax)?.ParameterList?.Parameters ?? [];
    return [.. positional.Concat(parent.ChildNodes()).SelectMany(node => Names(node).Select(named => new JsonObject {
      ["name"] = named.Name.ToString(), ["kind"] = named.Kind, ["selectionRange"] = Range(named.Name.GetLocation()!),
      ["range"] = Range(node.GetLocation()), ["children"] = Outline(node),
    }))];
  }

  /// <summary>Lists what a node declares, with the protocol's numbers for their kinds.</summary>
  static IEnumerable<(SyntaxNodeOrToken Name, int Kind)> Names(SyntaxNode node) => node switch {
    BaseNamespaceDeclarationSyntax d => [(d.Name, 3)],
    BaseTypeDeclarationSyntax d =>
      [(d.Identifier, d switch { EnumDeclarationSyntax => 10, InterfaceDeclarationSyntax => 11, StructDeclarationSyntax => 23, _ => 5 })],
    DelegateDeclarationSyntax d => [(d.Identifier, 26)],
    MethodDeclarationSyntax d => [(d.Identifier, 6)],
    ConstructorDeclarationSyntax d => [(d.Identifier, 9)],
    PropertyDeclarationSyntax d => [(d.Identifier, 7)],
    ParameterSyntax d => [(d.Identifier, 7)],
    EventDeclarationSyntax d => [(d.Identifier, 24)],
    EnumMemberDeclarationSyntax d => [(d.Identifier, 22)],
    BaseFieldDeclarationSyntax d => d.Declaration.Variables.Select(v => ((SyntaxNodeOrToken)v.Identifier, 8)),
    _ => [],
  };

  public static async Task<JsonArray> Definition(Document[] documents, LinePosition position) {
    var found = new List<ISymbol>();
    foreach (var document in documents) {
      var model = (await document.GetSemanticModelAsync())!;
      var offset = model.SyntaxTree.GetText().Lines.GetPosition(position);
      var token = model.SyntaxTree.GetRoot().FindToken(offset);
      if (!token.IsKind(SyntaxKind.IdentifierToken) || offset - token.SpanStart is < 0 or > 1) continue; // It may start with @.
      var used = model.GetSymbolInfo(token.Parent!);
      found.AddRange((model.GetDeclaredSymbol(token.Parent!) ?? used.Symbol) is { } symbol ? [symbol] : used.CandidateSymbols);
    }
    return [.. found.SelectMany(Locate)];
  }

  /// <summary>Encodes where a symbol is declared. A constructor stands for its class.</summary>
  static IEnumerable<JsonNode> Locate(ISymbol symbol) => symbol switch {
    IMethodSymbol { MethodKind: MethodKind.Constructor or MethodKind.StaticConstructor or MethodKind.Destructor } =>
      Locate(symbol.ContainingType),
    _ => symbol.OriginalDefinition.Locations.Select(place => place.IsInSource && Path.IsPathRooted(place.SourceTree.FilePath)
      ? new JsonObject { ["uri"] = UriOf(place.SourceTree.FilePath), ["range"] = Range(place) }
      : new JsonObject { ["uri"] = $"class:{symbol.ContainingSymbol}.{symbol.Name}" }),
  };

  static string UriOf(string path) =>
    "file:///" + string.Join('/', path.TrimStart('/').Split('/', Path.DirectorySeparatorChar).Select(Uri.EscapeDataString));

  /// <summary>Pairs the members of a name with what they override or implement, and types with their bases if either has it.</summary>
  public static async Task<JsonArray> Inheritance(Document[] documents, string name) {
    var pairs = new List<(ISymbol? Member, ISymbol? Base)>();
    foreach (var document in documents) {
      var model = (await document.GetSemanticModelAsync())!;
      foreach (var declaration in model.SyntaxTree.GetRoot().DescendantNodes().OfType<TypeDeclarationSyntax>()) {
        var type = model.GetDeclaredSymbol(declaration)!;
        var bases = type.Interfaces.Prepend(type.BaseType).Where(b => b?.Name == name || type.Name == name);
        pairs.AddRange(bases.Select(b => ((ISymbol?)type, (ISymbol?)b)));
        pairs.AddRange(type.GetMembers(name).Select(member => ((ISymbol?)member, Overridden(member))));
        pairs.AddRange(type.AllInterfaces.SelectMany(i => i.GetMembers(name))
          .Select(b => (type.FindImplementationForInterfaceMember(b), (ISymbol?)b)));
      }
    }
    return [.. pairs.Where(pair => pair.Member != null && pair.Base != null).Select(pair => new JsonObject {
      ["member"] = Locate(pair.Member!).FirstOrDefault(), ["base"] = Locate(pair.Base!).FirstOrDefault(),
      ["types"] = pair.Member is ITypeSymbol,
    })];
  }

  static ISymbol? Overridden(ISymbol member) => (ISymbol?)(member as IMethodSymbol)?.OverriddenMethod
    ?? (ISymbol?)(member as IPropertySymbol)?.OverriddenProperty ?? (member as IEventSymbol)?.OverriddenEvent;
}

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.URI;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A language server on the JDK's own compiler, for squiggle alone; compiler.go describes what it adds to the protocol.
 * Its arguments are the folder of downloaded dependencies and the command that describes the build, or none.
 */
final class Server {
  private final Project project;
  private final List<Path> expected = new ArrayList<>();
  private Compilation latest;

  private Server(List<String> arguments) {
    project = new Project(arguments);
  }

  public static void main(String[] arguments) throws IOException {
    Server server = new Server(List.of(arguments));
    InputStream in = new BufferedInputStream(System.in);
    PrintStream out = System.out;
    System.setOut(System.err); // Annotation processors print.
    for (String header; !(header = readLine(in)).isEmpty() && readLine(in).isEmpty(); ) {
      byte[] body = in.readNBytes(Integer.parseInt(header.replaceAll("\\D", "")));
      Json request = new Json(CharBuffer.wrap(new String(body, UTF_8)));
      String id = request.get("id").text, reply;
      try {
        reply = Json.object("id", id, "result", server.answer(request.get("method").text, request.get("params")));
      } catch (Unchecked e) {
        reply = failure(id, e.code, e.getMessage());
      } catch (IOException | RuntimeException | AssertionError | LinkageError e) {
        reply = failure(id, -32603, String.valueOf(e.getCause() == null ? e : e.getCause()));
      }
      if (id.isEmpty()) continue;
      byte[] bytes = reply.getBytes(UTF_8);
      out.print("Content-Length: " + bytes.length + "\r\n\r\n");
      out.write(bytes);
      out.flush();
    }
  }

  private static String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c; (c = in.read()) >= 0 && c != '\n'; ) line.append((char) c);
    return line.toString().trim();
  }

  private static String failure(String id, int code, String message) {
    return Json.object("id", id, "error", Json.object("code", "" + code, "message", Json.quote(message)));
  }

  private static Path path(Json named) {
    return Path.of(URI.create(named.get("uri").text));
  }

  private String answer(String method, Json params) throws IOException {
    Json document = params.get("textDocument");
    switch (method) {
      case "initialize":
        return "{\"capabilities\":{\"textDocumentSync\":1,\"diagnosticProvider\":{}}}";
      case "textDocument/didOpen":
        project.documents.put(path(document), document.get("text").text);
        break;
      case "textDocument/didChange":
        project.documents.put(path(document), params.get("contentChanges").items.get(0).get("text").text);
        break;
      case "textDocument/didClose":
        project.documents.remove(path(document));
        break;
      case "workspace/didChangeWatchedFiles":
        for (Json change : params.get("changes").items) project.forget(path(change));
        break;
      case "squiggle/expect":
        expected.clear();
        for (Json file : params.get("files").items) expected.add(path(file));
        project.refresh();
        break;
      case "textDocument/diagnostic":
        return diagnose(path(document));
      case "textDocument/documentSymbol":
        return Symbols.outline(project.source(path(document)));
      case "textDocument/definition":
        return symbols(path(document)).definition(params.get("position"));
      case "squiggle/inheritance":
        return symbols(path(document)).inheritance(params.get("name").text);
      default:
    }
    return "null";
  }

  private String diagnose(Path file) throws IOException {
    unit(file);
    Source source = project.source(file);
    if (source.syntaxError != null) return Json.object("items", Json.array(List.of(source.syntaxError)));
    if (file.endsWith("module-info.java")) throw new Unchecked(Unchecked.LEFT_OUT, "only the syntax of module-info.java is checked");
    return Json.object("items", Json.array(compile(file).errors(source)));
  }

  private Unit unit(Path file) {
    if (project.owner(file) == null) throw new Unchecked(Unchecked.LEFT_OUT, "it is in none of the build's source folders");
    return project.owner(file);
  }

  private Symbols symbols(Path file) throws IOException {
    return new Symbols(compile(file), project.source(file));
  }

  /** Compiles a file together with the next expected ones of its unit, since each compilation has much to load. */
  private Compilation compile(Path file) throws IOException {
    Unit unit = unit(file);
    List<Source> visible = project.visible(unit), batch = new ArrayList<>(List.of(project.source(file)));
    if (latest != null && latest.covers(unit, visible, batch.get(0))) return latest;
    for (Path next : expected.subList(expected.indexOf(file) + 1, expected.size())) {
      if (batch.size() == 100 || unit.guessed && !next.getParent().equals(file.getParent())) break;
      if (project.owner(next) != unit || next.endsWith("module-info.java")) continue;
      Source source = project.source(next);
      if (source.syntaxError == null && !(unit.guessed && batch.stream().anyMatch(source::clashes))) batch.add(source);
    }
    latest = null; // Two at once would double the memory.
    latest = new Compilation(unit, visible, batch, false);
    // A processor may generate what is missing from any file at all.
    if (unit.hasProcessors() && latest.failed()) latest = new Compilation(unit, visible, batch, true);
    return latest;
  }

  /** Why a file has no verdict, in words for the user. */
  static final class Unchecked extends RuntimeException {
    static final int UNRESOLVED = 1, HIDDEN = 2, LEFT_OUT = 3;
    private static final long serialVersionUID = 1;
    final int code;

    Unchecked(String reason) {
      this(UNRESOLVED, reason);
    }

    Unchecked(int code, String reason) {
      super(reason);
      this.code = code;
    }
  }
}

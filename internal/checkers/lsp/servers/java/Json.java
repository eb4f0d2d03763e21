import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JSON value. The JDK has no parser, and this one trusts its input, which only squiggle writes. */
final class Json {
  private final Map<String, Json> fields = new HashMap<>();
  final List<Json> items = new ArrayList<>();
  /** The value of a string, or the text of any other scalar. It is empty for a value that is absent. */
  String text = "";

  Json(CharBuffer in) {
    char first = skip(in);
    if (first == '{' || first == '[') {
      in.get();
      while ("}]".indexOf(skip(in)) < 0) {
        Json next = new Json(in);
        if (first == '{') fields.put(next.text, new Json(in));
        else items.add(next);
      }
      in.get();
      return;
    }
    StringBuilder out = new StringBuilder();
    if (first == '"') {
      in.get();
      for (char c = in.get(); c != '"'; c = in.get()) out.append(c == '\\' ? unescape(in) : c);
    } else {
      while (in.hasRemaining() && ",}]".indexOf(in.charAt(0)) < 0) out.append(in.get());
    }
    text = out.toString();
  }

  private static char skip(CharBuffer in) {
    while (in.charAt(0) <= ' ' || in.charAt(0) == ',' || in.charAt(0) == ':') in.get();
    return in.charAt(0);
  }

  private static char unescape(CharBuffer in) {
    char c = in.get();
    if (c == 'u') return (char) Integer.parseInt("" + in.get() + in.get() + in.get() + in.get(), 16);
    int known = "bfnrt".indexOf(c);
    return known < 0 ? c : "\b\f\n\r\t".charAt(known);
  }

  Json get(String name) {
    return fields.containsKey(name) ? fields.get(name) : new Json(CharBuffer.wrap("\"\""));
  }

  static String quote(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (char c : text.toCharArray()) out.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
    return out.append('"').toString();
  }

  static String array(List<String> encoded) {
    return "[" + String.join(",", encoded) + "]";
  }

  /** Encodes an object from its names and encoded values, which alternate. */
  static String object(String... parts) {
    List<String> members = new ArrayList<>();
    for (int i = 0; i < parts.length; i += 2) members.add(quote(parts[i]) + ":" + parts[i + 1]);
    return "{" + String.join(",", members) + "}";
  }
}

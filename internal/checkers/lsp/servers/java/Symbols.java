import com.sun.source.tree.*;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import com.sun.tools.javac.api.JavacTaskImpl;
import com.sun.tools.javac.tree.JCTree;
import java.io.IOException;
import java.util.*;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Answers questions about the names in one compiled source. */
final class Symbols {
  /** The protocol's numbers for the kinds of tree that are not classes. */
  private static final Map<String, Integer> KINDS = Map.of("METHOD", 6, "VARIABLE", 8, "ENUM", 10, "INTERFACE", 11, "ANNOTATION_TYPE", 11);

  private final Compilation compilation;
  private final Source source;
  private final Trees trees;

  Symbols(Compilation compilation, Source source) {
    this.compilation = compilation;
    this.source = source;
    trees = Trees.instance(compilation.task);
  }

  static String outline(Source source) throws IOException {
    JavacTaskImpl task = source.unit.task(List.of(source.new File(source.text)), ignored -> {}, false);
    CompilationUnitTree file = task.parse().iterator().next();
    return outline(source, file, Trees.instance(task).getSourcePositions(), file.getTypeDecls(), "");
  }

  private static String outline(Source source, CompilationUnitTree file, SourcePositions positions, List<? extends Tree> members,
      String owner) {
    List<String> symbols = new ArrayList<>();
    for (Tree tree : members) {
      int at = nameOffset(source, file, positions, tree);
      if (at < 0) continue;
      String name = name(tree).equals("<init>") ? owner : name(tree);
      int kind = KINDS.getOrDefault(tree.getKind().name(), 5);
      symbols.add(Json.object("name", Json.quote(name), "kind", "" + kind, "selectionRange", source.range(at, at + name.length()),
          "range", source.range(positions.getStartPosition(file, tree), Math.max(positions.getEndPosition(file, tree), at + name.length())),
          "children", tree instanceof ClassTree ? outline(source, file, positions, ((ClassTree) tree).getMembers(), name) : "[]"));
    }
    return Json.array(symbols);
  }

  private static String name(Tree tree) {
    if (tree instanceof ClassTree) return ((ClassTree) tree).getSimpleName().toString();
    if (tree instanceof MethodTree) return ((MethodTree) tree).getName().toString();
    if (tree instanceof VariableTree) return ((VariableTree) tree).getName().toString();
    if (tree instanceof TypeParameterTree) return ((TypeParameterTree) tree).getName().toString();
    if (tree instanceof IdentifierTree) return ((IdentifierTree) tree).getName().toString();
    if (tree instanceof MemberSelectTree) return ((MemberSelectTree) tree).getIdentifier().toString();
    return tree instanceof MemberReferenceTree ? ((MemberReferenceTree) tree).getName().toString() : "";
  }

  /** Gives where a tree spells its name, or -1, as for what the compiler or a processor has added. */
  private static int nameOffset(Source source, CompilationUnitTree file, SourcePositions positions, Tree tree) {
    String name = name(tree);
    int at = ((JCTree) tree).pos;
    if (name.isEmpty() || at < 0) return -1;
    if (tree instanceof MemberSelectTree || tree instanceof MemberReferenceTree) {
      at = (int) positions.getEndPosition(file, tree) - name.length();
    }
    if (tree instanceof ClassTree) {
      Matcher head = Pattern.compile("(class|interface|enum|record)\\s+(" + Pattern.quote(name) + ")").matcher(source.text);
      at = head.find(Math.max(at, (int) positions.getEndPosition(file, ((ClassTree) tree).getModifiers()))) ? head.start(2) : -1;
    }
    // A constructor has its class's name, and a default one is where its class is.
    if (name.equals("<init>") && tree instanceof MethodTree) return positions.getEndPosition(file, tree) < 0 ? -1 : at;
    return source.text.startsWith(name, at) ? at : -1;
  }

  private void walk(Consumer<TreePath> visit) {
    new TreePathScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        if (tree != null) visit.accept(new TreePath(getCurrentPath(), tree));
        return super.scan(tree, unused);
      }
    }.scan(new TreePath(compilation.trees.get(source)), null);
  }

  String definition(Json position) {
    int offset = source.offset(position);
    Set<String> found = new LinkedHashSet<>();
    walk(path -> {
      if (nameOffset(source, path.getCompilationUnit(), trees.getSourcePositions(), path.getLeaf()) != offset) return;
      for (Element meaning : meanings(path)) {
        if (meaning != null && meaning.asType().getKind() != TypeKind.ERROR) found.add(locate(meaning));
      }
    });
    return Json.array(new ArrayList<>(found));
  }

  /** Gives what a name means. A static import means all the members that have its name. */
  private List<? extends Element> meanings(TreePath path) {
    Tree parent = path.getParentPath().getLeaf();
    if (!(parent instanceof ImportTree) || !((ImportTree) parent).isStatic()) return Collections.singletonList(trees.getElement(path));
    Element owner = trees.getElement(new TreePath(path, ((MemberSelectTree) path.getLeaf()).getExpression()));
    if (!(owner instanceof TypeElement)) return List.of();
    List<Element> members = new ArrayList<>(compilation.task.getElements().getAllMembers((TypeElement) owner));
    members.removeIf(member -> !member.getSimpleName().contentEquals(name(path.getLeaf())));
    return members;
  }

  /** Encodes where an element is declared. A constructor stands for its class, and a record's accessor for its field. */
  private String locate(Element element) {
    Element owner = element.getEnclosingElement();
    if (element.getKind() == ElementKind.CONSTRUCTOR) return locate(owner);
    List<Element> candidates = new ArrayList<>(List.of(element));
    if (owner != null && owner.getKind().name().equals("RECORD")) {
      ElementFilter.fieldsIn(owner.getEnclosedElements()).stream()
          .filter(field -> field.getSimpleName().equals(element.getSimpleName())).forEach(candidates::add);
    }
    for (Element candidate : candidates) {
      TreePath path = trees.getPath(candidate);
      for (Source home : path == null ? Set.<Source>of() : compilation.trees.keySet()) {
        if (compilation.trees.get(home) != path.getCompilationUnit()) continue;
        int at = nameOffset(home, path.getCompilationUnit(), trees.getSourcePositions(), path.getLeaf());
        if (at < 0) continue;
        return Json.object("uri", Json.quote(home.path.toUri().toString()), "range", home.range(at, at + element.getSimpleName().length()));
      }
    }
    return Json.object("uri", Json.quote("class:" + owner + "." + element.getSimpleName()));
  }

  /** Pairs the methods of a name with those that they override, and types with their direct supertypes if either has it. */
  String inheritance(String name) {
    List<String> pairs = new ArrayList<>();
    walk(path -> {
      Element type = path.getLeaf() instanceof ClassTree ? trees.getElement(path) : null;
      if (type == null) return;
      for (Element base : supertypes(type, false)) {
        if (type.getSimpleName().contentEquals(name) || base.getSimpleName().contentEquals(name)) pairs.add(pair(type, base, true));
      }
      // An inherited method can implement an interface that its own class does not.
      for (ExecutableElement method : ElementFilter.methodsIn(compilation.task.getElements().getAllMembers((TypeElement) type))) {
        for (Element base : method.getSimpleName().contentEquals(name) ? supertypes(type, true) : Set.<Element>of()) {
          for (ExecutableElement other : ElementFilter.methodsIn(base.getEnclosedElements())) {
            if (compilation.task.getElements().overrides(method, other, (TypeElement) type)) pairs.add(pair(method, other, false));
          }
        }
      }
    });
    return Json.array(pairs);
  }

  private String pair(Element member, Element base, boolean types) {
    return Json.object("member", locate(member), "base", locate(base), "types", "" + types);
  }

  private Set<Element> supertypes(Element type, boolean all) {
    Set<Element> found = new LinkedHashSet<>();
    for (TypeMirror direct : compilation.task.getTypes().directSupertypes(type.asType())) {
      Element base = compilation.task.getTypes().asElement(direct);
      if (base != null && found.add(base) && all) found.addAll(supertypes(base, true));
    }
    return found;
  }
}

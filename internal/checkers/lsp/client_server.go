package lsp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/priority"
	"squiggle/lint"
)

const (
	// maxOpen is how many documents stay open for speed alone.
	maxOpen = 32
	// maxUnwatched is how many changed files are held open for a server that ignores notifications of them.
	maxUnwatched = 200
)

// A server is a process, and its picture of the workspace. It has one user at a time.
type server struct {
	*process
	lang *language
	spec *spec
	// base is the absolute folder that stands for the workspace's root.
	base string
	// known is the disk as the server knows it, and tree what it is showing.
	known disk
	tree  lint.Tree

	docs map[string]*document
	// overlay has the ignored files that are open with other texts.
	overlay map[string][]byte
	// unwatched are the changed files that the server would not read again by itself.
	unwatched map[string]bool
	// failing has the files for which pyright may repeat an error after its fix; see resendFailing.
	failing fileSet
	globals nativeGlobals
	python  importCache
	// clock numbers document versions and uses, so that no version is ever used twice.
	clock int
	// pushOnly is set if the server takes no pulls. Each opening is then waited
	// for, since clangd can hang if a document is closed while it works on it.
	pushOnly bool
	// versioned is set if it is known to answer each opening with a push that has its version. probeLine is for the others.
	versioned bool
	probeLine int
}

// A document is a file whose text the server has from us.
type document struct {
	file lint.File // zero if it is absent
	used int
}

// start runs a server on the files under base, which are those of d.
func (p *Pool) start(ctx context.Context, l *language, r *spec, base string, d disk) (*server, error) {
	dir := absolute(base, r.root)
	for _, own := range r.programs {
		if err := own.build(ctx); err != nil {
			return nil, err
		}
	}
	program, err := l.declaration.Prepare(p.site, lint.Program{Argv: r.argv, Dir: dir, Env: r.env}, l.cache(p.site, r.root))
	if err != nil {
		return nil, err
	}
	program.Passive = program.Passive && !r.loadsProject
	proc, err := launch(p.lifetime, p.site, r, program, p.timeout)
	if err != nil {
		return nil, err
	}
	proc.lowered = priority.Lower(ctx, proc.pid)
	if err := proc.initialize(ctx, r, dir); err != nil {
		proc.stop()
		return nil, err
	}
	return &server{
		process: proc, lang: l, spec: r, pushOnly: r.pushOnly, versioned: r.pushOnly, base: base, known: d,
		tree: d.tree, docs: map[string]*document{}, unwatched: map[string]bool{}, failing: fileSet{},
		globals: nativeGlobals{map[string]bool{}, map[string]bool{}, map[string]bool{}},
	}, nil
}

func (p *process) initialize(ctx context.Context, r *spec, dir string) error {
	params := initializeParams{
		RootURI: fileURI(dir), WorkspaceFolders: []workspaceFolder{{fileURI(dir), path.Base(r.root)}},
		Capabilities: json.RawMessage(clientCapabilities), Options: json.RawMessage(r.options),
	}
	if r.progress {
		params.Capabilities = json.RawMessage(withProgress)
	}
	p.activity.set(statusToken, r.reportsStatus)
	var result initializeResult
	if err := p.call(ctx, "initialize", params, &result); err != nil {
		return err
	}
	p.pulls.Store(result.Capabilities.DiagnosticProvider != nil)
	p.tokenTypes = result.Capabilities.SemanticTokens.Legend.TokenTypes
	err := p.notify(ctx, "initialized", struct{}{})
	if all := r.settings[""]; err == nil && all != "" { // Not every server asks for them.
		err = p.notify(ctx, "workspace/didChangeConfiguration", settingsParams{json.RawMessage(all)})
	}
	if err == nil && r.listed != nil {
		select {
		case <-p.hasListed:
		case <-p.exited: // The next exchange says why.
		case <-ctx.Done():
		case <-time.After(10 * time.Second): // Another release may word it otherwise.
		}
	}
	return err
}

func (s *server) uri(file string) string { return fileURI(absolute(s.base, file)) }

// file gives the workspace path that a URI names, if it is in the workspace.
func (s *server) file(uri string) (string, bool) { return fspath.Rel(s.base, uriPath(uri)) }

func (s *server) about(file string) documentParams {
	return documentParams{TextDocument: textDocument{URI: s.uri(file)}}
}

// outdated reports whether only a new process can be trusted to see d.
// Servers take in new settings and packages late, and do not say when they have.
func (s *server) outdated(r *spec, d disk) bool {
	if r.stamp != s.spec.stamp || d.installed != s.known.installed || len(s.unwatched) > maxUnwatched || s.stale() {
		return true
	}
	for file, change := range d.since(s.lang, s.known) {
		if r.restarts != nil && r.restarts(file) {
			return true
		}
		_, generated := d.generated[file]
		if s.ignores(file) && (change != fileChanged || generated) || s.lang.reconfigures(s.known.tree, d.tree, file) {
			return true
		}
	}
	return false
}

func (s *server) ignores(file string) bool {
	return s.spec.watches != nil && s.lang.isSource(file) && !s.spec.watches(file)
}

// show makes the server see the source files of a tree.
func (s *server) show(ctx context.Context, v view) error {
	tree := v.tree
	s.tree = tree
	if err := cmp.Or(s.syncDisk(ctx, v.disk), s.showOverlay(ctx, v.overlay)); err != nil {
		return err
	}
	held := maps.Clone(s.unwatched)
	for _, file := range s.lang.differences(s.known.tree, tree) {
		if s.lang.isSource(file) && v.overlay[file] == nil && !s.isLostBundle(file) {
			held[file] = true
		}
	}
	for file := range s.docs {
		if !held[file] && (s.pushOnly || !lint.Has(tree, file)) {
			if err := s.close(ctx, file); err != nil {
				return err
			}
		}
	}
	for _, file := range slices.Concat(slices.Collect(maps.Keys(s.docs)), slices.Collect(maps.Keys(held))) {
		if err := s.send(ctx, file); err != nil {
			return err
		}
	}
	if s.spec.progress {
		return s.awaitIdle(ctx)
	}
	return nil
}

// isLostBundle reports whether a file is generated JavaScript whose shown version was too large to keep.
// The disk's will do, since its types are in other files.
func (s *server) isLostBundle(file string) bool {
	if _, generated := s.known.generated[file]; !generated || s.lang.id(file) != "javascript" {
		return false
	}
	_, err := s.text(file)
	return err != nil
}

// syncDisk tells the server what has changed on disk.
func (s *server) syncDisk(ctx context.Context, d disk) error {
	var events []fileEvent
	var created []string
	for file, change := range d.since(s.lang, s.known) {
		events = append(events, fileEvent{s.uri(file), change})
		if f, shown := lint.Lookup(s.tree, file); change == fileCreated && s.spec.listed != nil && s.lang.isSource(file) && shown && !f.TooLarge {
			created = append(created, file)
		}
		if s.ignores(file) {
			s.unwatched[file] = true
		}
	}
	s.known = d
	if len(events) == 0 {
		return nil
	}
	err := s.notify(ctx, "workspace/didChangeWatchedFiles", watchedFilesParams{events})
	for _, file := range created {
		err = cmp.Or(err, s.open(ctx, file))
	}
	return err
}

// showOverlay opens ignored files with some texts, in place of those that were.
func (s *server) showOverlay(ctx context.Context, overlay map[string][]byte) (err error) {
	for file, text := range s.overlay {
		if !bytes.Equal(text, overlay[file]) {
			err = cmp.Or(err, s.notify(ctx, "textDocument/didClose", s.about(file)))
		}
	}
	for file, text := range overlay {
		if !bytes.Equal(text, s.overlay[file]) {
			err = cmp.Or(err, s.close(ctx, file))
			s.clock++
			item := textDocument{URI: s.uri(file), Version: s.clock, LanguageID: s.lang.id(file), Text: new(string(text))}
			err = cmp.Or(err, s.notify(ctx, "textDocument/didOpen", documentParams{TextDocument: item}))
		}
	}
	s.overlay = overlay
	return err
}

// open gives the server a file as a document, which most requests about it need.
func (s *server) open(ctx context.Context, file string) error {
	if err := s.send(ctx, file); err != nil {
		return err
	}
	s.clock++
	s.docs[file].used = s.clock
	spare := filter(slices.Collect(maps.Keys(s.docs)), func(name string) bool { return !s.unwatched[name] && s.onDisk(name) })
	slices.SortFunc(spare, func(a, b string) int { return cmp.Compare(s.docs[b].used, s.docs[a].used) })
	for _, name := range spare[min(len(spare), maxOpen):] {
		if err := s.close(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// openAfresh is open, after which the server knows the shown version of the file's imports too.
func (s *server) openAfresh(ctx context.Context, file string) error {
	if s.pushOnly {
		if err := s.close(ctx, file); err != nil {
			return err
		}
	}
	return s.open(ctx, file)
}

// onDisk reports whether the shown version of a file is the one on disk.
func (s *server) onDisk(file string) bool {
	shown, _ := lint.Lookup(s.tree, file)
	stored, _ := lint.Lookup(s.known.tree, file)
	return shown == stored
}

// send brings a document in line with the shown tree, opening it if need be.
func (s *server) send(ctx context.Context, file string) error {
	version, _ := lint.Lookup(s.tree, file)
	doc := s.docs[file]
	if doc != nil && doc.file == version {
		return nil
	} else if s.pushOnly {
		_, err := awaitPush(ctx, s, file)
		return err
	}
	text, err := s.text(file)
	if err != nil {
		return err
	}
	if doc == nil {
		// Pyright looks again at a file's importers after a change, but not after an opening.
		if err := s.didOpen(ctx, file, text); err != nil || s.onDisk(file) && !s.unwatched[file] {
			return err
		}
	}
	s.docs[file].file = version
	return s.didChange(ctx, file, text)
}

// didOpen opens a document, with the next tick of the clock as its version.
func (s *server) didOpen(ctx context.Context, file, text string) error {
	s.clock++
	version, _ := lint.Lookup(s.tree, file)
	s.docs[file] = &document{file: version, used: s.clock}
	item := textDocument{URI: s.uri(file), Version: s.clock, LanguageID: s.lang.id(file), Text: &text}
	return s.notify(ctx, "textDocument/didOpen", documentParams{TextDocument: item})
}

// resendFailing prepares some files for their check. An error that pyright meets in one file while it checks another stays with
// the first until that is parsed again. So a file counts as failing from when it is due to be checked until it is seen to be clean on disk.
func (s *server) resendFailing(ctx context.Context, files []string) error {
	if !strings.HasSuffix(s.tool, "pyright") {
		return nil
	}
	for _, file := range filter(files, s.failing.has) {
		text, err := s.text(file)
		if err := cmp.Or(err, s.send(ctx, file)); err != nil {
			return err
		}
		if err := s.didChange(ctx, file, text); err != nil {
			return err
		}
	}
	grow(s.failing, files)
	return nil
}

func (s *server) didChange(ctx context.Context, file, text string) error {
	s.clock++
	return s.notify(ctx, "textDocument/didChange", documentParams{
		textDocument{URI: s.uri(file), Version: s.clock}, []contentChange{{text}},
	})
}

// text gives the shown text of a file. An absent one is empty.
func (s *server) text(file string) (string, error) {
	text, err := s.tree.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return string(bytes.TrimPrefix(text, byteOrderMark)), nil
}

func (s *server) close(ctx context.Context, file string) error {
	if s.docs[file] == nil {
		return nil
	}
	delete(s.docs, file)
	return s.notify(ctx, "textDocument/didClose", s.about(file))
}

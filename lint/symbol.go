package lint

import "context"

// A Navigator finds and renames declarations by name, in any version of a workspace.
// It writes nothing. Broken source is not an error: what it hides comes back as remarks.
type Navigator interface {
	// Symbols lists what a name can mean, and the files that it could not examine.
	// An empty name lists all of the workspace's symbols. If within is not empty,
	// it is a file or folder that has to declare the symbol, or else use it.
	Symbols(ctx context.Context, tree Tree, name, within string) ([]Symbol, []Remark, error)
	// Describe explains one of the symbols of this tree, with its uses if references is set.
	Describe(ctx context.Context, tree Tree, symbol Symbol, references bool) (Description, error)
	// Rename works out the texts that give a symbol another name.
	// If they could change what the program means, the error is a *Refusal.
	Rename(ctx context.Context, tree Tree, symbol Symbol, newName string) (Rewrite, error)
}

// An Outliner lists the declarations of a file, in order, without those inside functions.
type Outliner interface {
	// Outlines reports, by name alone, whether a file is in its language.
	Outlines(path string) bool
	// Outline fails with a reason that is fit to be shown.
	Outline(ctx context.Context, tree Tree, path string) ([]Declaration, error)
}

// A Declaration is an entry of a file's outline.
type Declaration struct {
	// Owner names the declarations around it, joined by dots.
	Owner, Name string
	// Summary is one line, without a body.
	Summary string
	// Line is where it is named. First and Last are its extent, with its doc comment.
	Line, First, Last int
}

// A Place is a position in a file, or the whole file if Line is zero.
// Path is absolute for a file outside the workspace. Line and Col start at 1, and Col counts bytes.
type Place struct {
	Path      string
	Line, Col int
}

// A Symbol is a named declaration.
type Symbol struct {
	// Name is qualified with dots, in a form that Navigator.Symbols accepts.
	Name string
	// Kind is the language's word for it, such as "method".
	Kind string
	// Package is what other code imports to reach it.
	Package string
	At      Place
	// Signature and Doc are set only in Description.Definitions.
	Signature, Doc string
}

// A Remark is a fact about a place. Text names no file, so that the caller decides which may be shown.
type Remark struct {
	At   Place
	Text string
	// See, if set, completes Text as in "Text at See".
	See Place
}

// A Description is what is known of a symbol.
type Description struct {
	// Definitions has one entry for each build that declares the symbol in its own way.
	Definitions               []Symbol
	Implements, ImplementedBy []Symbol
	References                []Place
	// Unchecked are the places that may hold more.
	Unchecked []Remark
}

// A Rewrite is the outcome of a rename.
type Rewrite struct {
	// Files holds the whole new text of each file that changes.
	Files map[string][]byte
	// Moves has the new paths of those that have to be renamed too.
	Moves map[string]string
	// Edits are the places that change, as they are before the rename.
	Edits []Place
	// Coupled are the other symbols that have to change with the one asked for.
	Coupled []Symbol
	// Left are the mentions of the old name, in comments and strings, that stay. They are placed in the new texts.
	Left []Place
	// Serialized says how the name changes in data that the program stores or sends.
	Serialized []Remark
	// Examined reports whether the navigator has looked for the name in files like this one.
	Examined func(path string) bool
	// Notes are the effects that could not be ruled out.
	Notes []Remark
}

// A Refusal is why a rename is not safe. Reason and Help name no file.
type Refusal struct {
	Reason   string
	Evidence []Remark
	Help     string
}

func (r *Refusal) Error() string { return r.Reason }

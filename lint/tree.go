package lint

// A Tree is one unchanging version of a workspace's files. Paths are
// slash-separated and relative to Root, which is itself ".".
// A Tree is safe for concurrent use, and callers do not modify what it returns.
type Tree interface {
	// Root is the workspace's absolute path, with links resolved.
	Root() string
	// Folders lists, in order, the folders that are part of the project.
	Folders() []string
	// List gives the files directly in a folder, in order of path. It also
	// answers for ignored files and folders, since a build reads those too.
	List(folder string) []File
	// Read returns a file's bytes. The error is fs.ErrNotExist if this version
	// has no such file.
	Read(path string) ([]byte, error)
}

// A File names one version of a file. Equal Files have equal bytes in every
// Tree of a process, so a File is a sound cache key.
type File struct {
	Path    string
	Version uint64
}

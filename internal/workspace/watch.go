package workspace

// A watcher names what has changed in the folders that it was given. Folders that it does not take are swept.
type watcher interface {
	// add watches the folder at abs, which has its links resolved, under the name dir. It returns 0 if it cannot.
	add(abs, dir string) watchID
	remove(id watchID, dir string)
	// drain puts in the queue all that has happened up to now.
	drain(todo *scanQueue)
	// await implements Workspace.Written.
	await(names []string) <-chan struct{}
	close()
}

// A watchID stands for one watch; 0 is none.
type watchID int32

// noWatcher leaves every folder to be swept.
type noWatcher struct{}

func (noWatcher) add(string, string) watchID     { return 0 }
func (noWatcher) remove(watchID, string)         {}
func (noWatcher) drain(*scanQueue)               {}
func (noWatcher) await([]string) <-chan struct{} { return nil }
func (noWatcher) close()                         {}

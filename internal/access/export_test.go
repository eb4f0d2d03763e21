package access

// SetManagedDir moves the administrator's settings to where a test can write them.
func SetManagedDir(dir string) { managedDir = dir }

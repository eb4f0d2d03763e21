//go:build wine

package testenv

import _ "unsafe" // for go:linkname

// Wine 8 refuses the way in which os.RemoveAll deletes, with an error that does not make Go try the older way.
//
//go:linkname deleteTheOlderWay internal/syscall/windows.TestDeleteatFallback
var deleteTheOlderWay bool

func init() { deleteTheOlderWay = true }

package checkers

import "squiggle/lint"

// Navigator finds and renames symbols.
func (s *Set) Navigator() lint.Navigator { return s.current.Load().engine }

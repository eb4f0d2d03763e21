package service

import "squiggle/lint"

func navigator(e lint.Checker) lint.Navigator { n, _ := e.(lint.Navigator); return n }

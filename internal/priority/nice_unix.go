//go:build unix

package priority

import "syscall"

func setNice(group, nice int) { _ = syscall.Setpriority(syscall.PRIO_PGRP, group, nice) }

//go:build !windows

package report

import "os"

func enableColor(*os.File) bool { return true }

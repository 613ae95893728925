//go:build unix

package guard

import (
	"os"
	"path/filepath"
	"syscall"
)

func NoFollowOfDeepName(dir, name string) {
	os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|syscall.O_NOFOLLOW, 0) // want leaf-only os.OpenFile name
}

func NoFollowOfLeaf(dir, name string) {
	os.OpenFile(filepath.Join(dir, filepath.Base(name)), os.O_WRONLY|syscall.O_NOFOLLOW, 0)
}

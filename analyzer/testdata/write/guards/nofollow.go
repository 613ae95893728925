//go:build unix

package guards

import (
	"os"
	"path/filepath"
	"syscall"
)

func NoFollow(dir, name string) {
	p := filepath.Join(dir, name)
	os.OpenFile(p, os.O_WRONLY|syscall.O_NOFOLLOW, 0) // want leaf-only
	flags := os.O_WRONLY | syscall.O_NOFOLLOW
	os.OpenFile(p, flags, 0) // want leaf-only
	os.Chmod(p, 0o600)       // want write os.Chmod dir name
}

//go:build unix

package sandbox

import (
	"errors"
	"os"
	"syscall"
)

const nobody = 65534

// closeDirectory makes dir unsearchable until reopen is called. No mode stops
// the superuser, so that one becomes another user meanwhile.
func closeDirectory(dir string) (reopen func() error, err error) {
	user := os.Geteuid()
	if err := os.Chmod(dir, 0); err != nil || user != 0 {
		return func() error { return os.Chmod(dir, 0o755) }, err
	}
	return func() error { return errors.Join(syscall.Seteuid(user), os.Chmod(dir, 0o755)) }, syscall.Seteuid(nobody)
}

//go:build !unix

package sandbox

import "errors"

func closeDirectory(string) (reopen func() error, err error) { return nil, errors.ErrUnsupported }

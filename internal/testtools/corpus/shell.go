package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// A shell runs commands in one directory and environment.
type shell struct {
	dir string
	env []string
}

// run takes exit status 1 for an answer: findings, or a failed test.
func (s shell) run(name string, args ...string) (stdout, stderr string, failed bool, err error) {
	var out, errOut bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &out, &errOut
	cmd.Env = append(append(os.Environ(), "GOWORK=off"), s.env...)
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		failed, err = true, nil
	} else if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, &errOut)
	}
	return out.String(), errOut.String(), failed, err
}

// output requires success.
func (s shell) output(name string, args ...string) (string, error) {
	stdout, stderr, failed, err := s.run(name, args...)
	if failed {
		err = fmt.Errorf("%s %s failed:\n%s%s", name, strings.Join(args, " "), stdout, stderr)
	}
	return strings.TrimSpace(stdout), err
}

package server_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestAddATest(t *testing.T) {
	// The disk differs from the buffer, so a proof that reads the disk goes wrong.
	c := newClient(t, files{"m.go": empty}).start()
	goTest := func() (string, error) {
		c.SaveAndVet()
		cmd := exec.Command("go", "test", "-v", ".")
		cmd.Dir = c.Dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	changed := c.apply(c.Action("m.go", c.Only(c.edit("m.go", source("m", drop))), "Add a test for this escape"))
	if len(changed) == 0 || slices.Contains(changed, "m.go") {
		t.Fatalf("the action changed %q", changed)
	}
	c.AwaitMessage("ESCAPES")
	if out, err := goTest(); err == nil || !strings.Contains(out, "--- FAIL") {
		t.Errorf("before the fix the test gives %v:\n%s", err, out)
	}
	c.apply(c.Action("m.go", c.Only(c.Diagnostics("m.go")), "os.Root"))
	if out, err := goTest(); err != nil || !strings.Contains(out, "--- PASS") {
		t.Errorf("after the fix the test gives %v:\n%s", err, out)
	}
}

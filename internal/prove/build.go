package prove

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/batch/load"
	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/testgen"
)

// These exist only in the go command's overlay.
const (
	proofFile = "rootfix_proof_test.go"
	hooksFile = "rootfix_hooks_test.go"
	agentDir  = "rootfixagent"
)

// A buildError is the go command's complaints.
type buildError struct{ output string }

func (e *buildError) Error() string {
	for line := range strings.Lines(e.output) {
		if !strings.HasPrefix(line, "#") {
			return fmt.Sprintf("its test does not build without cgo: %.200s", strings.TrimSpace(line))
		}
	}
	return "its test does not build"
}

var proofComplaint = regexp.MustCompile(regexp.QuoteMeta(proofFile) + `:(\d+):\d+: (.*)`)

func (u *unit) agentPath() string { return u.pkg.Path + "/" + agentDir }

// marked returns the overlay that puts the marks in the package as it is and, if there are
// fixes, the one that puts them in the fixed package. It also returns the marks that this one has.
func (u *unit) marked(fixed map[string][]byte) (overlays []map[string][]byte, kept map[int]bool) {
	before := map[string][]byte{filepath.Join(u.pkg.Dir, hooksFile): testgen.Hooks(u.pkg.Name, u.agentPath())}
	names, _ := fs.Glob(agent.Source, "*") // embedded files cannot fail
	for _, name := range names {
		before[filepath.Join(u.pkg.Dir, agentDir, name)], _ = agent.Source.ReadFile(name)
	}
	after, kept := maps.Clone(before), map[int]bool{}
	maps.Copy(after, fixed)
	for _, f := range u.pkg.Files {
		source, changed := fixed[f.Name]
		if !changed {
			source = f.Content
		}
		var marks []int
		before[f.Name] = u.marks.Apply(f.Name, f.Content)
		after[f.Name], marks = u.marks.ApplyFixed(f.Name, source)
		for _, mark := range marks {
			kept[mark] = true
		}
	}
	if len(fixed) == 0 {
		return []map[string][]byte{before}, nil
	}
	return []map[string][]byte{before, after}, kept
}

// buildProofs builds a test binary in dir for each overlay. A drive that does not compile with one
// is left out of all, and noted in unusable. That is how a signature that the fix changes is found.
func (u *unit) buildProofs(ctx context.Context, dir string, overlays []map[string][]byte, unusable map[int]string) ([]string, error) {
	programs := make([]string, len(overlays))
	// The fixed code comes first, since it is the likelier to cost a drive.
	for i := len(overlays) - 1; i >= 0; {
		proof := testgen.NewProof(u.pkg.Name, u.agentPath(), u.plan.Drives, unusable)
		overlay := maps.Clone(overlays[i])
		overlay[filepath.Join(u.pkg.Dir, proofFile)] = proof.Source
		programs[i] = filepath.Join(dir, strconv.Itoa(i))
		err := u.build(ctx, programs[i], overlay)
		if err == nil {
			i--
			continue
		}
		known := len(unusable)
		if failed, ok := errors.AsType[*buildError](err); ok {
			for _, match := range proofComplaint.FindAllStringSubmatch(failed.output, -1) {
				line, _ := strconv.Atoi(match[1])
				if index, ok := proof.DriveAt(line); ok && unusable[index] == "" {
					unusable[index] = fmt.Sprintf("a test cannot call %s: %.120s", u.plan.Drives[index].Function, match[2])
				}
			}
		}
		if len(unusable) == known {
			return nil, err
		}
	}
	return programs, nil
}

// build compiles the package with the overlay's tests in place of its own. That runs none of its code.
func (u *unit) build(ctx context.Context, program string, overlay map[string][]byte) error {
	cfg := u.cfg
	cfg.Overlay = map[string][]byte{}
	maps.Copy(cfg.Overlay, u.cfg.Overlay)
	for _, name := range u.ownTests() {
		cfg.Overlay[name] = []byte("//go:build ignore\n\npackage " + u.pkg.Name + "\n")
	}
	maps.Copy(cfg.Overlay, overlay)
	flag, remove, err := load.OverlayFlag(cfg, u.graph.Env)
	if err != nil {
		return err
	}
	defer remove()
	// GOFLAGS may ask for what needs cgo or a dynamic linker.
	args := []string{"test", "-c", "-o", program, flag, "-vet=off", "-race=false", "-msan=false", "-asan=false", "-buildmode=exe", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w", "-gcflags=-e"}
	cmd := exec.CommandContext(ctx, "go", slices.Concat(args, cfg.BuildFlags(), []string{u.pkg.Path})...)
	cmd.Dir = cfg.Dir
	// An empty GOFLAGS would bring back the one that "go env -w" stored.
	cmd.Env = slices.Concat(cmd.Environ(), cfg.Env, []string{"CGO_ENABLED=0", "GOFLAGS=" + u.graph.Env.OverlayFlags() + " "})
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return &buildError{string(out)}
	}
	return err
}

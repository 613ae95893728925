// Package testgen writes Go tests from drives: the one that the harness runs, and those that a user keeps.
package testgen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/drive"
)

// A Proof is the test file that the harness runs. Its only test is the agent.
type Proof struct {
	Source []byte
	drives []int // by line, from 1; -1 outside any drive
}

// DriveAt returns the drive that a line belongs to, so that one which does not compile can be left out.
func (p Proof) DriveAt(line int) (index int, ok bool) {
	if line < 1 || line > len(p.drives) {
		return 0, false
	}
	return p.drives[line-1], p.drives[line-1] >= 0
}

// Hooks returns the test file that declares the functions which marked source calls.
func Hooks(pkgName, agent string) []byte {
	return fmt.Appendf(nil, `package %s

import _rootfixAgent %q

func %s(mark int, role _rootfixAgent.Role, name string) string { return _rootfixAgent.Saw(mark, role, name) }
func %s(mark int) { _rootfixAgent.At(mark) }
`, pkgName, agent, drive.SawFunc, drive.AtFunc)
}

// NewProof writes the drives that are not unusable. The agent has the import path given.
func NewProof(pkgName, agent string, drives []drive.Drive, unusable map[int]string) Proof {
	imports := map[string]string{}
	pkg := func(path string) string {
		if imports[path] == "" {
			imports[path] = fmt.Sprint("_rootfix", len(imports))
		}
		return imports[path]
	}
	var body strings.Builder
	var lines []int
	write := func(index int, format string, args ...any) {
		text := fmt.Sprintf(format, args...) + "\n"
		body.WriteString(text)
		lines = append(lines, slices.Repeat([]int{index}, strings.Count(text, "\n"))...)
	}
	write(-1, "func TestMain(*%s.M) { %s.Main(map[int]func(%[2]s.Args) []interface{}{", pkg("testing"), pkg(agent))
	for i, d := range drives {
		if unusable[i] == "" {
			write(i, "%d: func(in %s.Args) []interface{} {\n%s\n},", i, pkg(agent), proofBody(d, pkg, pkg(agent)))
		}
	}
	write(-1, "}) }")

	header := "package " + pkgName
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		header += fmt.Sprintf("; import %s %q", imports[path], path)
	}
	return Proof{[]byte(header + "\n" + body.String()), append([]int{-1}, lines...)}
}

func proofBody(d drive.Drive, pkg func(string) string, agent string) string {
	fill := func(code drive.Code) string {
		return code.Fill(func(slot int) string {
			switch s := d.Slots[slot]; s.Kind {
			case drive.Flag:
				return fmt.Sprintf("in.Flag(%d)", slot)
			case drive.Number:
				return fmt.Sprintf("%s(in.Number(%d))", s.Type.Fill(nil, pkg), slot)
			}
			return fmt.Sprintf("in.Text(%d)", slot)
		}, pkg)
	}
	var lines, results []string
	for _, s := range d.Setup {
		line := fill(s.Code)
		if s.Env != "" {
			line = fmt.Sprintf("%s.Setenv(%q, %s)", pkg("os"), s.Env, line)
		}
		if s.Optional >= 0 {
			line = fmt.Sprintf("if in.Has(%d) { %s }", s.Optional, line)
		}
		lines = append(lines, line)
	}
	call := fill(d.Call)
	for i := range d.Results {
		results = append(results, fmt.Sprint("_rootfixResult", i))
	}
	if results != nil {
		call = strings.Join(results, ", ") + " := " + call
	}
	for _, out := range d.Outputs {
		if out.Response {
			results = append(results, fmt.Sprintf("%s.Response{Code: %s.Code, Body: %[2]s.Body.String()}", agent, out.Name))
		} else {
			results = append(results, out.Name)
		}
	}
	return strings.Join(append(lines, call, "return []interface{}{"+strings.Join(results, ", ")+"}"), "\n")
}

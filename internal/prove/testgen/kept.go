package testgen

import (
	"archive/tar"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rootfix/rootfix/internal/prove/agent"
	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/harness"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// A Test is an escape, to be kept as a test.
type Test struct {
	Drive  drive.Drive
	Escape *harness.Escape
	// Detail says what happened, and tells the test from others in its file.
	Detail string
	// NotRun says why rootfix could not run the test, if so.
	NotRun string
}

// CanBeWritten reports whether the escape needs no more than a temp folder, and a short test can see it.
func (t Test) CanBeWritten() bool {
	e := t.Escape
	elsewhere := func(name string) bool { return !tree.Within(harness.Base, name) && !tree.Within(name, harness.Base) }
	_, complaint := t.check(func(string) string { return "" })
	// The sandbox would hide what a program or a connection does.
	return !t.Drive.Outward && e.Race == nil && e.Rounds < 2 && tree.Within(harness.Base, e.Outside) && complaint != "" && !slices.ContainsFunc(slices.Collect(maps.Keys(e.Files)), elsewhere)
}

// body returns the statements of the test.
func (t Test) body(pkg func(path string) string) string {
	d, e := t.Drive, t.Escape
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	fill := func(code drive.Code) string {
		return code.Fill(func(slot int) string { return t.value(slot, pkg) }, pkg)
	}
	if t.NotRun != "" {
		add("t.Skip(%q)", "rootfix could not run this test, since "+t.NotRun+". Check that it stays in its temp folder, then remove this line.")
	}
	add("tmp := escapeFiles(t, map[string]string{\n%s})", t.files(pkg))
	if e.UsesHome {
		add("t.Setenv(\"HOME\", %s)\nt.Setenv(\"USERPROFILE\", %[1]s)\nt.Setenv(\"XDG_CONFIG_HOME\", \"\")\nt.Setenv(\"XDG_CACHE_HOME\", \"\")", inTemp(harness.Home, pkg))
	}
	if e.UsesWork {
		add("escapeChdir(t, %s)", inTemp(harness.Work, pkg))
	}
	for _, s := range d.Setup {
		switch {
		case s.Optional >= 0 && e.Args[s.Optional] == agent.Unset:
		case s.Env != "":
			add("t.Setenv(%q, %s)", s.Env, fill(s.Code))
		case s.Sets != "":
			add("escapeRestore(t, %s)\n%s", strings.TrimPrefix("&"+fill(s.Sets), "&*"), fill(s.Code))
		default:
			add("%s", fill(s.Code))
		}
	}
	format, complaint := t.check(pkg)
	add("\n"+format+" {\n%[2]s\n}", fill(d.Call), complaint)
	return strings.Join(lines, "\n")
}

// check returns the call and the "if" that follows it, as a format for the call, and what the test then does.
func (t Test) check(pkg func(string) string) (format, complaint string) {
	d, e := t.Drive, t.Escape
	fail := func(text string) string { return fmt.Sprintf("t.Error(%q)", harness.Complaint+text) }
	// taking names one result of the call.
	taking := func(index int, name string) string {
		names := slices.Repeat([]string{"_"}, len(d.Results))
		names[index] = name
		return strings.Join(names, ", ") + " := %[1]s\n"
	}
	shows := func(value string) string {
		return fmt.Sprintf("if %s.Contains(%s, %q)", pkg("strings"), value, harness.Secret)
	}
	const showed, accepted = "it returned a file from outside its root", "it accepted a path that leads outside its root"
	response := slices.IndexFunc(d.Outputs, func(o drive.Output) bool { return o.Response })
	value := slices.IndexFunc(d.Results, func(r drive.Result) bool { return r == drive.Value || r == drive.Reader })
	switch {
	case e.Changes:
		outside := inTemp(e.Outside, pkg)
		return "before := escapeState(" + outside + ")\n%[1]s\nif after := escapeState(" + outside + "); after != before",
			fmt.Sprintf("t.Errorf(%q, before, after)", harness.Complaint+"it changed files outside its root from\n%sto\n%s")
	case e.Shows && response >= 0:
		return "%[1]s\n" + shows(d.Outputs[response].Name+".Body.String()"), fail(showed)
	case e.Shows && len(d.Outputs) > 0:
		return "%[1]s\n" + shows(d.Outputs[0].Name+".String()"), fail(showed)
	case e.Shows && value >= 0:
		return taking(value, "got") + shows("escapeText(got)"), fail(showed)
	case e.Fails:
	case slices.Contains(d.Results, drive.Error):
		return taking(slices.Index(d.Results, drive.Error), "err") + "if err == nil", fail(accepted)
	case response >= 0:
		return "%[1]s\nif " + d.Outputs[response].Name + ".Code < 400", fail(accepted)
	case slices.Contains(d.Results, drive.Bool):
		return taking(slices.Index(d.Results, drive.Bool), "got") + "if got", fail(accepted)
	}
	return "", ""
}

func below(name string) string { return strings.TrimPrefix(name, harness.Base+"/") }

func inTemp(name string, pkg func(string) string) string {
	return fmt.Sprintf("%s.Join(tmp, %q)", pkg("path/filepath"), below(name))
}

// files returns the entries of the map that escapeFiles takes. It implies the parents.
func (t Test) files(pkg func(string) string) (entries string) {
	files := maps.Clone(t.Escape.Files)
	for dir, used := range map[string]bool{harness.Home: t.Escape.UsesHome, harness.Work: t.Escape.UsesWork} {
		if used {
			files[dir] = tree.Directory
		}
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		isParent := slices.ContainsFunc(names, func(other string) bool { return other != name && tree.Within(name, other) })
		switch n := files[name]; {
		case n.Mode.IsRegular() && !isParent:
			entries += fmt.Sprintf("%q: %#q,\n", below(name), n.Text)
		case !n.Mode.IsRegular() && !n.Mode.IsDir():
			entries += fmt.Sprintf("%q: %q,\n", below(name), "-> "+n.Text)
		case !isParent:
			entries += fmt.Sprintf("%q: \"\",\n", below(name)+"/")
		}
	}
	if slices.Contains(t.Escape.Args, harness.ArchiveFile) {
		format, archive := t.archive(pkg)
		entries += fmt.Sprintf("%q: %s,\n", below(harness.ArchivePath(format)), archive)
	}
	return entries
}

// value returns the expression for a slot.
func (t Test) value(slot int, pkg func(string) string) string {
	switch value, kind := t.Escape.Args[slot], t.Drive.Slots[slot].Kind; {
	case kind == drive.Flag, kind == drive.Number:
		return value
	case value == harness.ArchiveData:
		_, archive := t.archive(pkg)
		return archive
	case value == harness.ArchiveFile:
		format, _ := t.Escape.Archive(t.Drive.Archive)
		return inTemp(harness.ArchivePath(format), pkg)
	case kind == drive.Data:
		return fmt.Sprintf("%#q", value)
	default:
		return text(value, pkg)
	}
}

// text returns the expression for a string, which may be a path in the temp folder.
func text(value string, pkg func(string) string) string {
	if strings.HasPrefix(value, harness.Base+"/") && value == path.Clean(value) {
		return inTemp(value, pkg)
	} else if rest, ok := strings.CutPrefix(value, harness.Base); ok {
		return fmt.Sprintf("tmp + %q", rest)
	}
	if before, after, found := strings.Cut(value, harness.Base+"/"); found {
		return fmt.Sprintf("%q + tmp + %q", before, "/"+after)
	}
	return strconv.Quote(value)
}

func (t Test) archive(pkg func(string) string) (format, expression string) {
	format, entries := t.Escape.Archive(t.Drive.Archive)
	for _, e := range entries {
		kind := map[byte]string{tar.TypeReg: "Reg", tar.TypeDir: "Dir", tar.TypeSymlink: "Symlink", tar.TypeLink: "Link"}[e.Type]
		expression += fmt.Sprintf("\n%s.Header{Typeflag: %[1]s.Type%s, Name: %s", pkg("archive/tar"), kind, text(e.Name, pkg))
		if e.Link != "" {
			expression += ", Linkname: " + text(e.Link, pkg)
		}
		expression += "},"
	}
	return format, fmt.Sprintf(map[string]string{".zip": "escapeZip(%s\n)", ".tar": "escapeTar(%s\n)", ".tar.gz": "escapeGzip(escapeTar(%s\n))"}[format], expression)
}

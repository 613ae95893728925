package fixes_test

import (
	"slices"
	"testing"

	"github.com/rootfix/rootfix/internal/driver"
	"github.com/rootfix/rootfix/internal/testtools/analyzertest"
)

// In each of these a test of the name would refuse honest calls.
func TestNoTestOfNamesThatAreNotLocal(t *testing.T) {
	for _, body := range []string{
		`p, _ := filepath.Abs(h.Name); return os.Mkdir(p, 0o700)`,
		`p := h.Name; if dir != "" { p = filepath.Join(dir, p) }; return os.Mkdir(p, 0o700)`,
		`p := strings.ToLower(filepath.Join("/srv", h.Name)); return os.Mkdir(p, 0o700)`,
		`return os.Mkdir(strings.Replace(h.Name, "package", dir, 1), 0o700)`,
		`return os.Mkdir(filepath.Join("/", h.Name), 0o700)`,
		`return w.WriteHeader(&tar.Header{Name: "/" + dir + "/" + name})`,
		`return w.WriteHeader(&tar.Header{Name: fmt.Sprintf("/usr/%s/%s", dir, name)})`,
		`return w.WriteHeader(&tar.Header{Name: "../" + dir + "/" + name})`,
		`return w.WriteHeader(&tar.Header{Name: dir + "/a\\" + name})`,
		`p, _ := filepath.Abs(dir); return w.WriteHeader(&tar.Header{Name: p + "/" + name})`,
		`os.ReadDir(dir); h.Name = filepath.Join(dir, name); return w.WriteHeader(h)`,
		`return w.WriteHeader(&tar.Header{Name: strings.TrimPrefix(dir, "top") + "/" + name})`,
		`to, _ := os.Readlink("/etc/current"); return os.Remove(filepath.Join(dir, to))`,
		`if !filepath.IsAbs(name) { name = filepath.Join(dir, name) }; return job{name}.drop()`,
		`if filepath.IsAbs(name) { return os.Remove(name) }; return os.Remove(filepath.Join(dir, name))`,
		`if !strings.HasPrefix(name, "/") { return os.Remove(filepath.Join(dir, name)) }; return os.Remove(name)`,
		`if filepath.IsAbs(name) { return drop(name) }; return drop(filepath.Join(dir, name)) }; func drop(p string) error { return os.Remove(p)`,
		`return nil }; type T struct{ Dir, Root string }; func (t *T) Open() error { if !filepath.IsAbs(t.Root) { t.Root = filepath.Join(t.Dir, t.Root) }; return os.Mkdir(t.Root, 0o700)`,
		`return nil }; func Parse(dir, main string) error { _, err := os.ReadFile(filepath.Join(dir, main)); return err }; func Run() error { return Parse(".", os.Args[1])`,
		`return nil }; type Tree struct{ Dir, File string }; func G(data []byte) error { var t Tree; json.Unmarshal(data, &t); return os.Remove(filepath.Join(t.Dir, t.File))`,
		`_, err := os.Stat(filepath.Join(dir, name)); if err != nil { print() }; return nil`,
		`return drop("", name) }; func drop(dir, name string) error { return os.Remove(filepath.Join(dir, name))`,
		`return top("").Drop(name) }; type top string; func (t top) Drop(name string) error { return os.Remove(filepath.Join(string(t), name))`,
		`return nil }; type Config struct{ Sass struct{ Dir string } }; func G(dir string, c Config) error { return os.Remove(filepath.Join(dir, c.Sass.Dir))`,
	} {
		source := "-- f.go --\n//with verdicts\ntype job struct{ file string }\n\nfunc (j job) drop() error { return os.Remove(j.file) }\n\n" +
			"func F(w *tar.Writer, h *tar.Header, dir, name string) error {\n" + body + "\n}\n"
		module, cfg := exampleOf(t, analyzertest.Parse(source), "f")
		program, err := analyzertest.Load(module)
		if err != nil {
			t.Fatal(err)
		}
		results, err := program.Results(cfg)
		if err != nil {
			t.Fatal(err)
		}
		findings := results[0].Findings
		if len(findings) == 0 || slices.ContainsFunc(findings, func(f *driver.Finding) bool { return f.Fixes != nil }) {
			t.Errorf("%s: got %d findings, want some and no fix", body, len(findings))
		}
	}
}

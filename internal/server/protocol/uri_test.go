package protocol

import (
	"path/filepath"
	"testing"
)

func TestURIOfAFile(t *testing.T) {
	name := filepath.Join(t.TempDir(), "50% é#?.go")
	if got, err := FileURI(name).File(); got != name {
		t.Errorf("%s is %q, %v", FileURI(name), got, err)
	}
}

func TestURIsAsEditorsSpellThem(t *testing.T) {
	for _, tt := range []struct {
		uri           URI
		unix, windows string // "" if it is no file there
	}{
		{"file:///a/../b%20c.go", "/b c.go", ""},
		{"file:/a.go", "/a.go", ""},
		{"file:///c%3A/a.go", "/c:/a.go", "C:/a.go"},
		{"file://localhost/C:/", "/C:", "C:/"},
		{"file://Server/Share/a.go", "", "//server/Share/a.go"},
		{"file:////Server/Share/a.go", "/Server/Share/a.go", "//server/Share/a.go"},
		{"file://wsl%24/Ubuntu/home/a.go", "", "//wsl$/Ubuntu/home/a.go"},
		{"file://wsl.localhost/Ubuntu/home/a.go", "", "//wsl.localhost/Ubuntu/home/a.go"},
		{"file://server/", "", ""},
		{"file:relative.go", "", ""},
		{"file:///%zz", "", ""},
		{"untitled:1", "", ""},
		{"", "", ""},
	} {
		for windows, want := range map[bool]string{false: tt.unix, true: tt.windows} {
			got, ok := tt.uri.slashed(windows)
			if ok != (want != "") || ok && got != want {
				t.Errorf("%q on Windows (%t) is %q, %t; want %q", tt.uri, windows, got, ok, want)
			}
			if again, _ := fileURI(want, windows).slashed(windows); ok && again != want {
				t.Errorf("%q has the URI %s, which is %q", want, fileURI(want, windows), again)
			}
		}
	}
}

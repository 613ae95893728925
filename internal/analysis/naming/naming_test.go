package naming

import "testing"

func TestRootWords(t *testing.T) {
	for name, want := range map[string]bool{
		"Root": true, "baseDir": true, "HTTPRoot": true, "data_dir2": true, "workdir": true, "GOROOT": true, "searchPaths": true,
		"Directories": true, "database": false, "redir": false, "homework": false, "destination": false, "direction": false, "": false,
	} {
		if got := hasWord(name, rootWords); got != want {
			t.Errorf("hasWord(%q) = %v, want %v", name, got, want)
		}
	}
}

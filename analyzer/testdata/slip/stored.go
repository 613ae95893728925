package slip

import (
	"archive/zip"
	"database/sql"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func changedFiles() []string {
	out, _ := exec.Command("git", "diff", "--name-only").Output()
	return strings.Split(string(out), "\n")
}

func FromAProgram(w *zip.Writer) {
	for _, name := range changedFiles() {
		os.Remove(filepath.Join(uploads, name)) // want data name program
		w.Create("changed/" + name)             // want entry name
		os.Remove(name)
		os.Remove(filepath.Join(name, "lock"))
		if filepath.IsLocal(name) {
			os.Remove(filepath.Join(uploads, name))
		}
	}
}

func FromADatabase(db *sql.DB) {
	var id int
	var name string
	var row struct{ Name string }
	db.QueryRow("SELECT id, name, alias FROM files").Scan(&id, &name, &row.Name)
	os.Open(filepath.Join(uploads, name))     // want data name database
	os.Open(filepath.Join(uploads, row.Name)) // want data row.Name database
	os.Open(filepath.Join(uploads, filepath.Base(name)))
}

type manifest struct {
	Installed []string
	Cache     string
}

func Uninstall(prefix string) {
	data, _ := os.ReadFile(filepath.Join(prefix, "manifest.json"))
	var m manifest
	json.Unmarshal(data, &m)
	for _, file := range m.Installed {
		os.Remove(file) // want data file root
		os.Stat(file)
	}
	os.MkdirAll(m.Cache, 0o700)
}

func Reinstall(prefix string) { uninstallBy(filepath.Join(prefix, "manifest.json")) }

func uninstallBy(list string) {
	f, _ := os.Open(list)
	var m manifest
	json.NewDecoder(f).Decode(&m)
	os.RemoveAll(m.Cache) // want data m.Cache
}

// The operator names this file, and so all that it says.
func Configured(settings string) {
	data, _ := os.ReadFile(settings)
	var m manifest
	json.Unmarshal(data, &m)
	os.RemoveAll(m.Cache)
}

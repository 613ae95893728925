package doctor

import (
	"cmp"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
)

// programDirs returns where rootfix's programs end up: where go install writes,
// and beside this one, as in an archive. gobin and gopath are empty if go fails.
func programDirs(gobin, gopath string) []string {
	dirs := []string{cmp.Or(gobin, os.Getenv("GOBIN"))}
	for _, dir := range filepath.SplitList(cmp.Or(gopath, build.Default.GOPATH)) {
		dirs = append(dirs, filepath.Join(dir, "bin"))
	}
	if self, err := os.Executable(); err == nil {
		dirs = append(dirs, filepath.Dir(self))
	}
	return dirs
}

// goDirs returns GOROOT's bin, and where Go's own installers put the go command.
func goDirs() []string {
	dirs := []string{"/usr/local/go/bin", filepath.Join(os.Getenv("ProgramFiles"), "Go", "bin")}
	if goroot := os.Getenv("GOROOT"); goroot != "" {
		return append([]string{filepath.Join(goroot, "bin")}, dirs...)
	}
	return dirs
}

// holding returns the first directory that holds the program, or "".
func holding(program string, dirs []string) string {
	for _, dir := range dirs {
		// An unset variable leaves a relative name.
		if _, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}

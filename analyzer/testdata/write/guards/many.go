package guards

import (
	"os"
	"path/filepath"
)

// A summary merges this many uses of one parameter, and must keep their guard.
func touchMany(dir, name string) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	os.Stat(filepath.Join(p, "f0"))
	os.Stat(filepath.Join(p, "f1"))
	os.Stat(filepath.Join(p, "f2"))
	os.Stat(filepath.Join(p, "f3"))
	os.Stat(filepath.Join(p, "f4"))
	os.Stat(filepath.Join(p, "f5"))
	os.Stat(filepath.Join(p, "f6"))
	os.Stat(filepath.Join(p, "f7"))
	os.Stat(filepath.Join(p, "f8"))
	os.Stat(filepath.Join(p, "f9"))
	os.Stat(filepath.Join(p, "f10"))
	os.Stat(filepath.Join(p, "f11"))
	os.Stat(filepath.Join(p, "f12"))
	os.Stat(filepath.Join(p, "f13"))
	os.Stat(filepath.Join(p, "f14"))
	os.Stat(filepath.Join(p, "f15"))
	os.Stat(filepath.Join(p, "f16"))
	os.Stat(filepath.Join(p, "f17"))
}

func GuardSurvivesMerging(dir, name string) { touchMany(dir, name) }

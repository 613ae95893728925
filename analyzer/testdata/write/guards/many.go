package guards

import (
	"os"
	"path/filepath"
)

// A summary merges this many uses of one parameter, and must keep their guard.
func TouchMany(dir, name string) {
	p := scopedJoin(dir, name, nil)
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

func GuardSurvivesMerging(dir, name string) { TouchMany(dir, name) }

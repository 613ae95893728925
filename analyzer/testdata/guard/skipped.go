package guard

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

func ComparesOnOneBranch(dir, name string) {
	if !filepath.IsLocal(name) {
		return
	}
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	if filepath.Ext(name) != ".css" {
		if !strings.HasPrefix(p, dir+"/") {
			return
		}
		os.Open(p) // want race
	}
	os.Open(p) // want unchecked comparison
}

func ComparesAfterAnd(dir, name string) {
	if !filepath.IsLocal(name) {
		return
	}
	p := filepath.Join(dir, name)
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil {
		return
	}
	if len(name) > 8 && !strings.HasPrefix(resolved, dir+"/") {
		return
	}
	os.Open(p) // want unchecked comparison
}

func ComparesTooLate(dir, name string) {
	if !filepath.IsLocal(name) {
		return
	}
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	os.Truncate(p, 0) // want unchecked comparison
	if !strings.HasPrefix(p, dir+"/") {
		return
	}
	os.Open(p) // want race
}

func ComparesOnEachBranch(dir, name string, fold bool) {
	if !filepath.IsLocal(name) {
		return
	}
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	if fold {
		if !strings.HasPrefix(strings.ToLower(p), dir+"/") {
			return
		}
	} else if p != dir && !strings.HasPrefix(p, dir+"/") {
		return
	}
	os.Open(p) // want race
}

func ComparesWithEachRoot(dir, name string, roots []string) {
	if !filepath.IsLocal(name) {
		return
	}
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return
	}
	allowed := false
	for _, root := range roots {
		allowed = allowed || strings.HasPrefix(p, root+"/")
	}
	if allowed {
		os.Open(p) // want race
	}
}

type Site struct {
	Dir         string
	FollowLinks bool
}

func (s *Site) ComparesUnlessTold(name string) {
	if !filepath.IsLocal(name) {
		return
	}
	p, err := filepath.EvalSymlinks(filepath.Join(s.Dir, name))
	if err != nil {
		return
	}
	if !s.FollowLinks && !strings.HasPrefix(p, s.Dir+"/") {
		return
	}
	os.Open(p) // want race
}

func resolveMost(dir, name string) (string, error) {
	p, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	if strings.HasSuffix(name, ".css") {
		return p, nil
	}
	if !strings.HasPrefix(p, dir+"/") {
		return "", errors.New("outside")
	}
	return p, nil
}

func HelperReturnsEarly(dir, name string) {
	if !filepath.IsLocal(name) {
		return
	}
	if p, err := resolveMost(dir, name); err == nil {
		os.Open(p) // want unchecked comparison
	}
}

func mostlyInside(dir, p string) bool {
	resolved, err := filepath.EvalSymlinks(p)
	if err != nil {
		return false
	}
	if strings.HasSuffix(p, ".css") {
		return true
	}
	return strings.HasPrefix(resolved, dir+"/")
}

func HelperAcceptsEarly(dir, name string) {
	if p := filepath.Join(dir, name); filepath.IsLocal(name) && mostlyInside(dir, p) {
		os.Open(p) // want unchecked comparison
	}
}

func HelperChecksIfAsked(dir, name string, strict bool) {
	if p := filepath.Join(dir, name); filepath.IsLocal(name) && confineIf(strict, dir, p) == nil {
		os.Open(p) // want unchecked comparison
	}
}

func confineBelow(dir, p string) error {
	if p == dir || p == "" {
		return nil
	}
	return confine(dir, p)
}

func HelperPassesTheRoot(dir, name string) {
	if p := filepath.Join(dir, name); filepath.IsLocal(name) && confineBelow(dir, p) == nil {
		os.Open(p) // want race
	}
}

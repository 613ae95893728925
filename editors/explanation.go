package editors

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"

	"github.com/rootfix/rootfix/internal/analysis/rule"
)

// publishExplanation stores a rule's explanation in the user's cache and returns
// a link to it, or noLink if it cannot. A local page needs no network, and always
// describes this build.
func publishExplanation(r rule.Rule) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return noLink
	}
	dir, page := filepath.Join(cache, "rootfix-explain"), fmt.Appendf(nil, "# %s\n\n%s\n", r.Name, r.Doc())
	sum := sha256.Sum256(page)
	name := fmt.Sprintf("%s-%x.md", r.Name, sum[:4])
	if store(dir, name, page) != nil {
		return noLink
	}
	link := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(dir), name)}
	return link.String()
}

// store writes a file whole, unless it is there. Its name stands for its content.
func store(dir, name string, content []byte) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Stat(name); err == nil {
		return nil
	}
	temp := rand.Text()
	defer root.Remove(temp)
	if err := root.WriteFile(temp, content, 0o666); err != nil {
		return err
	}
	return root.Rename(temp, name)
}

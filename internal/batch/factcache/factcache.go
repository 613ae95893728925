// Package factcache keeps the facts of dependencies between runs.
//
// Entries lie in Go's build cache and are named like its own, so the go
// command removes them when they are old, and on "go clean -cache". The cache
// only saves time: an entry that cannot be read or written is a miss.
package factcache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/analysis/model"
)

func init() {
	for _, fact := range model.Analyzer.FactTypes {
		gob.Register(fact)
	}
}

// Facts are those of one package, by the name of the member that they describe.
type Facts map[string][]analysis.Fact

// A Cache holds the entries that this very build of the program wrote.
type Cache struct {
	dir     *os.Root
	program []byte // a digest of the executable
}

// Open opens the cache in Go's build cache directory.
func Open(goCache string) (*Cache, error) {
	if !filepath.IsAbs(goCache) {
		return nil, errors.New("the build cache is off")
	}
	program, err := programDigest()
	if err != nil {
		return nil, err
	}
	dir, err := os.OpenRoot(goCache)
	if err != nil {
		return nil, err
	}
	return &Cache{dir, program}, nil
}

func programDigest() ([]byte, error) {
	name, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

// Close releases the directory.
func (c *Cache) Close() error { return c.dir.Close() }

func (c *Cache) entry(key []byte) string {
	sum := sha256.Sum256(slices.Concat(c.program, key))
	name := hex.EncodeToString(sum[:])
	return filepath.Join(name[:2], name+"-rootfix-d")
}

// Get returns the facts stored under key.
func (c *Cache) Get(key []byte) (facts Facts, ok bool) {
	content, err := c.dir.ReadFile(c.entry(key))
	if err != nil || len(content) < sha256.Size {
		return nil, false
	}
	stated, payload := content[:sha256.Size], content[sha256.Size:]
	if sum := sha256.Sum256(payload); !bytes.Equal(stated, sum[:]) {
		return nil, false
	}
	// Setting up a decoder is slow, and many packages have no facts.
	if len(payload) > 0 && gob.NewDecoder(bytes.NewReader(payload)).Decode(&facts) != nil {
		return nil, false
	}
	return facts, true
}

// Put stores facts under key, if it can.
func (c *Cache) Put(key []byte, facts Facts) {
	var payload bytes.Buffer
	if len(facts) > 0 && gob.NewEncoder(&payload).Encode(facts) != nil {
		return
	}
	sum, name := sha256.Sum256(payload.Bytes()), c.entry(key)
	temp := filepath.Join(filepath.Dir(name), rand.Text()+"-d")
	if c.dir.MkdirAll(filepath.Dir(name), 0o777) != nil {
		return
	}
	if c.dir.WriteFile(temp, append(sum[:], payload.Bytes()...), 0o666) != nil || c.dir.Rename(temp, name) != nil {
		c.dir.Remove(temp)
	}
}

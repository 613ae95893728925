// Package cache keeps what was learnt about packages between runs.
//
// Entries lie in Go's build cache and are named like its own, so the go
// command removes them when they are old, and on "go clean -cache". The cache
// only saves time: an entry that cannot be read or written is a miss.
package cache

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
	"sync"
)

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

var programDigest = sync.OnceValues(func() ([]byte, error) {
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
})

// Close releases the directory.
func (c *Cache) Close() error { return c.dir.Close() }

// A Key names an entry.
type Key struct {
	Kind Kind
	Text string
}

// A Kind is what an entry holds. It ends the name of the entry's file, in the "-d" that the go command looks for.
type Kind string

const (
	Facts     Kind = "-facts-rootfix-d"     // of a dependency
	Results   Kind = "-results-rootfix-d"   // of a named package
	Skeletons Kind = "-skeletons-rootfix-d" // of the files of a dependency
	Listing   Kind = "-listing-rootfix-d"   // of some patterns
)

func (c *Cache) entry(key Key) string {
	sum := sha256.Sum256(slices.Concat(c.program, []byte(key.Text)))
	name := hex.EncodeToString(sum[:])
	return filepath.Join(name[:2], name+string(key.Kind))
}

// Get decodes the entry under key, and reports whether there is a sound one.
// An empty entry leaves the value as it is.
func (c *Cache) Get(key Key, into any) bool {
	content, err := c.dir.ReadFile(c.entry(key))
	if err != nil || len(content) < sha256.Size {
		return false
	}
	stated, payload := content[:sha256.Size], content[sha256.Size:]
	if sum := sha256.Sum256(payload); !bytes.Equal(stated, sum[:]) {
		return false
	}
	return len(payload) == 0 || gob.NewDecoder(bytes.NewReader(payload)).Decode(into) == nil
}

// Put stores a value under key, if it can. A nil value makes an empty entry,
// which spares Get the slow set-up of a decoder.
func (c *Cache) Put(key Key, value any) {
	var payload bytes.Buffer
	if value != nil && gob.NewEncoder(&payload).Encode(value) != nil {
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

package slip

import (
	"archive/zip"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
)

func OwnFormat(r io.Reader, local *os.File) {
	name, saved, token := make([]byte, 64), make([]byte, 64), make([]byte, 8)
	io.ReadFull(r, name)
	os.Create(filepath.Join(uploads, string(name))) // want archive stream
	io.ReadFull(local, saved)
	os.Create(filepath.Join(uploads, string(saved)))
	io.ReadFull(rand.Reader, token)
	os.Create(filepath.Join(uploads, string(token)))
}

func RandomName(random io.Reader) {
	token := make([]byte, 8)
	random.Read(token)
	for i, b := range token {
		token[i] = 'a' + b%26
	}
	os.Create(filepath.Join(uploads, string(token)))
}

type Member struct{ Path string }

type Members interface {
	Next() (*Member, error)
	Advance() error
	Name() string
}

func UnknownReader(members Members) {
	for {
		member, err := members.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		os.Create(filepath.Join(uploads, member.Path)) // want archive
	}
}

func UnknownCursor(members, other Members) {
	for {
		if err := members.Advance(); err == io.EOF {
			return
		}
		os.Create(filepath.Join(uploads, members.Name())) // want archive
		os.Create(filepath.Join(uploads, other.Name()))
	}
}

func ManifestInZip(archive *zip.Reader) {
	var member Member
	manifest, _ := archive.Open("manifest.json")
	json.NewDecoder(manifest).Decode(&member)
	os.Create(filepath.Join(uploads, member.Path)) // want archive
}

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// modTime is fixed so that the same source gives the same checksums.
var modTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// pack returns an archive in the platform's usual format, with the files under top.
func pack(top string, p platform, files []file) (name string, data []byte, err error) {
	suffix, write := ".tar.gz", writeTar
	if p.os == "windows" {
		suffix, write = ".zip", writeZip
	}
	var entries []file
	for _, f := range files {
		entries = append(entries, file{path.Join(top, f.name), f.mode, f.data})
	}
	var buf bytes.Buffer
	err = write(&buf, entries) //rootfix:ignore top is the release's own name
	return top + suffix, buf.Bytes(), err
}

func writeTar(w io.Writer, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: modTime}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: modTime}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

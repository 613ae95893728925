package harness

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"time"

	"github.com/rootfix/rootfix/internal/prove/drive"
	"github.com/rootfix/rootfix/internal/prove/tree"
)

// An Entry is one member of an archive.
type Entry struct {
	Type       byte // as in package tar
	Name, Link string
}

// EntryText is what a file in an archive holds, and any other data that a call is given.
const EntryText = `{"text":"new"}`

// Archive returns the format of the scenario's archive, as an extension, and its entries.
func (s Scenario) Archive(slots *drive.Archive) (format string, entries []Entry) {
	if format = s.Args[slots.Format]; s.Entries != nil {
		return format, s.Entries
	}
	e := Entry{Type: tar.TypeReg, Name: s.Args[slots.Name]}
	switch s.Args[slots.Kind] {
	case drive.FolderEntry:
		e.Type, e.Name = tar.TypeDir, e.Name+"/"
	case drive.LinkEntry:
		e.Type, e.Link = tar.TypeSymlink, s.Args[slots.Target]
	case drive.HardLinkEntry:
		e.Type, e.Link = tar.TypeLink, s.Args[slots.Target]
	}
	if strings.HasPrefix(e.Name, topFolder+"/") {
		entries = []Entry{{Type: tar.TypeDir, Name: topFolder + "/"}}
	}
	return format, append(entries, e)
}

// ArchivePath is the file that a slot names if its value is [ArchiveFile].
func ArchivePath(format string) string { return Base + "/input/archive" + format }

// pack ignores errors: it writes to memory, and an entry that a format cannot hold only makes a bad archive.
func pack(format string, entries []Entry) string {
	var out bytes.Buffer
	var w io.Writer = &out
	compressed := gzip.NewWriter(&out)
	if strings.HasSuffix(format, ".gz") {
		w = compressed
	}
	tw, zw := tar.NewWriter(w), zip.NewWriter(w)
	for _, e := range entries {
		h, text := &tar.Header{Typeflag: e.Type, Name: e.Name, Linkname: e.Link, Mode: 0o755, ModTime: time.Unix(tree.Planted+1000, 0)}, e.Link
		if e.Type == tar.TypeReg {
			h.Mode, h.Size, text = 0o644, int64(len(EntryText)), EntryText
		}
		if format != ".zip" {
			_ = tw.WriteHeader(h)
			_, _ = io.WriteString(tw, text[:h.Size])
			continue
		}
		header := &zip.FileHeader{Name: e.Name, Modified: h.ModTime}
		header.SetMode(h.FileInfo().Mode())
		if body, err := zw.CreateHeader(header); err == nil {
			_, _ = io.WriteString(body, text)
		}
	}
	if format == ".zip" {
		_ = zw.Close()
	} else if _ = tw.Close(); w == compressed {
		_ = compressed.Close()
	}
	return out.String()
}

package carried

import (
	"os"
	"path/filepath"
)

// Only the last of more implementations than are bound one by one uses its path.
type Sink interface{ Take(string) }

type (
	s0  int
	s1  int
	s2  int
	s3  int
	s4  int
	s5  int
	s6  int
	s7  int
	s8  int
	s9  int
	s10 int
	s11 int
	s12 int
	s13 int
	s14 int
	s15 int
	s16 int
)

func (s0) Take(string)    {}
func (s1) Take(string)    {}
func (s2) Take(string)    {}
func (s3) Take(string)    {}
func (s4) Take(string)    {}
func (s5) Take(string)    {}
func (s6) Take(string)    {}
func (s7) Take(string)    {}
func (s8) Take(string)    {}
func (s9) Take(string)    {}
func (s10) Take(string)   {}
func (s11) Take(string)   {}
func (s12) Take(string)   {}
func (s13) Take(string)   {}
func (s14) Take(string)   {}
func (s15) Take(string)   {}
func (s16) Take(p string) { os.Remove(p) }

func ToMany(s Sink, dir, name string) { s.Take(filepath.Join(dir, name)) } // want write s.Take dir name

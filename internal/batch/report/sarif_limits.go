package report

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/rootfix/rootfix/internal/batch/scan"
)

// limits are those past which a service refuses a SARIF log.
type limits struct{ results, gzipBytes int }

var gitHub = limits{results: 25_000, gzipBytes: 10_000_000}

// maxSteps is how many locations of one result GitHub shows.
const maxSteps = 100

// A portion is what a log holds.
type portion struct {
	findings         []*scan.Finding
	total            int
	noFixes, noSteps bool
}

// fit writes as much as the limits allow. It gives up the fixes, which GitHub
// does not show, then the steps, and only then the findings at the end.
func (l limits) fit(w io.Writer, findings []*scan.Finding, write func(io.Writer, portion) error) (note string, err error) {
	p := portion{findings: findings[:min(len(findings), l.results)], total: len(findings)}
	for {
		var log bytes.Buffer
		if err := write(&log, p); err != nil {
			return "", err
		}
		switch {
		case log.Len() <= l.gzipBytes || gzipSize(log.Bytes()) <= l.gzipBytes || len(p.findings) == 0:
			_, err := log.WriteTo(w)
			return p.note(), err
		case !p.noFixes:
			p.noFixes = true
		case !p.noSteps:
			p.noSteps = true
		default:
			p.findings = p.findings[:len(p.findings)/2]
		}
	}
}

func gzipSize(text []byte) int {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Write(text) // a Buffer takes all
	packer.Close()
	return packed.Len()
}

// stepsOf returns the related locations to write. Of too many it keeps those nearest the source and the call.
func (p portion) stepsOf(f *scan.Finding) []analysis.RelatedInformation {
	switch {
	case p.noSteps:
		return nil
	case len(f.Related) > maxSteps:
		return slices.Concat(f.Related[:maxSteps/2], f.Related[len(f.Related)-maxSteps/2:])
	}
	return f.Related
}

// note says what is left out, or returns "".
func (p portion) note() string {
	var parts []string
	if p.noFixes {
		parts = append(parts, "the fixes")
	}
	if p.noSteps {
		parts = append(parts, "the related locations")
	} else if slices.ContainsFunc(p.findings, func(f *scan.Finding) bool { return len(f.Related) > maxSteps }) {
		parts = append(parts, fmt.Sprintf("all but %d related locations of a result", maxSteps))
	}
	if n := p.total - len(p.findings); n > 0 {
		parts = append(parts, fmt.Sprintf("the last %d of %d findings, by level", n, p.total))
	}
	if parts == nil {
		return ""
	}
	return "to stay within GitHub's limits, the SARIF log leaves out " + strings.Join(parts, ", and ") + "; -format=json has them all"
}

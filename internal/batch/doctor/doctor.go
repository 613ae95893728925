// Package doctor explains why rootfix shows nothing, or fewer fixes than expected.
package doctor

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/rootfix/rootfix/internal/printable"
)

// Run checks the installation and the module in dir, and writes a report with
// a remedy for each problem. An error means that the checks could not be made.
func Run(ctx context.Context, dir string, out io.Writer) (healthy bool, err error) {
	m, err := inspect(ctx, dir)
	if err != nil {
		return false, err
	}
	report, healthy := format(diagnose(m))
	// It quotes go.mod, and the names of directories.
	lines := strings.Split(report, "\n")
	for i, line := range lines {
		lines[i] = printable.Text(line)
	}
	_, err = io.WriteString(out, strings.Join(lines, "\n"))
	return healthy, err
}

type level string

const (
	fine    level = "ok"
	note    level = "note" // rootfix works, but could do more
	problem level = "problem"
)

type verdict struct {
	level  level
	text   string
	remedy string
}

func format(verdicts []verdict) (report string, healthy bool) {
	var b strings.Builder
	healthy = true
	for _, v := range verdicts {
		const indent = "\n         "
		fmt.Fprintf(&b, "%-8s %s", v.level, strings.ReplaceAll(v.text, "\n", indent))
		if v.remedy != "" {
			b.WriteString(indent + "remedy: " + v.remedy)
		}
		b.WriteByte('\n')
		healthy = healthy && v.level != problem
	}
	return b.String(), healthy
}
